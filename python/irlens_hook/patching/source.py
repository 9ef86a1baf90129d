"""A Python file under edit. All that no edit covers stays byte for byte."""

from __future__ import annotations

import ast
import codecs
import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

Position = tuple[int, int]  # a line from 1, and a byte in it


class Refusal(Exception):
    """Why a change cannot be made, as a phrase."""


class Edit(NamedTuple):
    start: Position
    end: Position
    text: str


def start_of(node: Any) -> Position:
    return node.lineno, node.col_offset


def end_of(node: Any) -> Position:
    return node.end_lineno, node.end_col_offset


def replacing(node: ast.AST, text: str) -> Edit:
    return Edit(start_of(node), end_of(node), text)


def inserting(at: Position, text: str) -> Edit:
    return Edit(at, at, text)


class Source:
    def __init__(self, data: bytes, has_digest: bool = False, path: Path | None = None) -> None:
        self.before, self.has_digest, self.path = data, has_digest, path
        self.neighbours: list[Path] = []  # the other files of the capture
        self.mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        self.lines = data[len(self.mark) :].splitlines(keepends=True)
        self.origins = list(range(1, len(self.lines) + 1))  # the line that each began as
        self.newline = b"\r\n" if self.lines and self.lines[0].endswith(b"\r\n") else b"\n"
        self.edited: set[int] = set()  # the functions, by the line that their `def` began as
        self.parse()

    def parse(self) -> None:
        try:
            self.tree = ast.parse(b"".join(self.lines).decode())
        except (SyntaxError, ValueError) as error:
            raise Refusal(
                f"the file is not Python in UTF-8 that this Python reads: {error}"
            ) from None
        self.parents = {c: n for n in ast.walk(self.tree) for c in ast.iter_child_nodes(n)}

    @property
    def data(self) -> bytes:
        return self.mark + b"".join(self.lines)

    def between(self, start: Position, end: Position) -> str:
        lines = self.lines[start[0] - 1 : end[0]]
        if len(lines) > end[0] - start[0]:
            lines[-1] = lines[-1][: end[1]]
        return b"".join(lines)[start[1] :].decode().replace("\r\n", "\n")

    def text(self, node: ast.AST) -> str:
        """One that stands for a helper's expression is nowhere in the file."""
        is_written = hasattr(node, "lineno")
        return self.between(start_of(node), end_of(node)) if is_written else ast.unparse(node)

    def past_parentheses(self, end: Position, limit: Position) -> Position:
        """After the last `)` from the end of one item of a list up to the next."""
        for line in range(end[0], limit[0] + 1):
            text = self.lines[line - 1][: limit[1] if line == limit[0] else None]
            start = end[1] if line == end[0] else 0
            if (found := text[start:].partition(b"#")[0].rfind(b")")) >= 0:
                end = line, start + found + 1
        return end

    def indent(self, line: int) -> str:
        text = self.lines[line - 1].decode()
        return text[: len(text) - len(text.lstrip(" \t"))]

    def starts_line(self, node: Any) -> bool:
        return not self.lines[node.lineno - 1][: node.col_offset].strip()

    def apply(self, edits: Iterable[Edit]) -> None:
        """Every node that was found before is out of date afterwards."""
        limit = (len(self.lines) + 2, 0)
        for (first, column), (last, end), text in sorted(set(edits), reverse=True):
            if (last, end) > limit:
                raise Refusal("two of its edits overlap")
            limit = first, column
            head = self.lines[first - 1][:column] if first <= len(self.lines) else b""
            tail = self.lines[last - 1][end:] if last <= len(self.lines) else b""
            lines = (head + text.encode().replace(b"\n", self.newline) + tail).splitlines(True)
            origins = self.origins[first - 1 : last] or self.origins[-1:]
            self.lines[first - 1 : last] = lines
            # Lines that are put before another count as that one.
            self.origins[first - 1 : last] = (origins[:1] * len(lines) + origins)[-len(lines) :]
        try:
            self.parse()
        except Refusal:
            raise Refusal("the edit does not fit how its line is written") from None

    def covers(self, node: Any, line: int) -> bool:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        return bool(self.origins[first - 1] <= line <= self.origins[node.end_lineno - 1])

    def scope_of(self, node: ast.AST) -> ast.AST:
        """The function or the module that holds it."""
        while not isinstance(node, (ast.FunctionDef, ast.Module)):
            node = self.parents[node]
        return node

    def function_at(self, line: int) -> ast.FunctionDef:
        """The innermost one that holds what was that line. It counts as edited."""
        nodes = ast.walk(self.tree)
        found = [n for n in nodes if isinstance(n, ast.FunctionDef) and self.covers(n, line)]
        if not found:
            raise Refusal(f"line {line} is in no function")
        self.edited.add(self.origins[found[-1].lineno - 1])
        return found[-1]

    def statement_at(self, line: int) -> ast.stmt:
        nodes = ast.walk(self.function_at(line))
        return [n for n in nodes if isinstance(n, ast.stmt) and self.covers(n, line)][-1]

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        parent = self.parents[statement]
        blocks = (getattr(parent, name, []) for name in ("body", "orelse", "finalbody"))
        return next(block for block in blocks if statement in block)

    def before_statement(self, statement: ast.stmt, lines: list[str]) -> Edit:
        """Also before the comments that stand right above it."""
        if not self.starts_line(statement):
            raise Refusal("a statement shares its line with another")
        line, indent = statement.lineno, self.indent(statement.lineno)
        while self.lines[line - 2].lstrip().startswith(b"#"):
            line -= 1
        return inserting((line, 0), "".join(f"{indent}{text}\n" for text in lines))

    def diff(self, name: str) -> str:
        def lines(data: bytes) -> list[str]:
            return [line + "\n" for line in data.decode().split("\n")]

        def without_end(text: list[str]) -> list[str]:
            last = text[-1][:-1]
            return [*text[:-1], f"{last}\n\\ No newline at end of file\n"] if last else text[:-1]

        old, new = without_end(lines(self.before)), without_end(lines(self.data))
        return "".join(difflib.unified_diff(old, new, quoted(f"a/{name}"), quoted(f"b/{name}")))


def quoted(path: str) -> str:
    """As git writes a path."""
    raw = path.encode(errors="surrogateescape")
    if all(0x20 <= byte < 0x7F and byte not in b'"\\' for byte in raw):
        return path + "\t" * (" " in path)
    escaped = (chr(b) if 0x20 <= b < 0x7F and b not in b'"\\' else f"\\{b:03o}" for b in raw)
    return f'"{"".join(escaped)}"'
