"""A tensor on the absent GPU has an address with nothing behind it.

Between regions it refuses to be used, since a real GPU would take that address at its word.
"""

from __future__ import annotations

import functools
import gc
from collections.abc import Iterator
from typing import Any

import torch

from ..absent.memory import Memory
from ..patches import on_removal, wrap

DESCRIPTIVE = {
    *("shape", "size", "stride", "ndim", "dim", "numel", "__len__", "__hash__"),
    *("dtype", "element_size", "device", "is_cuda", "layout", "requires_grad"),
}


def refuse(kind: type, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
    name = getattr(function, "__name__", None)
    if (function.__self__.__name__ if name == "__get__" else name) not in DESCRIPTIVE:
        raise RuntimeError(
            "irlens: this tensor is on the GPU that `irlens.capture` stood in for, so it can be "
            "used only inside a capture that has a target"
        )
    with torch._C.DisableTorchFunction():
        return function(*args, **kwargs or {})


def describe(tensor: Any, *args: Any, **options: Any) -> str:
    return f"tensor(<of an ended capture>, size={tuple(tensor.shape)}, dtype={tensor.dtype})"


@functools.cache
def stranded(kind: Any) -> Any:
    members = {"__torch_function__": classmethod(refuse), "__repr__": describe, "__slots__": ()}
    return type(kind)(kind.__name__, (kind,), members | {"__format__": describe})


def is_stranded(tensor: Any) -> bool:
    return vars(type(tensor)).get("__repr__") is describe


def instances(kind: Any) -> list[Any]:
    return [value for value in gc.get_objects() if issubclass(type(value), kind)]


def is_plain(value: Any) -> bool:
    """Not one that torch.compile traces with, or that only wraps others."""
    dispatch = getattr(type(value), "__torch_dispatch__", None)
    return dispatch is torch.Tensor.__torch_dispatch__ and value.layout == torch.strided


def with_gradients(tensors: Any) -> Iterator[Any]:
    """A gradient has no Python object until it is asked for."""
    for tensor in filter(is_plain, tensors):
        yield tensor
        if (tensor.is_leaf or tensor.retains_grad) and is_plain(gradient := tensor.grad):
            yield gradient


class Weights:
    """`model.cuda()` replaces a model's weights in place, and the absent GPU keeps no copy."""

    def __init__(self) -> None:
        members = [vars(module) for module in instances(torch.nn.Module)]
        tables = [each.get(name) for each in members for name in ("_parameters", "_buffers")]
        self.tables = [(table, dict(table)) for table in tables if isinstance(table, dict)]
        held = (tensor for _, table in self.tables for tensor in table.values())
        self.contents = [(tensor, tensor.data) for tensor in with_gradients(held)]
        self.moved: set[int] = set()  # the ids of tensors and tables that have been on that GPU
        self.storages = {data.untyped_storage().data_ptr() for _, data in self.contents}
        self.overwritten: list[tuple[Any, Any]] = []  # storages, each with a copy of what it held

    def keep(self, tensor: Any) -> None:
        """Before a result that was never computed is copied into it, as `load_state_dict` does."""
        with torch._C.DisableTorchFunction():
            storage = tensor.untyped_storage()
            if storage.data_ptr() in self.storages:
                self.storages.remove(storage.data_ptr())
                self.overwritten.append((storage, storage.clone()))

    def note_moves(self, table: Any, is_absent: Any) -> None:
        for tensor in with_gradients(table.values()):
            if is_absent(tensor):
                self.moved |= {id(table), id(tensor)}

    def restore(self, is_absent: Any) -> None:
        """Also those that `model.cpu()` has brought back, with NaN for what they held."""
        for storage, contents in self.overwritten:
            storage.copy_(contents)
        held = {id(tensor) for tensor, _ in self.contents}
        for table, _ in self.tables:
            self.note_moves(table, is_absent)
        for tensor, contents in self.contents:
            if (id(tensor) in self.moved or is_absent(tensor)) and not is_absent(contents):
                if tensor.is_leaf and id(tensor.grad) not in held:
                    tensor.grad = None
                tensor.data = contents
        for table, earlier in self.tables:
            for name, tensor in earlier.items() if id(table) in self.moved else ():
                if tensor is not None and name in table and not is_absent(tensor):
                    table[name] = tensor


def attach(memory: Memory) -> None:
    def is_absent(value: Any) -> bool:
        return is_plain(value) and memory.holds(value) and memory.block_of(value) is not None

    def strand() -> None:
        with torch._C.DisableTorchFunction():
            weights.restore(is_absent)
            for tensor in with_gradients(instances(torch.Tensor)):
                if not is_absent(tensor):
                    if tensor.is_leaf and is_absent(tensor.grad):
                        tensor.grad = None
                elif not is_stranded(tensor):
                    tensor.__class__ = stranded(tensor.__class__)

    with torch._C.DisableTorchFunction():
        for tensor in with_gradients(instances(torch.Tensor)) if memory.allocated else ():
            if is_stranded(tensor):
                tensor.__class__ = type(tensor).__base__
        weights = Weights()
    on_removal(strand)
    memory.before_making_up.append(weights.keep)
    on_removal(memory.before_making_up.remove, weights.keep)

    @wrap(torch.nn.Module, "_apply")  # through which `cpu` and `to` lead
    def _(original: Any, module: Any, /, *args: Any, **kwargs: Any) -> Any:
        with torch._C.DisableTorchFunction():
            for table in (module._parameters, module._buffers):
                weights.note_moves(table, is_absent)
        return original(module, *args, **kwargs)
