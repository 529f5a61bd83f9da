"""The branches that a job's user, or the state of its files, chooses between."""

import re

from sbatchlint.core.text import Kind, Note
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Branch, Turns

# A test of such a variable is most likely there to fit the job to the request or the machine.
_OF_THE_MACHINE = r"(?i)slurm|host|node|rank|gpu|cpu|cuda|proc|task|world|cluster|site"


def chosen_branches(jobs: list[Job]) -> list[Turns]:
    """Those that hold the jobs' work, or any command where there is no work at all."""
    work = [launch.branch for job in jobs for launch in job.launches]
    commands = (command.branch for job in jobs for command in job.trace.commands.values())
    branches = filter(None, work or commands)
    return list(dict.fromkeys(branch.turns for branch in branches if _is_a_choice(branch)))


def work_apart_from(jobs: list[Job], branches: list[Turns]) -> Launch | None:
    """Work that may run instead of that in these branches, and not before, inside or after it."""
    uncertain = (launch for job in jobs for launch in job.launches if not launch.certain)
    return next((one for one in uncertain if not _is_along(one.branch, branches)), None)


def _is_along(branch: Branch | None, branches: list[Turns]) -> bool:
    return branch is not None and any(
        turns[: len(branch.turns)] == branch.turns[: len(turns)] for turns in branches
    )


def _is_a_choice(branch: Branch) -> bool:
    return all(_is_given_by_the_user(note) for value in branch.tested for note in value.holes())


def _is_given_by_the_user(note: Note) -> bool:
    """An argument or a variable from outside is; what a program prints is not."""
    written = note.source.chars if note.source else ""
    is_a_parameter = re.match(r"\$\{?[\w#@*]", written) and not re.search(r"\$\(|`", written)
    names_the_machine = re.search(_OF_THE_MACHINE, f"{note.name} {written}")
    return note.kind in (Kind.UNKNOWN, Kind.WORD) and bool(is_a_parameter) and not names_the_machine
