"""Signs that a job runs another version of the project's code than the one that was read."""

import os
import re
from collections.abc import Iterable

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.files.changes import FileSystem, changes
from sbatchlint.analysis.files.contents import start_of
from sbatchlint.analysis.files.presence import Lack, Provenance, makers, word
from sbatchlint.checkout.routes import absolute
from sbatchlint.commands.signatures import WordRole
from sbatchlint.core.doubt import Doubt, Weight, doubt_if
from sbatchlint.core.text import HOLE, computed
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Builtin, Event

_SEARCHERS = ("grep", "egrep", "fgrep", "rg")


def if_replaced(job: Job, launch: Launch | None, paths: Iterable[str] = ()) -> list[Doubt]:
    """By the time of this launch, or with none, at any time.

    git and patch may change any file. Other commands count for its program and for `paths`.
    """
    position = job.position(launch) if launch else len(job.trace.events)
    may_differ = any(job.position(one) < position for one in _replacements(job))
    if launch and not may_differ:
        changed = (_may_be_changed(job, os.path.abspath(path), launch) for path in paths)
        may_differ = any(changed) or _program_may_be_changed(job, launch)
    return doubt_if(may_differ, "that the job does not change this code first", Weight.STRONG)


def _program_may_be_changed(job: Job, launch: Launch) -> bool:
    """In one of its modules, or with Hydra, in any YAML file."""
    use = start_of(job, launch)
    if use is None or use.program is None:
        return False
    from sbatchlint.programs.runs import read_program

    code, position = read_program(use.program).survey, job.position(launch)
    earlier = (one for one in changes(job, FileSystem.CHECKOUT) if one.position < position)
    if code.imports("hydra") and any(at.endswith(".yaml") for one in earlier for at in one.targets):
        return True
    return any(_may_be_changed(job, use.program.file.at(name).path, launch) for name in code.texts)


def _may_be_changed(job: Job, path: str, launch: Launch) -> bool:
    """Whether an earlier command names the file, may write to it, and does not just run it.

    One that only fills its folder, as tar does, is taken to bring data.
    """
    naming = _changes_that_name(job, os.path.basename(path))
    if not naming:
        return False
    starts = job.context.files.folders(launch.folder)
    ways = (launch.folder + computed(f"/{os.path.relpath(path, one.path)}") for one in starts)
    places = [path, *(FileSystem.CHECKOUT.place(job, way) for way in ways)]
    lack = Lack(FileSystem.CHECKOUT, Provenance.WRITTEN, job.position(launch), places)
    return any(maker.change.position in naming for maker in makers(job, lack))


@fact
def _changes_that_name(job: Job, name: str) -> set[int]:
    others = (one for one in changes(job, FileSystem.CHECKOUT) if one.own_program != name)
    return {one.position for one in others if re.search(word(name), f"{one.command} {one.words}")}


@fact
def _replacements(job: Job) -> list[Launch]:
    return [launch for launch in job.events(Launch) if _replaces_the_project(job, launch)]


def _replaces_the_project(job: Job, launch: Launch) -> bool:
    if launch.name not in ("git", "patch") or not launch.invocation.values(WordRole.FILLS):
        return False
    words = [word.chars for word in launch.argv]
    only_names_a_branch = words[-3:-1] in (["checkout", "-b"], ["switch", "-c"])
    folder = launch.folder
    if words[1:2] == ["-C"]:
        folder = absolute(launch.argv[2].value, folder)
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
