"""IDRIS's idr_accelerate. It takes the nodes, ranks and address from Slurm."""

from dataclasses import replace

from sbatchlint.launch.declaration import Declaration, LauncherCall
from sbatchlint.launch.flags import default
from sbatchlint.launch.launcher import EVERY_GPU, Abilities, Launcher
from sbatchlint.launch.launchers import accelerate
from sbatchlint.launch.program import Program


def read(call: LauncherCall) -> tuple[Launcher, Program]:
    flags = call.flags
    workers = default("--num_processes", None if "num-processes" in flags else EVERY_GPU)
    launcher = Launcher(call.name, call.word, call.abilities, workers)
    return launcher, accelerate.program_of(call)


LAUNCHER = Declaration(
    name="idr_accelerate",
    commands=("idr_accelerate",),
    syntax=replace(accelerate.SYNTAX, switches=f"{accelerate.SYNTAX.switches} v verbose"),
    read=read,
    abilities=Abilities(needs_one_task=True),
)
