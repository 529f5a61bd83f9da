"""What a job script's commands leave in the trace, beside the shell's own events."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from sbatchlint.commands.invocation import Invocation, invocation_of
from sbatchlint.core.text import Arg, Span, Text
from sbatchlint.launch.flags import Flags, FlagValue
from sbatchlint.launch.launcher import Launcher
from sbatchlint.launch.program import Program, ProgramKind
from sbatchlint.shell.walking.trace import Branch, OutsideEvent
from sbatchlint.slurm.getopt import Mistake, Parsed
from sbatchlint.slurm.step import Step

DEVICES_SET_BY_SLURM = ("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES")
VISIBLE_DEVICES = (*DEVICES_SET_BY_SLURM, "HIP_VISIBLE_DEVICES")
THREAD_COUNTS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
INDEX_FOLDERS = ("BOWTIE2_INDEXES", "HISAT2_INDEXES")  # Aligners look for their index there too.
# The exported variables that a launch keeps, since rules compare them with the request.
WATCHED = (
    "MASTER_ADDR", "MASTER_PORT", "RANK", "LOCAL_RANK", "WORLD_SIZE", "SLURM_NTASKS",
    "SLURM_NTASKS_PER_NODE", "SLURM_NNODES", "SLURM_LOCALID", "SLURM_JOB_NAME",
    "SLURM_ARRAY_TASK_ID", *VISIBLE_DEVICES, *THREAD_COUNTS, "RAY_TMPDIR", "TMPDIR",
    "PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", *INDEX_FOLDERS,
)  # fmt: skip


class Bind(NamedTuple):
    source: Text
    target: str


class Container(NamedTuple):
    runtime: str
    word: Arg  # flags can go after it
    has_gpus: bool | None
    image: str = ""
    sets_ranks: bool = False  # enroot has a hook that sets MASTER_ADDR and its like
    flags: Flags | None = None  # Apptainer's, up to the first word that may be the image
    host_folder: Text | None = None  # the working folder, if the container shares it with the host
    binds: tuple[Bind, ...] = ()  # those of the job itself, if all of their targets are known


@dataclass(kw_only=True, eq=False, repr=False)
class Launch(OutsideEvent):
    """One started program."""

    start: Arg  # the first word of the line in the batch shell
    argv: list[Arg]  # from the launcher's or the program's name on
    folder: Text  # the working folder
    step: Step | None  # None if it runs once, in the batch shell
    outer_step: Step | None  # the srun around an MPI launcher
    wrappers: tuple[str, ...]
    container: Container | None
    code: Text | None  # what a task's shell was given to parse
    launcher: Launcher | None
    started: Program  # as its command line alone shows it
    environment: dict[str, FlagValue]  # those of WATCHED that it has
    unread: bool  # something that was not read may have set more
    certain: bool  # no unknown condition decides whether it runs
    branch: Branch | None = None
    by_every_task: bool  # no unknown condition inside the step stands before it
    background: bool
    repeated: bool  # it is inside a loop whose turns are not known
    path_set_by: Text | None = None  # the assignment that gave its shell the PATH
    input_given: bool = False  # A pipe, a file or a here-document is its standard input.

    @cached_property
    def program(self) -> Program:
        """With what its code shows. That is read when this is first asked for."""
        return self.started.read(self.started) if self.started.read else self.started

    @cached_property
    def name(self) -> str:
        return self.launcher.name if self.launcher else self.started.name

    @cached_property
    def invocation(self) -> Invocation:
        """The program's own command line."""
        argv = self.started.argv or self.argv
        is_a_file = self.started.is_python or "/" in argv[0].chars
        return invocation_of(argv, may_be_own=self.works and is_a_file)

    @property
    def works(self) -> bool:
        return self.started.kind is not ProgramKind.TOOL or self.launcher is not None

    def number_in(self, variable: str) -> int | None:
        """The value of a watched variable, if it is set and a known number."""
        return self.environment[variable].number if variable in self.environment else None

    @property
    def by_srun(self) -> bool:
        return self.step is not None and self.step.starter == "srun"

    @property
    def by_mpi(self) -> bool:
        return self.step is not None and not self.by_srun


@dataclass(kw_only=True, eq=False, repr=False)
class SrunCall(OutsideEvent):
    """An srun line, whatever it starts."""

    step: Step
    argv: list[Arg]
    command: list[Arg]  # It is empty under `--multi-prog`, where a file names the programs.
    mistakes: list[Mistake]
    container: Container | None  # the one that srun's own options start
    cleared_by: Span | None  # the `--export` that keeps the script's environment from the tasks
    certain: bool
    background: bool
    repeated: bool = False  # It is inside a loop whose turns are not known.
    loop_input: Text | None = None  # srun shares its standard input with this loop's `read`.
    is_in_the_folder: bool = False  # Its command is a file there, which srun finds with no PATH.
    inherits_memory: bool = True  # The script has left the variables for a step's memory alone.


class SoftwareAction(Enum):
    LOAD = auto()
    UNLOAD = auto()
    PURGE = auto()
    CONDA = auto()  # A conda environment is activated.
    VIRTUALENV = auto()


@dataclass(eq=False, repr=False)
class Software(OutsideEvent):
    """A module command, or the activation of an environment."""

    action: SoftwareAction
    name: Arg  # the module, or the command's last word
    word: Arg  # the command's first word
    certain: bool


class ModulePathExtended(OutsideEvent):
    """`module use`, after which modules may exist that the cluster does not list."""


class Submitter(Enum):
    SBATCH = "sbatch"
    SALLOC = "salloc"
    SRUN = "srun"
    SUBMITIT = "submitit"


@dataclass(eq=False, repr=False)
class Submission(OutsideEvent):
    """A job that the script submits."""

    submitter: Submitter
    word: Arg
    options: Parsed
    script: Text | None  # for sbatch
    argv: list[Arg]  # the script's arguments, or the command that the others run
    environment: dict[str, Text]
    folder: Text | None = None  # where it is submitted from, if a script submits it
    certain: bool = False  # A script is sure to reach the line.

    @property
    def wraps_a_command(self) -> bool:
        return any(option.name == "wrap" for option in self.options.given)
