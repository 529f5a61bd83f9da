"""Whether a Python file does anything when it is started."""

import ast
from collections.abc import Iterator

from sbatchlint.project.paths import ProjectPath
from sbatchlint.project.python.syntax import tree_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign)
# A call or a decorator of any other name may be what starts the work.
_ONLY_PREPARE = frozenset(
    """
    Path TypeVar classmethod dataclass device field getLogger is_available namedtuple no_grad
    property staticmethod
    """.split()
)


def only_defines(file: ProjectPath) -> bool:
    """Whether the file has functions, and nothing that calls one."""
    module = tree_of(file)
    if module is None or not any(isinstance(statement, _FUNCTIONS) for statement in module.body):
        return False
    code = (statement for statement in module.body if not _is_a_docstring(statement))
    is_all_definitions = all(isinstance(statement, _DEFINITIONS) for statement in code)
    return is_all_definitions and _ONLY_PREPARE.issuperset(map(_last_name, _called(module)))


def _is_a_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _called(module: ast.Module) -> Iterator[ast.expr]:
    """What is called while the module is loaded, also as a decorator."""
    pending: list[ast.AST] = [module]
    while pending:
        node = pending.pop()
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            yield from node.decorator_list
        if isinstance(node, ast.Call):
            yield node
        if not isinstance(node, _FUNCTIONS):
            pending += ast.iter_child_nodes(node)


def _last_name(called: ast.expr) -> str:
    function = called.func if isinstance(called, ast.Call) else called
    if isinstance(function, ast.Attribute):
        return function.attr
    return function.id if isinstance(function, ast.Name) else ""
