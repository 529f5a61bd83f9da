"""The packages that a job's Python programs are sure to import, against their environments."""

import os
import sys
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from sbatchlint.analysis.files.changes import FileSystem
from sbatchlint.analysis.files.presence import Lack, Provenance, word
from sbatchlint.analysis.files.python_programs import line_of
from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.analysis.login_node.proof import Claim
from sbatchlint.checkout.needs import OnFailure, Role
from sbatchlint.core.doubt import Doubt, doubt_if
from sbatchlint.core.text import Span, Text
from sbatchlint.host.python.packages import (
    extends_the_search,
    importable_names,
    names_in,
    package_folders,
)
from sbatchlint.host.walk.record import Interpreter
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.launch.file_use import FileUse
from sbatchlint.programs.imports import PythonProgram
from sbatchlint.programs.sure_imports import MadeImport, imports_at_the_start


class MissingPackages(NamedTuple):
    program: Text  # This is the word that names the script or the module.
    prefix: str
    names: list[str]
    first_import: Span | None  # This is the line that imports the first of them.


def missing_packages(job: Job) -> Iterator[tuple[MissingPackages, Claim]]:
    for position, use, interpreter in python_uses(job):
        yield from _missing_for(job, use, position, interpreter)


def python_uses(job: Job) -> Iterator[tuple[int, FileUse, Interpreter]]:
    """Each script or module that a known Python is sure to start, after its position."""
    for position, interpreter in record_of(job).interpreters.items():
        use = job.trace.events[position]
        if not isinstance(use, FileUse) or not interpreter:
            continue
        if use.reader == "python" and use.certain and use.written.known:
            yield position, use, interpreter


def _missing_for(
    job: Job, use: FileUse, position: int, interpreter: Interpreter
) -> Iterator[tuple[MissingPackages, Claim]]:
    node, folders = login_node_of(job), plain_folders(job, use, interpreter)
    installed = importable_names(interpreter.prefix, node.disk, interpreter.variables)
    beside = names_in(folders, node.disk) if folders else None
    if installed is None or beside is None or "sitecustomize" in beside:  # It can add folders.
        return
    made = known_imports(job, use.program, interpreter.prefix, installed) if use.program else []
    needed = [one.statement.package for one in made if one.is_sure]
    if use.program is None and use.role is Role.MODULE:
        needed = [use.written.chars.partition(".")[0]]
    lacking = [name for name in dict.fromkeys(needed) if name not in installed | beside]
    if not lacking:
        return
    earlier = list(takewhile(lambda one: not _is_sure_import_of(lacking[0], one), made))
    places = [
        interpreter.prefix,
        *(f"{folder}/{name}" for folder in folders for name in lacking),
        *{one.importer.path for one in made},
    ]
    signs, real_places = "|".join(map(word, lacking)), [*map(node.disk.real_path, places)]
    claim = Claim(
        name=lacking[0],
        lack=Lack(FileSystem.LOGIN_NODE, Provenance.INSTALLED, position, real_places, signs, signs),
        on_failure=record_of(job).on_failure.get(position, OnFailure.GOES_ON),
        is_vital=True,
        reach=node.view.reach(interpreter.prefix),
        doubts=_doubts_about_libraries(earlier, (installed | beside) - _own_modules(use, made)),
    )
    syncs = doubt_if(interpreter.synced_by, f"that `{interpreter.synced_by}` does not install it")
    has_run_code = bool(made) and made[len(earlier)].is_after_a_call
    calls = doubt_if(has_run_code, "that the program's earlier lines do not provide it")
    claim = claim._replace(doubts=[*syncs, *claim.doubts, *calls])
    line = line_of(made[len(earlier)].importer, made[len(earlier)].statement.line) if made else None
    yield MissingPackages(use.written, interpreter.prefix, lacking, line), claim


def is_installed_for(job: Job, launch: Launch, package: str) -> bool:
    """Whether the launch's Python is known to find it in its own environment."""
    python = record_of(job).interpreters.get(job.position(launch) - 1)
    names = python and importable_names(python.prefix, login_node_of(job).disk, python.variables)
    return bool(names and package in names)


def plain_folders(job: Job, use: FileUse, interpreter: Interpreter) -> list[str]:
    """Python looks in the working folder for a module, and beside a script for its imports."""
    first = use.folder.known
    if use.role is not Role.MODULE:
        first = os.path.dirname(use.program.file.resolved().path) if use.program else None
    if first is None or not login_node_of(job).disk.is_folder(first):
        return []
    return [first, *interpreter.folders]


def known_imports(
    job: Job, program: PythonProgram, prefix: str, installed: set[str]
) -> list[MadeImport]:
    """Those at a program's start, up to that of a package which extends Python's path."""
    disk = login_node_of(job).disk
    made, folders = imports_at_the_start(program, installed), package_folders(prefix, disk)

    def keeps_the_path(one: MadeImport) -> bool:
        return not extends_the_search(one.statement.package, folders, disk)

    return list(takewhile(keeps_the_path, made))


def _is_sure_import_of(package: str, made: MadeImport) -> bool:
    return made.is_sure and made.statement.package == package


def _own_modules(use: FileUse, made: list[MadeImport]) -> set[str]:
    """Those of the project, which have been read."""
    names = {one.statement.package for one in made}
    return {name for name in names if use.program and use.program.import_path.find(name)}


def _doubts_about_libraries(earlier: list[MadeImport], libraries: set[str]) -> list[Doubt]:
    """A library is not read, and any of its files may put further folders on Python's path."""
    names = (one.statement.package for one in earlier)
    name = next((n for n in names if n in libraries and n not in sys.stdlib_module_names), None)
    return doubt_if(name, f"that importing {name} does not provide it")
