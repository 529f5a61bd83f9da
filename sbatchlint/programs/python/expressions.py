"""Works out what an expression stands for."""

import ast
import operator
from collections.abc import Callable
from typing import TypeVar

from sbatchlint.core.text import HOLE
from sbatchlint.programs.python import containers
from sbatchlint.programs.python.calls import evaluate_call
from sbatchlint.programs.python.names import bind, force, reference, setting
from sbatchlint.programs.python.objects import Class, Instance, PythonFunction, Scope
from sbatchlint.programs.python.operations import (
    OPERATORS,
    as_test,
    as_value,
    concatenate,
    operate,
    sliced,
    truth,
)
from sbatchlint.programs.python.values import (
    ARGUMENTS,
    COMMAND_LINE,
    UNKNOWN,
    VARIABLE_BY_KEY,
    WORD_BY_INDEX,
    Call,
    Dictionary,
    External,
    Input,
    Items,
    Lookup,
    PythonContainer,
    PythonGuard,
    Symbol,
    Value,
    choose,
    elements,
    name_of,
)
from sbatchlint.programs.python.walk import Model, Walk

Side = TypeVar("Side")  # of an `if`: an expression, or a block of statements

_NEVER_NONE = (Model, PythonContainer, Instance, Class, PythonFunction, Input)


def evaluate(walk: Walk, node: ast.expr, scope: Scope) -> Value:
    walk.step()
    match node:
        case ast.Constant(value=constant):
            has_unknown_part = isinstance(constant, str) and HOLE in constant
            return UNKNOWN if has_unknown_part else as_value(constant)
        case ast.Name() | ast.Attribute():
            return force(walk, reference(walk, node, scope))
        case ast.Call():
            return evaluate_call(walk, node, scope)
        case ast.Tuple() | ast.List() | ast.Set():
            return containers.sequence(walk, node, scope)
        case ast.Dict():
            return containers.dictionary(walk, node, scope)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            return containers.comprehension(walk, node, scope)
        case ast.Subscript():
            return _subscript(walk, node, scope)
        case ast.JoinedStr(values=parts):
            return operate(concatenate, *(evaluate(walk, part, scope) for part in parts))
        case ast.FormattedValue(conversion=-1, format_spec=None) | ast.Await():
            return evaluate(walk, node.value, scope)
        case ast.BinOp():
            left, right = evaluate(walk, node.left, scope), evaluate(walk, node.right, scope)
            return binary(walk, node.op, left, right)
        case ast.UnaryOp(op=ast.Not() | ast.USub()):
            return operate(OPERATORS[type(node.op)], evaluate(walk, node.operand, scope))
        case ast.Compare(ops=[comparison], comparators=[other]):
            left, right = evaluate(walk, node.left, scope), evaluate(walk, other, scope)
            return _compare(comparison, left, right)
        case ast.Compare(left=first, ops=[comparison, *_], comparators=[second, *later]):
            evaluate(walk, ast.Compare(first, [comparison], [second]), scope)
            with walk.perhaps():  # `a < b < c` ends at the first comparison that is false.
                walk.escape(tuple(evaluate(walk, one, scope) for one in later), may_change=False)
            return UNKNOWN
        case ast.BoolOp():
            return _short_circuit(walk, node.values, isinstance(node.op, ast.And), scope)
        case ast.IfExp():
            return fork(walk, node.test, (node.body, node.orelse), evaluate, scope)
        case ast.Lambda():
            return PythonFunction(node, scope)
        case ast.NamedExpr():
            value = evaluate(walk, node.value, scope)
            bind(walk, node.target.id, value, scope)
            return value
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            walk.escape(evaluate(walk, child, scope), may_change=False)
    return UNKNOWN


def binary(walk: Walk, operation: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(operation, ast.Add) and isinstance(left, Items) and left.known:
        more = elements(right)
        if more is not None:
            return containers.items(walk, left.values + more)
    walk.escape((left, right), may_change=False)
    function = OPERATORS.get(type(operation))
    return operate(function, left, right) if function else UNKNOWN


def _compare(comparison: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(comparison, ast.Is | ast.IsNot):
        is_never_none = isinstance(left, _NEVER_NONE) or left is ARGUMENTS
        if right is None and is_never_none:
            return isinstance(comparison, ast.IsNot)
        if right is not None:
            return UNKNOWN
    return operate(OPERATORS[type(comparison)], left, right)


def _short_circuit(walk: Walk, nodes: list[ast.expr], goes_on_if: bool, scope: Scope) -> Value:
    """`and` goes on to its next operand if the first is true, and `or` if it is false."""
    first = evaluate(walk, nodes[0], scope)
    known = True if isinstance(first, Model | Class | PythonFunction) else truth(first)
    if len(nodes) == 1 or known is (not goes_on_if):
        return first
    if known is goes_on_if:
        return _short_circuit(walk, nodes[1:], goes_on_if, scope)
    guard = PythonGuard(as_test(first), goes_on_if)
    with walk.under(guard):
        rest = _short_circuit(walk, nodes[1:], goes_on_if, scope)
    return choose((guard,), rest, first)


def fork(
    walk: Walk,
    test: ast.expr,
    sides: tuple[Side, Side],
    follow: Callable[[Walk, Side, Scope], Value],
    scope: Scope,
) -> Value:
    """Follow the side of an `if` that its test takes, or both if that is not known."""
    condition = evaluate(walk, test, scope)
    known = truth(condition)
    first, second = sides
    if known is not None:
        return follow(walk, first if known else second, scope)
    guard = PythonGuard(as_test(condition), True)
    with walk.under(guard):
        chosen = follow(walk, first, scope)
    with walk.under(PythonGuard(guard.test, False)):
        other = follow(walk, second, scope)
    return choose((guard,), chosen, other)


def _subscript(walk: Walk, node: ast.Subscript, scope: Scope) -> Value:
    owner = evaluate(walk, node.value, scope)
    if isinstance(node.slice, ast.Slice):
        parts = (node.slice.lower, node.slice.upper, node.slice.step)
        bounds = [evaluate(walk, part, scope) if part else None for part in parts]
        if owner is COMMAND_LINE and bounds == [1, None, None]:
            return ARGUMENTS
        walk.escape(owner, may_change=False)
        return operate(sliced, owner, *bounds)
    key = evaluate(walk, node.slice, scope)
    if owner is COMMAND_LINE:
        walk.calls.append(Call(scope.file, node, walk.guards, [key], name=WORD_BY_INDEX))
    if name_of(owner) == "os.environ":
        walk.calls.append(Call(scope.file, node, walk.guards, [key], name=VARIABLE_BY_KEY))
        return walk.calls[-1]
    if isinstance(owner, Input | Lookup) and isinstance(key, str):
        return setting(walk, owner, key)
    if isinstance(owner, Dictionary) and owner.known and not isinstance(key, Symbol | tuple):
        return owner.entries.get(key, UNKNOWN)
    found = elements(owner)
    if found is not None and isinstance(key, int) and -len(found) <= key < len(found):
        return found[key]
    if isinstance(owner, External):
        return UNKNOWN
    for part in owner.parts() if isinstance(owner, PythonContainer) else (owner,):
        walk.escape(part)
    return operate(operator.getitem, owner, key)
