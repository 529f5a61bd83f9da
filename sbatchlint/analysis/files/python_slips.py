"""The slips in the project's Python that a job is sure to come to."""

from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.files.changes import FileSystem, first_replacement
from sbatchlint.analysis.files.presence import Lack, Provenance, makers, word
from sbatchlint.analysis.files.python_programs import PythonStart, every_python_start
from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.core.doubt import Doubt, Weight, doubt_if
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
            yield JobSlip(start, slip, span, _doubts(job, start, slip))


def _doubts(job: Job, start: PythonStart, slip: PythonSlip) -> list[Doubt]:
    files = map(start.program.file.at, {slip.module, slip.place.file})
    may_differ = first_replacement(job) or any(_may_be_changed(job, start, f) for f in files)
    return doubt_if(may_differ, "that the job does not change this code first", Weight.STRONG)


def _may_be_changed(job: Job, start: PythonStart, file: ProjectPath) -> bool:
    """Whether an earlier command writes to the file, or names one that it does not just run."""
    name = word(file.name)
    position = job.position(start.launch)
    lack = Lack(FileSystem.CHECKOUT, Provenance.WRITTEN, position, [f"/{file.relative}"], name)
    others = (one for one in makers(job, lack) if one.change.own_program != file.name)
    return any(maker.is_about_it for maker in others)
