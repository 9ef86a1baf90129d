"""Lets `float(tensor)` give a number that still tells when the program depends on it.

Python reduces whatever `__float__` returns to a plain float. Nor can the name `float` be given to
another class, since NumPy, PyTorch and torch.compile know the type by its identity. So the type
stays, and only its vectorcall pointer (PEP 590), through which it is called, leads elsewhere.
"""

from __future__ import annotations

import atexit
import ctypes
import functools
import os
from collections.abc import Callable
from ctypes import c_void_p
from typing import Any

from ..patches import on_removal
from .calls import without_dynamo
from .native import WORD, kept_forever, native_function, store

# Each takes its first argument from the word after it, and jumps to the address after that.
FORWARDERS = {
    "x86_64": "488b3d09000000 ff250b000000 909090",  # mov rdi; jmp; nop
    "aarch64": "80000058 b0000058 00021fd6 1f2003d5",  # ldr x0; ldr x16; br x16; nop
}
# In a type, it follows the count of items, the name, two sizes and the destructor.
VECTORCALL_OFFSET_AT = object.__basicsize__ + 5 * WORD


def vectorcall_of(function: Any) -> c_void_p:
    offset = ctypes.c_ssize_t.from_address(id(type(function)) + VECTORCALL_OFFSET_AT).value
    return c_void_p.from_address(id(function) + offset)


def attach(instead_of_nan: Callable[[Any], float | None]) -> None:
    """It is given each value that `float` makes a NaN of, and may answer for it."""

    def convert(value: Any = 0.0, /) -> float:
        number = float.__new__(float, value)
        if number == number or (answer := instead_of_nan(value)) is None:
            return number
        return answer

    convert.__qualname__ = "float"  # for the error of a wrong call
    without_dynamo(kept_forever(convert))
    words = bytes(c_void_p(id(convert))) + bytes(vectorcall_of(convert))
    code = FORWARDERS[os.uname().machine] + words.hex()
    # `float` is still called while Python clears the modules that this needs.
    entry = vectorcall_of(float)
    restore = functools.partial(setattr, entry, "value", entry.value)
    atexit.register(restore)
    on_removal(atexit.unregister, restore)
    store(entry, native_function(ctypes.CDLL(None, use_errno=True), code))
