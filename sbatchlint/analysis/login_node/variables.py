"""The variables that a job reads, and that neither it nor the submitting shell sets."""

import re

from sbatchlint.analysis.login_node.answers import (
    is_submitted_by_a_script,
    login_node_of,
    record_of,
)
from sbatchlint.analysis.variables.names import undefined_variables
from sbatchlint.analysis.variables.reads import is_surely_provided, unprepared_reads
from sbatchlint.core.text import Arg, Kind
from sbatchlint.host.walk import start_up
from sbatchlint.host.walk.inheritance import is_set_anew
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import Entered, Sourced, UnsetRead

# Slurm, bash, an MPI launcher or a site's prolog may set these on the compute node.
_OF_THE_NODE = (
    r"^(?:SLURM|SRUN|CONDA_(?:EXE|PYTHON_EXE)|PBS|BASH|OMPI|PMI|MPI|CUDA|ROCR|GPU_|XDG|HOST|OSTYPE|_)"
    r"|TMP|TEMP|SCR|LOCAL|JOB|RANK|NODE|PFS|SHM|CACHE"
    r"|^(?:OLDPWD|SHLVL|REPLY|OPT(?:ARG|IND|ERR)|EPOCH(?:SECONDS|REALTIME)|MACHTYPE|GROUPS|HISTCMD)$"
    r"|^(?:COMP_WORDBREAKS|DIRSTACK|FUNCNAME|IFS|PIPESTATUS|PS4|SHELL|SHELLOPTS|TERM)$"
)
# A variable of such a name is often meant to stay empty.
_OPTIONAL = r"(?i)suffix|postfix|resume|debug|verbose|dry_?run|(?:^|_)tag$"
_FURTHER_FLAGS = r"(?i)arg|opt|flag|extra|param"


def unset_variables(job: Job) -> list[UnsetRead]:
    """The first read of each whose emptiness would show."""
    has_containers = any(launch.container for launch in job.launches)
    record = record_of(job)
    if not record.unset_reads or is_submitted_by_a_script(job) or has_containers:
        return []
    needed = _in_paths_and_values(job)
    # env/undefined-variable knows more about a name that is misspelt or is set too late.
    explained = {one.read.name for one in undefined_variables(job) if one.assigned}
    first_reads: dict[str, UnsetRead] = {}
    showing = (
        read
        for read in unprepared_reads(job)
        if read.stopped_by or (read.name in needed and not read.only_printed)
    )
    for read in (*record.demands, *showing):
        if read.name not in explained and _is_surely_unset(job, read):
            first_reads.setdefault(read.name, read)
    return [read for name, read in first_reads.items() if not _may_be_provided(job, name)]


def _is_surely_unset(job: Job, read: UnsetRead) -> bool:
    is_seen_in_full = read in record_of(job).unset_reads and not read.after_unread_code
    return read.kind is Kind.UNKNOWN and read.certain and is_seen_in_full


def _may_be_provided(job: Job, name: str) -> bool:
    """By the compute node, by the submitting shell, or by a fresh login that takes its place."""
    node = login_node_of(job)
    if name not in node.inherited:
        return bool(re.search(_OF_THE_NODE, name))
    if record_of(job).inherits_all or is_set_anew(name) or is_surely_provided(name):
        return True
    return name == "PATH" or start_up.may_set(node, name)


def _in_paths_and_values(job: Job) -> set[str]:
    words = [entered.folder for entered in job.events(Entered)]
    words += [sourced.argv[1] for sourced in job.events(Sourced)]
    for launch in job.launches:
        before = ["", *(word.chars for word in launch.argv)]
        pairs = zip(before, launch.argv, strict=False)
        words += [word for flag, word in pairs if _is_a_path_or_value(word, flag)]
    names = {note.name for word in words for note in word.value.holes()}
    return {name for name in names if not re.search(_OPTIONAL, name)}


def _is_a_path_or_value(word: Arg, before: str) -> bool:
    """A word that stands for further flags, or an entry of a list of folders, may well be empty."""
    if ":" in word.chars:
        return False
    if "/" in word.chars or "=" in word.chars:
        return True
    follows_a_flag = before.startswith("--") and "=" not in before
    return follows_a_flag and not re.search(_FURTHER_FLAGS, word.written.chars)
