"""Runs one of Slurm's commands or the module command, for a limited time."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sbatchlint.core.errors import SbatchlintError


class NoAnswer(SbatchlintError):
    """A command could not be started, or did not end in time."""


class Answer(NamedTuple):
    exit_code: int
    output: str
    complaints: str


def run(
    command: Sequence[str],
    seconds: float,
    given: bytes = b"",
    variables: Mapping[str, str] | None = None,
    folder: str | None = None,
) -> Answer:
    """`given` is its standard input, and `variables` replaces the environment."""
    name = os.path.basename(command[0])
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=variables, cwd=folder,
            start_new_session=True,
        )  # fmt: skip
    except OSError as error:
        raise NoAnswer(f"{name} cannot be started ({str(error.strerror).lower()})") from error
    try:
        output, complaints = process.communicate(given, timeout=seconds)
    except subprocess.TimeoutExpired as error:
        raise NoAnswer(f"{name} did not answer within {seconds:g} s") from error
    finally:
        if process.returncode is None:
            _end(process)
    return Answer(process.returncode, os.fsdecode(output), os.fsdecode(complaints))


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ends it and whatever it has started. On a hung file system, even that may not be prompt."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=1)


def output_of(command: Sequence[str], seconds: float, needs_output: bool = False) -> str:
    """What the command prints, with times in the usual form. An error has its last line."""
    variables = {name: value for name, value in os.environ.items() if name != "SLURM_TIME_FORMAT"}
    answer = run(command, seconds, variables=variables)
    if answer.exit_code or (needs_output and not answer.output.strip()):
        last_line = (answer.complaints or answer.output).strip().rpartition("\n")[2]
        raise SbatchlintError(f"{command[0]} failed ({last_line[:200] or 'it says nothing'})")
    return answer.output
