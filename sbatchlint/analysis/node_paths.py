"""The paths that a job needs, against the file system that the login node sees."""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from sbatchlint.analysis import made_files
from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.node_wants import FILE_SUFFIX, Wanted, wanted_paths
from sbatchlint.analysis.on_node import is_submitted_by_a_script, node_of
from sbatchlint.core.spelling import nearest
from sbatchlint.core.text import HOLE
from sbatchlint.host.disk import Entry, State
from sbatchlint.host.reach import Absence, Reach
from sbatchlint.host.walk.record import Use
from sbatchlint.host.walk.software import PROFILE_FILES
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.project.needs import Need, Role
from sbatchlint.project.routes import absolute
from sbatchlint.shell.walking.trace import Redirection

_WRITTEN_BY_HAND = (Use.SCRIPT, Use.SOURCED)
_FOLDERS = (Use.FOLDER, Use.OUTPUT)
# A tool of these makes files that its command line does not name.
_MAKERS = (
    r"g\+\+|gcc|gfortran|icc|ifort|nvcc|mpi(?:cc|cxx|f90)|wget|curl|g?unzip|gzip|pip3?|git|perl"
)
_MOST_FAULTS = 50


class MissingPath(NamedTuple):
    wanted: Wanted
    absence: Absence
    similar: str | None  # The last folder that exists has this name, which is like the missing one.
    found_from: str | None  # This is the script's own folder, if the path exists from there.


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
    reach: Reach


@fact
def missing_paths(job: Job) -> list[MissingPath]:
    """One for each place at which paths leave those that exist, so that one typo is one fault."""
    node = node_of(job)
    found: dict[tuple[str, str], MissingPath | None] = {}
    for wanted in wanted_paths(job):
        # Bash's `cd` undoes a link with "..", and the kernel does not.
        spellings = (wanted.path, os.path.normpath(wanted.path))
        if len(found) >= _MOST_FAULTS or not all(map(node.disk.is_absent, spellings)):
            continue
        absence = node.view.absence(wanted.path)
        place = (absence.folder, absence.name)
        if absence.reach is not Reach.UNKNOWN and place not in found:
            neighbours = (node.disk.names(absence.folder) or [])[:2000]
            similar = nearest(absence.name, neighbours, 0.8)
            missing = MissingPath(wanted, absence, similar, _found_from(job, wanted))
            found[place] = None if _may_be_there_in_time(job, missing) else missing
    return [missing for missing in found.values() if missing and _is_a_fault(job, missing)]


def _found_from(job: Job, wanted: Wanted) -> str | None:
    node, whereabouts = node_of(job), job.context.files.whereabouts
    if whereabouts is None or wanted.path != os.path.join(node.folder, wanted.written.chars):
        return None
    folder = whereabouts.script.parent.path
    return None if node.disk.is_absent(os.path.join(folder, wanted.written.chars)) else folder


def _as_need(job: Job, wanted: Wanted) -> Need:
    return Need(
        role=Role.PROGRAM if wanted.use in _WRITTEN_BY_HAND else Role.INPUT,
        reader="",
        written=wanted.written,
        path=wanted.absolute,
        takes_default=False,
        in_container=False,
        certain=True,
        position=wanted.position,
    )


def _earlier(job: Job, wanted: Wanted) -> Iterator[Launch]:
    return (event for event in job.trace.events[: wanted.position] if isinstance(event, Launch))


def _may_be_there_in_time(job: Job, missing: MissingPath) -> bool:
    wanted, absence = missing.wanted, missing.absence
    need = _as_need(job, wanted)
    below = os.path.relpath(node_of(job).disk.real_path(wanted.path), absence.folder)
    missing_parts = tuple(below.split("/"))
    if made_files.is_tested_for(job, need) or made_files.may_be_made(job, need, missing_parts):
        return True
    redirected = (event.absolute.chars for event in job.events(Redirection))
    if wanted.path in redirected or _makes_unknown_paths(job, wanted):
        return True
    is_code = wanted.use in _WRITTEN_BY_HAND and "/" not in below
    if is_code and not is_submitted_by_a_script(job):
        return False
    waits_for_others = bool(job.request.among("dependency", "begin", "hold"))
    has_worked = any(one.works or re.fullmatch(_MAKERS, one.name) for one in _earlier(job, wanted))
    return waits_for_others or has_worked or is_submitted_by_a_script(job)


def _makes_unknown_paths(job: Job, wanted: Wanted) -> bool:
    """Whether an earlier command makes a path that is not known, and so may be this one."""
    makers = ("mkdir", "cp", "mv", "ln", "rsync", "touch", "scp")
    path = os.path.normpath(wanted.path)
    for launch in (launch for launch in _earlier(job, wanted) if launch.name in makers):
        for word in launch.argv[1:] if launch.name == "mkdir" else launch.argv[-1:]:
            start, hole, _ = absolute(word.value, launch.folder).chars.partition(HOLE)
            if hole and path.startswith(os.path.normpath(os.path.dirname(start) or "/")):
                return True
    return False


def _is_a_fault(job: Job, missing: MissingPath) -> bool:
    """A program may download its data, add a suffix to a name, or look in a folder of its own."""
    wanted, absence = missing.wanted, missing.absence
    if wanted.use is Use.SOURCED and absence.name in PROFILE_FILES:
        return wanted.stops_the_script  # Many scripts source it out of habit, and need none of it.
    if wanted.use is not Use.ARGUMENT:
        return True
    written = wanted.written.chars
    has_its_folder = absence.name == os.path.basename(os.path.normpath(wanted.path))
    longer = (f"{absence.name}.", f"{absence.name}_")
    neighbours = node_of(job).disk.names(absence.folder) or []
    if has_its_folder and any(name.startswith(longer) for name in neighbours):
        return False
    if missing.similar:
        return True
    names_a_file = bool(re.search(FILE_SUFFIX, written))
    if written.startswith("/"):
        return names_a_file or not has_its_folder
    starts_here = written.startswith(("./", "../")) or ("/" in written and has_its_folder)
    return names_a_file and starts_here


@fact
def unusable_paths(job: Job) -> list[UnusablePath]:
    node = node_of(job)
    found: dict[str, UnusablePath] = {}
    for wanted in wanted_paths(job):
        flaw = _flaw(wanted.use, node.disk.entry(wanted.path), node.knows_environment)
        if flaw is None or wanted.path in found or job.context.files.is_made(wanted.absolute):
            continue
        reach = node.view.reach(wanted.path)
        changes_it = any(one.name in ("chmod", "rm", "mv") for one in _earlier(job, wanted))
        if reach is not Reach.UNKNOWN and not changes_it and not is_submitted_by_a_script(job):
            found[wanted.path] = UnusablePath(wanted, flaw, reach)
    return list(found.values())


def _flaw(use: Use, entry: Entry, has_the_jobs_rights: bool) -> Flaw | None:
    if entry.state is State.FILE and use in _FOLDERS:
        return Flaw.IS_A_FILE
    if entry.state is State.FOLDER and use in (Use.COMMAND, Use.SOURCED, Use.INPUT):
        return Flaw.IS_A_FOLDER
    if not has_the_jobs_rights or entry.state in (State.ABSENT, State.UNKNOWN):
        return None
    if entry.state is State.BARRED or (use in _FOLDERS and not entry.runnable):
        return Flaw.BARRED
    if use is Use.COMMAND:
        return None if entry.runnable else Flaw.NOT_EXECUTABLE
    if use is Use.OUTPUT:
        return None if entry.writable else Flaw.UNWRITABLE
    return None if entry.readable or use in (Use.FOLDER, Use.BIND) else Flaw.UNREADABLE
