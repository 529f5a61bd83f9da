"""The imports that a Python program makes as it starts, in the order in which Python makes them."""

import ast
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sbatchlint.checkout import limits
from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.programs.failing_imports import changes_the_path, files_of, packages_around
from sbatchlint.programs.imports import Import, PythonProgram, imports_in
from sbatchlint.programs.python.syntax import DEFINITIONS, tree_of

# A call with one of these may end the program, or run code that installs or finds packages.
_TAKES_OVER = (
    r"\b(?:exec\w*|_?exit|SystemExit|quit|system|popen|run_path|import_module|__import__)\("
    r"|subprocess|\bpip\b"
)


class MadeImport(NamedTuple):
    importer: ProjectPath
    statement: Import
    is_sure: bool  # If not, it stands under `try` or `if`, or in a file that may not be run.
    is_after_a_call: bool = False  # Code has run before it, and not only imports.


class _PathIsUnknown(Exception):
    """From here on, it is not known what Python will import, or where it will look."""


class _Loader:
    """Goes through files as Python does. It stops at one that `may_change_the_path`."""

    def __init__(
        self,
        main: ProjectPath | None,
        files_run: Callable[[Import, ProjectPath], list[ProjectPath]],
        may_change_the_path: Callable[[ProjectPath], bool],
        rivals: Collection[str] = (),  # Another package of such a name may be the one that runs.
    ) -> None:
        self._main = main
        self._files_run = files_run
        self._may_change_the_path = may_change_the_path
        self._rivals = rivals
        self._entered: set[tuple[ProjectPath, bool]] = set()
        self._has_made_a_call = False
        self._named_in_calls: set[str] = set()

    def enter(self, file: ProjectPath, is_sure: bool) -> Iterator[MadeImport]:
        if (file, is_sure) in self._entered:
            return
        self._entered.add((file, is_sure))
        if len(self._entered) > limits.IMPORTED_MODULES or self._may_change_the_path(file):
            raise _PathIsUnknown
        for node, parts in _run_on_loading(file, is_main=file == self._main):
            if any(isinstance(part, ast.Call) for part in parts):
                self._has_made_a_call = True
                self._named_in_calls.update(*map(_names_in, parts))
            for part in parts:
                for statement in imports_in(part):
                    yield from self._make(statement, file, is_sure and part is node)

    def _make(self, statement: Import, file: ProjectPath, is_sure: bool) -> Iterator[MadeImport]:
        if not statement.level:
            # A call that names a package may write it, or load it from elsewhere.
            is_sure = is_sure and statement.package not in self._named_in_calls
            yield MadeImport(file, statement, is_sure, self._has_made_a_call)
        yield from self.follow(statement, file, is_sure)

    def follow(self, wanted: Import, importer: ProjectPath, is_sure: bool) -> Iterator[MadeImport]:
        is_followed = is_sure and (bool(wanted.level) or wanted.package not in self._rivals)
        for module in self._files_run(wanted, importer):
            is_run = is_followed and not _may_be_bound_already(module, wanted, importer)
            yield from self.enter(module, is_run and not _is_also_compiled(module))


def imports_at_the_start(program: PythonProgram, installed: Collection[str]) -> list[MadeImport]:
    """The absolute ones. An `installed` package may win over the project's own of its name."""
    files_run = partial(files_of, path=program.import_path)
    loader = _Loader(program.file, files_run, changes_the_path, installed)
    made: list[MadeImport] = []
    with suppress(_PathIsUnknown):  # The list keeps what it has got until then.
        for package in packages_around(program.file):  # `python -m` runs these first.
            made.extend(loader.enter(package / "__init__.py", is_sure=False))
        made.extend(loader.enter(program.file, is_sure=True))
    return made


def imports_on_running(
    statement: Import,
    importer: ProjectPath,
    main: ProjectPath | None,
    files_run: Callable[[Import, ProjectPath], list[ProjectPath]],
    may_change_the_path: Callable[[ProjectPath], bool],
) -> Iterator[MadeImport]:
    """The absolute ones that a statement leads to, and then those of `main`, as they are read."""
    loader = _Loader(main, files_run, may_change_the_path)
    with suppress(_PathIsUnknown):
        yield from loader.follow(statement, importer, is_sure=True)
        yield from loader.enter(main, is_sure=True) if main else ()


def _run_on_loading(file: ProjectPath, is_main: bool) -> Iterator[tuple[ast.stmt, list[ast.AST]]]:
    """Each top-level statement with its parts, and those of the file's functions that it calls."""
    tree = tree_of(file)
    if tree is None:
        raise _PathIsUnknown
    definitions: dict[str, ast.stmt] = {}
    origins: dict[str, str] = {}  # what each imported name stands for
    for node in tree.body:
        if isinstance(node, DEFINITIONS):
            definitions[node.name] = node
            continue
        if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test) and not is_main:
            continue
        parts = list(ast.walk(node))
        for part in parts:  # The list grows meanwhile.
            if isinstance(part, ast.Import | ast.ImportFrom):
                module = f"{part.module}." if isinstance(part, ast.ImportFrom) else ""
                origins |= {one.asname or one.name: module + one.name for one in part.names}
            elif isinstance(part, ast.Call):
                first, dot, rest = ast.unparse(part.func).partition(".")
                if re.search(_TAKES_OVER, f"{origins.get(first, first)}{dot}{rest}("):
                    raise _PathIsUnknown
                if called := definitions.pop(first, None):
                    parts += ast.walk(called)
        yield node, parts


def _names_in(part: ast.AST) -> list[str]:
    """Those that may be a module's, as in "lib/settings.py" or `install_as_MySQLdb`."""
    if isinstance(part, ast.Constant) and isinstance(part.value, str):
        return re.findall(r"(?<![\w.])\w+", part.value)
    return [part.attr.rpartition("_")[2]] if isinstance(part, ast.Attribute) else []


def _is_also_compiled(file: ProjectPath) -> bool:
    """Python prefers a module that Cython or mypyc has built to the source beside it."""
    stem = file.name.removesuffix("py")
    return any(name.startswith(stem) and name.endswith(".so") for name in file.parent.names())


def _may_be_bound_already(file: ProjectPath, statement: Import, importer: ProjectPath) -> bool:
    """`from package import name` runs name.py only if the package itself lacks that name."""
    module = file.parent if file.name == "__init__.py" else file
    name, package = module.name.removesuffix(".py"), module.parent / "__init__.py"
    if name not in statement.names:
        return False
    lines = (package.peek() or "").split("\n")
    earlier = "\n".join(lines[: statement.line - 1] if package == importer else lines)
    return any(sign in earlier for sign in (name, "import *", "__getattr__"))
