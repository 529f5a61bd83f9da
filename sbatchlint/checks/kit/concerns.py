"""The jobs that each group of rules is about. For any other job, the group is not even imported.

These are signs for whole groups; see signs.py. A group that is not listed concerns every job.
"""

from sbatchlint.analysis.requests import requests_of
from sbatchlint.checks.kit.signs import Sign, some_launch
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, Submission
from sbatchlint.shell.walking.trace import CarriageReturn
from sbatchlint.slurm.request import GPU_OPTIONS


def _submits_or_exports(job: Job) -> bool:
    exports = any("export" in asked.request for asked in requests_of(job))
    return exports or bool(job.submission or job.events(Submission))


def _may_be_a_faulty_file(job: Job) -> bool:
    if job.script.damage or not job.script.text.chars.startswith("#!"):
        return True
    if job.events(CarriageReturn):
        return True
    is_wide = any(source.encoding.startswith(("utf-16", "utf-32")) for source in job.sources.files)
    return is_wide or bool(job.context.files.first_left_out or job.context.limits_reached)


def _may_be_about_gpus(job: Job) -> bool:
    """An account such as `project@a100` pays for GPUs, whether or not the job asks for any."""
    asks_for_gpus = any(request.among(*GPU_OPTIONS) for request in job.components)
    return asks_for_gpus or bool(job.request.among("account", "constraint") or job.profile)


def _has_telling_code(launch: Launch) -> bool:
    facts = launch.program.facts
    calls = (facts.trainer, facts.process_group, facts.nccl, facts.waits_for_tasks, facts.spawn)
    devices = (facts.device, facts.fixed_device, facts.jax, facts.gpu_limit)
    is_copied = launch.step is not None and facts.copies_differ_by_chance
    return any(calls) or any(devices) or facts.copies_are_alike or is_copied


def _may_be_a_ray_trainer(launch: Launch) -> bool:
    return any("trainer." in word.chars for word in launch.argv)


def _meets_others(launch: Launch) -> bool:
    return bool(launch.launcher or launch.program.joins or launch.program.facts.needs)


def _may_misuse_resources(job: Job) -> bool:
    """Python on GPUs is left to the launch/ and python/ rules, unless its CPUs are in question."""
    if not job.request.all:
        return False
    allocation = job.allocation
    cpus, gpus = allocation.cpus_per_task, allocation.gpus_per_node
    may_lack_cpus = cpus is not None and (gpus is None or cpus < gpus)
    if not job.request.gpu_options or may_lack_cpus:
        return True
    return any(map(_may_have_demands, job.events(Launch)))


def _may_have_demands(launch: Launch) -> bool:
    if not launch.works:
        return launch.name == "make"
    is_python = launch.launcher is not None or launch.program.is_python
    return not is_python or any("threads" in word.chars for word in launch.argv)


CONCERNS: dict[str, Sign] = {
    "argument": some_launch(lambda launch: launch.program.facts.complaints),
    "array": lambda job: job.request.array is not None,
    "chain": _submits_or_exports,
    "cluster": lambda job: job.profile is not None,
    "file": _may_be_a_faulty_file,
    "gpu": _may_be_about_gpus,
    "host": lambda job: job.context.node is not None,
    "module": lambda job: job.modules,
    "mpi": some_launch(lambda launch: launch.by_mpi),
    "python": some_launch(_has_telling_code),
    "ray": some_launch(_may_be_a_ray_trainer),
    "rendezvous": some_launch(_meets_others),
    "resource": _may_misuse_resources,
    "signal": lambda job: job.request.among("signal", "no-requeue"),
    "suppression": lambda job: False,  # These judge comments, once the other rules have run.
}
