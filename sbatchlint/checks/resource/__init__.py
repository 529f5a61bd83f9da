"""resource/: the CPUs, memory, nodes and GPUs that a job asks for, against its programs."""

from collections.abc import Callable

from sbatchlint.analysis.cpu_use import demand_of, demanding_launches
from sbatchlint.checks.kit.signs import Sign, some_launch
from sbatchlint.job.model import Job
from sbatchlint.launch.demands import Demand
from sbatchlint.launch.known_programs import Spreads


def _some_demand(test: Callable[[Demand], object]) -> Sign:
    return lambda job: any(test(demand_of(job, launch)) for launch in demanding_launches(job))


def _may_want_a_gpu(job: Job) -> bool:
    if "gpu" in (job.request.text("partition") or "").lower() or job.eligible.nodes:
        return True
    return any(demand_of(job, launch).gpu for launch in job.launches)


SIGNS: dict[str, Sign] = {
    "copied-program": some_launch(lambda launch: launch.step and (launch.step.tasks or 1) > 1),
    "flag-of-other-build": _some_demand(lambda demand: demand.refused),
    "idle-nodes": lambda job: (job.allocation.nodes or job.request.node_range.fewest) > 1,
    "no-gpu": _may_want_a_gpu,
    "one-rank": _some_demand(lambda demand: demand.spreads is Spreads.MPI),
    "tasks-for-threads": lambda job: (job.allocation.tasks or 1) > 1 and "ntasks" in job.request,
    "too-few-cpus": some_launch(lambda launch: launch.launcher),
    "too-many-threads": _some_demand(lambda demand: demand.threads),
    "too-much-memory": _some_demand(lambda demand: demand.memory),
}
