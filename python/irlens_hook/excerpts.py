"""Takes from the user's files a kernel's functions, and the imports and constants that they name.

All other lines are left empty, so line numbers stay true. src/python/excerpt.c does the same for
files that no hook has seen.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib.util
import inspect
import linecache
import os
import re
import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from .arguments import jit_function, unwrapped
from .recorder import Json
from .scope import is_tritons, outer_names

Lines = dict[int, str]  # by number, without their newlines
# It stands before indented lines, or they would read as part of the function above.
GAP = "..."
PATCH_CONTEXT = 3  # the lines that a patch shows around a change


def render(lines: Lines) -> str:
    return "".join(lines.get(number, "") + "\n" for number in range(1, max(lines, default=0) + 1))


def merge(kept: Lines, more: Lines) -> None:
    kept.update({n: line for n, line in more.items() if kept.get(n, "") in ("", GAP) and line})


def source_lines(jit: Any) -> tuple[list[str], int]:
    """Triton's own copy is as it was at import, whatever has been saved since."""
    if isinstance(getattr(jit, "raw_src", None), list):
        return jit.raw_src, jit.starting_line_number
    return inspect.getsourcelines(jit.fn)


def waivers_above(lines: list[str], first: int) -> Lines:
    """Of the comments above line `first` and at its indent, those that `irlens check` reads."""
    indent = lines[first - 1].removesuffix(lines[first - 1].lstrip())
    waivers: Lines = {}
    for number in range(first - 1, 0, -1):
        line = lines[number - 1].rstrip()
        if line and not line.startswith(indent + "#"):
            break
        if waiver := re.search(r"#\s*irlens\s*:[^#]*", line):
            waivers[number] = indent + waiver[0].rstrip()
    return waivers


def dotted_names(node: ast.AST) -> Iterator[list[str]]:
    """Each name that is read, with its attributes."""
    parts: list[str] = []
    while isinstance(node, ast.Attribute):
        parts.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield [node.id, *parts]
    for child in ast.iter_child_nodes(node):
        yield from dotted_names(child)


def is_tritons_decorator(decorator: ast.expr) -> bool:
    """The arguments of any other are the host's business."""
    if not isinstance(decorator, ast.Call):
        return True
    name = next(dotted_names(decorator.func), [""])
    return name[0].startswith("triton") or name[-1] in ("jit", "autotune", "heuristics")


@functools.lru_cache(maxsize=64)
def bindings_in(text: str) -> dict[str, list[Any]]:
    """By name: the imports anywhere, and the assignments outside functions and classes."""
    bindings: dict[str, list[Any]] = {}

    def visit(node: ast.AST, is_global: bool) -> None:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                bindings.setdefault(alias.asname or alias.name.partition(".")[0], []).append(node)
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if is_global and node.value and isinstance(target, ast.Name):
                bindings.setdefault(target.id, []).append(node)
        elif not isinstance(node, ast.expr):
            is_global &= not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
            for child in ast.iter_child_nodes(node):
                visit(child, is_global)

    with contextlib.suppress(SyntaxError, ValueError):
        visit(ast.parse(text), True)
    return bindings


def holds_text(statement: ast.AST) -> bool:
    values = (node.value for node in ast.walk(statement) if isinstance(node, ast.Constant))
    return any(isinstance(value, (str, bytes)) for value in values)


def is_own_text(statement: Any, value: Any) -> bool:
    """Whether the strings in an assignment are the constant's, unlike those in a settings table."""
    if isinstance(statement.value, ast.Constant) and isinstance(value, str):
        return bool(statement.value.value == value)
    return any(name[-1] == "constexpr" for name in dotted_names(statement))


def users_file(module: Any) -> str | None:
    path = str(getattr(module, "__file__", None) or "")
    is_pythons = path.startswith(os.path.dirname(os.__file__)) and "-packages" not in path
    if not path.endswith(".py") or is_pythons:
        return None
    return None if module.__name__.partition(".")[0] in ("triton", "torch") else path


def is_cell(path: str) -> bool:
    """A notebook's has a file's name, and its text is only in memory."""
    entry = linecache.cache.get(path, ())
    return len(entry) == 4 and entry[1] is None and path.endswith(".py")


def imports_of_other_cells(path: str, namespace: Json) -> Lines:
    """Of Triton's modules, as lines after the cell's end, so that its kernels stand alone."""
    lines = linecache.getlines(path)
    own = bindings_in("".join(lines))
    imports = (
        f"import {name}" if name == value.__name__ else f"import {value.__name__} as {name}"
        for name, value in list(namespace.items())
        if type(value) is ModuleType and is_tritons(value.__name__) and name not in own
    )
    return dict(enumerate(imports, len(lines) + PATCH_CONTEXT + 1))


class Excerpts:
    def __init__(self) -> None:
        self.files: dict[str, Lines] = {}
        self.seen: set[object] = set()

    def is_new(self, key: object) -> bool:
        known = len(self.seen)
        self.seen.add(key)
        return len(self.seen) > known

    def keep(self, path: str, lines: Lines) -> None:
        first = min(lines)
        gap = {first - 1: GAP} if lines[first][:1].isspace() and first > 1 else {}
        merge(self.files.setdefault(path, {}), gap | lines)

    def add(self, value: Any) -> None:
        """Takes any value, and passes over what is no Triton function."""
        value = unwrapped(value)
        if isinstance(value, tuple):
            for item in value:
                self.add(item)
        elif (function := jit_function(value)) and self.is_new(id(function)):
            with contextlib.suppress(OSError):  # it has no source
                self.add_function(function, *source_lines(value))

    def add_function(self, function: Any, lines: list[str], first: int) -> None:
        code, is_indented = function.__code__, lines[0][:1].isspace()
        node: Any = ast.parse("if 1:\n" * is_indented + "".join(lines)).body[0]
        node = node.body[0] if is_indented else node
        decorators = list(filter(is_tritons_decorator, node.decorator_list))
        kept: Lines = {}
        for part in (*decorators, node):
            for index in range(part.lineno - 1 - is_indented, (part.end_lineno or 0) - is_indented):
                kept[first + index] = lines[index].rstrip("\r\n")
        if is_cell(code.co_filename):
            kept |= imports_of_other_cells(code.co_filename, function.__globals__)
        # Triton hashes the comments that end a function too.
        for index in range(node.end_lineno - is_indented, len(lines)):
            kept[first + index] = lines[index].rstrip("\r\n")
        # Once the file has been saved again, its other lines may be new too.
        whole = linecache.getlines(code.co_filename)
        is_as_read = whole[first - 1 :][: len(lines)] == lines
        self.keep(code.co_filename, kept | (waivers_above(whole, first) if is_as_read else {}))

        local, outer = {*code.co_varnames, *code.co_cellvars}, outer_names(function)
        names = [name for part in node.body for name in dotted_names(part) if name[0] not in local]
        names += [*dotted_names(node.args), *(next(dotted_names(d), [""]) for d in decorators)]
        for name in names:
            self.add(outer.get(name[0]))
            if is_as_read:
                namespace = {} if name[0] in code.co_freevars else function.__globals__
                self.add_name(code.co_filename, namespace, name, is_direct=True)

    def add_name(self, path: str, namespace: Json, dotted: list[str], is_direct: bool) -> None:
        if not self.is_new((path, *dotted, is_direct, bool(namespace))):
            return
        name, value = dotted[0], namespace.get(dotted[0])
        self.add(value)
        if isinstance(value, ModuleType):
            self.add_member(value, dotted[1:], is_direct)
        for statement in bindings_in("".join(linecache.getlines(path))).get(name, []):
            if isinstance(statement, (ast.Import, ast.ImportFrom)):
                self.keep_statement(path, statement)
                self.follow_import(statement, namespace, dotted, is_direct)
            elif name in namespace and (
                not holds_text(statement) or (is_direct and is_own_text(statement, value))
            ):
                self.keep_statement(path, statement)
                for other in dotted_names(statement):
                    self.add_name(path, namespace, other, is_direct=False)

    def add_member(self, module: Any, dotted: list[str], is_direct: bool) -> None:
        if dotted and (path := users_file(module)):
            self.add_name(path, vars(module), dotted, is_direct)

    def follow_import(self, node: Any, namespace: Json, dotted: list[str], is_direct: bool) -> None:
        if not isinstance(node, ast.ImportFrom):
            return
        with contextlib.suppress(ImportError, ValueError):
            relative = "." * node.level + (node.module or "")
            name = importlib.util.resolve_name(relative, namespace.get("__package__"))
            for alias in node.names:
                if (alias.asname or alias.name) == dotted[0]:
                    self.add_member(sys.modules.get(name), [alias.name, *dotted[1:]], is_direct)

    def keep_statement(self, path: str, node: Any) -> None:
        """Without what shares its lines: another statement, or a comment."""
        lines = [
            line.encode() for line in linecache.getlines(path)[node.lineno - 1 : node.end_lineno]
        ]
        indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = indent + lines[0][node.col_offset :]
        self.keep(path, {node.lineno + i: x.decode().rstrip("\r\n") for i, x in enumerate(lines)})
