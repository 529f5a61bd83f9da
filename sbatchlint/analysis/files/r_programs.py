"""The project's R programs that a job starts."""

from sbatchlint.checkout.routes import absolute
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.r_programs import runs_alone


def is_a_lone_r_program(job: Job, launch: Launch) -> bool:
    """Whether srun gives Rscript a file of the project that knows nothing of other copies.

    Whoever starts R with mpirun has a package in mind that uses it.
    """
    if launch.name != "Rscript" or not launch.by_srun or launch.container:
        return False
    operands = (word.value for word in launch.program.argv[1:] if not word.chars.startswith("-"))
    script = next(operands, None)
    program = job.context.files.locate(absolute(script, launch.folder)) if script else None
    if program is None:
        return False
    return runs_alone(program)
