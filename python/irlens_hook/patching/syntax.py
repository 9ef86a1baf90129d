"""What several kinds of edit ask of a kernel's syntax."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from .source import Edit, Refusal, Source, end_of, inserting, replacing, start_of

MODULE = re.compile(r"\b[\w.]+\.(?=(program_id|num_programs|arange|load|cdiv|m..imum|where)\()")
ACCESSES = (
    "load",
    "store",
    "atomic_add",
    "atomic_max",
    "atomic_min",
    "atomic_and",
    "atomic_or",
    "atomic_xor",
    "atomic_xchg",
)


def callee(node: ast.AST) -> str:
    """The last part of a call's name; empty for anything else."""
    function = node.func if isinstance(node, ast.Call) else node
    return ast.unparse(function).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def own_nodes(statement: ast.stmt) -> Iterator[ast.expr]:
    """Without those of the statements inside it."""
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.stmt):
            yield from (node for node in ast.walk(child) if isinstance(node, ast.expr))


def calls_in(statement: ast.stmt, names: tuple[str, ...]) -> list[ast.Call]:
    return [n for n in own_nodes(statement) if isinstance(n, ast.Call) and callee(n) in names]


def argument(call: ast.Call, position: int, name: str) -> ast.expr | None:
    named = (keyword.value for keyword in call.keywords if keyword.arg == name)
    return call.args[position] if position < len(call.args) else next(named, None)


def mask_of(call: ast.Call) -> ast.expr | None:
    return argument(call, 1 if callee(call) == "load" else 2, "mask")


def jit_decorator(function: ast.FunctionDef) -> ast.expr:
    for decorator in function.decorator_list:
        name = ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
        if name.rpartition(".")[2] == "jit":
            return decorator
    raise Refusal(f"`{function.name}` has no `@triton.jit` of its own")


def helper_of(source: Source, call: ast.AST) -> ast.FunctionDef | None:
    """The function of this file that a node calls, if nothing else has its name."""
    name = getattr(call.func, "id", "") if isinstance(call, ast.Call) else ""
    if not name or name in own_names(source.scope_of(call)):
        return None
    nodes = list(ast.walk(source.tree))
    found = [n for n in nodes if isinstance(n, ast.FunctionDef) and n.name == name]
    rivals = [n for n in nodes if isinstance(n, ast.alias) and (n.asname or n.name) == name]
    is_set = any(source.scope_of(each) is source.tree for each in bindings(source.tree, {name}))
    if len(found) != 1 or rivals or is_set:
        return None
    decorators = [ast.unparse(getattr(each, "func", each)) for each in found[0].decorator_list]
    return found[0] if [each.rpartition(".")[2] for each in decorators] == ["jit"] else None


def arguments_of(call: ast.Call, function: ast.FunctionDef) -> dict[str, ast.expr]:
    """By their parameters. It has none where the call unpacks any."""
    if any(isinstance(a, ast.Starred) for a in call.args) or not all(k.arg for k in call.keywords):
        return {}
    names = [parameter.arg for parameter in function.args.posonlyargs + function.args.args]
    defaults = zip(reversed(names), reversed(function.args.defaults))  # noqa: B905 (Python 3.9)
    given = {n: ast.Constant(v.value) for n, v in defaults if isinstance(v, ast.Constant)}
    named = {str(keyword.arg): keyword.value for keyword in call.keywords}
    return {**given, **dict(zip(names, call.args)), **named}  # noqa: B905 (Python 3.9)


def spelling(source: Source, module: str) -> str:
    """The name under which the file has imported a module."""
    for node in ast.walk(source.tree):
        for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
            if isinstance(node, ast.ImportFrom):
                if f"{node.module}.{alias.name}" == module:
                    return alias.asname or alias.name
            elif alias.name == module and alias.asname:
                return alias.asname
    plain = (a for n in ast.walk(source.tree) if isinstance(n, ast.Import) for a in n.names)
    if any(not alias.asname and alias.name.partition(".")[0] == "triton" for alias in plain):
        return module
    raise Refusal(f"the file does not import `{module}`")


def language(source: Source, function: ast.FunctionDef) -> str:
    is_gluon = any("gluon" in ast.unparse(decorator) for decorator in function.decorator_list)
    return spelling(source, "triton.experimental.gluon.language" if is_gluon else "triton.language")


def first_statement(function: ast.FunctionDef) -> ast.stmt:
    return function.body[ast.get_docstring(function) is not None and len(function.body) > 1]


def indent_unit(source: Source, function: ast.FunctionDef) -> str:
    return source.indent(function.body[0].lineno)[len(source.indent(function.lineno)) :] or "    "


def appending(source: Source, last: ast.AST, first_on_its_line: ast.AST, text: str) -> list[Edit]:
    """One more item of a list in brackets. Where each has a line and a comma, so does this."""
    line, column = end_of(last)
    rest = source.lines[line - 1][column:].decode().partition("#")[0].strip()
    if rest == "," and source.starts_line(first_on_its_line):
        return [
            inserting((line + 1, 0), f"{source.indent(start_of(first_on_its_line)[0])}{text},\n")
        ]
    # Its node ends inside any parentheses of its own.
    before = source.between((start_of(first_on_its_line)[0], 0), start_of(last)).rstrip()
    if first_on_its_line is not last and before.endswith("(") and rest.startswith(")"):
        column = source.lines[line - 1].index(b")", column) + 1
    return [inserting((line, column), f", {text}")]


def setting_keyword(source: Source, call: ast.Call, name: str, text: str) -> list[Edit]:
    for keyword in call.keywords:
        if keyword.arg == name:
            return [replacing(keyword.value, text)]
    return adding_argument(source, call, f"{name}={text}")


def adding_argument(source: Source, call: ast.Call, text: str) -> list[Edit]:
    items = sorted([*call.args, *call.keywords], key=start_of)
    line, column = end_of(call)
    closed = source.between(end_of(items[-1]), (line, column - 1)) if items else ""
    if not items or ")" in closed.partition("#")[0]:
        comma = "" if not items or closed.rstrip().endswith(",") else ", "
        return [inserting((line, column - 1), f"{comma}{text}")]
    return appending(source, items[-1], items[-1], text)


def bracketed(source: Source, node: ast.expr) -> str:
    """Its text, fit to be a term of a sum."""
    binds_tightly = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute)
    products = (ast.Mult, ast.FloorDiv, ast.Mod)
    is_product = isinstance(node, ast.BinOp) and isinstance(node.op, products)
    text = source.text(node)
    return (
        text
        if (isinstance(node, binds_tightly) or is_product) and "\n" not in text
        else f"({text})"
    )


def wrapping(node: ast.expr, before: str, after: str) -> list[Edit]:
    return [inserting(start_of(node), before), inserting(end_of(node), after)]


def is_spelled(node: ast.expr, text: str) -> bool:
    """irlens reads names from the IR, so it knows no keywords, and no other name for `tl`."""
    written = ast.unparse(node).replace("axis=", "")
    return MODULE.sub("tl.", written) == MODULE.sub("tl.", text)


def all_names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def own_names(scope: ast.AST) -> set[str]:
    """Its parameters and variables."""
    parameters = {node.arg for node in ast.walk(scope) if isinstance(node, ast.arg)}
    return parameters | {name.id for name in bindings(scope, all_names(scope))}


def reads_in(node: ast.AST) -> list[ast.Name]:
    return [n for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is ast.Load]


def names_read(node: ast.AST) -> set[str]:
    return {name.id for name in reads_in(node)}


def bindings(scope: ast.AST, names: set[str]) -> list[ast.Name]:
    found = (n for n in ast.walk(scope) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store)
    return sorted((name for name in found if name.id in names), key=start_of)
