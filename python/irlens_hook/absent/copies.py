"""The host's copies of what was never computed, and all that the program works out from them.

They hold NaN or zeros, and a comparison of those would pass for a true answer. So while the hook is
in place such a tensor has a class of its own, which PyTorch's functions hand on to their results.
"""

from __future__ import annotations

import re
import weakref
from typing import Any

import torch

from ..patches import on_removal
from .calls import leaves, mapped
from .unknown import Reader

# These read no contents, or only those of their first argument.
READS_NONE = re.compile(r"new_.*|.*_like")
READS_FIRST = re.compile(r"to|.*_as")
OVERWRITES = ("zero_", "fill_", "copy_", "uniform_", "normal_")
TESTS = ("is_nonzero", "__contains__")
INTEGERS = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)


class Copies:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.tensors: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        # PyTorch's own last three serve only its own class.
        members: dict[str, Any] = {
            "__torch_function__": classmethod(self.call),
            "__reduce_ex__": lambda tensor, protocol: self.plain(tensor).__reduce_ex__(protocol),
            "__deepcopy__": lambda tensor, memo: tensor.clone(),
            "__format__": lambda tensor, spec: format(
                repr(tensor) if tensor.dim() else tensor.item(), spec
            ),
        }
        members |= {"__module__": "torch", "__slots__": ()}
        self.kind = type(torch.Tensor)("Tensor", (torch.Tensor,), members)
        on_removal(lambda: list(map(self.discard, list(self.tensors.values()))))

    def holds(self, value: Any) -> bool:
        return type(value) is self.kind

    def reads_as_zeros(self, value: Any) -> bool:
        """The program has been warned of those."""
        return self.reader.has_given_zeros and self.holds(value) and value.dtype in INTEGERS

    def add(self, value: Any) -> None:
        if type(value) is torch.Tensor and value.is_cpu:
            value.__class__, self.tensors[id(value)] = self.kind, value

    def discard(self, value: Any) -> None:
        if self.holds(value):
            value.__class__ = torch.Tensor

    def plain(self, tensor: Any) -> Any:
        with torch._C.DisableTorchFunctionSubclass():
            return tensor.detach().requires_grad_(tensor.requires_grad)

    def call(
        self, kind: type, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if not all(issubclass(kind, other) for other in types):
            return self.with_other_class(function, args, kwargs or {})
        name = getattr(function, "__name__", "")
        with torch._C.DisableTorchFunctionSubclass():
            result = function(*args, **kwargs or {})
            if name in TESTS or (name == "equal" and args[0].shape == args[1].shape):
                return self.reader.branch()
            if not self.reader.has_given_zeros:
                masks = (v for v in leaves(args[1:]) if self.holds(v) and v.dtype == torch.bool)
                self.reader.note_selection(name, args, masks)
            if name == "numpy" and not self.reads_as_zeros(args[0]):
                return result.view(self.reader.array_kind)
        if name == "allclose":
            return self.reader.skip_comparison()
        if name in OVERWRITES and not any(map(self.holds, args[1:])):
            if name != "copy_" or not args[1].is_cuda:  # else that copy has seen to it
                self.discard(result)
        elif self.reads_contents(function, name, args):
            for value in result if isinstance(result, (tuple, list)) else [result]:
                self.add(value)
        return result

    def with_other_class(self, function: Any, args: Any, kwargs: Any) -> Any:
        """The program's own subclass decides, and may know only plain tensors."""

        def alias(value: Any) -> Any:
            return value.as_subclass(torch.Tensor) if self.holds(value) else value

        with torch._C.DisableTorchFunctionSubclass():
            args, kwargs = mapped(alias, args), {k: mapped(alias, v) for k, v in kwargs.items()}
        return function(*args, **kwargs)

    def reads_contents(self, function: Any, name: str, args: Any) -> bool:
        if name == "__get__":
            return function.__self__.__name__ not in ("grad", "_grad", "_base")
        return not READS_NONE.fullmatch(name) and (
            not READS_FIRST.fullmatch(name) or self.holds(args[0])
        )
