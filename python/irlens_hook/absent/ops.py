"""The CUDA kernel of each of PyTorch's operators: the general rule, and its exceptions."""

from __future__ import annotations

import math
import os
from typing import Any

import torch

from ..patches import on_removal, wrap
from .calls import (
    META,
    Call,
    below_everything,
    is_on_gpu,
    operator_named,
    operators_with_kernels,
    register,
    resize,
)
from .copies import Copies
from .memory import AS_ON_CPU, Memory, aten
from .unknown import Reader, is_copying_storage

# These have one kernel for all devices, which then calls on a library or a driver.
ALSO_REPLACED = (
    "convolution",
    "convolution_backward",
    "_fused_rms_norm",
    "linalg_vector_norm",
    "_grouped_mm",
    "is_nonzero",
)
# These only look at or change where a tensor lies.
LIKE_VIEWS = ("set_", "is_set_to")
# Of a larger copy to the host only the first element is filled, so it takes no memory.
MAX_FILLED_BYTES = 1 << 28
BYTE_OF_NAN = 0xFF  # repeated, at any width


def convolved_format(source: Any, weight: Any) -> Any:
    """Of a convolution's results, as cuDNN and MIOpen choose it."""
    is_allowed = not torch.version.hip or os.environ.get("PYTORCH_MIOPEN_SUGGEST_NHWC") == "1"
    if is_allowed and source.dtype != torch.float64:
        for chosen in map(torch._prims_common.suggest_memory_format, (source, weight)):
            if chosen != torch.contiguous_format:
                return chosen
    return torch.contiguous_format


class Special:
    """The operators that the general rule does not fit, by their names."""

    def __init__(self, memory: Memory, reader: Reader, copies: Copies) -> None:
        self.memory, self.reader, self.copies = memory, reader, copies

    def general(self, op: Any, *args: Any, **kwargs: Any) -> Any:
        return Call(self.memory, op, args, kwargs).run(self.reader)

    def empty_strided(self, op: Any, shape: Any, strides: Any, **options: Any) -> Any:
        return self.memory.tensor(shape, strides, options.get("dtype") or torch.get_default_dtype())

    def empty(self, op: Any, shape: Any, **options: Any) -> Any:
        like = op(shape, **options | {"device": META})
        return self.memory.tensor(shape, like.stride(), like.dtype)

    def resize_(self, op: Any, tensor: Any, shape: Any, memory_format: Any = None) -> Any:
        if list(tensor.shape) != shape or memory_format:
            like = torch.empty(shape, device=META, memory_format=memory_format)
            resize(self.memory, tensor, shape, like.stride())
        return tensor

    def record_stream(self, *args: Any) -> None:
        pass

    def copy_(self, op: Any, target: Any, source: Any, non_blocking: bool = False) -> Any:
        memory = self.memory
        if target.is_meta:
            return target
        if not isinstance(source, torch.Tensor):
            return target.fill_(source)
        torch.empty(source.shape, device=META).expand(target.shape)  # or it does not fit
        is_known = memory.is_known(source) if source.is_cuda else source.is_cpu
        if target.is_cuda and (memory.is_in_graph or not memory.is_known_once_written(target)):
            is_known = False
        is_known &= not self.copies.holds(source)
        if is_known and source.is_cpu and self.reader.has_given_nan:  # as torch.tensor([loss]) has
            is_known = not source.isnan().any()
        if is_known:
            host_target, host_source = (
                memory.on_host(t) if t.is_cuda else t for t in (target, source)
            )
            host_target.copy_(host_source)
            self.copies.discard(target)
        elif target.is_cuda:
            memory.forget([target])
        else:
            self.make_up(target)
        return target

    def make_up(self, copy: Any) -> None:
        """The host's copy of what was never computed."""
        for callback in self.memory.before_making_up:
            callback(copy)
        filled = copy if copy.nbytes <= MAX_FILLED_BYTES else copy.as_strided((1,), (1,))
        if copy.is_floating_point() or copy.is_complex() or is_copying_storage():
            self.reader.note_number()
            filled.fill_(BYTE_OF_NAN if copy.dtype == torch.uint8 else math.nan)
        else:
            self.reader.zeros()
            filled.zero_()
        self.copies.add(copy)

    def _local_scalar_dense(self, op: Any, tensor: Any) -> Any:
        if self.memory.is_known(tensor):
            return self.memory.on_host(tensor).item()
        if tensor.dtype == torch.bool:
            return self.reader.branch()
        if tensor.is_floating_point() or tensor.is_complex():
            return self.reader.number(is_integer=False)
        raise self.reader.stop("an integer")

    def compare(self, op: Any, *args: Any) -> Any:
        call = Call(self.memory, op, args, {})
        return call.on_cpu() if call.can_be_computed else None

    def equal(self, op: Any, left: Any, right: Any) -> Any:
        answer = left.shape == right.shape and self.compare(op, left, right)
        return self.reader.branch() if answer is None else answer

    def is_nonzero(self, op: Any, tensor: Any) -> Any:
        if self.memory.is_known(tensor):
            return op(self.memory.on_host(tensor))
        return self.reader.branch() if tensor.numel() == 1 else op(torch.empty(tensor.shape))

    def allclose(self, op: Any, *args: Any) -> Any:
        answer = self.compare(op, *args)
        return self.reader.skip_comparison() if answer is None else answer

    def index(self, op: Any, tensor: Any, indices: Any, **options: Any) -> Any:
        """Of a mask and what it selects from, only the mask need be known."""
        positions: list[Any] = []
        for index in indices:
            is_mask = index is not None and index.dtype in (torch.bool, torch.uint8)
            positions += index.nonzero().unbind(1) if is_mask else [index]
        return self.general(op, tensor, positions, **options)

    def masked_select(self, op: Any, tensor: Any, mask: Any, **options: Any) -> Any:
        if options:
            return self.general(op, tensor, mask, **options)
        tensor, mask = torch.broadcast_tensors(torch.atleast_1d(tensor), mask)
        return self.index(aten.index.Tensor, tensor, [mask])

    def convolution(self, op: Any, source: Any, weight: Any, *args: Any, **options: Any) -> Any:
        result = self.general(op, source, weight, *args, **options)
        return result if options else result.to(memory_format=convolved_format(source, weight))

    def convolution_backward(self, op: Any, *args: Any, **options: Any) -> Any:
        *large, of_bias = self.general(op, *args, **options)
        laid_out = {"memory_format": convolved_format(*args[1:3])}
        return (*(t if t is None or options else t.contiguous(**laid_out) for t in large), of_bias)

    def native_batch_norm(self, op: Any, *args: Any, **options: Any) -> Any:
        """Its schema does not say that training changes the running statistics."""
        call = Call(self.memory, op, args, options)
        *statistics, is_training = args[3:6]
        call.written += filter(is_on_gpu, statistics if is_training else ())
        return call.run(self.reader)

    def bincount(
        self, op: Any, values: Any, weights: Any = None, least: int = 0, **out: Any
    ) -> Any:
        if out or not least or self.memory.is_known(values):
            return self.general(op, values, weights, least, **out)
        guess = "They were taken to be below `minlength`"
        self.reader.assume("counts values that were never computed", guess)
        dtype = torch.int64 if weights is None else torch.result_type(weights, 1.0)
        return self.not_computed(values.new_empty(0, dtype=dtype), least)

    def _use_cudnn_ctc_loss(self, *args: Any) -> bool:
        return False

    _use_miopen_ctc_loss = _use_cudnn_ctc_loss

    def _nested_tensor_from_mask_left_aligned(self, *args: Any) -> bool:
        """So nn.TransformerEncoder keeps to plain tensors."""
        return False

    def not_computed(self, like: Any, *shape: int) -> Any:
        tensor = self.empty(aten.empty.memory_format, shape, dtype=like.dtype)
        self.memory.forget([tensor])
        return tensor

    def _thnn_fused_gru_cell(
        self, op: Any, gates: Any, hidden_gates: Any, state: Any, *_: Any
    ) -> Any:
        """It has no meta or CPU kernel. It keeps five values of each unit for its backward."""
        batch, units = state.shape
        return self.not_computed(state, batch, units), self.not_computed(state, batch, 5 * units)

    def _thnn_fused_gru_cell_backward(self, op: Any, gradient: Any, _: Any, has_bias: bool) -> Any:
        batch, units = gradient.shape
        of_inputs = [self.not_computed(gradient, batch, gates * units) for gates in (3, 3, 1)]
        of_biases = [self.not_computed(gradient, 3 * units) if has_bias else None for _ in range(2)]
        return (*of_inputs, *of_biases)

    # Those of nn.SyncBatchNorm have no meta or CPU kernel either.
    def batch_norm_stats(self, op: Any, source: Any, *_: Any) -> Any:
        like = source.new_empty(0, dtype=torch.promote_types(source.dtype, torch.float32))
        return tuple(self.not_computed(like, source.size(1)) for _ in range(2))

    def batch_norm_gather_stats_with_counts(self, op: Any, source: Any, *args: Any) -> Any:
        self.memory.forget(filter(is_on_gpu, args[2:4]))  # the running statistics
        return self.batch_norm_stats(op, source)

    def batch_norm_elemt(self, op: Any, source: Any, *_: Any, out: Any = None) -> Any:
        result = torch.empty_like(source) if out is None else out.resize_as_(source)
        self.memory.forget([result])
        return result

    def batch_norm_backward_reduce(self, op: Any, _: Any, source: Any, *args: Any) -> Any:
        mean, _, weight, for_source, *for_weights = args
        wanted = [(mean, for_source)] * 2 + [(weight, each) for each in for_weights]
        return tuple(self.not_computed(t, source.size(1)) if is_so else None for t, is_so in wanted)

    def batch_norm_backward_elemt(self, op: Any, _: Any, source: Any, *args: Any) -> Any:
        return self.batch_norm_elemt(op, source)

    def _amp_foreach_non_finite_check_and_unscale_(self, op: Any, gradients: Any, *_: Any) -> None:
        """They are taken to be finite, so that the optimizer makes its step."""
        self.memory.forget(gradients)


def attach(memory: Memory, reader: Reader, copies: Copies) -> Any:
    """Returns the library that holds the kernels."""
    special = Special(memory, reader, copies)
    special_names = [name for name in vars(Special) if hasattr(aten, name) and name[:2] != "__"]

    def kernel(op: Any, /, *args: Any, **kwargs: Any) -> Any:
        op = operator_named(op) if isinstance(op, str) else op
        if op.namespace == "aten" and (op.is_view or op._opname in LIKE_VIEWS):
            return op.redispatch(AS_ON_CPU, *args, **kwargs)
        is_special = op.namespace == "aten" and op._opname in special_names
        with below_everything():
            return getattr(special, op._opname if is_special else "general")(op, *args, **kwargs)

    # What torch.compile traces must have the same strides.
    @wrap(torch._C, "_conv_determine_backend_memory_format")
    def _(original: Any, source: Any, weight: Any, backend: Any) -> Any:
        if source.device.type == "cuda":
            return convolved_format(source, weight)
        return original(source, weight, backend)

    # A CUDA build has kernels to replace. In a CPU build, the fallback takes those that are left.
    others = torch.library.Library("_", "IMPL")
    on_removal(others._destroy)
    others.fallback(kernel, "CUDA")
    extra = {f"aten::{name}" for name in (*ALSO_REPLACED, "copy_", "allclose")}
    return register("aten", operators_with_kernels("aten") | extra, kernel)
