"""The ways in which a program reads or checks a tensor, where that has no contents."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Callable
from typing import Any

import torch

from ..imports import after_import
from ..patches import assign, assign_item, on_removal, wrap
from . import floats
from .calls import leaves, without_dynamo
from .copies import Copies
from .memory import Memory
from .unknown import IF_FINITE, Reader, Time, Unknown, checks_in, frames, nested


def is_result(value: Any) -> bool:
    return isinstance(value, Unknown) and not isinstance(value, Time)


def has_nan(value: Any) -> bool:
    """Outside PyTorch, that is all that is left of a value that was never computed."""
    if isinstance(value, (list, tuple)):
        return any(map(has_nan, value))
    if isinstance(value, torch.Tensor):
        return value.is_cpu and bool(value.isnan().any())
    if type(value).__module__ == "numpy" and hasattr(value, "dtype"):
        return value.dtype.kind in "fc" and bool((value != value).any())
    return isinstance(value, float) and str(value) == "nan"


def attach_readers(is_unknown: Callable[[Any], bool], reader: Reader, copies: Copies) -> None:
    def number(tensor: Any) -> float:
        return reader.number(is_integer=not (tensor.is_floating_point() or tensor.is_complex()))

    def integer(tensor: Any) -> int:
        if tensor.dtype == torch.bool:
            return int(reader.branch())
        raise reader.stop("an integer")

    def index(tensor: Any) -> int:
        if tensor.is_floating_point() or tensor.is_complex():
            raise TypeError("only integer tensors of a single element can be converted to an index")
        return integer(tensor)

    def instead_of_nan(value: Any) -> float | None:
        if isinstance(value, Unknown):
            return (Unknown if is_result(value) else Time)(value.reader)
        return reader.number(is_integer=False) if is_unknown(value) else None

    def replace(name: str, answer: Any, needs_one_element: bool) -> None:
        original = getattr(torch.Tensor, name)

        def method(tensor: Any) -> Any:
            if not is_unknown(tensor) or (needs_one_element and tensor.numel() != 1):
                return original(tensor)
            return original(tensor) if copies.reads_as_zeros(tensor) else answer(tensor)

        method.__name__, method.__doc__ = name, original.__doc__
        without_dynamo(method)
        assign(torch.Tensor, name, method)

    replace("item", number, True)
    replace("__float__", lambda tensor: float.__float__(reader.number(is_integer=False)), True)
    floats.attach(instead_of_nan)
    replace("__int__", integer, True)
    replace("__index__", index, True)
    replace("__bool__", lambda tensor: reader.branch(), True)
    replace("tolist", lambda tensor: nested(number(tensor), tensor.shape), False)

    def numpy(tensor: Any, *, force: bool = False) -> Any:
        is_copied = force and tensor.is_cuda and is_unknown(tensor)
        return to_numpy(tensor.cpu() if is_copied else tensor, force=force)

    to_numpy = torch.Tensor.numpy
    without_dynamo(numpy)
    assign(torch.Tensor, "numpy", numpy)

    @wrap(torch._tensor_str, "_str")
    def _(original: Any, tensor: Any, *, tensor_contents: str | None = None) -> Any:
        if tensor_contents is None and is_unknown(tensor):
            tensor_contents = f"<not computed>, size={tuple(tensor.shape)}"
        return original(tensor, tensor_contents=tensor_contents)


def attach_for_numbers(is_unknown: Callable[[Any], bool], reader: Reader) -> None:
    """Only a program that has been handed a NaN needs these."""
    for name, answer in IF_FINITE.items():

        @wrap(math, name)
        def _(original: Any, value: Any, answer: bool = answer) -> Any:
            is_judged = is_result(value) and not value.is_plain_to(next(frames()))
            if not is_judged and not is_unknown(value):
                return original(value)
            reader.skip_check()
            return answer

    def unless_nan(skip: Callable[[], object], original: Any, *args: Any, **kwargs: Any) -> Any:
        if not any(is_unknown(value) or has_nan(value) for value in args[:3]):
            return original(*args, **kwargs)
        skip()
        return True

    passes_on_nan = functools.partial(unless_nan, reader.skip_comparison)
    skipped_on_nan = functools.partial(unless_nan, reader.skip_check)

    def attach_numpy(numpy: Any) -> None:
        for name in ("allclose", "array_equal"):
            wrap(numpy, name)(passes_on_nan)
        for name in ("mean", "average", "median", "std"):  # of a list of losses

            @wrap(numpy, name)
            def _(original: Any, /, *args: Any, **kwargs: Any) -> Any:
                if any(map(is_result, leaves(args))):
                    return reader.array_kind.call(original, *args, **kwargs)
                return original(*args, **kwargs)

    def attach_unittest(unittest: Any) -> None:
        for name in ("assertEqual", "assertAlmostEqual", "assertSequenceEqual"):
            wrap(unittest.TestCase, name)(skipped_on_nan)

    def attach_pytest(pytest: Any) -> None:
        @wrap(type(pytest.approx(0)), "__eq__")
        def _(original: Any, approximate: Any, actual: Any) -> Any:
            operands = actual, approximate.expected
            return skipped_on_nan(lambda *_: original(approximate, actual), *operands)

    after_import("numpy", attach_numpy)
    after_import(
        "numpy.testing._private.utils",
        lambda module: wrap(module, "assert_array_compare")(skipped_on_nan),
    )
    after_import("unittest", attach_unittest)
    after_import("pytest", attach_pytest)

    def allclose(*args: Any) -> Any:
        return passes_on_nan(lambda *args: bool(torch.isclose(*args).all()), *args)

    library = torch.library.Library("aten", "IMPL")
    on_removal(library._destroy)
    library.impl("allclose", allclose, "CPU")

    def attach_triton(triton: Any) -> None:
        @wrap(triton.JITFunction, "run")
        def _(original: Any, /, *args: Any, **kwargs: Any) -> Any:
            for value in (*args, *kwargs.values()):
                if isinstance(value, Unknown) and value.stands_for_integer:
                    raise reader.stop("an integer")  # or Triton would compile for a float
            return original(*args, **kwargs)

    after_import("triton", attach_triton)


def attach_yaml(module: Any) -> None:
    """It would refuse a subclass of float."""
    table = module.SafeRepresenter.yaml_representers
    for kind in (Unknown, Time):
        assign_item(table, kind, table[float])


def attach(memory: Memory, reader: Reader, copies: Copies) -> None:
    def is_unknown(value: Any) -> bool:
        return copies.holds(value) or reader.is_array(value) or memory.lacks_contents(value)

    attach_readers(is_unknown, reader, copies)
    after_import("yaml.representer", attach_yaml)
    on_removal(checks_in.cache_clear)  # files may be edited between captures
    reader.before_first_number.append(lambda: attach_for_numbers(is_unknown, reader))

    # Shapes, types and devices are still compared.
    @wrap(sys.modules["torch.testing._comparison"].TensorLikePair, "_compare_values")
    def _(original: Any, pair: Any, *tensors: Any) -> None:
        if any(is_unknown(each) or (reader.has_given_nan and has_nan(each)) for each in tensors):
            reader.skip_check()
        else:
            original(pair, *tensors)
