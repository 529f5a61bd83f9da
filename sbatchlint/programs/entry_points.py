"""Whether a Python file does anything when it is started."""

import ast
from collections.abc import Iterator

from sbatchlint.programs.imports import PythonProgram
from sbatchlint.programs.python.syntax import tree_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign)
# A call or a decorator of any other name may be what starts the work.
_ONLY_PREPARE = frozenset(
    """
    Path TypeVar classmethod dataclass device field getLogger is_available namedtuple no_grad
    property staticmethod
    """.split()
)


def only_defines(program: PythonProgram) -> bool:
    """Whether its file has functions, and nothing that calls one."""
    module = tree_of(program.file)
    if module is None or not any(isinstance(statement, _FUNCTIONS) for statement in module.body):
        return False
    code = [statement for statement in module.body if not _is_a_docstring(statement)]
    if not all(isinstance(statement, _DEFINITIONS) for statement in code):
        return False
    if any(_may_import_the_work(program, statement) for statement in code):
        return False
    return _ONLY_PREPARE.issuperset(map(_last_name, _called(module)))


def _may_import_the_work(program: PythonProgram, statement: ast.stmt) -> bool:
    """A module that is imported whole, and not for some of its names, may be a script itself."""
    if isinstance(statement, ast.ImportFrom):
        return statement.names[0].name == "*"
    imported = statement.names if isinstance(statement, ast.Import) else []
    return any(program.import_path.find(one.name.partition(".")[0]) for one in imported)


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
