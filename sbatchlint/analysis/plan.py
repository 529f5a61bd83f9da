"""What a job will run, as data. These classes mirror `plan --format json`; None is not known."""

from collections.abc import Callable
from dataclasses import dataclass

from sbatchlint.analysis.arrays.tasks import sampled_indices, task_count, work_of_task
from sbatchlint.analysis.distributed.layout import layout_of
from sbatchlint.analysis.distributed.survey import launches_by_line
from sbatchlint.analysis.files.working_folders import working_folder
from sbatchlint.analysis.resources.cpu_use import cpus_used, memory_told
from sbatchlint.analysis.resources.gpu_map import NodeRow, gpu_map
from sbatchlint.analysis.resources.gpu_use import gpu_use
from sbatchlint.analysis.resources.shares import (
    cpus_of_job,
    memory_of_node,
    minutes_of_job,
    node_share,
)
from sbatchlint.core.text import Arg
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, Software, SoftwareAction
from sbatchlint.launch.launcher import Launcher
from sbatchlint.slurm.allocation import product

Redact = Callable[[str], str]  # stars out the script's secrets


@dataclass(frozen=True)
class Rendezvous:
    backend: str
    address: str
    port: str
    node_rank: str


@dataclass(frozen=True)
class LaunchPlan:
    path: str
    line: int
    command: str  # as its tasks see it
    folder: str  # the working folder, as the job sees it
    folder_in_project: str | None  # the same from the project's top, which is "."
    starter: str | None
    wrappers: tuple[str, ...]
    launcher: str | None
    nodes: int | None
    tasks_per_node: int | None
    workers_per_task: int | None
    ranks: int | None
    rendezvous: Rendezvous | None
    placement: tuple[NodeRow, ...]
    certain: bool
    background: bool
    times: int
    tasks: int | None
    one_node_assumed: bool  # Slurm chooses the nodes, so `tasks_per_node` is an upper bound.


@dataclass(frozen=True)
class Resources:
    nodes: int | None
    tasks: int | None
    tasks_per_node: int | None
    gpus: int | None
    gpus_per_node: int | None
    even_tasks: bool
    even_gpus: bool
    one_node_assumed: bool  # Slurm chooses the nodes, so the figures for a node are upper bounds.


@dataclass(frozen=True)
class Usage:
    """What the job asks for, and the most that its commands are told to use."""

    cpus: int | None  # These two are for all nodes together.
    cpus_used: int | None
    memory_mb: int | None  # These two are for one node.
    memory_used_mb: int | None
    core_hours: float | None
    idle_core_hours: float | None


@dataclass(frozen=True)
class ArrayTask:
    index: int
    commands: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    path: str
    line: int
    allocation: Resources
    has_gpus: bool
    gpu_models: tuple[str, ...]
    partition: str | None
    minutes: int | None
    array_tasks: int | None
    cpus_per_gpu: float | None
    memory_per_gpu_mb: int | None
    gpu_hours: float | None
    idle_gpu_hours: float | None
    modules: tuple[str, ...]
    launches: tuple[LaunchPlan, ...]
    usage: Usage
    array_samples: tuple[ArrayTask, ...]  # These are the first two tasks and the last.
    kept_defaults: tuple[str, ...]  # These variables are taken to keep their defaults.


def make_plan(job: Job, redact: Redact) -> Plan:
    request, allocation, share = job.request, job.allocation, node_share(job)
    partition = job.eligible.partitions[0] if len(job.eligible.partitions) == 1 else None
    partition_name = partition.name if partition else request.text("partition")
    minutes = minutes_of_job(job)
    models = job.eligible.models or {name for name, _ in request.gpu_models}
    node_gpus = allocation.gpus_per_node
    gpus = allocation.gpus or (node_gpus if allocation.one_node_assumed else None)
    submitted_at = job.submission.word.span if job.submission else None
    return Plan(
        path=job.sources.files[0].path,
        line=job.sources.line_in_main(submitted_at or job.script.text.span) or 1,
        allocation=Resources(
            nodes=allocation.nodes,
            tasks=allocation.tasks,
            tasks_per_node=allocation.tasks_per_node,
            gpus=allocation.gpus,
            gpus_per_node=node_gpus,
            even_tasks=allocation.even_tasks,
            even_gpus=allocation.even_gpus,
            one_node_assumed=allocation.one_node_assumed,
        ),
        has_gpus=bool(request.gpu_options or node_gpus),
        gpu_models=tuple(map(redact, sorted(models))),
        partition=partition_name and redact(partition_name),
        minutes=minutes,
        array_tasks=task_count(job) or None,
        cpus_per_gpu=round(share.cpus / node_gpus, 2) if share.cpus and node_gpus else None,
        memory_per_gpu_mb=share.memory // node_gpus if share.memory and node_gpus else None,
        gpu_hours=_hours(job, gpus, minutes),
        idle_gpu_hours=_hours(job, _idle_gpus(job), minutes),
        modules=tuple(map(redact, _modules_at_the_end(job))),
        launches=tuple(_launch(job, turns, redact) for turns in launches_by_line(job).values()),
        usage=_usage(job, minutes),
        array_samples=_array_samples(job, redact),
        kept_defaults=tuple(sorted(job.trace.kept_defaults)),
    )


def _hours(job: Job, count: int | None, minutes: int | None) -> float | None:
    """The hours of so many GPUs or CPUs, up to the time limit and for all tasks of an array."""
    total = product(count, task_count(job) or 1, minutes)
    return None if total is None else round(total / 60, 2)


def _usage(job: Job, minutes: int | None) -> Usage:
    cpus, used, memory = cpus_of_job(job), cpus_used(job), memory_of_node(job)
    idle = None if cpus is None or used is None else max(0, cpus - used)
    told = [memory_told(job, launch) or 0 for launch in job.launches]
    return Usage(
        cpus=cpus,
        cpus_used=used,
        memory_mb=memory.megabytes if memory else node_share(job).memory,
        memory_used_mb=max(told, default=0) or None,
        core_hours=_hours(job, cpus, minutes),
        idle_core_hours=_hours(job, idle, minutes),
    )


def _array_samples(job: Job, redact: Redact) -> tuple[ArrayTask, ...]:
    indices = sampled_indices(job)
    return tuple(
        ArrayTask(index, tuple(_command(launch, redact) for launch in work_of_task(job, index)))
        for index in dict.fromkeys([*indices[:2], *indices[-1:]])
    )


def _idle_gpus(job: Job) -> int | None:
    use = gpu_use(job)
    is_of_the_whole_job = use and (not use.is_per_node or job.allocation.one_node_assumed)
    return use.idle if use and is_of_the_whole_job else None


def _modules_at_the_end(job: Job) -> list[str]:
    loaded: list[str] = []
    for event in job.events(Software):
        name = event.name.value.shown
        if event.action is SoftwareAction.LOAD:
            loaded.append(name)
        elif event.action is SoftwareAction.UNLOAD:
            loaded = [module for module in loaded if name not in (module, module.split("/")[0])]
        elif event.action is SoftwareAction.PURGE:
            loaded = []
    return list(dict.fromkeys(loaded))


def _launch(job: Job, turns: list[Launch], redact: Redact) -> LaunchPlan:
    """`turns` are the launches that one line makes."""
    launch = turns[0]
    layout, span = layout_of(job, launch), launch.start.span
    source = job.sources.at(span.start if span else 0)
    folder = working_folder(job, launch)
    return LaunchPlan(
        path=source.path,
        line=source.position(span.start)[0] if span else 1,
        command=_command(launch, redact),
        folder=redact(folder.path),
        folder_in_project=folder.in_project,
        starter=launch.step.starter if launch.step else None,
        wrappers=launch.wrappers,
        launcher=launch.launcher.name if launch.launcher else None,
        nodes=layout.nodes,
        tasks_per_node=layout.copies,
        workers_per_task=layout.workers,
        ranks=layout.ranks,
        rendezvous=_rendezvous(launch.launcher, redact),
        placement=gpu_map(job, launch, is_alone=not launch.background and len(turns) == 1),
        certain=launch.certain,
        background=launch.background,
        times=len(turns),
        tasks=launch.step.tasks if launch.step else 1,
        one_node_assumed=launch.step is not None and layout.one_node_assumed,
    )


def _command(launch: Launch, redact: Redact) -> str:
    return redact(" ".join(map(_quoted, launch.argv)))


def _quoted(word: Arg) -> str:
    shown = word.value.shown
    return f"'{shown}'" if not word.chars or any(c.isspace() for c in word.chars) else shown


def _rendezvous(launcher: Launcher | None, redact: Redact) -> Rendezvous | None:
    if launcher is None or launcher.backend is None:
        return None
    return Rendezvous(
        backend=launcher.backend.value,
        address=redact(launcher.address.value.shown),
        port=redact(launcher.port.value.shown),
        node_rank=redact(launcher.rank.value.shown),
    )
