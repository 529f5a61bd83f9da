"""The slips in the project's Python that a job is sure to come to."""

from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.files.other_versions import if_replaced
from sbatchlint.analysis.files.python_programs import PythonStart, every_python_start
from sbatchlint.core.doubt import Doubt
from sbatchlint.core.text import Span
from sbatchlint.job.model import Job
from sbatchlint.programs.facts import PythonSlip, SlipKind


class JobSlip(NamedTuple):
    start: PythonStart
    slip: PythonSlip
    span: Span | None  # of `slip.place`
    doubts: list[Doubt]


def first_slips(job: Job, *kinds: SlipKind) -> Iterator[JobSlip]:
    """The first of these kinds in each run of a program, which ends there. Each is given once."""
    seen: set[PythonSlip] = set()
    for start in every_python_start(job):
        slips = start.launch.program.facts.slips()
        slip = next((one for one in slips if one.kind in kinds), None)
        if slip and slip not in seen:
            from sbatchlint.programs.python.syntax import text_at

            seen.add(slip)
            text = start.program.file.at(slip.place.file).read()
            span = text_at(slip.place, text).span if text else None
            yield JobSlip(start, slip, span, if_replaced(job, start.launch))
