"""What sbatchlint reports. These classes are public, and mirror the JSON output."""

from dataclasses import dataclass
from typing import NamedTuple

from sbatchlint.core.severity import Severity


@dataclass(frozen=True)
class Edit:
    """Text that replaces a range of the diagnostic's file. The end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True)
class Fix:
    title: str
    safe: bool  # it cannot change what a working job does or is charged
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Related:
    """Another place that takes part in a diagnostic."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str


@dataclass(frozen=True)
class Diagnostic:
    """Lines and columns count characters from 1. The end is exclusive."""

    path: str
    rule: str
    severity: Severity
    message: str
    help: str
    line: int
    column: int
    end_line: int
    end_column: int
    label: str = ""
    related: tuple[Related, ...] = ()
    fix: Fix | None = None


class JobStatus(NamedTuple):
    """What Slurm says of a job that was submitted. None is not known, or does not apply."""

    id: str
    user: str
    state: str
    exit_code: int | None
    signal: int | None
    reason: str | None  # Slurm's word for why it is pending
    explanation: str | None  # of that word
    seconds_used: int | None
    minutes_asked: int | None
    memory_used_mb: int | None
    memory_asked_mb: int | None
    task: int | None = None  # It stands for a whole array in the other fields.
    tasks: dict[str, int] | None = None  # How many of that array have come to each state.
    idle_gpu_hours: float | None = None
    log: str | None = None  # Only that of a job that has failed is read.
    log_lines: tuple[str, ...] = ()
    log_is_newer: bool = False  # It was written after the job's end, perhaps by a later job.
    script_line: int | None = None  # The log names this line.
    script_code: str | None = None
