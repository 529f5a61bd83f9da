"""The variables that a job reads, and that neither it nor the submitting shell sets."""

import re

from sbatchlint.analysis.login_node.answers import (
    is_submitted_by_a_script,
    login_node_of,
    record_of,
)
from sbatchlint.analysis.variables.names import undefined_variables
from sbatchlint.analysis.variables.reads import unprepared_reads
from sbatchlint.core.text import Arg, Kind
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import Entered, Sourced, UnsetRead

# Slurm, bash, an MPI launcher or a site's prolog may set these on the compute node.
_OF_THE_NODE = (
    r"^(?:SLURM|SRUN|CONDA_(?:EXE|PYTHON_EXE)|PBS|BASH|OMPI|PMI|MPI|CUDA|ROCR|GPU_|XDG|HOST|OSTYPE|_)"
    r"|TMP|TEMP|SCR|LOCAL|JOB|RANK|NODE|PFS|SHM|CACHE|^(?:OLDPWD|SHLVL|REPLY|OPTARG|OPTIND)$"
)
_FURTHER_FLAGS = r"(?i)arg|opt|flag|extra|param"


def unset_variables(job: Job) -> list[UnsetRead]:
    """The first read of each whose emptiness would show."""
    has_containers = any(launch.container for launch in job.launches)
    if not record_of(job).knows_all_variables or is_submitted_by_a_script(job) or has_containers:
        return []
    needed = _in_paths_and_values(job)
    # env/undefined-variable knows more about a name that is misspelt or is set too late.
    explained = {one.read.name for one in undefined_variables(job) if one.assigned}
    first_reads: dict[str, UnsetRead] = {}
    for read in unprepared_reads(job):
        would_show = read.stopped_by is not None or (read.name in needed and not read.only_printed)
        if would_show and read.name not in explained and _is_surely_unset(job, read):
            first_reads.setdefault(read.name, read)
    return list(first_reads.values())


def _is_surely_unset(job: Job, read: UnsetRead) -> bool:
    may_be_set = read.name in login_node_of(job).inherited or re.search(_OF_THE_NODE, read.name)
    return read.kind is Kind.UNKNOWN and read.certain and not (may_be_set or read.after_unread_code)


def _in_paths_and_values(job: Job) -> set[str]:
    words = [entered.folder for entered in job.events(Entered)]
    words += [sourced.argv[1] for sourced in job.events(Sourced)]
    for launch in job.launches:
        before = ["", *(word.chars for word in launch.argv)]
        pairs = zip(before, launch.argv, strict=False)
        words += [word for flag, word in pairs if _is_a_path_or_value(word, flag)]
    return {note.name for word in words for note in word.value.holes()}


def _is_a_path_or_value(word: Arg, before: str) -> bool:
    """A word that stands for further flags, or an entry of a list of folders, may well be empty."""
    if ":" in word.chars:
        return False
    if "/" in word.chars or "=" in word.chars:
        return True
    follows_a_flag = before.startswith("--") and "=" not in before
    return follows_a_flag and not re.search(_FURTHER_FLAGS, word.written.chars)
