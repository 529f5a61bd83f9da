"""A Lightning trainer that leaves starting its processes to Slurm.

It does so when SLURM_NTASKS is set (lightning/fabric/plugins/environments/slurm.py).
"""

import re
from typing import NamedTuple

from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.facts import Trainer
from sbatchlint.programs.installing import requirements_of

# This matches a pin, a bound or a module's name that leaves only releases before 1.9.
_EARLY_RELEASE = (
    r"(?i)(?<![\w-])(?:py-)?(?:pytorch[-_])?lightning(?:\[[\w,]*\])? *(?:>=? *[\d.]+ *, *)?"
    r"""(?:(?:=+ *["']?|<=? *|[/@-])v?(?:0\.\d+|1\.[0-8])(?!\d)"""
    r"|~= *1\.[0-8]\.|< *1\.9(?!\.?[1-9]))"
)


class SlurmTrainer(NamedTuple):
    """The trainer, and the counts that it reads from the environment."""

    trainer: Trainer
    tasks: int | None
    tasks_per_node: int | None
    nodes: int | None
    has_tasks_per_node: bool  # The variable is set, though its value may not be known.

    @property
    def is_distributed(self) -> bool:
        return (self.trainer.devices or 0) > 1 or (self.trainer.nodes or 0) > 1


def slurm_trainer(job: Job, launch: Launch) -> SlurmTrainer | None:
    trainer = launch.program.facts.trainer
    if not trainer or launch.launcher or not launch.certain or job.request.open:
        return None
    if "SLURM_NTASKS" not in launch.environment or _may_be_interactive(job, launch):
        return None
    return SlurmTrainer(
        trainer=trainer,
        tasks=launch.number_in("SLURM_NTASKS"),
        tasks_per_node=launch.number_in("SLURM_NTASKS_PER_NODE"),
        nodes=launch.number_in("SLURM_NNODES"),
        has_tasks_per_node="SLURM_NTASKS_PER_NODE" in launch.environment,
    )


def may_take_any_task_count(job: Job, slurm: SlurmTrainer) -> bool:
    """Whether its Lightning seems older than 1.9, which does not insist on --ntasks-per-node."""
    location = job.context.files.location
    listed = requirements_of(location.script.root) if location else []
    texts = (job.script.text.chars, *listed)
    return slurm.trainer.may_be_early or any(re.search(_EARLY_RELEASE, text) for text in texts)


def _may_be_interactive(job: Job, launch: Launch) -> bool:
    """Under two job names, Lightning ignores Slurm."""
    exported = launch.environment.get("SLURM_JOB_NAME")
    name = exported.value.known if exported else job.request.text("job-name") or ""
    return name in ("bash", "interactive", None)
