"""What has become of a job: its state, what it has used, and the end of its log."""

import os
import re
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from click import unstyle

from sbatchlint.core.diagnostic import JobStatus
from sbatchlint.host.disk import Disk
from sbatchlint.host.records.accounting import Run, amounts
from sbatchlint.host.records.recorded import Record
from sbatchlint.slurm.values import UNLIMITED, minutes

_FAILED = ("FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "DEADLINE", "BOOT_FAIL")
_LOG_BYTES, _LOG_LINES, _LINE_CHARACTERS = 64_000, 5, 300
_CLEAN_UP = 900  # seconds for which a job that has ended may still write to its log
_ERROR = (
    r"(?i)error|exception|fatal|fail|abort|killed|segmentation|denied|not found|no such file"
    r"|unbound variable|out of memory|slurm_script: "
)
# The reasons are those of squeue(1). The first pattern that matches holds.
_REASONS = {
    "Priority": "jobs of a higher priority are ahead of it",
    "Resources": "it is next, and waits for enough nodes to be free",
    "DependencyNeverSatisfied": "what it depends on has not ended as asked, so it never starts",
    "Dependency": "it waits for a job that it depends on",
    "JobHeldUser": "its user has put it on hold; `scontrol release` frees it",
    "JobHeldAdmin": "an administrator has put it on hold",
    "BeginTime": "its --begin time has not come, or it was requeued just now",
    "JobArrayTaskLimit": "as many tasks of its array run as the % in --array allows",
    "ReqNodeNotAvail.*": "a node that it needs is down, or is reserved before the job would end",
    "Reservation": "its reservation has not begun",
    "Licenses": "it waits for a licence",
    "Partition(?:Down|Inactive)": "its partition starts no jobs at present",
    "PartitionTimeLimit": "it asks for more time than its partition allows, so it never starts",
    "Partition(?:NodeLimit|Config)": "it asks for more than its partition has or allows",
    "BadConstraints": "no node has the features that it asks for",
    "Invalid(?:Account|QOS)|(?:Account|QOS)NotAllowed": "its account or QoS is not allowed there",
    r"\w*(?:Minutes|Mins)\w*": "the allowance of its account or QoS is used up or promised",
    r"(?:QOS|Assoc)\w*Per(?:Job|Node)\w*|QOSMin\w+": "its request breaks a limit for one job",
    r"(?:QOS|Assoc)\w+": "other jobs of the user or the group have reached a limit",
    "launch.failed.*": "it could not be started on its node, and was put on hold",
    "Nodes.*": "the nodes that it needs are down, or are kept for other partitions",
    "None": "Slurm has not looked at it yet",
}


class LogEnd(NamedTuple):
    path: str
    chars: str
    is_newer: bool = False  # than the job's end


def owner_of(record: Record) -> tuple[str, int | None]:
    match = re.fullmatch(r"(.*)\(([0-9]{1,10})\)", record.get("UserId", ""))
    return (match[1], int(match[2])) if match else ("", None)


def has_failed(record: Record) -> bool:
    return record.get("JobState", "").startswith(_FAILED)


def status_of(number: str, record: Record, run: Run | None) -> JobStatus:
    state = record.get("JobState", "UNKNOWN").partition(" ")[0]
    code, _, signal = record.get("ExitCode", "").partition(":")
    signal = "" if state == "OUT_OF_MEMORY" else signal  # Slurm has a mark of its own there.
    has_ended = state not in ("PENDING", "RUNNING", "SUSPENDED", "COMPLETING", "CONFIGURING")
    reason = record.get("Reason") if state == "PENDING" else None
    meanings = (text for pattern, text in _REASONS.items() if re.fullmatch(pattern, reason or ""))
    asked = run.asked if run else amounts(record.get("ReqTRES") or record.get("TRES", ""))
    return JobStatus(
        id=number,
        user=owner_of(record)[0],
        state=state,
        exit_code=int(code) if has_ended and code.isdecimal() else None,
        signal=(int(signal) or None) if has_ended and signal.isdecimal() else None,
        reason=reason,
        explanation=next(meanings, None),
        seconds_used=_seconds(record["RunTime"]) if "RunTime" in record else run and run.seconds,
        minutes_asked=_minutes(record.get("TimeLimit", "")),
        memory_used_mb=run.megabytes_used if run else None,
        memory_asked_mb=asked.get("mem"),
    )


def _minutes(chars: str) -> int | None:
    try:
        return None if (found := minutes(chars)) == UNLIMITED else found
    except ValueError:
        return None


def _seconds(clock: str) -> int | None:
    match = re.fullmatch(r"(?:(\d{1,6})-)?(\d\d):(\d\d):(\d\d)", clock)
    parts = zip(match.groups("0"), (86400, 3600, 60, 1), strict=True) if match else ()
    return sum(int(part) * unit for part, unit in parts) if match else None


def log_end(record: Record, pattern: str | None, disk: Disk) -> LogEnd | None:
    """That of a job that has failed. `pattern` is its `--error` or `--output`."""
    user, user_id = owner_of(record)
    if not has_failed(record) or user_id is None:
        return None
    job, task = record.get("JobId", ""), record.get("ArrayTaskId")
    values = {
        "j": job, "J": job, "A": record.get("ArrayJobId", job), "a": task or "", "u": user,
        "x": record.get("JobName", ""), "%": "%",
    }  # fmt: skip
    name = record.get("StdErr") or pattern or ("slurm-%A_%a.out" if task else "slurm-%j.out")
    name = re.sub(r"%(\d?)(.)", lambda m: values.get(m[2], m[0]).zfill(int(m[1] or 0)), name)
    path = os.path.join(record.get("WorkDir", "/"), name)
    # A job may name any file as its log, and whoever looks into it may have more rights.
    last = disk.last_lines(path, _LOG_BYTES, owner=user_id)
    if last is None:
        return None
    end = time_of(record, "EndTime")  # A log with a fixed name is written again by each later job.
    return LogEnd(path, last.chars, is_newer=end is not None and last.written_at > end + _CLEAN_UP)


def time_of(record: Record, key: str) -> float | None:
    try:
        return datetime.fromisoformat(record.get(key, "")).timestamp()
    except (ValueError, OverflowError):
        return None


def with_log(status: JobStatus, log: LogEnd, redact: Callable[[str], str]) -> JobStatus:
    """Its last lines that tell of an error, or else its very last ones."""
    chars = redact(unstyle(log.chars))  # A colour code may part a secret from its name.
    lines = [line.strip() for line in re.split(r"[\r\n]", chars) if line.strip()]
    errors = [line for line in lines if re.search(_ERROR, line[:2000])]
    # Each task may tell of the same error, so lines that differ only in numbers count once.
    last_of_its_form = {re.sub(r"\d+", "", line): at for at, line in enumerate(errors)}
    shown = ([errors[at] for at in sorted(last_of_its_form.values())] or lines)[-_LOG_LINES:]
    named = re.findall(r"slurm_script: (?:line )?([0-9]{1,7}):", "\n".join(shown))
    return status._replace(
        log=redact(log.path),
        log_lines=tuple(line[:_LINE_CHARACTERS] for line in shown),
        log_is_newer=log.is_newer,
        script_line=int(named[-1]) if named and not log.is_newer else None,
    )
