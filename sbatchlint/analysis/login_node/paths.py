"""The paths that a job needs, against the file system that the login node sees."""

import os
import re
from enum import Enum, auto
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.files import made_files
from sbatchlint.analysis.login_node.answers import login_node_of
from sbatchlint.analysis.login_node.proof import Lack, Provenance, assumption, word
from sbatchlint.analysis.login_node.wanted import Wanted, wanted_paths
from sbatchlint.commands.guessing import FILE_SUFFIX
from sbatchlint.core.spelling import nearest
from sbatchlint.host.disk import DiskEntry, PathState
from sbatchlint.host.reach import Missing
from sbatchlint.host.walk.record import OnFailure, Use
from sbatchlint.host.walk.software import PROFILE_FILES
from sbatchlint.job.model import Job

_SCRIPTS = (Use.SCRIPT, Use.SOURCED)
_FOLDERS = (Use.FOLDER, Use.OUTPUT)
_VITAL = (Use.SCRIPT, Use.COMMAND, Use.IMAGE, Use.BIND)
_OPENS_IT_AS_NAMED = "that the program opens it just as it is named"
_MOST_FAULTS = 50


class MissingPath(NamedTuple):
    wanted: Wanted
    absence: Missing
    similar: str | None  # The last folder that exists has this name, which is like the missing one.
    found_from: str | None  # This is the script's own folder, if the path exists from there.
    assumes: str


class Flaw(Enum):
    BARRED = auto()
    UNREADABLE = auto()
    UNWRITABLE = auto()
    NOT_EXECUTABLE = auto()
    IS_A_FOLDER = auto()
    IS_A_FILE = auto()


class UnusablePath(NamedTuple):
    wanted: Wanted
    flaw: Flaw
    assumes: str


@fact
def missing_paths(job: Job) -> list[MissingPath]:
    """One for each place at which paths leave those that exist, so that one typo is one fault."""
    node = login_node_of(job)
    found: dict[tuple[str, str], MissingPath | None] = {}
    for wanted in wanted_paths(job):
        # Bash's `cd` undoes a link with "..", and the kernel does not.
        spellings = (wanted.path, os.path.normpath(wanted.path))
        if len(found) >= _MOST_FAULTS or not all(map(node.disk.is_absent, spellings)):
            continue
        absence = node.view.absence(wanted.path)
        place = (absence.folder, absence.name)
        if place not in found:
            found[place] = _missing(job, wanted, absence)
    return [missing for missing in found.values() if missing]


def _missing(job: Job, wanted: Wanted, absence: Missing) -> MissingPath | None:
    if job.context.files.is_made(wanted.absolute) or made_files.is_tested_for(job, wanted.written):
        return None
    disk, first_missing = login_node_of(job).disk, os.path.join(absence.folder, absence.name)
    is_a_script = wanted.use in _SCRIPTS and first_missing == disk.real_path(wanted.path)
    lack = _lack(wanted, Provenance.WRITTEN if is_a_script else Provenance.PRODUCED, first_missing)
    similar = nearest(absence.name, (disk.names(absence.folder) or [])[:2000], 0.8)
    if not _is_a_fault(job, wanted, absence, similar):
        return None
    assumes = assumption(job, lack._replace(reach=absence.reach))
    if assumes is None:
        return None
    return MissingPath(wanted, absence, similar, _found_from(job, wanted), assumes)


def _lack(wanted: Wanted, provenance: Provenance, place: str) -> Lack:
    """A script may be made from a file of its name, as from a notebook, or get a computed name."""
    stem, suffix = os.path.splitext(os.path.basename(place))
    computed_name = r"""|\.sh["']""" if suffix == ".sh" else ""
    return Lack(
        provenance=provenance,
        position=wanted.position,
        on_failure=wanted.on_failure,
        places=[place],
        named_by=rf"{word(stem)}\.{computed_name}",
        is_vital=wanted.use in _VITAL,
        assumes=_OPENS_IT_AS_NAMED if wanted.use is Use.ARGUMENT else "",
        name=wanted.written.chars,
    )


def _found_from(job: Job, wanted: Wanted) -> str | None:
    node, location = login_node_of(job), job.context.files.location
    if location is None or wanted.path != os.path.join(node.folder, wanted.written.chars):
        return None
    folder = location.script.parent.path
    return None if node.disk.is_absent(os.path.join(folder, wanted.written.chars)) else folder


def _is_a_fault(job: Job, wanted: Wanted, absence: Missing, similar: str | None) -> bool:
    """A program may download its data, add a suffix to a name, or look in a folder of its own."""
    if wanted.use is Use.SOURCED and absence.name in PROFILE_FILES:
        # Many scripts source it out of habit, and need none of it.
        return wanted.on_failure is OnFailure.STOPS
    if wanted.use is not Use.ARGUMENT:
        return True
    written = wanted.written.chars
    has_its_folder = absence.name == os.path.basename(os.path.normpath(wanted.path))
    longer = (f"{absence.name}.", f"{absence.name}_")
    neighbours = login_node_of(job).disk.names(absence.folder) or []
    if has_its_folder and any(name.startswith(longer) for name in neighbours):
        return False
    if similar:
        return True
    names_a_file = bool(re.search(FILE_SUFFIX, written))
    if written.startswith("/"):
        return names_a_file or not has_its_folder
    starts_here = written.startswith(("./", "../")) or ("/" in written and has_its_folder)
    return names_a_file and starts_here


@fact
def unusable_paths(job: Job) -> list[UnusablePath]:
    node = login_node_of(job)
    found: dict[str, UnusablePath] = {}
    for wanted in wanted_paths(job):
        flaw = _flaw(wanted.use, node.disk.entry(wanted.path), node.knows_environment)
        if flaw is None or wanted.path in found or job.context.files.is_made(wanted.absolute):
            continue
        lack = _lack(wanted, Provenance.WRITTEN, node.disk.real_path(wanted.path))
        lack = lack._replace(
            named_by=f"{lack.named_by}|chmod|setfacl",
            exists=True,
            reach=node.view.reach(wanted.path),
        )
        if (assumes := assumption(job, lack)) is not None:
            found[wanted.path] = UnusablePath(wanted, flaw, assumes)
    return list(found.values())


def _flaw(use: Use, entry: DiskEntry, has_the_jobs_rights: bool) -> Flaw | None:
    if entry.state is PathState.FILE and use in _FOLDERS:
        return Flaw.IS_A_FILE
    if entry.state is PathState.FOLDER and use in (Use.COMMAND, Use.SOURCED, Use.INPUT):
        return Flaw.IS_A_FOLDER
    if not has_the_jobs_rights or entry.state in (PathState.ABSENT, PathState.UNKNOWN):
        return None
    if entry.state is PathState.BARRED or (use in _FOLDERS and not entry.runnable):
        return Flaw.BARRED
    if use is Use.COMMAND:
        return None if entry.runnable else Flaw.NOT_EXECUTABLE
    if use is Use.OUTPUT:
        return None if entry.writable else Flaw.UNWRITABLE
    return None if entry.readable or use in (Use.FOLDER, Use.BIND) else Flaw.UNREADABLE
