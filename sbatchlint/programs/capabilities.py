"""What the text and the imports of a whole program allow it to do. A "no" here is certain."""

import re

from sbatchlint.programs.facts import ProgramFacts
from sbatchlint.programs.python.survey import Survey

# These neither look at Slurm nor set a rank or an address, and stay on one node and one GPU.
_PLAIN_LIBRARIES = frozenset(
    """
    torch torchvision torchaudio numpy scipy pandas matplotlib sklearn tqdm yaml PIL cv2 h5py einops
    timm wandb tensorboardX datasets tokenizers safetensors seaborn skimage networkx sympy numba
    click typer tyro rich loguru requests joblib statsmodels pyarrow polars typing_extensions
    Bio albumentations cartopy easydict gymnasium huggingface_hub imageio jinja2 kornia librosa
    mpl_toolkits mpmath netCDF4 nibabel nltk packaging plotly prettytable pycocotools pydantic pylab
    pysam rasterio rdkit regex sentencepiece soundfile tabulate tiktoken torch_geometric
    torch_scatter torchinfo torchmetrics torchsummary torchtext xarray
    """.split()
)
_SET_NO_RANKS = _PLAIN_LIBRARIES | {"jax", "flax", "optax"}
_START_WORK_ELSEWHERE = """
    ray dask distributed dask_jobqueue dask_mpi submitit parsl mpi4py pyspark ipyparallel scoop
    paramiko fabric simple_slurm nemo_run torchx charm4py legate deepspeed.launcher
    """.split()
_JOIN_COPIES = """
    mpi4py horovod petsc4py dolfin dolfinx fenics firedrake gpaw lammps pymultinest schwimmbad
    torch.distributed jax.distributed deepspeed accelerate transformers lightning pytorch_lightning
    ignite idr_torch mpi4jax
    """.split()
_HANDLE_SIGNALS = "signal lightning pytorch_lightning submitit".split()
_RUNS_COMMANDS = ("subprocess", "os.system", "os.popen", "os.exec")
_REMOTE_COMMANDS = ("srun", "ssh", "mpirun", "mpiexec", "pdsh")
_LOCAL_TOOLS = "nvidia-smi|rocm-smi|git|hostname|mkdir|cp|mv|rm|ls|tar|unzip|wget|pip|free|ffmpeg"
_ANY_COMMAND = (
    r"from subprocess |subprocess as |(?:subprocess\.\w+|os\.(?:system|popen|exec\w*))"
    rf"\((?![\s\[]*f?['\"](?:{_LOCAL_TOOLS})\b)"
)
_LAUNCHERS_RANK = ('"RANK', "'RANK", '"LOCAL_RANK', "'LOCAL_RANK")
_HIDES_CODE = ("importlib", "__import__", "exec(", "runpy", "ctypes")
_SETS_ENVIRONMENT = (
    r"environ\[[^\]]*\]\s*=(?!=)|environ\.(?:update|setdefault|pop)|del os\.environ|environ\b *="
)
_SEVERAL_GPUS = """
    Parallel parallel distributed device_count device_map set_device VISIBLE_DEVICES
    multiprocessing concurrent threading devices device_id cuda.device( gpu_id gpus GPUS
    """.split()
_NAMES_A_GPU = r"cuda:(?!0\b)|\.cuda\((?!\)|non_blocking)|cuda['\"] *,\s*\w+\)|\.to\(\d"
_SEVERAL_DEVICES = r"[a-z0-9]_device\b(?!\()|device_?\d"
_TELLS_COPIES_APART = """
    SLURM rank RANK Rank environ getenv hostname getpid uuid platform.node uname tempfile lock Lock
    random seed socket sqlite O_EXCL distributed wandb time.time datetime
    """.split()
# With none of these, only random numbers and the clock can tell one copy from another.
_KNOWS_ITS_COPY = """
    SLURM getenv hostname getpid uuid platform.node uname flock lockf Lock socket sqlite O_EXCL
    distributed wandb.agent
    """.split()


def capabilities_of(survey: Survey) -> ProgramFacts:
    """The facts that hold for every command line."""
    is_plain = _is_plain(survey)
    may_know_its_copy = survey.mentions(*_KNOWS_ITS_COPY) or survey.count("environ", r"\benviron\b")
    return ProgramFacts(
        is_read_in_full=_is_read_in_full(survey),
        reaches_other_nodes=_reaches_other_nodes(survey),
        uses_mpi_or_groups=survey.imports(*_JOIN_COPIES) or survey.mentions(".distributed", "MPI"),
        reads_its_rank=survey.mentions("PROCID", "LOCALID", "NODEID", "VISIBLE_DEVICES"),
        reads_only_slurms_rank=survey.mentions("PROCID") and not survey.mentions(*_LAUNCHERS_RANK),
        handles_signals=survey.imports(*_HANDLE_SIGNALS),
        copies_are_alike=is_plain and not survey.mentions(*_TELLS_COPIES_APART),
        copies_differ_by_chance=is_plain and not may_know_its_copy,
    )


def _is_read_in_full(survey: Survey) -> bool:
    return survey.complete and not survey.mentions(*_HIDES_CODE)


def _is_plain(survey: Survey) -> bool:
    has_plain_libraries = survey.libraries <= _PLAIN_LIBRARIES
    return has_plain_libraries and _is_read_in_full(survey) and not survey.mentions(*_RUNS_COMMANDS)


def _reaches_other_nodes(survey: Survey) -> bool:
    """An unknown command in the program's own file counts, and a helper's if it names a way."""
    if survey.imports(*_START_WORK_ELSEWHERE) or any("launcher" in n for n in survey.imported):
        return True
    if survey.main not in survey.texts:  # It is too large to be read.
        return True
    runs_a_script = survey.mentions(*_RUNS_COMMANDS) and starts_unknown_commands(survey.own_text)
    names_a_way = survey.matches(_REMOTE_COMMANDS, rf"\b(?:{'|'.join(_REMOTE_COMMANDS)})\b")
    return runs_a_script or (names_a_way and survey.mentions(*_RUNS_COMMANDS))


def starts_unknown_commands(code: str) -> bool:
    """Others than git, nvidia-smi and their like."""
    return re.search(_ANY_COMMAND, re.sub(r"#.*", "", code)) is not None


def may_set_ranks(survey: Survey) -> bool:
    """Whether it may set RANK, MASTER_ADDR and their like for itself."""
    has_only_known_code = survey.complete and survey.libraries <= _SET_NO_RANKS
    assigns = survey.count("environ", _SETS_ENVIRONMENT) > 0
    return assigns or survey.mentions("putenv", "load_dotenv") or not has_only_known_code


def may_choose_gpus(survey: Survey) -> bool:
    return survey.mentions("VISIBLE_DEVICES") or not survey.complete


def may_hide_slurm(survey: Survey) -> bool:
    """Whether it may keep Lightning from seeing the job's tasks."""
    changes_a_variable = r"""SLURM_\w+['"]\]\s*=(?!=)|(?:del |pop\(|unsetenv\().*SLURM"""
    removes_any = survey.mentions("environ.pop", "del os.environ") and survey.mentions("SLURM")
    names_an_environment = survey.count("Environment", r"[A-Za-z]Environment\b") > 0
    return removes_any or names_an_environment or survey.count("SLURM", changes_a_variable) > 0


def uses_one_gpu(survey: Survey) -> bool:
    if not _is_plain(survey) or not survey.imports("torch") or survey.mentions(*_SEVERAL_GPUS):
        return False
    names_a_gpu = survey.matches(("cuda", ".to("), _NAMES_A_GPU)
    return not names_a_gpu and not survey.count("device", _SEVERAL_DEVICES)
