"""What `--job` says of a job before its findings, and what `--queue` says of them all."""

from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.core.diagnostic import JobStatus
from sbatchlint.core.severity import Severity
from sbatchlint.core.spelling import counted
from sbatchlint.engine.linter import FileReport
from sbatchlint.report import terminal, text
from sbatchlint.report.terminal import Line
from sbatchlint.slurm.values import clock, size

_MOST_JOBS = 10  # that are listed for their idle GPUs


def draw(report: FileReport, columns: int | None) -> Iterator[Line]:
    if (status := report.status) is None:
        return
    ending = f", exit code {status.exit_code}" if status.exit_code is not None else ""
    ending += f", signal {status.signal}" if status.signal else ""
    yield [(f"Job {status.id}: ", "bold"), (status.state, "bold"), (ending, "")]
    for kind, said in _facts(status):
        yield from terminal.footnote(kind, said, columns)
    yield from ([("   │ ", "blue"), (line, "")] for line in status.log_lines)
    if status.script_line:
        where = f"{report.path}:{status.script_line}"
        yield from terminal.footnote("the log points at", where, columns)
        yield [("   │ ", "blue"), (status.script_code or "", "")]
    yield []


def _facts(status: JobStatus) -> Iterator[tuple[str, str]]:
    if status.tasks:
        counts = ", ".join(f"{count} {state}" for state, count in status.tasks.items())
        yield "tasks", counts if status.task is None else f"{counts}; this is task {status.task}"
    if status.reason:
        meaning = status.explanation
        yield "waits", f"{meaning} ({status.reason})" if meaning else status.reason
    has_run = status.state != "PENDING"
    seconds = status.seconds_used if has_run else None
    used = (
        None if seconds is None else f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    )
    yield "time", _of(used, status.minutes_asked and clock(status.minutes_asked), has_run)
    memory, asked = status.memory_used_mb, status.memory_asked_mb
    yield "memory", _of(memory and size(memory), asked and size(asked), has_run)
    if status.log:
        yield "log", status.log if status.log_lines else f"{status.log} has no line to show"
    if status.log_is_newer:
        yield "note", "the log was written after the job's end, so it may be a later job's"


def _of(used: object, asked: object, has_run: bool) -> str:
    if used:
        return f"{used} used of {asked}" if asked else f"{used} used"
    unknown = "; its use is not on record" if has_run else ""
    return f"{asked} asked for{unknown}" if asked else "no limit is on record"


class RuleTotal(NamedTuple):
    rule: str
    severity: Severity
    jobs: int
    idle_gpu_hours: float  # of those jobs


def _totals(reports: list[FileReport]) -> list[RuleTotal]:
    """A job counts once for a rule."""
    jobs: dict[tuple[str, Severity], list[FileReport]] = {}
    for report in reports:
        for key in {(found.rule, found.severity) for found in report.diagnostics}:
            jobs.setdefault(key, []).append(report)
    totals = (RuleTotal(*key, len(found), _all_idle(found)) for key, found in jobs.items())
    return sorted(totals, key=lambda total: (-total.jobs, total.rule, total.severity))


def queue_summary(reports: list[FileReport]) -> dict[str, object]:
    """As the JSON format has it."""
    rules = [total._asdict() for total in _totals(reports)]
    return {"jobs": len(reports), "idle_gpu_hours": _all_idle(reports), "rules": rules}


def _all_idle(reports: list[FileReport]) -> float:
    return round(sum(map(_idle, reports)), 1)


def _idle(report: FileReport) -> float:
    return (report.status and report.status.idle_gpu_hours) or 0


def draw_queue(reports: list[FileReport]) -> Iterator[Line]:
    if rows := _totals(reports):
        yield [(" jobs  idle GPU-hours  severity  rule", "bold")]
    for rule, level, jobs, hours in rows:
        yield [(f"{jobs:5}  {hours:14g}  ", ""), (f"{level:8}  ", text.STYLES[level]), (rule, "")]
    wasteful = sorted(filter(_idle, reports), key=_idle, reverse=True)
    if wasteful:
        total = f"{_all_idle(reports):g} idle GPU-hours in {counted(len(wasteful), 'job')}"
        yield from ([], [(f"{total}, if each runs to its time limit. The most:", "bold")])
    for status in filter(None, (report.status for report in wasteful[:_MOST_JOBS])):
        yield [(f"{status.idle_gpu_hours:9g}  job {status.id} of {status.user}", "")]
    with_findings = sum(bool(report.diagnostics) for report in reports)
    checked = f"Checked {counted(len(reports), 'job')}; {with_findings} with findings."
    yield from [[]] if rows else ()
    yield [(checked + (" See one with --job ID." if with_findings else ""), "bold")]
