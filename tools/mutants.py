"""The mutants of a file: copies of its functions, each with one condition broken."""

import ast
import copy
import gc
import hashlib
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

    def install(self, function: FunctionType) -> None:
        """Give the imported function the broken code."""
        module = ast.fix_missing_locations(ast.Module([self.broken], []))
        constants = compile(module, str(self.path), "exec").co_consts
        codes = (one for one in constants if isinstance(one, CodeType))
        function.__code__ = next(code for code in codes if code.co_name == self.broken.name)
        for value in function.__globals__.values():
            if hasattr(value, "cache_clear"):
                value.cache_clear()

    def source(self) -> str:
        """The text of the whole file, with the broken function in it."""
        lines = self.path.read_text().splitlines()
        indent = " " * self.broken.col_offset
        broken = [indent + line for line in ast.unparse(self.broken).splitlines()]
        lines[self.function_lines[0] - 1 : self.function_lines[-1]] = broken
        return "\n".join(lines)


def imported_functions() -> dict[tuple[str, int], FunctionType]:
    """Every function in this process but the lambdas, by its file and its first line."""
    functions = (one for one in gc.get_objects() if type(one) is FunctionType)
    return {
        (one.__code__.co_filename, one.__code__.co_firstlineno): one
        for one in functions
        if one.__code__.co_name != "<lambda>"
    }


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
