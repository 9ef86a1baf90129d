"""Proves that a kernel's results do not depend on the size of its block.

That holds if the size and the program's id only ever make `pid * BLOCK + tl.arange(0, BLOCK)`, and
each operation treats every element by itself.
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from .source import Refusal, Source
from .syntax import argument, bindings, callee, helper_of, mask_of, names_read, own_names
from .terms import Reader

BY_ELEMENT = {
    *("abs", "cast", "ceil", "clamp", "cos", "div_rn", "erf", "exp", "exp2", "fdiv", "float"),
    *("floor", "fma", "log", "log2", "maximum", "minimum", "rand", "randint", "randn"),
    *("rsqrt", "sigmoid", "sin", "sqrt", "sqrt_rn", "tanh", "to", "umulhi", "where"),
}
STATEMENTS = (ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.Return)


class Proof(NamedTuple):
    block: str  # the parameter
    bounds: set[str]  # the parameters that the index is under, in every access that it reaches


def operands(node: ast.expr, operator: type[ast.operator]) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, operator):
        return operands(node.left, operator) + operands(node.right, operator)
    return [node]


class Prover:
    def __init__(self, source: Source, function: ast.FunctionDef, block: str) -> None:
        self.source, self.function = source, function
        self.reader = Reader(source, function, function.body[0])
        self.parameters = {parameter.arg for parameter in function.args.args}
        self.roles = {block: "block"}  # of the variables that hold the index or a part of it

    def refusal(self, node: ast.AST) -> Refusal:
        line = self.source.origins[getattr(node, "lineno", self.function.lineno) - 1]
        return Refusal(f"line {line} may depend on the size of the block")

    def role(self, node: ast.expr | None) -> str:
        if isinstance(node, ast.Name):
            return self.roles.get(node.id, "")
        if isinstance(node, ast.BinOp):
            sides = sorted(map(self.role, (node.left, node.right)))
            made = {(ast.Mult, "block", "pid"): "start", (ast.Add, "range", "start"): "index"}
            return made.get((type(node.op), sides[0], sides[1]), "")
        if not isinstance(node, ast.Call):
            return ""
        first = argument(node, 0, "axis" if callee(node) == "program_id" else "start")
        text = ast.unparse(first) if first else ""
        if callee(node) == "to" and isinstance(node.func, ast.Attribute):
            return self.role(node.func.value) if text.endswith(".int64") else ""
        if callee(node) == "arange" and self.role(argument(node, 1, "end")) == "block":
            return "range" if text == "0" else ""
        return "pid" if callee(node) == "program_id" and text == "0" else ""

    def check_call(self, call: ast.Call) -> None:
        name = callee(call)
        is_other_axis = name == "program_id" and ast.unparse(call)[-2] in "12"
        is_known = name in (*BY_ELEMENT, "load", "store") or is_other_axis
        if helper := helper_of(self.source, call):
            self.check_helper(helper, call)
        elif is_foreign(self.source, call) or not is_known:
            raise self.refusal(call)

    def check_helper(self, helper: ast.FunctionDef, call: ast.Call) -> None:
        """It may only compute, and call no further one."""
        for node in (node for statement in helper.body for node in ast.walk(statement)):
            is_known = callee(node) in ("", *BY_ELEMENT)
            if is_foreign(self.source, node) or not is_known or has_axes(node):
                raise self.refusal(call)

    def check(self, node: ast.AST) -> None:
        role = self.role(node) if isinstance(node, ast.expr) else ""
        if role == "index":
            return
        if role or has_axes(node) or (isinstance(node, ast.stmt) and type(node) not in STATEMENTS):
            raise self.refusal(node)
        if isinstance(node, ast.Call):
            self.check_call(node)
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):  # `x + start + offsets`
            terms = operands(node, ast.Add)
            if sorted(filter(None, map(self.role, terms))) == ["range", "start"]:
                children = [term for term in terms if not self.role(term)]
        for child in children:
            self.check(child)

    def check_body(self) -> None:
        for statement in self.function.body:
            targets = statement.targets if isinstance(statement, ast.Assign) else []
            role = self.role(getattr(statement, "value", None))
            if role and len(targets) == 1 and isinstance(targets[0], ast.Name):
                name = targets[0].id
                if name in self.parameters or len(bindings(self.function, {name})) > 1:
                    raise self.refusal(statement)
                self.roles[name] = role
            else:
                self.check(statement)

    def bounds_of(self, mask: ast.expr | None) -> set[str]:
        conditions = self.reader.parts(mask, ast.BitAnd) if mask else []
        return {
            ast.unparse(each.comparators[0])
            for each in conditions
            if isinstance(each, ast.Compare)
            and [type(op) for op in each.ops] == [ast.Lt]
            and self.role(each.left) == "index"
        }

    def common_bounds(self) -> set[str]:
        bounds = {name for name in self.parameters if not bindings(self.function, {name})}
        for call in (n for n in ast.walk(self.function) if isinstance(n, ast.Call)):
            if callee(call) not in ("load", "store"):
                continue
            pointer = argument(call, 0, "pointer")
            is_tile = not pointer or self.reader.is_tensor(pointer)
            if callee(call) == "store" and not is_tile:  # fewer programs would repeat it
                raise self.refusal(call)
            if is_tile:
                bounds &= self.bounds_of(mask_of(call))
        return bounds


def is_foreign(source: Source, node: ast.AST) -> bool:
    """A call by a bare name may do anything, and so may one into a module that is not Triton's."""
    if not isinstance(node, ast.Call):
        return False
    if isinstance(node.func, ast.Name):
        return callee(node) != "float"
    owner = node.func
    while isinstance(owner, ast.Attribute):
        owner = owner.value
    if not isinstance(owner, ast.Name) or owner.id in own_names(source.scope_of(node)):
        return False  # a tensor's method
    return packages_named(source, owner.id) != {"triton"}


def packages_named(source: Source, name: str) -> set[str]:
    """Those from which the file imports something under that name."""
    return {
        (getattr(node, "module", None) or alias.name).partition(".")[0]
        for node in ast.walk(source.tree)
        if isinstance(node, (ast.Import, ast.ImportFrom))
        for alias in node.names
        if (alias.asname or alias.name.partition(".")[0]) == name
    }


def has_axes(node: ast.AST) -> bool:
    """A tuple also hides which variable takes which value."""
    is_shape = getattr(node, "attr", "") in ("shape", "numel")
    return is_shape or isinstance(node, (ast.Subscript, ast.Tuple))


def prove(source: Source, function: ast.FunctionDef) -> Proof:
    ends = [
        argument(node, 1, "end")
        for node in ast.walk(function)
        if isinstance(node, ast.Call) and callee(node) == "arange"
    ]
    blocks = {name for end in ends if end for name in names_read(end)}
    if len(blocks) != 1 or not blocks <= {parameter.arg for parameter in function.args.args}:
        raise Refusal("its block is not of the form `tl.arange(0, BLOCK)`")
    prover = Prover(source, function, min(blocks))
    prover.check_body()
    return Proof(min(blocks), prover.common_bounds())
