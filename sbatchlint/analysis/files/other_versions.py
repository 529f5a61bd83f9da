"""Signs that a job runs another version of the project's code than the one that was read."""

import os
import re
from collections.abc import Iterable

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.files.changes import FileSystem
from sbatchlint.analysis.files.presence import Lack, Provenance, makers, word
from sbatchlint.analysis.files.python_programs import every_python_start
from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.checkout.routes import absolute
from sbatchlint.commands.signatures import WordRole
from sbatchlint.core.doubt import Doubt, Weight, doubt_if
from sbatchlint.core.text import HOLE, computed
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Builtin, Event

_SEARCHERS = ("grep", "egrep", "fgrep", "rg")


def if_replaced(job: Job, launch: Launch | None, files: Iterable[ProjectPath] = ()) -> list[Doubt]:
    """By the time of this launch, or with none, at any time.

    git may replace any file. Other commands count for the launch's program, and for `files`.
    """
    position = job.position(launch) if launch else len(job.trace.events)
    programs = (one.program.file for one in every_python_start(job) if one.launch is launch)
    by_git = any(job.position(git) < position for git in _replacements_by_git(job))
    by_others = launch and any(_may_be_changed(job, one, launch) for one in {*programs, *files})
    return doubt_if(
        by_git or by_others, "that the job does not change this code first", Weight.STRONG
    )


def _may_be_changed(job: Job, file: ProjectPath, launch: Launch) -> bool:
    """Whether an earlier command names the file, may write to it, and does not just run it.

    One that only fills its folder, as tar does, is taken to bring data.
    """
    starts = job.context.files.folders(launch.folder)
    ways = (launch.folder + computed(f"/{os.path.relpath(file.path, one.path)}") for one in starts)
    places = [file.path, *(FileSystem.CHECKOUT.place(job, way) for way in ways)]
    lack = Lack(FileSystem.CHECKOUT, Provenance.WRITTEN, job.position(launch), places)
    others = (one.change for one in makers(job, lack) if one.change.own_program != file.name)
    return any(re.search(word(file.name), f"{one.command} {one.words}") for one in others)


@fact
def _replacements_by_git(job: Job) -> list[Launch]:
    return [launch for launch in job.events(Launch) if _replaces_the_project(job, launch)]


def _replaces_the_project(job: Job, launch: Launch) -> bool:
    if launch.name != "git" or not launch.invocation.values(WordRole.FILLS):
        return False
    words = [word.chars for word in launch.argv]
    only_names_a_branch = words[-3:-1] in (["checkout", "-b"], ["switch", "-c"])
    folder = launch.folder
    if words[1] == "-C":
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
