"""env/: variables that are empty, or that disagree with what the job has."""

from sbatchlint.analysis.script_commands import calls_of
from sbatchlint.analysis.variables import empty_variables
from sbatchlint.checks.kit.signs import Sign, some_event, some_launch, written_somewhere
from sbatchlint.job.model import Job
from sbatchlint.launch.events import THREAD_COUNTS, VISIBLE_DEVICES, Launch
from sbatchlint.shell.walking.trace import Assigned, UnexportedCall
from sbatchlint.slurm.environment import DROPPED, NEEDS_OPTION, VARIABLES

# Libraries read these from the environment.
LIBRARY_SETTINGS = frozenset(
    """
    CUBLAS_WORKSPACE_CONFIG CUDA_LAUNCH_BLOCKING HF_DATASETS_CACHE HF_DATASETS_OFFLINE HF_HOME
    HF_HUB_CACHE HF_HUB_OFFLINE HYDRA_FULL_ERROR JULIA_NUM_THREADS MKL_NUM_THREADS NCCL_DEBUG
    NCCL_IB_DISABLE NCCL_P2P_DISABLE NCCL_SOCKET_IFNAME OMP_NUM_THREADS OPENBLAS_NUM_THREADS
    PYTHONUNBUFFERED PYTORCH_CUDA_ALLOC_CONF TORCH_HOME TRANSFORMERS_CACHE
    TRANSFORMERS_OFFLINE WANDB_API_KEY WANDB_DIR WANDB_DISABLED WANDB_MODE XLA_FLAGS
    XLA_PYTHON_CLIENT_MEM_FRACTION XLA_PYTHON_CLIENT_PREALLOCATE
    """.split()
)


def _keeps_a_setting_to_itself(job: Job) -> bool:
    return any(one.name in LIBRARY_SETTINGS and not one.exported for one in job.events(Assigned))


def _may_have_a_broken_activation(job: Job) -> bool:
    """Whether a command names an `activate` file in another way than `source X/bin/activate`."""
    return any(
        command.name not in ("source", ".") or not word.chars.endswith("/bin/activate")
        for command in job.trace.commands.values()
        for word in command.argv[:2]
        if word.chars.endswith("/activate")
    )


def _calls_conda(job: Job) -> bool:
    return bool(calls_of(job, "conda", "mamba", "micromamba"))


def _sets_a_library_switch(job: Job) -> bool:
    libraries = ("CUDA_", "NCCL_", "PYTORCH_", "TORCH_")
    return any(assigned.name.startswith(libraries) for assigned in job.events(Assigned))


def _reads_a_foreign_variable(*starts: str) -> Sign:
    """One whose name starts in one of these ways, and that neither Slurm nor the script sets."""
    return lambda job: any(
        read.name.startswith(starts) and read.name not in VARIABLES
        for read in job.trace.unset_reads
    )


def _has_a_path_from_a_dot(job: Job) -> bool:
    commands = calls_of(job, "cd", "pushd", "source", ".")
    return any(word.chars.startswith(".") for command in commands for word in command.argv[1:])


def _may_lack_a_slurm_variable(job: Job) -> bool:
    if any(NEEDS_OPTION[name] in job.request for name in DROPPED):
        return True
    return any(note.name in NEEDS_OPTION for note in empty_variables(job))


def _may_ask_for_threads(launch: Launch) -> bool:
    counts = filter(None, map(launch.environment.get, THREAD_COUNTS))
    return any(count.words and count.number != 1 for count in counts)


def _names_devices(launch: Launch) -> bool:
    exported = (launch.environment.get(name) for name in VISIBLE_DEVICES)
    by_flag = launch.launcher and launch.launcher.devices
    return bool(by_flag) or any(value and value.words for value in exported)


SIGNS: dict[str, Sign] = {
    "broken-activation": _may_have_a_broken_activation,
    "conda-init": _calls_conda,
    "conda-without-hook": _calls_conda,
    "debug-switch": _sets_a_library_switch,
    "function-not-exported": some_event(UnexportedCall),
    "idle-setting": _keeps_a_setting_to_itself,
    "misspelt-slurm-variable": _reads_a_foreign_variable("SLURM"),
    "not-exported": lambda job: any(note.withheld for note in empty_variables(job)),
    "other-scheduler-variable": _reads_a_foreign_variable("PBS_", "LS", "NSLOTS", "PE_", "SGE_"),
    "path-behind-prefix": _has_a_path_from_a_dot,
    "path-replaced": lambda job: any(one.name == "PATH" for one in job.events(Assigned)),
    "spool-path": written_somewhere("$0", "${0", "bash_source", "${!"),
    "too-many-threads": some_launch(_may_ask_for_threads),
    "unbound-variable": lambda job: any(read.stopped_by for read in job.trace.unset_reads),
    "undefined-variable": lambda job: job.trace.unset_reads,
    "unset-slurm-variable": _may_lack_a_slurm_variable,
    "visible-devices": some_launch(_names_devices),
}
