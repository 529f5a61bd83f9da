"""Whether the project's other scripts speak against what a finding would assume."""

from collections.abc import Iterator

from sbatchlint.checkout.neighbours import Neighbour, neighbours_of
from sbatchlint.job.model import Job

_SCRIPTS_OF_A_KIT = 4  # A blank is often copied into a few scripts before the first one is run.
_FLAGS_FOR_CPUS = ("-n", "--ntasks", "--ntasks-per-node", "-c", "--cpus-per-task")


def is_exported_by_a_driver(job: Job, name: str) -> bool:
    """Whether a script that submits jobs gives them this variable."""
    is_submitted_unseen = job.is_job and job.submission is None
    return is_submitted_unseen and any(name in neighbour.exported for neighbour in _neighbours(job))


def may_get_cpus_at_submission(job: Job) -> bool:
    """Whether the header names no CPUs, and the author gives them on sbatch's command line."""
    names_some = job.request.among("ntasks", "ntasks-per-node", "cpus-per-task")
    return not names_some and _is_given_at_submission(job, _FLAGS_FOR_CPUS)


def may_get_an_array_at_submission(job: Job) -> bool:
    """Whether an sbatch line gives one, or another job counts on one that its header lacks."""
    others_expect_one = not job.submission and any(one.expects_an_array for one in _neighbours(job))
    return others_expect_one or _is_given_at_submission(job, ("-a", "--array"))


def holds_other_logs(job: Job, folder: str) -> bool:
    """Whether another job writes its log into this folder too."""
    return any(folder in neighbour.log_folders for neighbour in _neighbours(job))


def others_ask_for_memory(job: Job, amount: str) -> bool:
    """Whether another job asks for this same number, with no unit."""
    return any(amount in neighbour.bare_amounts for neighbour in _neighbours(job))


def others_have_a_blank(job: Job, blanks: set[str]) -> bool:
    """Whether so many other scripts have one of these placeholders that it was left on purpose."""
    return sum(not blanks.isdisjoint(one.blanks) for one in _neighbours(job)) >= _SCRIPTS_OF_A_KIT


def others_activate_without_hook(job: Job) -> bool:
    return any(neighbour.activates_without_hook for neighbour in _neighbours(job))


def another_job_is_a_later_node(job: Job) -> bool:
    return any(neighbour.is_a_later_node for neighbour in _neighbours(job))


def _is_given_at_submission(job: Job, flags: tuple[str, ...]) -> bool:
    if job.submission:
        return False
    return any(not neighbour.submit_flags.isdisjoint(flags) for neighbour in _neighbours(job))


def _neighbours(job: Job) -> Iterator[Neighbour]:
    """Nothing is guessed on a login node, where a job is about to be submitted as it is."""
    location = job.context.files.location
    if location and not job.context.node:
        yield from neighbours_of(location.script)
