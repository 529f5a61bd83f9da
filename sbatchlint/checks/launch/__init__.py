"""launch/: the copies and workers that a launch starts, against the job's nodes and GPUs."""

from sbatchlint.analysis.layout import chosen_devices, layout_of
from sbatchlint.checks.kit.signs import Sign, of_some_launch, some_launch, some_launcher
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Operand


def _has_a_flag_with(launch: Launch, *parts: str) -> bool:
    flags = (word.chars for word in launch.program.argv if word.chars.startswith("-"))
    return any(part in flag for flag in flags for part in parts)


def _has_a_gpu_flag(launch: Launch) -> bool:
    return not launch.launcher and _has_a_flag_with(launch, "gpu", "cuda", "device")


def _has_a_rank_flag(launch: Launch) -> bool:
    return launch.launcher is not None and _has_a_flag_with(launch, "local")


def _may_have_a_late_flag(launch: Launch) -> bool:
    return bool(launch.container or (launch.launcher and launch.launcher.late_flags))


def _may_stay_on_the_first_node(job: Job, launch: Launch) -> bool:
    nodes = job.allocation.nodes
    return not launch.step and nodes != 1 and bool(nodes or launch.launcher)


def _says_how_far_it_spreads(launch: Launch) -> bool:
    by_its_start = launch.launcher or launch.step
    return bool(by_its_start or launch.program.needs_gpus or chosen_devices(launch))


def _may_leave_gpus_idle(job: Job) -> bool:
    has_gpus = job.allocation.gpus or job.allocation.gpus_per_node
    if not has_gpus or not any(map(_says_how_far_it_spreads, job.launches)):
        return False
    from sbatchlint.analysis.gpu_use import wasted_gpus

    return any(wasted_gpus(job, launch) for launch in job.launches)


def _is_nested(launch: Launch) -> bool:
    return bool(launch.outer_step or (launch.launcher and launch.launcher.remote_start_flag))


def _has_a_node_mismatch(job: Job, launch: Launch) -> bool:
    if launch.launcher is None:
        return False
    from sbatchlint.analysis.rendezvous import node_mismatch

    return node_mismatch(job, launch) is not None


def _may_have_a_bad_number(job: Job) -> bool:
    launchers = (launch.launcher for launch in job.launches if launch.launcher)
    counts = (count for one in launchers for count in (one.workers, one.nodes, one.rank))
    written = (count.value.known for count in counts if count.words)
    if any(chars is not None and not (chars.isascii() and chars.isdigit()) for chars in written):
        return True
    return any(":" in operand.value.chars for operand in job.events(Operand))


def _may_lack_a_script(launch: Launch) -> bool:
    if launch.launcher is None:
        return False
    return not (launch.launcher.flags.rest and launch.program.name.endswith(".py"))


def _may_have_a_bad_container_flag(job: Job) -> bool:
    containers = (launch.container for launch in job.events(Launch) if launch.container)
    return any(
        flags.unlisted or any(setting.value.chars.startswith("--") for setting in flags.every)
        for container in containers
        if (flags := container.flags)
    )


def _has_a_size(launch: Launch) -> bool:
    return bool(launch.program.needs_gpus or launch.program.ranks_multiple)


def _has_copies_of_a_launcher(job: Job, launch: Launch) -> bool:
    return launch.launcher is not None and (layout_of(job, launch).copies or 0) > 1


def _outnumbers_its_gpus(job: Job, launch: Launch) -> bool:
    layout = layout_of(job, launch)
    processes = max(layout.workers or 0, layout.copies or 0)
    return layout.most_visible is not None and processes > layout.most_visible


SIGNS: dict[str, Sign] = {
    "container-flag": _may_have_a_bad_container_flag,
    "container-without-gpus": some_launch(lambda launch: launch.container),
    "first-node-only": of_some_launch(_may_stay_on_the_first_node),
    "flag-after-program": some_launch(_may_have_a_late_flag),
    "gpu-flag": some_launch(_has_a_gpu_flag),
    "idle-gpus": _may_leave_gpus_idle,
    "local-rank-flag": some_launch(_has_a_rank_flag),
    "nested-launchers": some_launch(_is_nested),
    "no-task-count": some_launch(lambda launch: launch.step and launch.step.one_task_assumed),
    "node-count": of_some_launch(_has_a_node_mismatch),
    "not-a-number": _may_have_a_bad_number,
    "not-a-script": some_launch(_may_lack_a_script),
    "parallel-size": some_launch(_has_a_size),
    "refused-flags": some_launcher(lambda launcher: launcher.refusal or launcher.flags.unlisted),
    "tasks-per-node": of_some_launch(_has_copies_of_a_launcher),
    "too-many-workers": of_some_launch(_outnumbers_its_gpus),
    "uneven-tasks": of_some_launch(lambda job, launch: launch.by_srun and "ntasks" in job.request),
}
