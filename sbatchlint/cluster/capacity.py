"""Compares a request with what nodes hold: first one node, then all of them together."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from sbatchlint.cluster.demand import NodeDemand, memory_in
from sbatchlint.cluster.profile import NodeType
from sbatchlint.slurm.allocation import Allocation
from sbatchlint.slurm.getopt import OptionUse
from sbatchlint.slurm.request import MEMORY_OPTIONS, Request
from sbatchlint.slurm.values import size

Measure = Callable[[NodeType], float]


class NodeShortfall(NamedTuple):
    message: str
    options: list[OptionUse]
    most: str | None = None  # The largest value of the first option that fits.


class Resource(NamedTuple):
    """GPUs, CPUs or memory, as a job needs them of one node."""

    noun: str
    needed: int
    held_by: Measure
    options: list[OptionUse]  # The options from which the need comes.
    whole_options: tuple[str, ...]  # Each of these would state the whole need by itself.
    spell: Callable[[int], str] = str


def resources_of(request: Request, demand: NodeDemand) -> list[Resource]:
    cpu_options = ("cpus-per-task", "cpus-per-gpu", "mincpus", "ntasks-per-node", "ntasks")
    gpus = Resource(
        noun="GPUs",
        needed=demand.gpus,
        held_by=demand.gpus_in,
        options=request.gpu_options,
        whole_options=("gres", "gpus-per-node"),
    )
    cpus = Resource(
        noun="CPUs",
        needed=demand.cpus,
        held_by=demand.cpus_in,
        options=request.among(*cpu_options),
        whole_options=("cpus-per-task",) if demand.tasks == 1 else (),
    )
    memory = Resource(
        noun="of memory",
        needed=demand.memory,
        held_by=memory_in,
        options=request.among(*MEMORY_OPTIONS),
        whole_options=("mem",),
        spell=size,
    )
    return [gpus, cpus, memory]


def beyond_one_node(resource: Resource, nodes: list[NodeType]) -> NodeShortfall | None:
    """Says so if even the largest node has too little of the resource."""
    largest = max(map(resource.held_by, nodes))
    if resource.needed <= largest or not resource.options:
        return None
    most = resource.spell(int(largest))
    message = (
        f"the job needs {resource.spell(resource.needed)} {resource.noun} on a node, "
        f"but the largest that it can get has {most}"
    )
    one_option_decides = resource.options[0].name in resource.whole_options
    return NodeShortfall(message, resource.options, most if one_option_decides else None)


def beyond_all_nodes(
    request: Request, allocation: Allocation, demand: NodeDemand, nodes: list[NodeType]
) -> NodeShortfall | None:
    """Says so if the nodes together are too few, or hold too few GPUs or tasks."""
    options = request.among("nodes", "ntasks", "gpus")
    if not options or any(node.number is None for node in nodes):
        return None
    available = sum(node.number or 0 for node in nodes)
    fewest = _fewest_nodes(request, allocation)
    if fewest > available:
        message = f"the job needs {fewest} such nodes, but the cluster has {available}"
        return NodeShortfall(message, options)

    most = _most_nodes(request, allocation) or available
    totals: list[tuple[str, int | None, Measure]] = [
        ("GPUs", allocation.gpus, demand.gpus_in),
        ("tasks", request.number("ntasks"), lambda node: _room(node, request, allocation, demand)),
    ]
    for noun, needed, held_by in totals:
        held = _held_by_the_largest(most, nodes, held_by)
        if needed and needed > held:
            message = (
                f"the job needs {needed} {noun}, but the nodes that it can get hold {int(held)}"
            )
            return NodeShortfall(message, options)
    return None


def _fewest_nodes(request: Request, allocation: Allocation) -> int:
    """Slurm lowers the node count to the task count."""
    asked = request.node_range.fewest
    return allocation.nodes or min(asked, allocation.tasks or asked)


def _most_nodes(request: Request, allocation: Allocation) -> int | None:
    if "nodes" in request and allocation.nodes:
        return allocation.nodes
    return request.node_range.most


def _room(node: NodeType, request: Request, allocation: Allocation, demand: NodeDemand) -> float:
    """How many tasks the node holds.

    This is not rounded down, because sbatch accepts a job if the sum over the nodes is enough.
    """
    memory_per_task = (request.number("mem-per-cpu") or 0) * demand.cpus_per_task
    held_and_needed = (
        (demand.cpus_in(node), demand.cpus_per_task),
        (memory_in(node), memory_per_task),
        (demand.gpus_in(node), allocation.gpus_per_task),
        (request.number("ntasks-per-node") or inf, 1),
    )
    return min(held / needed for held, needed in held_and_needed if needed)


def _held_by_the_largest(count: int, nodes: list[NodeType], held_by: Measure) -> float:
    """What the `count` largest nodes hold together."""
    total = 0.0
    for node in sorted(nodes, key=held_by, reverse=True):
        taken = min(count, node.number or 0)
        if taken:
            total += taken * held_by(node)
            count -= taken
    return total
