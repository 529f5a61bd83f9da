"""Which of the files that were not found are surely absent when the job needs them."""

from __future__ import annotations

from sbatchlint.analysis import made_files
from sbatchlint.analysis.hints import is_an_example
from sbatchlint.job.model import Job
from sbatchlint.project.absence import Absence, absence_of, other_starts
from sbatchlint.project.needs import Need
from sbatchlint.project.routes import Route
from sbatchlint.project.whereabouts import Basis, Whereabouts


def absent_files(job: Job, unfound: dict[Route, Need], whereabouts: Whereabouts) -> list[Absence]:
    absences = []
    for route, need in unfound.items():
        absence = absence_of(need, route, whereabouts, is_an_example(job))
        if absence and not _is_provided_for(job, absence):
            absences.append(absence)
    if absences and _are_all_in_one_other_folder(list(unfound), whereabouts):
        return [absence for absence in absences if absence.anchor.basis is not Basis.SUBMISSION]
    return absences


def misnamed_files(job: Job, unfound: dict[Route, Need], whereabouts: Whereabouts) -> list[Absence]:
    """Of the files that arguments merely mention, those for which the project has the meant one."""
    absences = absent_files(job, unfound, whereabouts)
    return [absence for absence in absences if absence.meant and absence.meant.is_only]


def _is_provided_for(job: Job, absence: Absence) -> bool:
    need = absence.need
    missing = job.context.files.route(need.path)[-absence.missing_parts :]
    return made_files.is_tested_for(job, need) or made_files.may_be_made(job, need, missing)


def _are_all_in_one_other_folder(routes: list[Route], whereabouts: Whereabouts) -> bool:
    """Whether the job is plainly submitted from a folder that is not above its script."""
    starts = []
    for route in routes:
        anchor = whereabouts.anchor_of(route)
        if anchor and anchor.basis is Basis.SUBMISSION and anchor.witness is None:
            starts.append(other_starts(route, anchor))
    starts = [folders for folders in starts if folders]
    return len(starts) > 1 and bool(set.intersection(*starts))
