"""Looks through a kernel's variables and helpers to the sums and the conditions behind them."""

from __future__ import annotations

import ast
from typing import Any, cast

from .source import Source, end_of, start_of
from .syntax import arguments_of, bindings, callee, helper_of, names_read, own_names

TENSOR_MAKERS = ("arange", "zeros", "full", "zeros_like", "broadcast_to", "expand_dims", "reshape")
PURE_CALLS = (
    "arange",
    "program_id",
    "num_programs",
    "cdiv",
    "to",
    "cast",
    "minimum",
    "maximum",
    "min",
    "max",
    "multiple_of",
)


class Untranslatable(Exception):
    pass


class Reader:
    """For expressions that are to be evaluated just before the statement `at`."""

    def __init__(self, source: Source, function: ast.FunctionDef, at: ast.stmt) -> None:
        self.source, self.function, self.at = source, function, at
        self.tensors: set[str] = set()  # the parameters that a helper is known to get one for

    def around(self, node: ast.AST) -> list[ast.AST]:
        chain = []
        while node is not self.function:
            node = self.source.parents[node]
            chain.append(node)
        return chain

    def holds_until(self, node: ast.AST, since: ast.stmt, until: ast.stmt) -> bool:
        """Whether nothing that it reads can change from after one statement to before another."""
        loops = [n for n in self.around(until) if isinstance(n, (ast.For, ast.While))]
        entered = [loop for loop in loops if loop not in self.around(since)]
        end = max([start_of(until), *map(end_of, entered)])
        first, last = sorted((start_of(since), end))
        changes = bindings(self.function, names_read(node) | {getattr(node, "id", "")})
        return not any(first <= start_of(name) < last for name in changes)

    def definition(self, name: ast.expr) -> ast.Assign | None:
        """The one assignment whose value a variable surely has where it is read."""
        if not isinstance(name, ast.Name):
            return None
        around = self.around(name)
        user = next(node for node in around if isinstance(node, ast.stmt))
        earlier = [n for n in bindings(self.function, {name.id}) if start_of(n) < start_of(user)]
        found = self.source.parents[earlier[-1]] if earlier else None
        found = self.source.parents[found] if isinstance(found, ast.Tuple) else found
        if not isinstance(found, ast.Assign) or len(found.targets) > 1:
            return None
        block = self.source.block_of(found)
        loops = [n for n in around if isinstance(n, (ast.For, ast.While))]
        is_carried = any(bindings(n, {name.id}) for n in loops if n not in self.around(found))
        return found if not is_carried and any(node in block for node in around) else None

    def assigned(self, name: ast.expr, statement: ast.AST) -> ast.expr | None:
        """What a statement gives a variable, also as one of several."""
        value: ast.expr | None = getattr(statement, "value", None)
        targets = getattr(getattr(statement, "targets", [None])[0], "elts", None)
        if not value or not targets:
            return value
        names = [getattr(target, "id", None) for target in targets]
        values = getattr(self.result_of(value) or value, "elts", [])
        is_plain = all(names) and len(set(names)) == len(names) == len(values)
        wanted = getattr(name, "id", "")
        return values[names.index(wanted)] if is_plain and wanted in names else None

    def value_of(self, node: ast.expr) -> ast.expr | None:
        """Of a variable, or of a helper's call."""
        found = self.definition(node)
        return self.assigned(node, found) if found else self.result_of(node)

    def result_of(self, call: ast.AST) -> ast.expr | None:
        helper = helper_of(self.source, call)
        if not helper or any(callee(outer) == helper.name for outer in self.around(call)):
            return None
        returns = [node for node in ast.walk(helper) if isinstance(node, ast.Return)]
        if returns != helper.body[-1:] or not returns[0].value or not isinstance(call, ast.Call):
            return None
        return Reader(self.source, helper, returns[0]).as_seen_by(call, returns[0].value)

    def as_seen_by(self, call: ast.Call, node: ast.expr) -> ast.expr | None:
        """An expression of this helper, in terms of a call's arguments. It counts as part of it."""
        parents, given = self.source.parents, arguments_of(call, self.function)
        own, hidden = own_names(self.function), own_names(self.source.scope_of(call))

        def translated(part: Any) -> Any:
            if isinstance(part, list):
                return [translated(each) for each in part]
            if isinstance(part, ast.Name) and part.id in own:
                if part.id in given and not bindings(self.function, {part.id}):
                    parents.setdefault(given[part.id], call)
                    return given[part.id]
                if value := self.value_of(part):
                    return translated(value)
                raise Untranslatable
            if isinstance(part, ast.Name) and part.id in hidden:
                raise Untranslatable
            if not isinstance(part, ast.AST):
                return part
            copy = type(part)(**{name: translated(value) for name, value in ast.iter_fields(part)})
            parents[copy] = call
            return copy

        try:
            result: ast.expr = translated(node)
        except Untranslatable:
            return None
        return result

    def is_usable(self, node: ast.expr) -> bool:
        """Whether it means at `at` what it does where it is written, and has no effect."""
        written = next(n for n in self.around(node) if isinstance(n, ast.stmt))
        is_pure = all(callee(part) in ("", *PURE_CALLS) for part in ast.walk(node))
        return is_pure and self.holds_until(node, written, self.at)

    def is_tensor(self, node: ast.AST, seen: frozenset[str] = frozenset()) -> bool:
        if callee(node) in TENSOR_MAKERS or isinstance(node, ast.Slice):
            return True
        if isinstance(node, ast.Name) and node.id not in seen:
            places = bindings(self.function, {node.id})
            statements = (
                next(n for n in self.around(p) if isinstance(n, ast.stmt)) for p in places
            )
            values = (self.assigned(node, statement) for statement in statements)
            is_given = node.id in self.tensors
            return is_given or any(v and self.is_tensor(v, seen | {node.id}) for v in values)
        if result := self.result_of(node):
            return self.is_tensor(result, seen)
        return any(self.is_tensor(child, seen) for child in ast.iter_child_nodes(node))

    def parts(self, node: ast.expr, operator: type[ast.operator]) -> list[ast.expr]:
        """The operands of a chain of `+` or `&`, through the variables that hold tensors."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, operator):
            return self.parts(node.left, operator) + self.parts(node.right, operator)
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And) and operator is ast.BitAnd:
            return [part for value in node.values for part in self.parts(value, operator)]
        value = self.value_of(node) if self.is_tensor(node) else None
        return self.parts(value, operator) if value else [node]


def reader_at(source: Source, node: ast.AST) -> Reader:
    """For the statement that holds a node."""
    while not isinstance(node, ast.stmt):
        node = source.parents[node]
    return Reader(source, cast(ast.FunctionDef, source.scope_of(node)), node)


def without_new_axes(node: ast.expr) -> ast.expr:
    """`rows` for `rows[:, None]`."""
    while isinstance(node, ast.Subscript) and any(
        isinstance(n, ast.Slice) for n in ast.walk(node.slice)
    ):
        node = node.value
    return node
