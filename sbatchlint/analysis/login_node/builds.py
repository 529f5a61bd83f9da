"""The build of the framework that a GPU job imports, against the GPUs that the job can get."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.files.changes import FileSystem
from sbatchlint.analysis.files.presence import Lack, Provenance
from sbatchlint.analysis.files.python_programs import line_of
from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.analysis.login_node.proof import Claim
from sbatchlint.analysis.resources.gpu_models import chosen_models
from sbatchlint.analysis.resources.gpu_use import is_told_to_use_cpus
from sbatchlint.checkout import limits
from sbatchlint.checkout.needs import OnFailure, Role
from sbatchlint.cluster.gpus import CAPABILITIES, platform_of
from sbatchlint.core.doubt import Doubt, not_on_the_command_line
from sbatchlint.core.text import Span, Text
from sbatchlint.host.python.builds import FRAMEWORKS, Build, build_of
from sbatchlint.host.python.layout import site_folders, user_folders
from sbatchlint.host.python.packages import importable_names, names_in
from sbatchlint.host.walk.record import Interpreter
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.launch.file_use import FileUse
from sbatchlint.programs.capabilities import starts_unknown_commands
from sbatchlint.programs.failing_imports import files_of
from sbatchlint.programs.imports import PythonProgram, imports_in
from sbatchlint.programs.python.syntax import tree_of
from sbatchlint.programs.sure_imports import imports_at_the_start

# To import one of these is to import that framework.
_FRAMEWORK_OF = {
    **{name: name for name in FRAMEWORKS},
    **dict.fromkeys("torchvision lightning pytorch_lightning accelerate timm".split(), "torch"),
    **dict.fromkeys("flax optax equinox haiku numpyro".split(), "jax"),
}
# These are installed for a GPU's sake, and other libraries use them unseen.
_ONLY_FOR_GPUS = frozenset("cupy pycuda pyopencl cudf cuml tensorrt ctranslate2 warp".split())
# These can use a GPU without any of the frameworks.
_MAY_USE_GPUS = _ONLY_FOR_GPUS.union(
    """
    cuda numba xgboost lightgbm catboost onnxruntime faiss llama_cpp openmm taichi mxnet paddle
    tinygrad mlx dynet mujoco dm_control habitat_sim isaacgym sapien pyrender moderngl OpenGL bpy
    mitsuba open3d lammps hoomd gpu4pyscf qiskit_aer pennylane cudaq nvidia ollama ctypes
    """.split()
)


class UnfitBuild(NamedTuple):
    program: Text  # This is the word that names the script or the module.
    first_import: Span | None
    prefix: str
    build: Build
    unfit: set[str]  # It cannot use these of the job's models. A build for CPUs needs none named.
    fit: set[str]


class _Run(NamedTuple):
    position: int
    use: FileUse
    interpreter: Interpreter


def unfit_build(job: Job) -> tuple[UnfitBuild, Claim] | None:
    """The first one, if nothing else in the job may be what the GPUs are for."""
    request = job.request
    if not any(request.gpus(option.name) != 0 for option in request.gpu_options):
        return None
    runs = _runs_in_one_environment(job)
    return next((found for run in runs for found in _unfit_for(job, run, runs)), None)


def _runs_in_one_environment(job: Job) -> list[_Run]:
    """Empty, unless they are all the work that the job does."""
    if not all(map(_is_plain_python, job.launches)):
        return []
    runs = []
    for position, event in enumerate(job.trace.events):
        if isinstance(event, FileUse) and event.reader == "python":
            interpreter = record_of(job).interpreters.get(position)
            if interpreter is None:
                return []
            runs.append(_Run(position, event, interpreter))
    return runs if len({run.interpreter.prefix for run in runs}) == 1 else []


def _is_plain_python(launch: Launch) -> bool:
    return launch.program.is_python and not launch.container and not is_told_to_use_cpus(launch)


def _unfit_for(job: Job, run: _Run, runs: list[_Run]) -> Iterator[tuple[UnfitBuild, Claim]]:
    node, (position, use, interpreter) = login_node_of(job), run
    if use.program is None or not use.certain:
        return
    if starts_unknown_commands(use.program.file.peek() or ""):
        return  # The GPUs may be for one of those.
    installed = importable_names(interpreter.prefix, node.disk, interpreter.variables)
    beside = names_in(interpreter.folders, node.disk)
    if installed is None or beside is None:
        return
    installed |= beside
    builds = {name: _build(job, run, name, installed) for name in FRAMEWORKS if name in installed}
    for made in imports_at_the_start(use.program, installed) if builds else ():
        framework = _FRAMEWORK_OF.get(made.statement.package, "")
        is_own = use.program.import_path.find(made.statement.package)
        build = builds.get(framework) if made.is_sure and not is_own else None
        if build is None or not _is_unfit(job, build):
            continue
        others = {name for name, other in builds.items() if not (other and _is_unfit(job, other))}
        # Keras and its like choose among the frameworks that are installed.
        is_a_stand_by = _is_for_other_devices(job, build) and others | (_ONLY_FOR_GPUS & installed)
        if is_a_stand_by or any(_may_import(one.use, others | _MAY_USE_GPUS) for one in runs):
            return
        line, (unfit, fit) = line_of(made.importer, made.statement.line), _sorted_models(job, build)
        found = UnfitBuild(use.written, line, interpreter.prefix, build, unfit, fit)
        yield found, _claim(job, position, found)


def _build(job: Job, run: _Run, framework: str, installed: set[str]) -> Build | None:
    disk, prefix = login_node_of(job).disk, run.interpreter.prefix
    of_the_user = names_in(user_folders(prefix, disk, run.interpreter.variables), disk)
    if of_the_user is None or any(name.startswith(framework) for name in of_the_user):
        return None
    folders = [*run.interpreter.folders, *site_folders(prefix, disk)]
    return build_of(framework, folders, installed, disk)


def _sorted_models(job: Job, build: Build) -> tuple[set[str], set[str]]:
    """Those of the job's models that the build cannot use, and those that it may."""
    known = {model for model in chosen_models(job).models if platform_of(model)}
    unfit = {model for model in known if not _may_run_on(build, model)}
    return unfit, known - unfit


def _may_run_on(build: Build, model: str) -> bool:
    if build.platform is not platform_of(model):
        return False
    capability = CAPABILITIES.get(model)
    return capability is None or build.oldest <= capability <= (build.newest or capability)


def _is_unfit(job: Job, build: Build) -> bool:
    if build.platform is None:
        return True
    unfit, _ = _sorted_models(job, build)
    may_avoid_them = job.request.open or job.request.among("nodelist", "exclude", "reservation")
    return bool(unfit) and (unfit == chosen_models(job).models or not may_avoid_them)


def _is_for_other_devices(job: Job, build: Build) -> bool:
    unfit, _ = _sorted_models(job, build)
    return build.platform is None or build.platform not in map(platform_of, unfit)


def _may_import(use: FileUse, libraries: set[str]) -> bool:
    if use.program is None:
        is_a_module = use.role is Role.MODULE and use.written.known
        return not is_a_module or use.written.chars.partition(".")[0] in libraries
    names = _all_imports(use.program)
    return names is None or any(_FRAMEWORK_OF.get(name, name) in libraries for name in names)


def _all_imports(program: PythonProgram) -> set[str] | None:
    """Also those in functions and branches of the project's modules. None if it is not known."""
    names, files = set(), [program.file]
    for file in files:
        tree = tree_of(file)
        if tree is None or len(files) > limits.IMPORTED_MODULES:
            return None
        for statement in (found for part in ast.walk(tree) for found in imports_in(part)):
            names.add(statement.package)
            files += [f for f in files_of(statement, file, program.import_path) if f not in files]
    return names


def _claim(job: Job, position: int, found: UnfitBuild) -> Claim:
    node, doubts = login_node_of(job), list[Doubt]()
    if found.build.platform and job.profile and job.eligible.models:
        doubts += job.profile.doubts
    if found.fit and "constraint" not in job.request and node.submitted is None:
        doubts.append(not_on_the_command_line("constraint"))
    places = [node.disk.real_path(found.prefix)]
    lack = Lack(FileSystem.LOGIN_NODE, Provenance.INSTALLED, position, places, exists=True)
    reach = node.view.reach(found.prefix)
    return Claim(found.build.library, lack, OnFailure.STOPS, reach=reach, doubts=doubts)
