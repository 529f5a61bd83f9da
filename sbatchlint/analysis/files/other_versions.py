"""Signs that a job runs another version of the project's code than the one that was read."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.files.changes import Change, FileSystem, changes
from sbatchlint.analysis.files.contents import start_of
from sbatchlint.analysis.files.presence import is_at, word
from sbatchlint.checkout.routes import absolute
from sbatchlint.commands.signatures import WordRole
from sbatchlint.core.doubt import Doubt, Weight, doubt_if
from sbatchlint.core.text import HOLE, computed
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Builtin, Event

_SEARCHERS = ("grep", "egrep", "fgrep", "rg")


def if_replaced(job: Job, launch: Launch | None, paths: Iterable[str] = ()) -> list[Doubt]:
    """A doubt if the job may have changed code before this launch, or with none, at any time.

    git and patch may change any file. Any other command counts only if it writes to the launch's
    program, or to one of the files at `paths`.
    """
    position = job.position(launch) if launch else len(job.trace.events)
    may_differ = any(job.position(one) < position for one in _replacements(job))
    if launch and not may_differ:
        files = [*map(os.path.abspath, paths), *_files_of_the_program(job, launch)]
        may_differ = any(_may_be_changed(job, file, launch) for file in files)
    return doubt_if(may_differ, "that the job does not change this code first", Weight.STRONG)


def _files_of_the_program(job: Job, launch: Launch) -> Iterator[str]:
    """Its modules, and a pattern for Hydra's configurations."""
    use = start_of(job, launch)
    if use is None or use.program is None:
        return
    from sbatchlint.programs.runs import read_program

    reading, at = read_program(use.program), use.program.file.at
    yield from (at(module).path for module in reading.survey.texts)
    if reading.survey.imports("hydra"):
        from sbatchlint.programs.hydra.judge import HydraParse

        for parse in reading.inputs:
            if isinstance(parse, HydraParse):
                folder = at(parse.call.file).parent / (parse.config_path or ".")
                yield f"{folder.path}/*.yaml"


def _may_be_changed(job: Job, path: str, launch: Launch) -> bool:
    """Whether an earlier command aims at the file, or may do anything and names it.

    One that only fills its folder, as tar does, is taken to bring data.
    """
    name, position = os.path.basename(path), job.position(launch)
    earlier = [one for one in _changes_by_name(job, name) if one.position < position]
    if not earlier:
        return False
    # The job may know the project by another path, so the file is named from its working folder.
    folders = job.context.files.folders(launch.folder)
    ways = (launch.folder + computed(f"/{os.path.relpath(path, one.path)}") for one in folders)
    places = [path, *(FileSystem.CHECKOUT.place(job, way) for way in ways)]
    targets = (target for one in earlier for target in one.targets)
    # Either may be the pattern: a target with an unknown folder, or Hydra's *.yaml.
    is_aimed_at = any(is_at(one, at) or is_at(at, one) for one in targets for at in places)
    return is_aimed_at or any(one.is_unknown for one in earlier)


@fact
def _changes_by_name(job: Job, name: str) -> list[Change]:
    """Those that concern files of this name, each cut down to what it may do to them."""
    found = []
    for change in changes(job, FileSystem.CHECKOUT):
        targets = tuple(one for one in change.targets if fnmatchcase(os.path.basename(one), name))
        is_handed = _is_handed(change, name)
        if (targets or is_handed) and not change.makes_nothing:
            found.append(change._replace(targets=targets, is_unknown=is_handed))
    return found


def _is_handed(change: Change, name: str) -> bool:
    """Whether a command that may do anything gets the file, other than as the program to run."""
    may_write = change.is_unknown and change.own_program != name
    return may_write and bool(re.search(rf"{word(name)}(?!\.)", change.words))


@fact
def _replacements(job: Job) -> list[Launch]:
    return [launch for launch in job.events(Launch) if _replaces_the_project(job, launch)]


def _replaces_the_project(job: Job, launch: Launch) -> bool:
    filled = launch.invocation.values(WordRole.FILLS) if launch.name in ("git", "patch") else []
    if not filled:
        return False
    words = [word.chars for word in launch.argv]
    only_names_a_branch = words[-3:-1] in (["checkout", "-b"], ["switch", "-c"])
    folder = launch.folder if filled[0].chars == "." else absolute(filled[0], launch.folder)
    files = job.context.files
    may_be_the_project = files.folders(folder) or folder.chars.endswith(HOLE)
    return bool(may_be_the_project) and not files.is_made(folder) and not only_names_a_branch


def if_asked_first(job: Job, launch: Launch) -> list[Doubt]:
    """A script that looks at a program's help or code may pass a flag only where that has it."""
    is_conditional = not launch.certain or bool(job.context.scenario.branch)
    earlier = job.trace.events[: job.position(launch)] if is_conditional else []
    is_asked = any(_asks(event, launch) for event in earlier)
    return doubt_if(is_asked, "that the script's test of the program passes", Weight.STRONG)


def _asks(event: Event, launch: Launch) -> bool:
    if not isinstance(event, Launch | Builtin):
        return False
    names = [word.chars.rpartition("/")[2] for word in event.argv]
    looks_into_it = names[0] in _SEARCHERS or not {"--help", "-h", "--version"}.isdisjoint(names)
    return looks_into_it and launch.program.name in names
