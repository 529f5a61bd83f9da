"""Which of the files that were not found are surely absent when the job needs them."""

from __future__ import annotations

from sbatchlint.analysis.files import made_files
from sbatchlint.analysis.script.hints import comment_mentions, is_an_example, is_retired
from sbatchlint.checkout.absence import Absence, absence_of, other_starts
from sbatchlint.checkout.location import Basis, ScriptLocation
from sbatchlint.checkout.needs import Need
from sbatchlint.checkout.routes import Route
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Builtin

_FOR_COMMANDS = ("bin", "exec", "execs", "executables")
_ASKS_FOR_ANOTHER_PROGRAM = (
    r"\bEDIT\b.*\b(?:script|program)|(?i:\byour (?:own|actual) (?:script|program))"
)


def absent_files(job: Job, unfound: dict[Route, Need], location: ScriptLocation) -> list[Absence]:
    if is_retired(job) or comment_mentions(job, _ASKS_FOR_ANOTHER_PROGRAM):
        return []
    absences = []
    for route, need in unfound.items():
        absence = absence_of(need, route, location, is_an_example(job))
        if absence and not _is_provided_for(job, absence):
            absences.append(absence)
    if absences and _are_all_in_one_other_folder(list(unfound), location):
        return [absence for absence in absences if absence.anchor.basis is not Basis.SUBMISSION]
    return absences


def misnamed_files(job: Job, unfound: dict[Route, Need], location: ScriptLocation) -> list[Absence]:
    """Of the files that arguments merely mention, those for which the project has the meant one."""
    absences = absent_files(job, unfound, location)
    return [absence for absence in absences if _is_misnamed(job, absence)]


def _is_misnamed(job: Job, absence: Absence) -> bool:
    """An output is often named after its input, as in `papermill fit.ipynb fit_1.ipynb`."""
    meant, launch = absence.meant, job.trace.events[absence.need.position]
    if meant is None or not meant.is_only or not isinstance(launch, Launch | Builtin):
        return False
    namings = sum(word.chars.endswith(meant.path.name) for word in launch.argv)
    if absence.is_elsewhere:
        is_an_argument = any(
            word.chars.endswith(absence.need.written.chars) for word in launch.argv
        )
        return namings == int(is_an_argument)  # That one is the wrong path itself.
    return namings == 0 and absence.is_plain_what_was_meant


def _is_provided_for(job: Job, absence: Absence) -> bool:
    need = absence.need
    if _may_be_on_the_path(absence):
        return True
    missing = job.context.files.route(need.path)[-absence.missing_parts :]
    return made_files.is_tested_for(job, need.written) or made_files.may_be_made(job, need, missing)


def _may_be_on_the_path(absence: Absence) -> bool:
    """sbatch looks for a bare name on the PATH, where a folder such as `bin` may well be."""
    is_searched_for = absence.need.reader == "sbatch" and "/" not in absence.need.written.chars
    meant = absence.meant if absence.is_elsewhere else None
    return is_searched_for and meant is not None and meant.path.parent.name in _FOR_COMMANDS


def _are_all_in_one_other_folder(routes: list[Route], location: ScriptLocation) -> bool:
    """Whether the job is plainly submitted from a folder that is not above its script."""
    starts = []
    for route in routes:
        anchor = location.anchor_of(route)
        if anchor and anchor.basis is Basis.SUBMISSION and anchor.witness is None:
            starts.append(other_starts(route, anchor))
    starts = [folders for folders in starts if folders]
    return len(starts) > 1 and bool(set.intersection(*starts))
