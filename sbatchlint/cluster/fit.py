"""Which of a cluster's nodes a request can get, and whether it fits on them."""

from collections.abc import Collection

from sbatchlint.cluster.capacity import (
    NodeShortfall,
    beyond_all_nodes,
    beyond_one_node,
    resources_of,
)
from sbatchlint.cluster.demand import demand_of
from sbatchlint.cluster.eligible import Eligible
from sbatchlint.cluster.profile import NodeType, Partition, Profile
from sbatchlint.slurm.allocation import Allocation
from sbatchlint.slurm.request import Request


def eligible_nodes(profile: Profile, request: Request, modules: Collection[str]) -> Eligible:
    """The partitions and nodes that a request can get, given the modules that the job loads."""
    if "partition" in request:
        return _within(_named_partitions(profile, request), profile, request)
    may_run_elsewhere = request.open or bool(request.among("clusters", "reservation"))
    if may_run_elsewhere:
        return Eligible([], [], [])
    partitions = profile.partitions.values()
    if chosen_by_module := [partition for partition in partitions if partition.module in modules]:
        return _within(chosen_by_module, profile, request)
    defaults = [partition for partition in partitions if partition.default]
    if defaults and not profile.routes_jobs:
        return _within(defaults, profile, request)._replace(assumed=True)
    return _routed(profile, request)


def _named_partitions(profile: Profile, request: Request) -> list[Partition]:
    """Those of `--partition`, or none if the profile lacks one of them."""
    names = (request.text("partition") or "").split(",")
    if any(name not in profile.partitions for name in names):
        return []
    return [profile.partitions[name] for name in names]


def _routed(profile: Profile, request: Request) -> Eligible:
    """Where the site picks the partition, only GPUs and features tell which it will be."""
    if not request.gpu_options and "constraint" not in request:
        return Eligible([], [], [])
    partitions = list(profile.partitions.values())
    if not partitions:
        pool = list(profile.nodes)
        return Eligible([], pool, [node for node in pool if _suits(node, request)])
    fitting = [one for one in partitions if _within([one], profile, request).nodes]
    fitting_defaults = [one for one in fitting if one.default]
    return _within(fitting_defaults or fitting or partitions, profile, request)


def _within(partitions: list[Partition], profile: Profile, request: Request) -> Eligible:
    names = {partition.name for partition in partitions}
    pool = [node for node in profile.nodes if names.intersection(node.partitions)]
    described = {name for node in pool for name in node.partitions}
    if not names <= described:
        # A partition whose nodes the profile leaves out could hold anything.
        return Eligible(partitions, [], [])
    return Eligible(partitions, pool, [node for node in pool if _suits(node, request)])


def _suits(node: NodeType, request: Request) -> bool:
    """Whether the node may have the features and the kind of GPU that the request names."""
    constraint = request.constraint
    if constraint and not constraint.counted and not constraint.holds(node.may_have):
        return False
    wants_gpus = any(request.gpus(option.name) for option in request.gpu_options)
    if wants_gpus and node.gpus() == 0:
        return False
    return all(node.gpus(model) != 0 for model, _ in request.gpu_models)


def shortfall(
    request: Request, allocation: Allocation, nodes: list[NodeType]
) -> NodeShortfall | None:
    """The first way in which the request is more than these nodes have."""
    demand = demand_of(request, allocation)
    every_node_needs_it = allocation.nodes == 1 or (allocation.even_tasks and allocation.even_gpus)
    for resource in resources_of(request, demand):
        if found := beyond_one_node(resource, nodes):
            return found
        if every_node_needs_it:
            large_enough = [node for node in nodes if resource.held_by(node) >= resource.needed]
            nodes = large_enough or nodes
    return beyond_all_nodes(request, allocation, demand, nodes)
