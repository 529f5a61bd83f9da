"""Whether a job meets a condition of one of the profile's conventions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sbatchlint.analysis.resources.shares import node_share
from sbatchlint.analysis.script.started import started_tools
from sbatchlint.cluster import patterns
from sbatchlint.cluster.profile import Condition
from sbatchlint.core.text import HOLE, Span
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import Sourced
from sbatchlint.slurm.allocation import product
from sbatchlint.slurm.request import GPU_OPTIONS, MEMORY_OPTIONS, TASK_OPTIONS

_INDICES_TO_COMPARE = 100_000
_LOADS_NO_MODULE = r"conda|mamba|activate"  # in the path of a file that is sourced
_LISTS = ("partition", "qos", "mail-type")
# An amount may follow from other options than the one of its own name.
_MADE_OF = {
    "cpus-per-gpu": ("cpus-per-task", *TASK_OPTIONS),
    "gpus-per-node": GPU_OPTIONS,
    "nodes": TASK_OPTIONS,
    **dict.fromkeys(TASK_OPTIONS, (*TASK_OPTIONS, "nodes")),
    **dict.fromkeys(MEMORY_OPTIONS, MEMORY_OPTIONS),
}


class Fulfilment(NamedTuple):
    """What one key of a convention stands for in a job."""

    values: list[str] | None  # This is empty if it is not given, and None if that is not known.
    span: Span | None


def holds(job: Job, condition: Condition) -> bool | None:
    """Every key must match one of its patterns. None is not known."""
    outcomes = {_key_holds(job, key, choices) for key, choices in condition.items()}
    return False if False in outcomes else None if None in outcomes else True


def _key_holds(job: Job, key: str, choices: Sequence[str]) -> bool | None:
    items = (job.request.text(key) or "").split(",") if key in _LISTS else []
    if items[1:] and not any("," in pattern for pattern in choices):
        matching = {any(patterns.text_matches(key, p, item) for p in choices) for item in items}
        # Of `-p cpu,gpu` the job gets either, so it is not known if only one of them matches.
        return matching.pop() if len(matching) == 1 else None
    outcomes = {_matches(job, key, pattern) for pattern in choices}
    return True if True in outcomes else None if None in outcomes else False


def _matches(job: Job, key: str, pattern: str) -> bool | None:
    if key == "command":
        return _starts(job, pattern)
    if key == "module":
        return _loads(job, pattern)
    if patterns.is_bound(pattern):
        amount = amount_of(job, key)
        return None if amount is None else patterns.amount_matches(key, pattern, amount)
    values = answer(job, key).values
    if values is None:
        return None
    if any(patterns.text_matches(key, pattern, value) for value in values):
        return True
    if not values or not patterns.is_amount(key, pattern):
        return False
    stated = job.request.number(key)  # `--mem=0` is 0 here, whatever memory it comes to.
    amount = amount_of(job, key) if stated is None else stated
    return None if amount is None else patterns.amount_matches(key, pattern, amount)


def _starts(job: Job, pattern: str) -> bool | None:
    started = started_tools(job)
    named = [one for one in started.tools if patterns.text_matches("command", pattern, one.name)]
    if any(tool.certain for tool in named):
        return True
    return False if started.are_all and not named else None


def answer(job: Job, key: str) -> Fulfilment:
    request = job.request
    if key == "module":
        return Fulfilment(None, job.modules[0].name.span if job.modules else None)
    if key == "array-size":
        size, option = _array_size(job), request.given.get("array")
        return Fulfilment([str(size)] if size else None, option and option.span)
    if key == "gpu-model":
        models, option = job.eligible.models, request.first("constraint", "partition", *GPU_OPTIONS)
        return Fulfilment(list(models) if len(models) == 1 else None, option and option.span)
    option = next(iter(request.gpu_options), None) if key == "gpus" else request.given.get(key)
    if option is None:
        return Fulfilment(None if request.open else [], None)
    if key == "constraint" and request.constraint:
        return Fulfilment(request.constraint.features, option.span)
    return Fulfilment(None if HOLE in option.chars else [option.chars], option.span)


def place_of(job: Job, key: str, condition: Condition) -> Span | None:
    """Where the key is given, or else an option from which its bounded amount follows."""
    if key == "command":
        for tool in (tool for tool in started_tools(job).tools if tool.certain):
            if any(patterns.text_matches(key, one, tool.name) for one in condition[key]):
                return tool.span
    is_bounded = any(map(patterns.is_bound, condition[key]))
    source = job.request.first(*_MADE_OF.get(key, ())) if is_bounded else None
    return answer(job, key).span or (source.span if source else None)


def _loads(job: Job, pattern: str) -> bool | None:
    """The submitting shell, or a start-up file that was not read, may have loaded it too."""
    names = [module.name.value.known for module in job.modules]
    if any(name and patterns.text_matches("module", pattern, name) for name in names):
        return True
    variables = job.context.node.inherited if job.context.node else {}
    inherited = filter(None, variables.get("LOADEDMODULES", "").split(":"))
    unread = (one.argv[1].written.chars for one in job.events(Sourced) if not one.read)
    may_be_loaded = (
        None in names
        or any(launch.unread for launch in job.launches)
        or any(not re.search(_LOADS_NO_MODULE, name) for name in unread)
        or any(patterns.text_matches("module", pattern, name) for name in inherited)
    )
    return None if may_be_loaded else False


def _array_size(job: Job) -> int | None:
    """An index that is given twice makes one task."""
    ranges = job.request.array or []
    size = sum(map(len, ranges))
    if len(ranges) > 1:
        return len(set().union(*ranges)) if size <= _INDICES_TO_COMPARE else None
    return size or None


def amount_of(job: Job, key: str) -> float | None:
    """What the job comes to, however it asks for it. None if it is left to the site's default."""
    if key == "array-size":
        return _array_size(job)
    if stated := job.request.number(key):
        return stated
    if job.request.open:
        return None
    allocation = job.allocation
    memory = node_share(job).memory if job.request.among(*MEMORY_OPTIONS) else None
    amounts = {
        "nodes": allocation.nodes,
        "ntasks": allocation.tasks,
        "ntasks-per-node": allocation.tasks_per_node if allocation.nodes else None,
        "gpus": allocation.gpus,
        "gpus-per-node": allocation.gpus_per_node,
        "gpus-per-task": allocation.gpus_per_task,
        "cpus-per-gpu": _cpus_per_gpu(job),
        "mem": memory,
        "mem-per-cpu": _ratio(memory, node_share(job).cpus),
        "mem-per-gpu": _ratio(memory, allocation.gpus_per_node),
    }
    if key == "gpus" and allocation.gpus is None and allocation.one_node_assumed:
        return allocation.gpus_per_node
    return amounts.get(key)


def _cpus_per_gpu(job: Job) -> float | None:
    allocation = job.allocation
    if allocation.tasks and allocation.gpus:
        return _ratio(allocation.tasks * (allocation.cpus_per_task or 1), allocation.gpus)
    cpus = product(allocation.tasks_per_node, allocation.cpus_per_task or 1)
    return _ratio(cpus, allocation.gpus_per_node)


def _ratio(amount: int | None, parts: int | None) -> float | None:
    return amount / parts if amount and parts else None
