"""Which of a script's defaults, such as `${GPUS:-8}`, stand for the way that it is usually run."""

from collections.abc import Iterable

from sbatchlint.core.text import Kind
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import Default
from sbatchlint.slurm.environment import NEEDS_OPTION

# A login, a site, a module or a launcher sets these, so their defaults are for other machines.
_PROVIDED_PREFIXES = ("SLURM", "PBS_", "CONDA_", "CUDA_", "LD_", "OMPI_", "PMI", "XDG_", "EBROOT")
_PROVIDED = frozenset(
    "HOME HOSTNAME LOCAL_RANK LOCAL_WORLD_SIZE PATH PROJECT PYTHONPATH RANK SCRATCH STORE TEMP TMP "
    "TMPDIR USER VIRTUAL_ENV WORK WORLD_SIZE".split()
)
_SWITCH_VALUES = ("true", "false", "yes", "no")
_MOST_NAMED = 3


def usual_defaults(scripts: Iterable[Job]) -> dict[str, Default]:
    """By name, for the scripts of one file, which were walked without following any."""
    usual: dict[str, Default] = {}
    unusual: set[str] = set()
    for script in scripts:
        # One that chooses a branch is a mode, and the header may be meant for another mode.
        unusual |= script.trace.compared_defaults
        for name, default in script.trace.defaults.items():
            if _is_usual(script, default):
                usual.setdefault(name, default)
            else:
                unusual.add(name)
    return {name: default for name, default in usual.items() if name not in unusual}


def _is_usual(script: Job, default: Default) -> bool:
    name = default.name
    if default.value.chars.lower() in _SWITCH_VALUES:
        return False
    if default.by_option or name.isdigit():
        return True
    if name in NEEDS_OPTION:
        # If the header gives no option at all, they all come from the command line.
        return default.kind is Kind.ABSENT and bool(script.request.all)
    is_provided = name in _PROVIDED or name.startswith(_PROVIDED_PREFIXES)
    return not is_provided and "export-file" not in script.request


def assumption_about(names: Iterable[str]) -> str:
    """As it reads after the word "assuming"."""
    shown = [f"${name}" if name.isdigit() else name for name in sorted(names)]
    if len(shown) == 1:
        return f"that {shown[0]} keeps its default"
    if not shown or len(shown) > _MOST_NAMED:
        return "that the script's variables keep their defaults"
    return f"that {', '.join(shown[:-1])} and {shown[-1]} keep their defaults"
