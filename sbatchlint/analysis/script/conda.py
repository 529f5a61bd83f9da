"""Whether `conda activate` finds the shell function that it needs."""

import re
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.script.commands import calls, calls_of
from sbatchlint.analysis.script.syntax import is_login_shell
from sbatchlint.host.walk.start_up import returns_before_conda
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import Command

CONDAS = ("conda", "mamba", "micromamba")


class BareActivation(NamedTuple):
    activation: Command
    init: Command | None  # a `conda init` before it
    left_early: Command | None = None  # the `source` of a file that returns before conda's hook
    is_active_already: bool = False  # The submitting shell is in that very environment.


@fact
def activation_without_hook(job: Job) -> BareActivation | None:
    """The first `conda activate`, if nothing before it can have defined the function."""
    if job.fragment or job.wrapped or not calls_of(job, *CONDAS):
        return None
    if is_login_shell(job) or "get-user-env" in job.request:
        return None
    inherited = job.context.node.inherited if job.context.node else {}
    if any(name.startswith(("BASH_FUNC_conda", "BASH_FUNC_mamba")) for name in inherited):
        return None
    init = left_early = None
    for command in calls(job):
        if _sources_in_vain(job, command):
            left_early = command
        elif command.after_unread_code or _may_define_the_function(command):
            return None
        elif is_conda(command, "init"):
            init = command
        elif is_conda(command, "activate"):
            active = (inherited.get("CONDA_DEFAULT_ENV"), inherited.get("CONDA_PREFIX"))
            is_active = (command.argv[-1].chars if command.argv[2:] else "base") in active
            found = BareActivation(command, init, left_early, is_active)
            return found if _matters(job, command) else None
    return None


def _sources_in_vain(job: Job, command: Command) -> bool:
    """Only the login node has the file. A script may pass for interactive, to get past its test."""
    node = job.context.node
    if not node or command.name not in (".", "source") or not command.argv[1:]:
        return False
    path = command.argv[1].value.known or ""
    if not path.startswith("/") or not path.endswith("/.bashrc") or not node.knows_environment:
        return False
    may_pass = re.search(r"PS1=|\A#!.*(?:\s-\w*i|zsh)|\bset -\w*i", job.script.text.chars)
    return not may_pass and not node.has_start_up_file and returns_before_conda(node, path)


def _matters(job: Job, activation: Command) -> bool:
    """It does not, if the script goes on to find the environment in another way."""
    if activation.stops_on_failure:
        return True
    later = (one for one in calls(job) if one.events_before >= activation.events_before)
    sourced = (one.argv[1] for one in later if one.name in (".", "source") and one.argv[1:])
    if any(file.chars.endswith("activate") for file in sourced):
        return False
    work = [launch for launch in job.launches if not launch.name.startswith(CONDAS)]
    # A container has its own programs, and one in a `bin` folder may be named by its path.
    return not work or not all(one.container or "/bin/" in one.argv[0].chars for one in work)


def is_conda(command: Command, subcommand: str) -> bool:
    return command.name in CONDAS and [word.chars for word in command.argv[1:2]] == [subcommand]


def _may_define_the_function(command: Command) -> bool:
    words = " ".join(word.written.chars + word.chars for word in command.argv[1:])
    if command.name in ("module", "ml", "spack"):
        # Sites give their conda modules many names, and Lmod can define shell functions.
        return bool(re.search(r"(?i)conda|mamba|forge|python|torch|tensorflow|restore|\$", words))
    starts_a_login_shell = command.name in ("bash", "srun") and re.search(r"-l\b|--login", words)
    return command.name in (".", "source", "eval") or bool(starts_a_login_shell)
