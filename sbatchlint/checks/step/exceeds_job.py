from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, step_rule
from sbatchlint.core.severity import Severity
from sbatchlint.job.model import Job
from sbatchlint.launch.events import SrunCall
from sbatchlint.slurm.allocation import gpus_per_node, gpus_per_task, product
from sbatchlint.slurm.getopt import OptionUse
from sbatchlint.slurm.request import TASK_OPTIONS, Request
from sbatchlint.slurm.step import Step


class _Demand(NamedTuple):
    """What a step asks for and what the job has, with the option behind each."""

    what: str
    asked: int | None
    asked_by: OptionUse | None
    available: int | None
    given_by: OptionUse | None
    severity: Severity = Severity.ERROR


@step_rule("step/exceeds-job")
def exceeds_job(job: Job, call: SrunCall) -> Findings:
    """srun refuses to start a step that needs more than the job has."""
    is_heterogeneous = len(job.components) > 1
    if not call.certain or is_heterogeneous or _joins_another_job(call.step):
        return
    for demand in _demands(job, call.step):
        asked, available = demand.asked, demand.available
        if asked and available and demand.asked_by and asked > available:
            yield Finding(
                message=f"srun fails: this step asks for {asked} {demand.what}, "
                f"but the job has {available}",
                at=demand.asked_by.span,
                related=[(demand.given_by and demand.given_by.span, f"the job has {available}")],
                remedy=Remedy("ask for no more than the job has, or make the job larger"),
                at_most=demand.severity,
            )
            return


def _joins_another_job(step: Step) -> bool:
    option = step.request.given.get("jobid")
    note = option.value.symbol if option and option.value else None
    return option is not None and not (note and note.name in ("SLURM_JOB_ID", "SLURM_JOBID"))


def _demands(job: Job, step: Step) -> Iterator[_Demand]:
    fewest = step.request.node_range.fewest
    yield _Demand(
        what="nodes",
        asked=min(fewest, step.nodes or step.tasks or fewest),
        asked_by=step.request.first("nodes"),
        available=job.allocation.nodes or job.request.node_range.most,
        given_by=job.request.first("nodes", "ntasks"),
    )
    if not job.whole_nodes:
        yield from _gpus(job, step)
        yield from _memory_and_cpus(job, step)


def _gpus(job: Job, step: Step) -> Iterator[_Demand]:
    own, allocation = step.request, job.allocation
    if not job.request.gpu_options:
        return
    is_sure = allocation.even_gpus and not allocation.one_node_assumed
    yield _Demand(
        what="GPUs per node",
        asked=gpus_per_node(own),
        asked_by=own.first("gres", "gpus-per-node"),
        available=allocation.gpus_per_node if is_sure else gpus_per_node(job.request),
        given_by=job.request.gpu_options[0],
    )
    yield _Demand(
        what="GPUs",
        asked=own.gpus("gpus") or product(step.tasks, gpus_per_task(own)),
        asked_by=own.first("gpus", "gpus-per-task"),
        available=allocation.gpus,
        given_by=job.request.gpu_options[0],
    )


def _memory_and_cpus(job: Job, step: Step) -> Iterator[_Demand]:
    """These are only warnings, as a site may hand out whole cores or nodes."""
    own, request = step.request, job.request
    yield _Demand(
        what="MB of memory",
        asked=own.number("mem"),
        asked_by=own.first("mem"),
        available=request.number("mem"),
        given_by=request.first("mem"),
        severity=Severity.WARNING,
    )
    sized_by = request.first(*TASK_OPTIONS, "cpus-per-task")
    may_share_cpus = own.among("overcommit", "oversubscribe") or "overcommit" in request
    # Sites often hand out a share of a node's CPUs with each GPU, unless the job names a count.
    comes_with_gpus = request.gpu_options and "cpus-per-task" not in request
    may_have_more = comes_with_gpus or request.among("cpus-per-gpu", "mincpus")
    if sized_by and not may_share_cpus and not may_have_more:
        has_a_task_count = own.among(*TASK_OPTIONS) or not step.one_task_assumed
        yield _Demand(
            what="CPUs",
            asked=product(step.tasks, _cpus_per_task(own)) if has_a_task_count else None,
            asked_by=own.first("cpus-per-task", *TASK_OPTIONS),
            available=product(job.allocation.tasks, _cpus_per_task(request)),
            given_by=sized_by,
            severity=Severity.WARNING,
        )


def _cpus_per_task(request: Request) -> int | None:
    return request.number("cpus-per-task") if "cpus-per-task" in request else 1
