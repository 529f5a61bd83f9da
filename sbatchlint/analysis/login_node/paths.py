"""The paths that a job needs, against the file system that the login node sees."""

import os
import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.files.changes import FileSystem, changes
from sbatchlint.analysis.files.presence import Lack, Provenance, if_tested_for, word
from sbatchlint.analysis.login_node.answers import login_node_of
from sbatchlint.analysis.login_node.contents import FileDamage, damaged_inputs
from sbatchlint.analysis.login_node.proof import Claim
from sbatchlint.analysis.login_node.wanted import wanted_paths
from sbatchlint.checkout.needs import Need, OnFailure, Role
from sbatchlint.commands.guessing import FILE_SUFFIX
from sbatchlint.core.doubt import Doubt, doubt_if
from sbatchlint.core.spelling import nearest
from sbatchlint.host.disk import DiskEntry, PathState, lies_in
from sbatchlint.host.reach import Missing, Reach
from sbatchlint.host.walk.software import PROFILE_FILES
from sbatchlint.job.model import Job

_SCRIPTS = (Role.PROGRAM, Role.SOURCED)
_FOLDERS = (Role.FOLDER, Role.OUTPUT)
_VITAL = (Role.PROGRAM, Role.COMMAND, Role.IMAGE, Role.BIND)
_OPENS_IT_AS_NAMED = "that the program opens it just as it is named"
_MOST_FAULTS = 50


class MissingPath(NamedTuple):
    need: Need
    absence: Missing
    similar: str | None  # The last folder that exists has this name, which is like the missing one.
    found_from: str | None  # This is the script's own folder, if the path exists from there.
    claim: Claim


class Flaw(Enum):
    """The value says it in a message."""

    BARRED = "is behind a folder that you may not enter"
    UNREADABLE = "is not readable by you"
    UNWRITABLE = "is not writable by you"
    NOT_EXECUTABLE = "is not executable"
    IS_A_FOLDER = "is a folder"
    IS_A_FILE = "is a file"


@fact
def missing_paths(job: Job) -> list[MissingPath]:
    """One for each place at which paths leave those that exist, so that one typo is one fault."""
    node = login_node_of(job)
    found: dict[str, MissingPath] = {}
    tried: set[tuple[str, Role]] = set()
    for need in wanted_paths(job):
        # Bash's `cd` undoes a link with "..", and the kernel does not.
        spellings = (need.path.chars, os.path.normpath(need.path.chars))
        if len(tried) >= _MOST_FAULTS or not all(map(node.disk.is_absent, spellings)):
            continue
        if _may_leave_a_new_link(job, need):
            continue
        absence = _absence(job, need)
        place = os.path.join(absence.folder, absence.name)
        if absence.name and place not in found and (place, need.role) not in tried:
            tried.add((place, need.role))
            if missing := _missing(job, need, absence):
                found[place] = missing
    return list(found.values())


def _may_leave_a_new_link(job: Job, need: Need) -> bool:
    """From a link that the job makes, `..` leads to a folder that is not known."""
    folder, up, _ = need.path.chars.partition("/../")
    earlier = (one for one in changes(job, FileSystem.LOGIN_NODE) if one.position < need.position)
    is_new = bool(up) and login_node_of(job).disk.is_absent(folder)
    return is_new and any(change.command == "ln" for change in earlier)


def _made_folders(job: Job, need: Need) -> list[str]:
    earlier = (one for one in changes(job, FileSystem.LOGIN_NODE) if one.position < need.position)
    return [folder for change in earlier for folder in change.folders]


def _absence(job: Job, need: Need) -> Missing:
    """Where the path leaves the folders that exist or that mkdir makes; no name if nowhere."""
    node, made = login_node_of(job), _made_folders(job, need)
    absence = node.view.absence(need.path.chars)
    rest = iter(
        os.path.relpath(node.disk.real_path(need.path.chars), absence.folder).split("/")[1:]
    )
    while absence.name:
        place = os.path.join(absence.folder, absence.name)
        if not any(lies_in(folder, place) for folder in made):
            break
        absence = absence._replace(folder=place, name=next(rest, ""))
    return absence


def _missing(job: Job, need: Need, absence: Missing) -> MissingPath | None:
    disk, first_missing = login_node_of(job).disk, os.path.join(absence.folder, absence.name)
    made = (one for one in _made_folders(job, need) if lies_in(one, absence.folder))
    names = [os.path.relpath(one, absence.folder).split("/")[0] for one in made if "*" not in one]
    similar = nearest(absence.name, [*names, *(disk.names(absence.folder) or [])][:2000], 0.8)
    if job.context.files.is_made(need.path) or not _is_a_fault(job, need, absence, similar):
        return None
    is_a_script = need.role in _SCRIPTS and first_missing == disk.real_path(need.path.chars)
    provenance = Provenance.WRITTEN if is_a_script else Provenance.PRODUCED
    claim = _claim(need, provenance, first_missing, absence.reach)
    claim = claim._replace(doubts=[*claim.doubts, *if_tested_for(job, need.written)])
    return MissingPath(need, absence, similar, _found_from(job, need), claim)


def _claim(need: Need, origin: Provenance, place: str, reach: Reach, exists: bool = False) -> Claim:
    """A script may be made from a file of its name, as from a notebook, or get a computed name."""
    stem, suffix = os.path.splitext(os.path.basename(place))
    signs = rf"{word(stem)}\." + (r"""|\.sh["']""" if suffix == ".sh" else "")
    signs += "|chmod|setfacl" if exists else ""
    lack = Lack(FileSystem.LOGIN_NODE, origin, need.position, [place], signs, signs, exists)
    doubts = doubt_if(need.role is Role.ARGUMENT, _OPENS_IT_AS_NAMED)
    doubts += doubt_if(need.opened_at, "that the program does not see to it in some other way")
    is_searched_for = need.role is Role.PREFIX and need.is_relative
    doubts += doubt_if(is_searched_for, "that the program has no other folder to look in")
    return Claim(need.written.chars, lack, need.on_failure, need.role in _VITAL, reach, doubts)


def _found_from(job: Job, need: Need) -> str | None:
    node, location = login_node_of(job), job.context.files.location
    if location is None or need.path.chars != os.path.join(node.folder, need.written.chars):
        return None
    folder = location.script.parent.path
    return None if node.disk.is_absent(os.path.join(folder, need.written.chars)) else folder


def _is_a_fault(job: Job, need: Need, absence: Missing, similar: str | None) -> bool:
    """A program may download its data, add a suffix to a name, or look in a folder of its own."""
    if need.role is Role.SOURCED and absence.name in PROFILE_FILES:
        # Many scripts source it out of habit, and need none of it.
        return need.on_failure is OnFailure.STOPS
    if need.role is Role.PREFIX:
        neighbours = login_node_of(job).disk.names(absence.folder)
        return neighbours is not None and not any(
            n.startswith(absence.name + ".") for n in neighbours
        )
    if need.role is not Role.ARGUMENT:
        # NumPy and others take a compressed file in place of one that is absent.
        return not (need.opened_at and login_node_of(job).disk.is_file(f"{need.path.chars}.gz"))
    written = need.written.chars
    has_its_folder = absence.name == os.path.basename(os.path.normpath(need.path.chars))
    longer = (f"{absence.name}.", f"{absence.name}_")
    neighbours = login_node_of(job).disk.names(absence.folder) or []
    if has_its_folder and any(name.startswith(longer) for name in neighbours):
        return False
    if similar:
        return True
    names_a_file = bool(re.search(FILE_SUFFIX, written))
    if written.startswith("/"):
        is_the_jobs_own = lies_in(written, login_node_of(job).folder)  # A program may make it.
        return names_a_file or not (has_its_folder or is_the_jobs_own)
    starts_here = written.startswith(("./", "../")) or ("/" in written and has_its_folder)
    return names_a_file and starts_here


def unusable_paths(job: Job) -> Iterator[tuple[Need, Flaw | FileDamage, Claim]]:
    """Of the uses of one path, the first that is flawed."""
    node, seen = login_node_of(job), set()
    for need in wanted_paths(job):
        path = need.path.chars
        flaw = _flaw(need.role, node.disk.entry(path), node.knows_environment)
        if flaw and path not in seen and not job.context.files.is_made(need.path):
            seen.add(path)
            place, reach = node.disk.real_path(path), node.view.reach(path)
            yield need, flaw, _claim(need, Provenance.WRITTEN, place, reach, exists=True)
    for need, damage in damaged_inputs(job):
        path = need.path.chars
        claim = _claim(need, Provenance.PRODUCED, node.disk.real_path(path), node.view.reach(path))
        # Aligners take an empty file, and samtools only warns of a lost end, so this is no proof.
        unfinished = Doubt("that nothing is still writing it")
        yield need, damage, claim._replace(doubts=[unfinished, *if_tested_for(job, need.written)])


def _flaw(role: Role, entry: DiskEntry, has_the_jobs_rights: bool) -> Flaw | None:
    if entry.state is PathState.FILE and role in _FOLDERS:
        return Flaw.IS_A_FILE
    if entry.state is PathState.FOLDER and role in (Role.COMMAND, Role.SOURCED, Role.INPUT):
        return Flaw.IS_A_FOLDER
    if not has_the_jobs_rights or entry.state in (PathState.ABSENT, PathState.UNKNOWN):
        return None
    if entry.state is PathState.BARRED or (role in _FOLDERS and not entry.runnable):
        return Flaw.BARRED
    if role is Role.COMMAND:
        return None if entry.runnable else Flaw.NOT_EXECUTABLE
    if role is Role.OUTPUT:
        return None if entry.writable else Flaw.UNWRITABLE
    return (
        None if entry.readable or role in (Role.FOLDER, Role.BIND, Role.PREFIX) else Flaw.UNREADABLE
    )
