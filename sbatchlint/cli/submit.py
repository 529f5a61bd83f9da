"""`sbatchlint --submit`: checks a job, and then lets the real sbatch submit it.

The check runs in a process of its own. Whatever becomes of that one, this one still has the
arguments, the input and the environment as they were, and ends by becoming sbatch exactly once.
Ctrl-C kills this one at any moment, as it would kill sbatch.
"""

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple, NoReturn

from sbatchlint.cli import complain
from sbatchlint.cli.apart import run_apart, run_detached
from sbatchlint.cli.question import is_declined
from sbatchlint.cli.submit_log import LOG_VARIABLE, CheckEnding, LogEntry, SubmitAction, write_entry
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.engine.settings import site
from sbatchlint.host import limits
from sbatchlint.host.disk import Disk
from sbatchlint.host.sbatch import handover, reentry
from sbatchlint.host.sbatch.command_line import SbatchCommandLine, read_command_line
from sbatchlint.host.sbatch.program import callers_environment, find_sbatch

MODE_VARIABLE = "SBATCHLINT_SUBMIT"
_NOT_SUBMITTED, _NOT_FOUND = 1, 127


class Mode(Enum):
    ASK = "ask"  # An error stops the job, and a warning asks on a terminal.
    STOP = "stop"  # An error stops the job, and a warning never asks.
    WARN = "warn"  # Findings are shown, and the job is submitted.
    OFF = "off"


class CheckResult(NamedTuple):
    findings: Sequence[dict[str, str]]  # Each has a rule and a severity.
    is_for_people: bool  # If not, standard error holds a document, which a remark would spoil.


def submit(flags: list[str], words: list[str]) -> NoReturn:
    """`flags` are sbatchlint's own, and `words` are sbatch's."""
    handover.reserve_closed_streams()
    variables = callers_environment()
    # Without sbatch there is nothing to fall back on, so this waits for as long as a shell would.
    sbatch = find_sbatch(Disk([], seconds=None), variables)
    if sbatch is None:
        _give_up("sbatch is not on PATH", _NOT_FOUND)
    entry, logs = LogEntry(), list[str]()
    try:
        if not reentry.called_already():  # Otherwise the sbatchlint that called it has checked.
            _check_first(flags, words, entry, logs)
    except handover.InputLost as error:
        entry.action = SubmitAction.FAILED
        _tell(f"the script on standard input cannot be passed on ({error}); nothing was submitted")
    except Exception as error:  # A fault of ours must not cost the job.
        _tell_unchecked(f"{type(error).__name__}: {error}")
    is_lost = entry.action is SubmitAction.SUBMITTED and not shutil.which(sbatch)
    _record(replace(entry, action=SubmitAction.FAILED) if is_lost else entry, logs)
    if entry.action is not SubmitAction.SUBMITTED:
        sys.exit(_NOT_SUBMITTED)
    try:
        handover.become(sbatch, words, variables)
    except OSError as error:
        _give_up(f"{sbatch} cannot be started ({str(error.strerror).lower()})", _NOT_FOUND)


def _tell(message: str) -> None:
    """Even a standard error that is closed or full must not cost the job."""
    with contextlib.suppress(OSError):
        if sys.stderr:
            complain(message)


def _give_up(reason: str, exit_code: int) -> NoReturn:
    _tell(f"{reason}; nothing was submitted")
    sys.exit(exit_code)


def _tell_unchecked(reason: str) -> None:
    _tell(f"the job was not checked ({reason}); submitting it")


def _record(entry: LogEntry, logs: list[str]) -> None:
    """Only a person at a terminal hears of a log that cannot be written."""
    if not logs:
        return
    with contextlib.suppress(OSError):
        problem = run_detached(
            lambda: write_entry(entry, logs), limits.LOG_PATIENCE, limits.LOG_SECONDS
        )
        if problem and os.isatty(2):
            _tell(f"the submission was not recorded ({problem})")


def _check_first(flags: list[str], words: list[str], entry: LogEntry, logs: list[str]) -> None:
    """Fills in `entry`, which says what is to become of the job, and the `logs` that get it."""
    line = read_command_line(words)
    if line.submits_nothing:
        return
    site_mode, site_log, site_problem = _site_settings()
    mode, is_a_trial = _mode(site_mode), "test-only" in line.names
    entry.mode = mode.value
    if not is_a_trial:
        logs += dict.fromkeys(filter(None, (site_log, os.environ.get(LOG_VARIABLE))))
    if mode is Mode.OFF:
        entry.check = CheckEnding.OFF
    elif site_problem:
        _tell_unchecked(site_problem)
    elif reason := _why_unchecked(line):
        entry.check = CheckEnding.SKIPPED
        _tell(f"the job was not checked, as {reason}")
    elif result := _check_apart(flags, line, entry):
        entry.check, entry.findings = CheckEnding.DONE, result.findings
        if mode is not Mode.WARN and not is_a_trial:
            entry.action = _decide(mode, result)


def _decide(mode: Mode, result: CheckResult) -> SubmitAction:
    severities = {found["severity"] for found in result.findings}
    if "error" in severities:
        override = f"{MODE_VARIABLE}={Mode.WARN.value}"
        if result.is_for_people:
            _tell(f"nothing was submitted. To submit it anyway, put {override} before the command.")
        return SubmitAction.STOPPED
    if "warning" in severities and mode is Mode.ASK and is_declined():
        _tell("as you chose; nothing was submitted")
        return SubmitAction.DECLINED
    return SubmitAction.SUBMITTED


def _site_settings() -> Sequence[str | None]:
    """The site's mode and log, and why its file cannot be used. Its file system may hang."""
    if (path := site.site_path()) is None:
        return None, None, None

    def read() -> Sequence[str | None]:
        log = None  # It is read first, so that the record shows what a wrong mode has cost.
        try:
            data = site.site_data(path)
            log = site.site_log(data, path)
            return site.site_mode(data, path), log, None
        except SbatchlintError as error:
            return None, log, str(error)

    try:
        return list(run_apart(read, limits.COMMAND_SECONDS))
    except (TimeoutError, ChildProcessError):
        return None, None, f"{path} cannot be read"


def _mode(of_the_site: str | None) -> Mode:
    chosen = os.environ.get(MODE_VARIABLE) or of_the_site or Mode.ASK.value
    names = [mode.value for mode in Mode]
    if chosen not in names:
        _tell(f"{MODE_VARIABLE} is {chosen!r}, and not one of {', '.join(names)}; taking warn")
        return Mode.WARN
    return Mode(chosen)


def _why_unchecked(line: SbatchCommandLine) -> str | None:
    if line.is_heterogeneous:
        return "its command line has several parts"
    if "external" in line.names:
        return "it has no script"
    if line.has_mistakes and line.script is None and line.wrapped is None:
        return "an option is not understood"  # So it is not sure that sbatch reads its input.
    return None


def _check_apart(flags: list[str], line: SbatchCommandLine, entry: LogEntry) -> CheckResult | None:
    """None if it comes to no result. It has then said why."""
    descriptor = handover.descriptor_of(line.script) if line.wrapped is None else None
    piped = None if descriptor is None else handover.peek(descriptor)

    def check() -> CheckResult | None:
        try:
            from sbatchlint.cli.submit_check import check_submission

            return check_submission(flags, line, piped)
        except Exception as error:
            _tell_unchecked(str(error) or type(error).__name__)
            return None

    start = time.monotonic()
    try:
        result = run_apart(check, limits.CHECK_SECONDS)
        return CheckResult(*result) if result else None
    except TimeoutError:
        entry.check = CheckEnding.TIMEOUT
        _tell(f"the check did not end within {limits.CHECK_SECONDS:g} s; submitting the job")
        return None
    finally:
        entry.seconds = round(time.monotonic() - start, 3)
