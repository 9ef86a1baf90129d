"""NumPy's arrays of what was never computed. As in `copies`, their class passes to all results."""

from __future__ import annotations

from typing import Any

import numpy

from .calls import leaves, mapped
from .unknown import Reader, Unknown, as_nan, nested


class Scalar(Unknown):
    """It has the methods of NumPy's scalars."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = 0 if self.stands_for_integer else numpy.nan
        return getattr(numpy.array(value).view(self.reader.array_kind), name)

    def __invert__(self) -> Any:
        return self.combine()


class Array(numpy.ndarray):  # type: ignore[misc]
    reader: Reader

    @classmethod
    def marked(cls, value: Any) -> Any:
        if isinstance(value, numpy.generic):
            return Scalar(cls.reader, value.dtype.kind in "biu")
        return value.view(cls) if type(value) is numpy.ndarray else value

    @classmethod
    def call(cls, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """NumPy itself sees only plain arrays and numbers."""

        def plain(value: Any) -> Any:
            return value.view(numpy.ndarray) if isinstance(value, Array) else as_nan(value)

        name = function.__name__
        masks = (v for v in leaves(args[1:]) if isinstance(v, Array) and v.dtype == bool)
        cls.reader.note_selection(name, args, masks)
        result = function(*mapped(plain, args), **{k: mapped(plain, v) for k, v in kwargs.items()})
        is_named_tuple = hasattr(result, "_fields")
        return result if name.endswith("_like") or is_named_tuple else mapped(cls.marked, result)

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        return self.call(getattr(ufunc, method), *args, **kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return self.call(function, *args, **kwargs)

    def __getitem__(self, index: Any) -> Any:
        if any(isinstance(each, Unknown) for each in leaves(index)):
            raise self.reader.stop("an integer")
        return self.call(numpy.ndarray.__getitem__, self, index)

    def item(self, *index: Any) -> float:
        super().item(*index)  # or there is no such element
        return self.reader.number(is_integer=self.dtype.kind in "biu")

    def tolist(self) -> Any:
        return nested(self.reader.number(is_integer=self.dtype.kind in "biu"), self.shape)

    def __bool__(self) -> bool:
        return self.reader.branch() if self.size == 1 else bool(self.view(numpy.ndarray))

    def __contains__(self, value: Any) -> bool:
        return self.reader.branch()

    def __int__(self) -> int:
        raise self.reader.stop("an integer")

    def __repr__(self) -> str:
        return repr(self.view(numpy.ndarray))

    def __str__(self) -> str:
        return str(self.view(numpy.ndarray))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.view(numpy.ndarray).__reduce_ex__(protocol)


def method(name: str) -> Any:
    return lambda array, *args, **kw: array.call(getattr(numpy.ndarray, name), array, *args, **kw)


# These would return a plain scalar or array.
for name in ("argmax", "argmin", "dot", "mean", "nonzero", "std", "take", "var"):
    setattr(Array, name, method(name))
