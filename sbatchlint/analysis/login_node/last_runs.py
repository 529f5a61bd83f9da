"""How the same work has fared before, by Slurm's accounting. Nothing is predicted from it."""

import re
from itertools import groupby
from typing import NamedTuple

from sbatchlint.analysis.distributed.processes import never_ends
from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.login_node.answers import is_submitted_by_a_script, login_node_of
from sbatchlint.analysis.resources.shares import cpus_of_job, minutes_of_job, node_share
from sbatchlint.analysis.script.signals import traps
from sbatchlint.analysis.script.syntax import nodes_of
from sbatchlint.analysis.variables.reads import is_commonly_provided, is_surely_provided
from sbatchlint.host.records.accounting import Run
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, Submission
from sbatchlint.shell.reading.traversal import descendants
from sbatchlint.shell.reading.tree import Parameter, While, Word
from sbatchlint.slurm.allocation import product

_RUNS_TO_GO_BY = 3
_RESUMES = r"(?i)resum|restart|continu|requeue|^-cpi$|ckpt.path|load.(?:ckpt|checkp)"
_IDLES = r"\bsleep inf|\btail .*/dev/null|\bjupyter[- ](?:lab|notebook|server)|code-server"


class Asked(NamedTuple):
    """The whole job's request. None is not known."""

    minutes: int | None
    megabytes: int | None
    nodes: int | None


@fact
def submissions(job: Job) -> list[list[Run]]:
    """The runs of each earlier submission that got to start, the latest first."""
    if is_submitted_by_a_script(job) or job.wrapped or _takes_input_from_the_shell(job):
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
    may_be_faster = has_grown or _asks_for_other_nodes(job, run)
    return None if may_be_faster or now.minutes > run.minutes_asked else run


def _asks_for_other_nodes(job: Job, run: Run) -> bool:
    """By another partition, or by a type of GPU that the run did not ask for."""
    by_default = ",".join(partition.name for partition in job.eligible.partitions)
    partitions = (job.request.text("partition") or by_default or run.partition).split(",")
    types = {name.partition(":")[2] for name in run.asked if name.startswith("gres/gpu:")}
    named = {model for model, _ in job.request.gpu_models}
    return run.partition not in partitions or bool(types and named - types)


def out_of_memory(job: Job) -> Run | None:
    """The last run, if the job has no more memory now: in all, on a node, or for a CPU."""
    run, now = _last_in_state(job, "OUT_OF_MEMORY"), asked_now(job)
    if not (run and now.megabytes and "mem" in run.asked):
        return None
    shares = [(1, 1), (now.nodes, run.asked.get("node"))]
    if "mem-per-cpu" in job.request:
        shares.append((cpus_of_job(job), run.asked.get("cpu")))
    has_more = any(
        now.megabytes / new > run.asked["mem"] / old for new, old in shares if new and old
    )
    return None if has_more else run


def _last_in_state(job: Job, state: str) -> Run | None:
    last = next(iter(submissions(job)), [])
    alike = (run for run in last if _runs_again(job, run) and not _may_now_take_more(job, run))
    return next((run for run in alike if run.state == state), None)


def _may_now_take_more(job: Job, run: Run) -> bool:
    """Accounting does not show `--exclusive`, but only that a run got more than it asked for."""
    had_whole_nodes = (run.cpus_given or 0) > run.asked.get("cpu", 0)
    return job.request.exclusive and not had_whole_nodes


def _runs_again(job: Job, run: Run) -> bool:
    """An array may be submitted in parts."""
    index = run.number.partition("_")[2]
    if not (index.isdecimal() and job.request.array):
        return True
    return any(int(index) in part for part in job.request.array)


def _is_built_to_run_out(job: Job) -> bool:
    """It is warned of its end, is requeued, resumes, is a link in a chain, or never ends."""
    by_option = job.request.among("signal", "requeue", "dependency", "time-min")
    array = job.request.text("array") or ""
    words = (word.chars for command in job.trace.commands.values() for word in command.argv)
    resumes = any(re.search(_RESUMES, word) for word in words)
    catches_its_end = any("TERM" in trap.signals for trap in traps(job))
    is_a_chain = job.events(Submission) or array.endswith("%1")
    return bool(by_option or is_a_chain or resumes or catches_its_end or _stays_up(job))


def _stays_up(job: Job) -> bool:
    """As a notebook's server does, or a script that holds its nodes for logging in to them."""
    lines = (" ".join(word.chars for word in one.argv) for one in job.trace.commands.values())
    tests = (words for loop in nodes_of(job, While) for words in descendants(loop.condition))
    loops_for_ever = any(
        isinstance(one, Word) and one.source.chars in ("true", ":") for one in tests
    )
    idles = any(re.search(_IDLES, line) for line in lines)
    return loops_for_ever or idles or any(map(never_ends, job.events(Launch)))


def _takes_input_from_the_shell(job: Job) -> bool:
    """As with `SAMPLE=b sbatch job.sh`. Accounting does not show such a value."""
    read = {one.name for one in nodes_of(job, Parameter)}.intersection(login_node_of(job).inherited)
    # SCRATCH is the site's, and DATA_PATH may well be the user's.
    return not all(is_surely_provided(n) if "_" in n else is_commonly_provided(n) for n in read)


def last_completed(job: Job) -> list[Run]:
    """The runs of the last few submissions, if every one of them has completed."""
    last = submissions(job)[:_RUNS_TO_GO_BY]
    runs = [run for tasks in last for run in tasks]
    are_enough = len(last) == _RUNS_TO_GO_BY and all(run.state == "COMPLETED" for run in runs)
    return runs if are_enough else []
