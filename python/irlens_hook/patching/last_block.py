"""Keeps a bound's mask only for the block that reaches it.

The statements from the first masked access to the last are written twice: without that condition,
for a block whose last index is under the bound, and as they were for any other. A helper that is
given its indices or its mask cannot tell which block it has, so the kernel tells it.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterable
from typing import NamedTuple

from ..recorder import Json
from .source import Edit, Refusal, Source, end_of, replacing, start_of
from .syntax import (
    ACCESSES,
    adding_argument,
    all_names,
    appending,
    argument,
    arguments_of,
    bindings,
    bracketed,
    callee,
    calls_in,
    helper_of,
    indent_unit,
    language,
    mask_of,
    own_names,
)
from .terms import Reader, reader_at, without_new_axes

SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
HINTS = ("multiple_of", "max_contiguous")
# Two accesses that are further apart get an `if` each, so that the lines between stay as they are.
MOST_LINES_BETWEEN = 12


class Aim(NamedTuple):
    bounds: set[str]  # as irlens names them
    # Triton merges two branches that differ only in their masks, so it is best to leave none. But
    # an axis that is shorter than its block would then keep every block from the fast one.
    takes_other_axes: bool
    kernels: set[int]  # the lines that define them, if in this file


class Test(NamedTuple):
    texts: list[str]  # all must hold
    bounds: set[str]
    has_start: bool


class Branch(NamedTuple):
    test: str
    edits: list[Edit]  # of its copy of the statements
    elsewhere: list[Edit]


Tests = dict[ast.expr, Test]  # for each condition that has one


def summands(reader: Reader, index: ast.expr) -> tuple[list[ast.expr], bool]:
    """Also through new axes, hints and a widening to 64 bits. It says whether there was one."""
    found, is_wide = [], False
    for term in reader.parts(index, ast.Add):
        inner, widens = without_new_axes(term), False
        if isinstance(inner, ast.Call) and isinstance(inner.func, ast.Attribute) and inner.args:
            widens = callee(inner) == "to" and ast.unparse(inner.args[0]).endswith(".int64")
            hinted = inner.args[0] if callee(inner) in HINTS else inner
            inner = inner.func.value if widens else hinted
        if inner is term or not reader.is_tensor(term):
            found.append(term)
            continue
        terms, has_widening = summands(reader, inner)
        found += terms
        is_wide |= widens or has_widening
    return found, is_wide


def end_index(reader: Reader, index: ast.expr, is_last: bool) -> str | None:
    """`start + BLOCK - 1` for `start + tl.arange(0, BLOCK)`. It wraps only where the index does."""
    terms, is_wide = summands(reader, index)
    ranges = [term for term in terms if reader.is_tensor(term)]
    if len(ranges) != 1 or not isinstance(ranges[0], ast.Call) or callee(ranges[0]) != "arange":
        return None
    end = argument(ranges[0], 1, "end") if is_last else argument(ranges[0], 0, "start")
    starts = [term for term in terms if term is not ranges[0]]
    if not end or not all(map(reader.is_usable, (end, *starts))):
        return None
    texts, text = [bracketed(reader.source, t) for t in starts], bracketed(reader.source, end)
    if is_wide and texts:
        tl = language(reader.source, reader.function)
        texts[0] = f"{tl}.cast({texts[0]}, {tl}.int64)"
    if is_last:
        return " + ".join([*texts, f"({text} - 1)"]) if texts else f"{text} - 1"
    return " + ".join(texts if texts and text == "0" else [*texts, text])


def whole_test(reader: Reader, condition: ast.expr) -> Test | None:
    """A test of scalars under which the condition holds of every element."""
    inner = reader.parts(without_new_axes(condition), ast.BitAnd)
    if inner != [condition]:
        tests = [test for part in inner if (test := whole_test(reader, part))]
        texts, bounds = [t for s in tests for t in s.texts], {b for s in tests for b in s.bounds}
        has_start = all(test.has_start for test in tests)
        return Test(texts, bounds, has_start) if len(tests) == len(inner) else None
    if not isinstance(condition, ast.Compare) or len(condition.ops) > 1:
        return None
    index, limit = condition.left, condition.comparators[0]
    sign = SIGNS.get(type(condition.ops[0]), "")
    if not reader.is_tensor(index):
        index, limit, sign = limit, index, sign.translate(str.maketrans("<>", "><"))
    if not sign or reader.is_tensor(limit) or not reader.is_usable(limit):
        return None
    end = end_index(reader, index, sign[0] == "<")
    text = f"{end} {sign} {bracketed(reader.source, limit)}"
    bounds = set(map(ast.unparse, ast.walk(limit)))
    return Test([text], bounds, len(summands(reader, index)[0]) > 1) if end else None


def tests_at(call: ast.Call, helper: Reader, conditions: list[ast.expr]) -> Tests:
    """For a helper's conditions, as the kernel would write them where it calls that."""
    caller = reader_at(helper.source, call)
    seen = {condition: helper.as_seen_by(call, condition) for condition in conditions}
    return {c: test for c, there in seen.items() if there and (test := whole_test(caller, there))}


def calls_of(source: Source, helper: ast.FunctionDef, aim: Aim) -> list[ast.Call]:
    """By the kernels. The test of a `while` is made again, when its variables may have changed."""
    functions = [n for n in ast.walk(source.tree) if isinstance(n, ast.FunctionDef)]
    kernels = [f for f in functions if any(source.covers(f, line) for line in aim.kernels)]
    statements = [n for kernel in kernels for n in ast.walk(kernel) if isinstance(n, ast.stmt)]
    calls = (c for s in statements if type(s) is not ast.While for c in calls_in(s, (helper.name,)))
    is_extensible = not (helper.args.vararg or helper.args.kwonlyargs or helper.args.kwarg)
    return [call for call in calls if is_extensible and helper_of(source, call) is helper]


def removing(source: Source, call: ast.Call, value: ast.expr) -> Edit:
    """From the comma before it. An argument's node lies inside any parentheses of its own."""
    items = sorted([*call.args, *call.keywords], key=start_of)
    at = next(i for i, item in enumerate(items) if value in (item, getattr(item, "value", None)))

    def end_of_item(i: int) -> tuple[int, int]:
        line, column = end_of(call)
        limit = start_of(items[i + 1]) if i + 1 < len(items) else (line, column - 1)
        return source.past_parentheses(end_of(items[i]), limit)

    return Edit(end_of_item(at - 1), end_of_item(at), "")


def aimed_at(conditions: list[ast.expr], tests: Tests, aim: Aim) -> list[ast.expr]:
    testable = [condition for condition in conditions if condition in tests]
    named = [condition for condition in testable if tests[condition].bounds & aim.bounds]
    # irlens knows a constant by its number, and a helper's parameter by its caller's name.
    return [
        condition
        for condition in testable
        if condition in named or not named or (tests[condition].has_start and aim.takes_other_axes)
    ]


def unmask(source: Source, call: ast.Call, kept: list[ast.expr]) -> list[Edit]:
    mask = mask_of(call)
    if not mask or not all(map(reader_at(source, call).is_usable, kept)):
        return []
    if kept:
        return [replacing(mask, " & ".join(bracketed(source, each) for each in kept))]
    if len(call.args) > 3:  # later arguments would move up
        return [replacing(mask, "None")]
    other = argument(call, 2, "other") if callee(call) == "load" else None
    return [removing(source, call, value) for value in (mask, other) if value]


def unused(name: str, function: ast.FunctionDef) -> str:
    names = (name + "_" * count for count in itertools.count())
    return next(each for each in names if each not in all_names(function) | own_names(function))


def joined(tests: Iterable[Test]) -> str:
    return " and ".join(dict.fromkeys(text for test in tests for text in test.texts))


def fast_branch(reader: Reader, run: list[ast.stmt], aim: Aim) -> Branch:
    source, function = reader.source, reader.function
    calls = calls_of(source, function, aim)
    for call in calls:
        given, caller = arguments_of(call, function), reader_at(source, call)
        reader.tensors |= {name for name, value in given.items() if caller.is_tensor(value)}
    accesses = [call for statement in run for call in calls_in(statement, ACCESSES)]
    masks = {a: reader.parts(mask, ast.BitAnd) for a in accesses if (mask := mask_of(a))}
    conditions = [condition for parts in masks.values() for condition in parts]
    own = {condition: test for condition in conditions if (test := whole_test(reader, condition))}
    at_calls = {call: tests_at(call, reader, conditions) for call in calls}
    tests = max([own, *at_calls.values()], key=len)
    edits, dropped = [], []
    for access, parts in masks.items():
        found = aimed_at(parts, tests, aim)
        if found and (more := unmask(source, access, [c for c in parts if c not in found])):
            edits += more
            dropped += found
    if not edits:
        raise Refusal("its mask is not of the form `start + tl.arange(0, BLOCK) < bound`")
    if tests is own:
        return Branch(joined(own[condition] for condition in dropped), edits, [])
    flag, last, defaults = (
        unused("is_whole", function),
        function.args.args[-1],
        function.args.defaults,
    )
    elsewhere = appending(source, defaults[-1] if defaults else last, last, f"{flag}=False")
    for call, known in at_calls.items():
        if all(condition in known for condition in dropped):
            source.function_at(source.origins[call.lineno - 1])
            value = joined(known[condition] for condition in dropped)
            elsewhere += adding_argument(source, call, f"{flag}={value}")
    return Branch(flag, edits, elsewhere)


def may_retype(reader: Reader, statement: ast.stmt) -> bool:
    """Whether it sets a variable from before `reader.at`, whose type an `if` may not change.

    Other arguments than were recorded may give it another, unless a loop carries it.
    """
    function, loops = reader.function, (ast.For, ast.While)
    since = next((n for n in reader.around(reader.at) if isinstance(n, loops)), None)
    for name in {each.id for each in bindings(statement, all_names(statement))}:
        earlier = [start_of(p) for p in function.args.args if p.arg == name]
        earlier += map(start_of, bindings(function, {name}))
        if min(earlier) < start_of(reader.at) and not (since and min(earlier) < start_of(since)):
            return True
    return False


def shared_range(
    source: Source, function: ast.FunctionDef, wanted: list[ast.stmt]
) -> list[ast.stmt]:
    """From the first of them, over as many of the others as can go under one `if` with it."""
    block, reader = source.block_of(wanted[0]), Reader(source, function, wanted[0])
    first = last = block.index(wanted[0])
    if may_retype(reader, wanted[0]):
        raise Refusal("its statement sets a variable again, perhaps to another type")
    for at, statement in enumerate(block[first + 1 :], first + 1):
        is_far = statement.lineno - end_of(block[last])[0] > MOST_LINES_BETWEEN
        is_constant = isinstance(statement, ast.AnnAssign)
        is_loop = any(isinstance(node, (ast.For, ast.While)) for node in ast.walk(statement))
        if is_far or is_constant or is_loop or may_retype(reader, statement):
            break
        last = at if statement in wanted else last
    return block[first : last + 1]


def indented(source: Source, run: list[ast.stmt], edits: list[Edit], unit: str) -> list[str]:
    """The lines of the statements, with the edits."""
    edited = Source(source.data)
    edited.apply(edits)
    end = end_of(run[-1])[0] + 1 + len(edited.lines) - len(source.lines)
    lines = edited.between((run[0].lineno, 0), (end, 0)).removesuffix("\n").split("\n")
    return [f"{unit}{line}" if line.strip() else "" for line in lines]


def check_can_be_indented(source: Source, run: list[ast.stmt]) -> None:
    strings = (n for s in run for n in ast.walk(s) if isinstance(n, (ast.Constant, ast.JoinedStr)))
    line, column = end_of(run[-1])
    is_followed = source.lines[line - 1][column:].strip().startswith(b";")
    if (
        any(end_of(n)[0] > n.lineno for n in strings)
        or not source.starts_line(run[0])
        or is_followed
    ):
        raise Refusal("its statements cannot be indented as they stand")


def split(source: Source, function: ast.FunctionDef, run: list[ast.stmt], aim: Aim) -> None:
    test, edits, elsewhere = fast_branch(Reader(source, function, run[0]), run, aim)
    check_can_be_indented(source, run)
    first, last = run[0].lineno, end_of(run[-1])[0]
    unit, indent = indent_unit(source, function), source.indent(first)
    both, ending = [], []
    if isinstance(run[-1], ast.Return):  # no layout is carried across a return from a branch
        name = unused("result", function)
        line, column = start_of(run[-1])
        both = [Edit((line, column), (line, column + len("return")), f"{name} =")]
        ending = [f"{indent}return {name}"]
    fast, slow = indented(source, run, edits + both, unit), indented(source, run, both, unit)
    lines = [f"{indent}if {test}:", *fast, f"{indent}else:", *slow, *ending]
    old = source.origins[first - 1 : last]
    source.apply(edit for edit in elsewhere if edit.start > (first, 0))
    source.apply([Edit((first, 0), (last + 1, 0), "".join(f"{line}\n" for line in lines))])
    origins = [old[0], *old[: len(fast)], old[0], *old, *old[-1:] * len(ending)]
    source.origins[first - 1 : first - 1 + len(origins)] = origins
    source.apply(edit for edit in elsewhere if edit.start <= (first, 0))


def mask_last_block(source: Source, changes: list[Json], notes: Json) -> None:
    """The accesses of one block of statements share a test. Those of inner blocks come first."""
    depths = {c["line"]: source.statement_at(c["line"]).col_offset for c in changes}
    lines = sorted(depths, key=lambda line: (-depths[line], line))
    kernels = {c["definition"]["line"] for c in changes if c["definition"]["file"] == c["file"]}
    aim = Aim({c["value"] for c in changes}, not any(c["amount"] == 1 for c in changes), kernels)
    while lines:
        function = source.function_at(lines[0])
        run = shared_range(source, function, [source.statement_at(line) for line in lines])
        done = {line for line in lines if source.statement_at(line) in run}
        split(source, function, run, aim)
        lines = [line for line in lines if line not in done]
