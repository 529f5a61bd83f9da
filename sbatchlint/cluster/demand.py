"""What a request needs of each of its nodes, in the terms in which a profile describes them."""

from math import inf
from typing import NamedTuple

from sbatchlint.cluster.profile import NodeType
from sbatchlint.slurm.allocation import Allocation, gpus_per_node, product
from sbatchlint.slurm.per_node import cpus_asked, memory_asked
from sbatchlint.slurm.request import Request


class NodeDemand(NamedTuple):
    """The least that one node must hold. An amount that is not known counts as 0."""

    tasks: int
    cpus_per_task: int
    cpus: int
    gpus: int
    memory: int  # MB
    gpu_type: str | None  # The GRES type, if the request names exactly one.
    threads_per_core: int | None  # The job uses no more of a core's threads than this.
    may_use_reserved_cores: bool

    def cpus_in(self, node: NodeType) -> float:
        """The node's CPUs that the job can use. A count that is not known is no limit."""
        if not node.cpus or self.may_use_reserved_cores:
            return inf
        threads = node.threads_per_core or 1
        return node.cpus * min(self.threads_per_core or threads, threads) // threads

    def gpus_in(self, node: NodeType) -> float:
        """The node's GPUs of the wanted type. A count that is not known is no limit."""
        count = node.gpus(self.gpu_type)
        return inf if count is None else count


def memory_in(node: NodeType) -> float:
    return node.memory or inf


def demand_of(request: Request, allocation: Allocation) -> NodeDemand:
    tasks = _tasks_on_a_node(request, allocation)
    gpus = _gpus_on_a_node(request, allocation, tasks)
    # With --overcommit, any number of tasks can share one CPU.
    cpus_per_task = 0 if "overcommit" in request else (allocation.cpus_per_task or 1)
    cpus = cpus_asked(request, tasks, gpus)
    types = {model for model, _ in request.gpu_models}
    return NodeDemand(
        tasks=tasks,
        cpus_per_task=cpus_per_task,
        cpus=cpus,
        gpus=gpus,
        memory=memory_asked(request, cpus, gpus) or 0,
        gpu_type=types.pop() if len(types) == 1 else None,
        threads_per_core=_threads_per_core(request),
        may_use_reserved_cores=bool(request.among("core-spec", "thread-spec")),
    )


def _threads_per_core(request: Request) -> int | None:
    stated = request.text("threads-per-core") or ""
    if stated.isdecimal():
        return int(stated)
    hints = (request.text("hint") or "").split(",")
    return 1 if "nomultithread" in hints else None


def _tasks_on_a_node(request: Request, allocation: Allocation) -> int:
    """Where Slurm is free to spread the tasks, only one is sure to be on a node."""
    free_to_spread = allocation.one_node_assumed and "ntasks" in request
    if free_to_spread or "ntasks-per-gpu" in request:
        return 1
    return allocation.tasks_per_node or 1


def _gpus_on_a_node(request: Request, allocation: Allocation, tasks: int) -> int:
    if stated := gpus_per_node(request):
        return stated
    shared_among_known_nodes = allocation.nodes is not None and bool(request.gpu_options)
    if shared_among_known_nodes and allocation.gpus_per_node:
        return allocation.gpus_per_node
    return product(tasks, allocation.gpus_per_task) or 0
