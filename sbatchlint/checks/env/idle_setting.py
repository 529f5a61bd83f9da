from sbatchlint.analysis.variables.flows import flow_of_variable
from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.severity import Severity
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Assigned

# Libraries read these from the environment.
_LIBRARY_SETTINGS = frozenset(
    """
    CUBLAS_WORKSPACE_CONFIG CUDA_LAUNCH_BLOCKING HF_DATASETS_CACHE HF_DATASETS_OFFLINE HF_HOME
    HF_HUB_CACHE HF_HUB_OFFLINE HYDRA_FULL_ERROR JULIA_NUM_THREADS MKL_NUM_THREADS NCCL_DEBUG
    NCCL_IB_DISABLE NCCL_P2P_DISABLE NCCL_SOCKET_IFNAME OMP_NUM_THREADS OPENBLAS_NUM_THREADS
    PYTHONUNBUFFERED PYTORCH_CUDA_ALLOC_CONF TORCH_HOME TRANSFORMERS_CACHE
    TRANSFORMERS_OFFLINE WANDB_API_KEY WANDB_DIR WANDB_DISABLED WANDB_MODE XLA_FLAGS
    XLA_PYTHON_CLIENT_MEM_FRACTION XLA_PYTHON_CLIENT_PREALLOCATE
    """.split()
)
_ONLY_CHANGE_THE_LOG = ("HYDRA_FULL_ERROR", "NCCL_DEBUG", "PYTHONUNBUFFERED")


@job_rule(
    "env/idle-setting", needs=[needs.WHOLE_SCRIPT], explained_by=["shell/broken-continuation"]
)
def idle_setting(job: Job) -> Findings:
    """Only the shell has the variable, so the library that would read it keeps its default."""
    if _may_export_by_other_means(job):
        return
    for assigned in _set_before_the_work(job):
        if flow_of_variable(job, assigned.name).stays_in_the_shell:
            is_often_exported = assigned.name.endswith("_NUM_THREADS")  # Many sites set it to 1.
            is_minor = is_often_exported or assigned.name in _ONLY_CHANGE_THE_LOG
            yield Finding(
                message=f"{assigned.name} is not exported, so no program of the job sees it",
                at=assigned.source.span,
                remedy=Remedy("export it, or take it out"),
                at_most=Severity.ADVICE if is_minor else Severity.WARNING,
                assumes="that neither a module nor the submitting shell exports it",
            )


def _set_before_the_work(job: Job) -> list[Assigned]:
    """The first assignment to each setting."""
    first: dict[str, Assigned] = {}
    found: list[Assigned] = []
    for event in job.trace.events:
        if isinstance(event, Assigned) and event.name in _LIBRARY_SETTINGS:
            first.setdefault(event.name, event)
        elif isinstance(event, Launch) and event.works:
            found = list(first.values())
    return [assigned for assigned in found if _is_in_the_script_itself(job, assigned)]


def _is_in_the_script_itself(job: Job, assigned: Assigned) -> bool:
    """A file such as `.env` is often read by the program too."""
    return assigned.source.origins[0] in job.script.text.origins


def _may_export_by_other_means(job: Job) -> bool:
    """As `export ${!HF_@}` does, whose names are not known."""
    commands = (command.node.words for command in job.trace.commands.values())
    exported = (word for words in commands if words[0].source.chars == "export" for word in words)
    return any(word.source.chars.startswith(("$", '"$', "`")) for word in exported)
