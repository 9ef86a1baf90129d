"""torch.distributed between processes that each have an absent GPU.

Gloo stands in for NCCL. It carries out a collective whose tensors are known in every process, as
the lengths and indices that ranks exchange are. The results of any other are not computed.
"""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import torch

from ..patches import assign, on_removal, wrap
from .calls import (
    below_everything,
    is_on_gpu,
    leaves,
    mapped,
    operator_named,
    operators_with_kernels,
    register,
)
from .memory import Memory
from .tools import nothing

# Only two ranks make these, and in no fixed order, so they cannot first agree on what is known.
POINT_TO_POINT = ("send", "recv_", "recv_any_source_")


def is_kind(argument: Any, name: str) -> bool:
    return str(argument.type).endswith(f"c10d.{name}")


def finished(tensors: list[Any]) -> Any:
    future = torch.futures.Future()
    future.set_result(tensors)
    return torch._C._distributed_c10d._create_work_from_future(future).boxed()


def is_true_everywhere(group: Any, answer: bool) -> bool:
    doubts = torch.tensor([not answer], dtype=torch.int64, device="cpu")
    torch.distributed.ProcessGroup.unbox(group).allreduce([doubts]).wait()
    return not doubts.item()


def carry_out(memory: Memory, op: Any, args: Any) -> bool:
    """False unless the results, which are in the first argument, are now known."""
    schema = op._schema
    group = args[next(i for i, a in enumerate(schema.arguments) if is_kind(a, "ProcessGroup"))]
    is_known = all(map(memory.is_known, filter(is_on_gpu, leaves(args))))
    if op._opname in POINT_TO_POINT or not is_true_everywhere(group, is_known):
        return False
    with contextlib.suppress(RuntimeError):  # Gloo lacks some types and reductions
        returned = op(*mapped(lambda v: memory.on_host(v) if is_on_gpu(v) else v, args))
        work = returned[-1] if isinstance(returned, tuple) else returned
        if work is not None:
            torch.distributed.Work.unbox(work).wait()
        return True
    return False


def prepare_data_parallel() -> None:
    """Its C++ times itself with CUDA's events, and insists that a map of int32 is pinned."""
    assign(torch.distributed.Logger, "set_runtime_stats_and_log", nothing)
    library = torch.library.Library("aten", "IMPL")
    on_removal(library._destroy)
    library.impl("is_pinned", lambda tensor, device=None: tensor.dtype == torch.int32, "CPU")


def attach(memory: Memory) -> None:
    if not torch.distributed.is_available() or not torch.distributed.is_gloo_available():
        return
    groups = torch.distributed.distributed_c10d
    assign(groups, "_get_default_timeout", lambda backend: groups.default_pg_timeout)
    prepare_once = functools.cache(prepare_data_parallel)

    @wrap(groups, "_new_process_group_helper")
    def _(
        original: Any, size: int, rank: int, ranks: Any, backend: str, /, *args: Any, **options: Any
    ) -> Any:
        prepare_once()
        if "nccl" not in backend and backend != groups.Backend.UNDEFINED:
            return original(size, rank, ranks, backend, *args, **options)
        options |= {"backend_options": None, "device_id": None}
        group, store = original(size, rank, ranks, groups.Backend.GLOO, *args, **options)
        if store is not None:
            groups._world.pg_map[group] = backend, store  # as `get_backend` answers
        return group, store

    # Except in a CUDA graph it leaves out the ranks that had no input, by counts that it keeps in
    # one tensor with their means. No shape of its results depends on that.
    @wrap(torch.nn.modules._functions.SyncBatchNorm, "forward")
    def _(original: Any, /, *args: Any) -> Any:
        was_in_graph, memory.is_in_graph = memory.is_in_graph, True
        try:
            return original(*args)
        finally:
            memory.is_in_graph = was_in_graph

    def kernel(name: str, /, *args: Any) -> Any:
        op = operator_named(name)
        with below_everything():
            results = list(filter(is_on_gpu, leaves(args[0])))
            if not carry_out(memory, op, args) and op._opname != "send":
                memory.forget(results)
        returned = [
            finished(results) if is_kind(r, "Work") else args[0] for r in op._schema.returns
        ]
        return tuple(returned) if len(returned) > 1 else next(iter(returned), None)

    register("c10d", operators_with_kernels("c10d"), kernel)
