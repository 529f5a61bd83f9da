"""The CPUs, the memory and the time that a job, and each of its tasks, has. None is not known."""

from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.neighbours import may_get_cpus_at_submission
from sbatchlint.core.doubt import Doubt, Weight, doubt_if
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.slurm.allocation import product
from sbatchlint.slurm.getopt import OptionUse
from sbatchlint.slurm.per_node import cpus_asked, memory_asked
from sbatchlint.slurm.request import MEMORY_OPTIONS
from sbatchlint.slurm.values import UNLIMITED

_WHOLE_NODE_PARTITIONS = ("node", "nodes", "exclusive")


class NodeShare(NamedTuple):
    """What the job has of each of its nodes."""

    cpus: int | None
    memory: int | None  # MB


class CpuShare(NamedTuple):
    """The CPUs that one copy of a program can run on, and the option that gives them."""

    cpus: int
    option: OptionUse
    is_assumed: bool = False  # No option names CPUs, so each task is taken to have one.

    @property
    def how_to_ask(self) -> str:
        """Slurm refuses --cpus-per-task beside --cpus-per-gpu."""
        return "--cpus-per-gpu" if self.option.name == "cpus-per-gpu" else "--cpus-per-task"


class MemoryShare(NamedTuple):
    megabytes: int
    option: OptionUse


@fact
def node_share(job: Job) -> NodeShare:
    sizes = {(node.cpus, node.memory) for node in job.eligible.nodes}
    node_cpus, node_memory = sizes.pop() if len(sizes) == 1 else (None, None)
    cpus = node_cpus if job.whole_nodes else _cpus_asked(job)
    if not job.request.among(*MEMORY_OPTIONS):
        partitions = job.eligible.partitions
        per_cpu = partitions[0].default_memory_per_cpu if len(partitions) == 1 else None
        return NodeShare(cpus, product(cpus, per_cpu))
    memory = memory_asked(job.request, cpus, job.allocation.gpus_per_node)
    return NodeShare(cpus, node_memory if memory == 0 else memory)


def _cpus_asked(job: Job) -> int | None:
    """A request that names no CPUs gets the site's default, which is not known."""
    tasks, gpus = job.allocation.tasks_per_node, job.allocation.gpus_per_node
    by_tasks = tasks and job.allocation.cpus_per_task
    by_gpus = gpus and job.request.number("cpus-per-gpu")
    if not by_tasks and not by_gpus:
        return None
    return cpus_asked(job.request, tasks or 1, gpus or 0) or None


def cpus_of_job(job: Job) -> int | None:
    """The CPUs of all nodes together. A job without GPUs has one for each task by default."""
    allocation, request = job.allocation, job.request
    if job.whole_nodes or "cpus-per-gpu" in request:
        return product(allocation.nodes, node_share(job).cpus)
    tasks = allocation.tasks or (allocation.tasks_per_node if allocation.one_node_assumed else None)
    if "cpus-per-task" in request:
        return product(tasks, allocation.cpus_per_task)
    return None if request.open or request.gpu_options else tasks


def cpu_share(job: Job, launch: Launch) -> CpuShare | None:
    """None also on whole nodes, where a program may use CPUs that nobody asked for."""
    step = launch.step
    if job.whole_nodes:
        return None
    if step and "cpus-per-task" in step.request:
        return _share(step.request.number("cpus-per-task"), step.request.given["cpus-per-task"])
    option = job.request.given.get("cpus-per-task")
    if option and step and step.tasks_per_node == job.allocation.tasks_per_node:
        return _share(job.request.number("cpus-per-task"), option)
    copies = (step.tasks_per_node if step else None) or 1
    if option := option or job.request.given.get("cpus-per-gpu"):
        return _share((node_share(job).cpus or 0) // copies, option)
    if counted_by := _counts_single_cpus(job):
        node_cpus = job.allocation.tasks_per_node or 0
        return _share(node_cpus // copies, counted_by, is_assumed=True)
    return None


def _share(cpus: int | None, option: OptionUse, is_assumed: bool = False) -> CpuShare | None:
    return CpuShare(cpus, option, is_assumed) if cpus else None


def _counts_single_cpus(job: Job) -> OptionUse | None:
    """The option that shows that the job has one CPU for each task, although it names no CPUs.

    Asking for an amount of memory, or for tasks and no nodes, suggests that the cluster shares its
    nodes among jobs. GPUs often bring CPUs with them.
    """
    request = job.request
    may_bring_cpus = request.among("cpus-per-gpu", "mincpus", "tres-per-task", "extra-node-info")
    if request.open or request.gpu_options or may_bring_cpus or "cores-per-socket" in request:
        return None
    if request.text("partition") in _WHOLE_NODE_PARTITIONS:
        return None
    asks_for_memory = request.number("mem") or request.number("mem-per-cpu")
    asks_only_for_tasks = "ntasks" in request and not request.among("nodes", "mem")
    if not asks_for_memory and not asks_only_for_tasks:
        return None
    return request.first("ntasks", "ntasks-per-node", "mem", "mem-per-cpu")


def memory_of_node(job: Job) -> MemoryShare | None:
    """The memory that the request itself limits the job to, on each node."""
    option = job.request.first(*MEMORY_OPTIONS)
    megabytes = node_share(job).memory
    if megabytes is None and _counts_single_cpus(job) and "cpus-per-task" not in job.request:
        megabytes = memory_asked(job.request, job.allocation.tasks_per_node, None)
    return MemoryShare(megabytes, option) if option and megabytes else None


def may_get_more_cpus(job: Job, share: CpuShare) -> bool:
    """Whether a share is only assumed, and the project's way of submitting speaks against it."""
    return share.is_assumed and may_get_cpus_at_submission(job)


def doubts_about_cpus(job: Job, share: CpuShare) -> list[Doubt]:
    weight = Weight.STRONG if may_get_more_cpus(job, share) else Weight.SLIGHT
    return doubt_if(
        share.is_assumed, "that each task gets one CPU, as nothing asks for more", weight
    )


def minutes_of_job(job: Job) -> int | None:
    """Its own time limit, or else its partition's default. Also None if there is no limit."""
    minutes, partitions = job.request.number("time"), job.eligible.partitions
    if "time" not in job.request and len(partitions) == 1:
        minutes = partitions[0].default_minutes
    return None if minutes == UNLIMITED else minutes
