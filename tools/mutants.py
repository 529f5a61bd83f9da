"""The mutants of a file: copies of its functions, each with one condition broken."""

import ast
import copy
import gc
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

_SWAPS = {
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.In: ast.NotIn, ast.NotIn: ast.In, ast.Is: ast.IsNot,
    ast.IsNot: ast.Is, ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
}  # fmt: skip


class Mutant(NamedTuple):
    path: Path
    broken: ast.FunctionDef
    lines: range  # those of the broken condition
    words: str

    @property
    def key(self) -> str:
        """This names the mutant from run to run, until its function changes."""
        return hashlib.sha256(ast.dump(self.broken).encode()).hexdigest()[:16]

    @property
    def function_lines(self) -> range:
        first = (self.broken.decorator_list or [self.broken])[0].lineno
        return range(first, (self.broken.end_lineno or first) + 1)

    def install(self, functions: list[FunctionType]) -> None:
        """Give the broken code to the file's imported functions, and to closures made from it."""
        module = ast.fix_missing_locations(ast.Module([self.broken], []))
        codes = list(_codes_in(compile(module, str(self.path), "exec")))
        for function in functions:
            matching = [code for code in codes if _place(code) == _place(function.__code__)]
            if len(matching) == 1:  # Two lambdas on one line cannot be told apart.
                function.__code__ = matching[0]
        for value in functions[0].__globals__.values():
            if hasattr(value, "cache_clear"):
                value.cache_clear()

    def source(self) -> str:
        """The text of the whole file, with the broken function in it."""
        lines = self.path.read_text().splitlines()
        indent = " " * self.broken.col_offset
        broken = [indent + line for line in ast.unparse(self.broken).splitlines()]
        lines[self.function_lines[0] - 1 : self.function_lines[-1]] = broken
        return "\n".join(lines)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes_in(constant)


def _place(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno


def imported_functions() -> dict[str, list[FunctionType]]:
    """Every function in this process, by its file."""
    by_file = defaultdict(list)
    for one in gc.get_objects():
        if type(one) is FunctionType:
            by_file[one.__code__.co_filename].append(one)
    return by_file


def _breaks(node: ast.AST) -> Iterator[tuple[str, object, str]]:
    """A field of the node, its broken value, and that in words."""
    if isinstance(node, ast.If | ast.IfExp):
        yield "test", ast.UnaryOp(ast.Not(), node.test), f"negate {ast.unparse(node.test)}"
    elif isinstance(node, ast.Compare):
        yield "ops", [_SWAPS[type(node.ops[0])](), *node.ops[1:]], f"swap {ast.unparse(node)}"
    elif isinstance(node, ast.BoolOp):
        other = ast.Or() if isinstance(node.op, ast.And) else ast.And()
        yield "op", other, f"and/or {ast.unparse(node)}"


def _definitions(body: list[ast.stmt]) -> Iterator[ast.FunctionDef]:
    for node in body:
        if isinstance(node, ast.FunctionDef):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _definitions(node.body)


def mutants_of(path: Path) -> Iterator[Mutant]:
    for definition in _definitions(ast.parse(path.read_text()).body):
        for position, node in enumerate(ast.walk(definition)):
            for field, value, words in _breaks(node):
                broken = copy.deepcopy(definition)
                setattr(list(ast.walk(broken))[position], field, value)
                condition = getattr(node, "test", node)
                yield Mutant(path, broken, range(condition.lineno, condition.end_lineno + 1), words)
