"""What a program gets when it reads a value that was never computed.

A number is NaN. A check is taken to pass. Any other branch is a guess, and the capture warns of it.
A size is never invented: there the program stops. A time was never measured, and is NaN too.
"""

from __future__ import annotations

import ast
import collections
import dis
import functools
import linecache
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import FrameType
from typing import Any, Optional

from ..recorder import HOOK_FOLDER, Recorder

LIBRARIES = ("torch", "triton", "numpy", "safetensors", "contextlib", "unittest", "_pytest")
# These only sum up, show or save a number, and to them it is the NaN that it looks like.
PRESENTERS = ("json", "yaml", "statistics", "pandas", "matplotlib", "tqdm")
# The length of their results depends on the values.
SELECTORS = ("nonzero", "flatnonzero", "argwhere", "masked_select", "unique", "unique_consecutive")
# After this many guesses at one line they alternate, so that a loop which waits for a result ends.
STEADY_GUESSES = 100
ARITHMETIC = "add sub mul truediv floordiv mod pow and or xor lshift rshift"
IF_FINITE = {"isnan": False, "isinf": False, "isfinite": True}

# Each with the answer that passes, if any.
Conditions = Sequence[tuple[ast.expr, Optional[bool]]]  # noqa: UP045 (Python 3.9)


class NotComputedError(RuntimeError):
    pass


def frames() -> Iterator[FrameType]:
    """From the innermost, without the hook's."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if not frame.f_code.co_filename.startswith(HOOK_FOLDER):
            yield frame
        frame = frame.f_back


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def nested(value: Any, shape: Any) -> Any:
    return [nested(value, shape[1:]) for _ in range(shape[0])] if shape else value


def programs_line() -> str:
    for frame in frames():
        is_traced = frame.f_code.co_filename.startswith("<eval_with_key>")  # by torch.fx
        if not is_traced and package_of(frame) not in LIBRARIES:
            return f"{frame.f_code.co_filename.removeprefix(os.getcwd() + os.sep)}:{frame.f_lineno}"
    return "the backward pass"


def is_copying_storage() -> bool:
    """As torch.save and pickle do. Its bytes look like a tensor of integers, and are not."""
    return next(frames()).f_globals.get("__name__") in ("torch.storage", "torch.serialization")


def gives_up(statements: list[ast.stmt]) -> bool:
    last = statements[-1] if statements else None
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Call):
        called = last.value.func
        return getattr(called, "attr", getattr(called, "id", None)) in ("exit", "fail")
    return isinstance(last, ast.Raise)


def conditions(test: ast.expr, passes_if: bool) -> Iterator[tuple[ast.expr, bool]]:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from conditions(test.operand, not passes_if)
    elif isinstance(test, ast.BoolOp):
        for value in test.values:
            yield from conditions(value, passes_if)
    else:
        yield test, passes_if


def answer_if_finite(condition: ast.expr) -> bool | None:
    """Of `torch.isnan(x)`, `x.isfinite().all()` and their like."""
    if not isinstance(condition, ast.Call) or not isinstance(
        called := condition.func, ast.Attribute
    ):
        return None
    if called.attr in ("any", "all", "item"):
        return answer_if_finite(condition.args[0] if condition.args else called.value)
    return IF_FINITE.get(called.attr)


@functools.lru_cache(maxsize=64)
def checks_in(filename: str) -> list[tuple[ast.expr, Conditions]]:
    """Each `assert`, and each `if` that raises, exits or looks for NaN, with its conditions."""
    try:
        tree = ast.parse("".join(linecache.getlines(filename)))
    except (SyntaxError, ValueError):
        return []
    checks: list[tuple[ast.expr, Conditions]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            checks.append((node.test, list(conditions(node.test, True))))
        elif isinstance(node, ast.If) and gives_up(node.body) != gives_up(node.orelse):
            checks.append((node.test, list(conditions(node.test, gives_up(node.orelse)))))
        elif isinstance(node, ast.If):
            parts = [(part, answer_if_finite(part)) for part, _ in conditions(node.test, True)]
            checks += [(node.test, parts)] * any(answer is not None for _, answer in parts)
    return checks


def passing_answer(frame: FrameType) -> bool | None:
    """None unless the frame is in a check."""
    for test, parts in checks_in(frame.f_code.co_filename):
        if test.lineno <= frame.f_lineno <= (test.end_lineno or 0):
            answers = [answer for _, answer in parts]
            return answers[0 if len(set(answers)) == 1 else part_being_tested(frame, parts)]
    return None


def part_being_tested(frame: FrameType, parts: Conditions) -> int:
    """By the last instruction that lies within one. Python has columns from 3.11."""
    positions = list(getattr(frame.f_code, "co_positions", list)())[: frame.f_lasti // 2 + 1]
    for line, end_line, column, end_column in reversed(positions):
        for index, (part, _) in enumerate(parts if column is not None else ()):
            starts_within = (part.lineno, part.col_offset) <= (line, column)
            if starts_within and (end_line, end_column) <= (part.end_lineno, part.end_col_offset):
                return index
    return 0


class Reader:
    """Answers for the absent GPU, and notes where it did."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.guesses: collections.Counter[str] = collections.Counter()
        self.compared: set[str] = set()
        self.has_given_zeros = False
        self.before_first_number: list[Callable[[], None]] = []

    @functools.cached_property
    def array_kind(self) -> Any:
        from .arrays import Array

        return type("ndarray", (Array,), {"reader": self})

    def is_array(self, value: Any) -> bool:
        return type(value) is vars(self).get("array_kind")

    @property
    def has_given_nan(self) -> bool:
        return not self.before_first_number

    def note_number(self) -> None:
        while self.before_first_number:
            self.before_first_number.pop()()
        self.recorder.note("read", programs_line())

    def number(self, is_integer: bool) -> float:
        """Between its graphs, torch.compile can carry only a plain number."""
        dynamo = sys.modules.get("torch._dynamo.utils")
        is_plain = dynamo and next(frames()).f_code in dynamo.orig_code_map
        if is_plain and is_integer:
            raise self.stop("an integer")
        self.note_number()
        return math.nan if is_plain else Unknown(self, is_integer)

    def skip_check(self) -> None:
        self.recorder.note("check", programs_line())

    def skip_comparison(self) -> bool:
        """Outside an `assert`, the program is about to print that its results match."""
        line = programs_line()
        if line not in self.compared and passing_answer(next(frames())) is None:
            print(f"irlens: {line} compares results that were never computed", file=sys.stderr)
        self.compared.add(line)
        self.skip_check()
        return True

    def branch(self, on: str = "a value that was never computed") -> bool:
        if (answer := passing_answer(next(frames()))) is not None:
            self.skip_check()
            return answer
        line = programs_line()
        self.assume(f"branches on {on}", "It was taken as false")
        self.guesses[line] += 1
        return self.guesses[line] > STEADY_GUESSES and self.guesses[line] % 2 == 1

    def zeros(self) -> None:
        self.has_given_zeros = True
        self.assume("copies integers to the CPU that were never computed", "They read as 0")

    def note_selection(self, function: str, args: Any, masks: Iterable[Any]) -> None:
        """Of a call on the host. `masks` are those of its arguments that were never computed."""
        is_masked = function == "__getitem__" and list(masks)
        if is_masked or function in SELECTORS or (function, len(args)) == ("where", 1):
            self.assume("selects by values that were never computed", "They were taken as NaN")

    def assume(self, use: str, guess: str) -> None:
        self.recorder.warn(
            f"{programs_line()} {use}, since no kernel ran. {guess}, so the program "
            "may have gone another way than on a GPU"
        )

    def stop(self, what: str) -> NotComputedError:
        message = f"{programs_line()} needs {what} that was never computed, since no kernel ran"
        self.recorder.warn(f"{message}, so the program cannot be followed from there")
        return NotComputedError(f"irlens: {message}")


class Unknown(float):
    """A NaN that stays one through arithmetic, and that tells when the program depends on it."""

    reader: Reader
    stands_for_integer: bool

    def __new__(cls, reader: Reader, is_integer: bool = False) -> Unknown:
        number = super().__new__(cls, math.nan)
        number.reader, number.stands_for_integer = reader, is_integer
        return number

    def combine(self, other: Any = 0, *, keeps_integer: bool = True) -> Any:
        if not isinstance(other, (int, float)):
            return NotImplemented
        is_integer = getattr(other, "stands_for_integer", isinstance(other, int))
        kind = type(other if isinstance(self, Time) and isinstance(other, Unknown) else self)
        return kind(self.reader, keeps_integer and is_integer and self.stands_for_integer)

    def is_plain_to(self, frame: FrameType) -> bool:
        return package_of(frame) in PRESENTERS

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        if self.is_plain_to(next(frames())) or isinstance(self, Time):
            return getattr(ufunc, method)(*map(as_nan, args), **kwargs)
        return self.reader.array_kind.call(getattr(ufunc, method), *args, **kwargs)

    def __bool__(self) -> bool:
        return self.reader.branch()

    def __index__(self) -> int:
        raise self.reader.stop("an integer")

    __int__ = __trunc__ = __floor__ = __ceil__ = __index__

    def __round__(self, digits: Any = None) -> Any:
        return type(self)(self.reader, digits is None)

    def __format__(self, spec: str) -> str:
        return format(math.nan, spec[:-1] + "f" if spec.endswith(("d", "x")) else spec)

    def __reduce__(self) -> Any:
        return float, (math.nan,)

    def __hash__(self) -> int:
        return id(self)


class Time(Unknown):
    """Programs make a count of repeats from one, so as an integer it is 1."""

    def is_plain_to(self, frame: FrameType) -> bool:
        """Also in `min` and `sorted`, which then give what a GPU might have."""
        is_in_call = dis.opname[frame.f_code.co_code[frame.f_lasti]] != "COMPARE_OP"
        return is_in_call or super().is_plain_to(frame)

    def __bool__(self) -> bool:
        return self.reader.branch("a time that was never measured")

    def __index__(self) -> int:
        self.reader.assume("makes an integer of a time that was never measured", "It reads as 1")
        return 1

    __int__ = __trunc__ = __floor__ = __ceil__ = __index__


def as_nan(value: Any) -> Any:
    return math.nan if isinstance(value, Unknown) else value


def comparison(name: str) -> Callable[[Unknown, Any], Any]:
    def compare(number: Unknown, other: Any) -> Any:
        is_plain = number.is_plain_to(next(frames()))
        return getattr(math.nan, name)(other) if is_plain else number.combine(other)

    return compare


for operator in ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"):
    setattr(Unknown, operator, comparison(operator))
for operator in (*ARITHMETIC.split(), "neg", "pos", "abs"):
    method = functools.partialmethod(Unknown.combine, keeps_integer=operator != "truediv")
    for prefix in ("", "r") if operator in ARITHMETIC.split() else ("",):
        setattr(Unknown, f"__{prefix}{operator}__", method)
