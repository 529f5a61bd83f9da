"""Whether `conda activate` finds the shell function that it needs."""

import re
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.script.commands import calls, calls_of
from sbatchlint.analysis.script.syntax import is_login_shell
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Command

CONDAS = ("conda", "mamba", "micromamba")


class BareActivation(NamedTuple):
    activation: Command
    init: Command | None  # a `conda init` before it


@fact
def activation_without_hook(job: Job) -> BareActivation | None:
    """The first `conda activate`, if nothing before it can have defined the function."""
    if job.fragment or job.wrapped or not calls_of(job, *CONDAS):
        return None
    if is_login_shell(job) or "get-user-env" in job.request:
        return None
    init = None
    for command in calls(job):
        if command.after_unread_code or _may_define_the_function(command):
            return None
        if is_conda(command, "init"):
            init = command
        elif is_conda(command, "activate"):
            return BareActivation(command, init) if _matters(job, command) else None
    return None


def _matters(job: Job, activation: Command) -> bool:
    """It does not, if the script goes on to find the environment in another way."""
    if activation.stops_on_failure:
        return True
    later = [command for command in calls(job) if command.events_before >= activation.events_before]
    if any(map(_activates_by_source, later)):
        return False
    work = [launch for launch in job.launches if not launch.name.startswith(CONDAS)]
    return not work or not all(map(_is_found_without_it, work))


def _activates_by_source(command: Command) -> bool:
    is_source = command.name in (".", "source") and len(command.argv) > 1
    return is_source and command.argv[1].chars.endswith("activate")


def _is_found_without_it(launch: Launch) -> bool:
    """A container has its own programs, and one in a `bin` folder may be named by its path."""
    return launch.container is not None or "/bin/" in launch.argv[0].chars


def is_conda(command: Command, subcommand: str) -> bool:
    return command.name in CONDAS and [word.chars for word in command.argv[1:2]] == [subcommand]


def _may_define_the_function(command: Command) -> bool:
    words = " ".join(word.written.chars + word.chars for word in command.argv[1:])
    if command.name in ("module", "ml", "spack"):
        # Sites give their conda modules many names, and Lmod can define shell functions.
        return bool(re.search(r"(?i)conda|mamba|forge|python|torch|tensorflow|restore|\$", words))
    starts_a_login_shell = command.name in ("bash", "srun") and re.search(r"-l\b|--login", words)
    return command.name in (".", "source", "eval") or bool(starts_a_login_shell)
