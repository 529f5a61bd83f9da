"""`tune run`, which takes torchrun's flags and hands them to it (torchtune/_cli/run.py)."""

from sbatchlint.launch.declaration import Declaration, LauncherCall
from sbatchlint.launch.flags import default
from sbatchlint.launch.launcher import Backend, Launcher
from sbatchlint.launch.launchers import torchrun
from sbatchlint.launch.program import Program


def read(call: LauncherCall) -> tuple[Launcher, Program]:
    launcher, program = torchrun.read(call)
    if len(program.argv) == len(call.arguments):
        # With no flag of torchrun's, the recipe runs as one plain process, which may use any GPU.
        workers = default(launcher.workers.flag, None)
        return Launcher(call.name, call.word, call.abilities, workers), program
    has_endpoint = launcher.address.flag == "--rdzv-endpoint" and launcher.address.words
    if launcher.backend and not has_endpoint:
        launcher = launcher._replace(backend=Backend.STANDALONE)
    return launcher, program


LAUNCHER = Declaration(
    name="tune run",
    commands=("tune run",),
    syntax=torchrun.SYNTAX,
    read=read,
    # Copies bind one port in release 0.3. In 0.6 each loads its own model onto the same GPUs, and
    # writes the same checkpoints.
    abilities=torchrun.LAUNCHER.abilities._replace(copies_collide=True),
)
