from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.checks.cluster.common import (
    NEEDS,
    WRONG_NAME,
    assumed_partition,
    ceiling,
    partition_names,
    profile_of,
)
from sbatchlint.checks.kit import labels
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.cluster.policy import Bound, Holder, bound_on
from sbatchlint.cluster.profile import Limit, Qos
from sbatchlint.job.model import Job
from sbatchlint.slurm.allocation import product
from sbatchlint.slurm.getopt import OptionUse
from sbatchlint.slurm.values import UNLIMITED, clock


class _Demand(NamedTuple):
    limit: Limit
    unit: str  # This is empty for a time.
    asked: int | None
    option: OptionUse | None

    def spelt(self, amount: int) -> str:
        return str(amount) if self.unit else clock(amount)


@job_rule("cluster/over-limit", needs=NEEDS, explained_by=WRONG_NAME)
def over_limit(job: Job) -> Findings:
    """A job over a limit of its partition or QoS is refused, or pends for ever."""
    for demand in _demands(job):
        bound = bound_on(demand.limit, profile_of(job), job.eligible.partitions, _qos(job))
        if demand.asked and demand.option and bound and demand.asked > bound.value:
            holder, assumes = _holder(job, bound)
            yield Finding(
                message=f"the job asks for {demand.spelt(demand.asked)}{demand.unit}, "
                f"but {holder} allows {demand.spelt(bound.value)}",
                at=demand.option.span,
                related=labels.nodes(job) if demand.unit else [],
                remedy=_stay_within(demand, bound.value),
                at_most=ceiling(job),
                assumes=assumes,
            )
    yield from _array_too_large(job)


def _qos(job: Job) -> Qos | None:
    profile, request = profile_of(job), job.request
    if "qos" in request:
        return profile.qos_named(request.text("qos"))
    return None if request.open else profile.qos_named(profile.default_qos)


def _holder(job: Job, bound: Bound) -> tuple[str, str]:
    """Whose limit it is, and what is assumed in saying that the job comes under it."""
    qos = _qos(job)
    if bound.holder is Holder.PARTITION or qos is None:
        return partition_names(job), assumed_partition(job)
    return f"QoS {qos.name}", "" if "qos" in job.request else f"the default QoS, {qos.name}"


def _demands(job: Job) -> Iterator[_Demand]:
    request, allocation = job.request, job.allocation
    time = request.first("time-min", "time")  # Slurm may shorten a job to its least time.
    minutes = request.number(time.name) if time else None
    yield _Demand(Limit.TIME, "", None if minutes == UNLIMITED else minutes, time)

    fewest = request.node_range.fewest
    nodes = allocation.nodes or min(fewest, allocation.tasks or fewest)
    yield _Demand(Limit.NODES, " nodes", nodes, request.first("nodes", "ntasks"))

    gpus = allocation.gpus or allocation.gpus_per_node
    yield _Demand(Limit.GPUS, " GPUs", gpus, next(iter(request.gpu_options), None))

    cpus = product(allocation.tasks, allocation.cpus_per_task or 1)
    option = request.first("cpus-per-task", "ntasks", "ntasks-per-node")
    yield _Demand(Limit.CPUS, " CPUs", cpus, option)


def _stay_within(demand: _Demand, most: int) -> Remedy:
    """There is no fix, as the job may not get its work done with less."""
    amount = f"{demand.spelt(most)}{demand.unit}"
    return Remedy(f"ask for at most {amount}, or choose another partition or QoS")


def _array_too_large(job: Job) -> Findings:
    """MaxArraySize bounds the indices, however few of them there are."""
    profile = profile_of(job)
    size = profile.max_array_size
    last = max((indices[-1] for indices in job.request.array or ()), default=None)
    if size is None or last is None or last < size:
        return
    allowed = f"indices up to {size - 1}" if size else "no arrays"
    yield Finding(
        message=f"the array's last index is {last}, but {profile.name} allows {allowed}",
        at=job.request.given["array"].span,
        remedy=Remedy("use lower indices, and add an offset to them in the script"),
        at_most=ceiling(job),
    )
