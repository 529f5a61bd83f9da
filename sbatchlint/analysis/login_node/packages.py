"""The packages that a job's Python programs are sure to import, against their environments."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.analysis.login_node.proof import Lack, Provenance, assumption, word
from sbatchlint.checkout.needs import Role
from sbatchlint.core.text import Text
from sbatchlint.host.python.packages import extends_the_search, importable_names, names_in
from sbatchlint.host.walk.record import Interpreter, OnFailure
from sbatchlint.job.model import Job
from sbatchlint.launch.file_use import FileUse
from sbatchlint.programs.failing_imports import sure_imports


class MissingPackages(NamedTuple):
    program: Text  # This is the word that names the script or the module.
    prefix: str
    names: list[str]
    first_import: Text | None  # This is the line that imports the first of them.
    assumes: str


def missing_packages(job: Job) -> Iterator[MissingPackages]:
    for position, interpreter in record_of(job).interpreters.items():
        use = job.trace.events[position]
        if not isinstance(use, FileUse) or not interpreter:
            continue
        if use.reader == "python" and use.certain and use.written.known:
            yield from _missing_for(job, use, position, interpreter)


def _missing_for(
    job: Job, use: FileUse, position: int, interpreter: Interpreter
) -> Iterator[MissingPackages]:
    folders = _plain_folders(job, use, interpreter)
    lacking = _lacking(job, use, interpreter, folders) if folders else {}
    if not lacking:
        return
    node = login_node_of(job)
    places = [interpreter.prefix, *(f"{folder}/{name}" for folder in folders for name in lacking)]
    lack = Lack(
        origin=Provenance.INSTALLED,
        position=position,
        on_failure=record_of(job).on_failure.get(position, OnFailure.GOES_ON),
        places=[*map(node.disk.real_path, places)],
        named_by="|".join(map(word, lacking)),
        is_vital=True,
        reach=node.view.reach(interpreter.prefix),
    )
    if (assumes := assumption(job, lack)) is not None:
        first_import = next(iter(lacking.values()))
        yield MissingPackages(use.written, interpreter.prefix, [*lacking], first_import, assumes)


def _plain_folders(job: Job, use: FileUse, interpreter: Interpreter) -> list[str]:
    """Python looks in the working folder for a module, and beside a script for its imports."""
    first = use.folder.known
    if use.role is not Role.MODULE:
        first = os.path.dirname(use.program.file.resolved().path) if use.program else None
    return (
        [first, *interpreter.folders] if first and login_node_of(job).disk.is_folder(first) else []
    )


def _lacking(
    job: Job, use: FileUse, interpreter: Interpreter, folders: list[str]
) -> dict[str, Text | None]:
    """The packages that are not to be found, each with the line that imports it."""
    disk = login_node_of(job).disk
    installed = importable_names(interpreter.prefix, disk, interpreter.variables)
    beside = names_in(folders, disk)
    if installed is None or beside is None or "sitecustomize" in beside:  # It can add folders.
        return {}
    if use.program is None:
        package = use.written.chars.partition(".")[0]
        return (
            {} if use.role is not Role.MODULE or package in installed | beside else {package: None}
        )
    lacking: dict[str, Text | None] = {}
    for importer, statement in sure_imports(use.program):
        name = statement.package
        if name in installed and extends_the_search(name, interpreter.prefix, disk):
            break
        if name not in installed and name not in beside and name not in lacking:
            lines = (importer.read() or use.written[:0]).split("\n")
            lacking[name] = lines[statement.line - 1] if statement.line <= len(lines) else None
    return lacking
