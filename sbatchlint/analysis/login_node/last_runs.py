"""How the same work has fared before, by Slurm's accounting. Nothing is predicted from it."""

import re
from itertools import groupby
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.login_node.answers import is_submitted_by_a_script, login_node_of
from sbatchlint.analysis.resources.shares import cpus_of_job, minutes_of_job, node_share
from sbatchlint.analysis.script.signals import traps
from sbatchlint.host.records.accounting import Run
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Submission
from sbatchlint.slurm.allocation import product

_RUNS_TO_GO_BY = 3
_RESUMES = r"(?i)resum|restart|continu|requeue|^-cpi$|ckpt.path"


class Asked(NamedTuple):
    """The whole job's request. None is not known."""

    minutes: int | None
    megabytes: int | None
    nodes: int | None


@fact
def submissions(job: Job) -> list[list[Run]]:
    """The runs of each earlier submission that got to start, the latest first."""
    if is_submitted_by_a_script(job) or job.wrapped:
        return []
    runs = login_node_of(job).earlier_runs(job.sources.files[0].path, job.request.text("chdir"))
    started = (run for run in runs if run.seconds or run.state != "CANCELLED")
    latest_first = sorted(started, key=_id_of, reverse=True)
    return [list(tasks) for _, tasks in groupby(latest_first, key=_id_of)]


def _id_of(run: Run) -> int:
    """The tasks of an array share it."""
    return int(re.sub(r"\D.*", "", run.number) or 0)


def asked_now(job: Job) -> Asked:
    nodes = job.allocation.nodes or (1 if job.allocation.one_node_assumed else None)
    per_cpu = product(job.request.number("mem-per-cpu"), cpus_of_job(job))
    return Asked(minutes_of_job(job), product(node_share(job).memory, nodes) or per_cpu, nodes)


def timed_out(job: Job) -> Run | None:
    """The last run, if the job has no more time now, and nothing more to be faster with."""
    run, now = _last_in_state(job, "TIMEOUT"), asked_now(job)
    if not (run and run.minutes_asked and now.minutes) or _is_built_to_run_out(job):
        return None
    sizes = {"node": now.nodes, "cpu": cpus_of_job(job), "gres/gpu": job.allocation.gpus}
    has_grown = any(size and size > run.asked.get(name, size) for name, size in sizes.items())
    return None if has_grown or now.minutes > run.minutes_asked else run


def out_of_memory(job: Job) -> Run | None:
    run, now = _last_in_state(job, "OUT_OF_MEMORY"), asked_now(job).megabytes
    return run if run and now and now <= run.asked.get("mem", 0) else None


def _last_in_state(job: Job, state: str) -> Run | None:
    last = next(iter(submissions(job)), [])
    return next((run for run in last if run.state == state), None)


def _is_built_to_run_out(job: Job) -> bool:
    """It is warned of its end, is requeued, resumes, or is a link in a chain."""
    by_option = job.request.among("signal", "requeue", "dependency", "time-min")
    array = job.request.text("array") or ""
    words = (word.chars for command in job.trace.commands.values() for word in command.argv)
    resumes = any(re.search(_RESUMES, word) for word in words)
    catches_its_end = any("TERM" in trap.signals for trap in traps(job))
    is_a_chain = job.events(Submission) or array.endswith("%1")
    return bool(by_option or is_a_chain or resumes or catches_its_end)


def last_completed(job: Job) -> list[Run]:
    """The runs of the last few submissions, if every one of them has completed."""
    last = submissions(job)[:_RUNS_TO_GO_BY]
    runs = [run for tasks in last for run in tasks]
    are_enough = len(last) == _RUNS_TO_GO_BY and all(run.state == "COMPLETED" for run in runs)
    return runs if are_enough else []
