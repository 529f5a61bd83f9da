"""What all tasks of an array have in common, as the walk without an index shows it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.resources.cpu_use import demand_of
from sbatchlint.analysis.script.commands import copies_files
from sbatchlint.core.text import Arg, Kind, Note, Text
from sbatchlint.job.model import Job
from sbatchlint.launch.demands import Demand
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Assigned, Redirection

# These come from the user's login, so they are the same for every task and on every node.
_SHARED_VARIABLES = frozenset({"HOME", "USER", "SCRATCH", "WORK", "PROJECT", "SLURM_ARRAY_JOB_ID"})
ON_A_NODES_DISK = r"/(?:dev|tmp|var/tmp|local\w*|lscratch|scratch/local|scratch-local)\b"
_NOT_A_SHARED_FILE = rf"-$|{ON_A_NODES_DISK}"


class Output(NamedTuple):
    """A file or folder that a program writes."""

    launch: Launch
    path: Text
    word: Arg


def is_the_same_work(job: Job, launch: Launch) -> bool:
    """Whether every task starts this program alike, and the program cannot tell them apart."""
    words = [launch.folder, *(word.value for word in launch.argv)]
    if not launch.certain or launch.input_given or launch.unread:
        return False
    if not all(map(_is_shared, words)) or _prepares_something_of_its_own(job):
        return False
    demand = _demand(job, launch)
    return launch.program.facts.copies_are_alike or (demand is not None and demand.is_one_process)


def shared_outputs(job: Job) -> Iterator[Output]:
    return (output for output in _outputs(job) if _is_one_file(output))


def _outputs(job: Job) -> Iterator[Output]:
    redirection = None
    for event in job.trace.events:
        if isinstance(event, Redirection) and not event.append and event.descriptor in ("", "1"):
            redirection = event
        elif isinstance(event, Launch) and event.works and event.certain:
            demand = _demand(job, event)
            if demand and (flag := demand.output):
                yield Output(event, flag.value, flag.words[-1])
            elif redirection and _belongs_to(redirection, event):
                if _is_the_same_log(redirection, event):
                    continue
                yield Output(event, redirection.path.value, redirection.path)


def _demand(job: Job, launch: Launch) -> "Demand | None":
    """A launcher's program is the user's own, whatever its name."""
    if launch.launcher:
        return None
    return demand_of(job, launch)


def _is_the_same_log(redirection: Redirection, launch: Launch) -> bool:
    """Where every task runs the very same command, any one log of it is as good as another."""
    is_alike = all(_is_shared(word.value) for word in launch.argv)
    return is_alike and redirection.path.chars.endswith(".log")


def _belongs_to(redirection: Redirection, launch: Launch) -> bool:
    return redirection.command is not None and redirection.command.span == launch.start.span


def _is_one_file(output: Output) -> bool:
    """A relative path also needs a shared folder, and a node's own disk is shared with no other."""
    is_relative = output.path.known is not None and not output.path.chars.startswith("/")
    parts = [output.launch.folder, output.path] if is_relative else [output.path]
    if output.launch.container and output.path.chars.startswith("/"):
        return False  # Each task may bind its own folder there.
    return all(_is_shared(part) and not re.match(_NOT_A_SHARED_FILE, part.chars) for part in parts)


def _is_shared(text: Text) -> bool:
    return all(map(_is_shared_hole, text.holes()))


def _is_shared_hole(note: Note) -> bool:
    return note.kind is Kind.SUBMIT_DIR or note.name in _SHARED_VARIABLES


def _prepares_something_of_its_own(job: Job) -> bool:
    """A task may tell its program apart through the environment, or through a file."""
    if any(event.exported and event.value.has(Kind.NUMBER) for event in job.events(Assigned)):
        return True
    tools = (launch for launch in job.events(Launch) if copies_files(launch))
    return any(not _is_shared(word.value) for tool in tools for word in tool.argv)
