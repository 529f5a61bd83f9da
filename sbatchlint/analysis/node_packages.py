"""The packages that a job's Python programs are sure to import, against their environments."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.on_node import is_submitted_by_a_script, node_of, record_of
from sbatchlint.core.text import Text
from sbatchlint.host.python.packages import importable_names, names_in
from sbatchlint.host.reach import Reach
from sbatchlint.host.walk.record import Interpreter, OnFailure
from sbatchlint.job.model import Job
from sbatchlint.launch.file_use import FileUse
from sbatchlint.project.needs import Role


class MissingPackages(NamedTuple):
    program: Text  # This is the word that names the script or the module.
    prefix: str
    names: list[str]
    first_import: Text | None  # This is the line that imports the first of them.


def missing_packages(job: Job) -> Iterator[MissingPackages]:
    record, node = record_of(job), node_of(job)
    if is_submitted_by_a_script(job) or "dependency" in job.request:
        return  # An earlier step may install them.
    for position, interpreter in record.interpreters.items():
        use = job.trace.events[position]
        is_counted_on = record.on_failure.get(position) is not OnFailure.IS_READY
        if not (interpreter and isinstance(use, FileUse) and use.certain and is_counted_on):
            continue
        if use.reader == "python" and node.view.reach(interpreter.prefix) is not Reach.UNKNOWN:
            yield from _missing_for(job, use, interpreter)


def _missing_for(job: Job, use: FileUse, interpreter: Interpreter) -> Iterator[MissingPackages]:
    available = _available(job, use, interpreter)
    if available is None or use.written.known is None:
        return
    if use.program is None:
        package = use.written.chars.partition(".")[0]
        if use.role is Role.MODULE and package not in available:
            yield MissingPackages(use.written, interpreter.prefix, [package], None)
        return

    from sbatchlint.project.reach import sure_imports

    lacking = [pair for pair in sure_imports(use.program) if pair[1].package not in available]
    if lacking:
        importer, statement = lacking[0]
        lines = (importer.read() or use.written[:0]).split("\n")
        names = list(dict.fromkeys(statement.package for _, statement in lacking))
        line = lines[statement.line - 1] if statement.line <= len(lines) else None
        yield MissingPackages(use.written, interpreter.prefix, names, line)


def _available(job: Job, use: FileUse, interpreter: Interpreter) -> set[str] | None:
    """Python looks in the working folder for a module, and beside a script for its imports."""
    disk = node_of(job).disk
    first = use.folder.known
    if use.role is not Role.MODULE:
        first = os.path.dirname(use.program.file.path) if use.program else None
    if first is None or not disk.is_folder(first):
        return None
    installed = importable_names(interpreter.prefix, disk, interpreter.variables)
    beside = names_in([first, *interpreter.folders], disk)
    if installed is None or beside is None or "sitecustomize" in beside:  # It can add folders.
        return None
    return installed | beside
