"""What a job's commands may change on disk. One that is not listed here may change anything."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.checkout.routes import absolute
from sbatchlint.checkout.tools import filled_folder
from sbatchlint.core.text import HOLE, Kind, Text, computed
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, SrunCall, Submission
from sbatchlint.launch.file_use import FileUse
from sbatchlint.shell.reading.tree import Unparsed
from sbatchlint.shell.walking.trace import Builtin, Redirection

_WRITE_NOTHING = frozenset(
    """
    bc clear date deactivate df diff dig du file free getent grep host hostname id ifconfig ip
    jobstats jq ldd ls lscpu lsof md5sum mktemp netstat nproc nslookup nvidia-smi paste ping
    printenv ps rocm-smi sacct scontrol seff sinfo squeue ss sstat stat sync top type ulimit uname
    uptime whereis whoami
    """.split()
)
# These write nothing if their arguments start so.
_ONLY_SHOW = {
    "conda": r"list|info|env list|shell|deactivate",
    "mamba": r"list|info|env list|shell|deactivate",
    "micromamba": r"list|info|env list|shell|deactivate",
    "git": (
        r"(?!.*--output)(?:-C \S+ |--no-pager )*"
        r"(?:branch|describe|diff|log|rev-parse|show|status)"
    ),
    "pip": r"check|freeze|list|show",
    "pip3": r"check|freeze|list|show",
}
# These write nothing unless one of their arguments has this in it.
_WRITE_IF = {
    "awk": r"printf?\b[^;}]*[>|]|getline|system|^-[fi]",
    "find": r"^-(?:exec|ok|fp|fls|delete)",
    "sed": r"(?:^|[\s;{}/$\dgp])[wWe](?:\s|$)|^-f|^-i.|^--in-place=",
    "sort": r"^-\w*o|^--o",
    "uniq": r"^[^-]",
}
_CHANGE_RIGHTS = ("chmod", "chown")
_CHANGE_THEIR_OPERANDS = (*_CHANGE_RIGHTS, "mkdir", "rm", "rmdir", "touch")
_COPIERS = ("cp", "ln", "mv", "rsync", "sbcast", "scp")
_ARCHIVERS = ("tar", "unzip")
_PACKAGE_MANAGERS = (
    r"pip[0-9.x]*|uvx?|\w*conda|\w*mamba|poetry|pixi|pdm|pipenv|hatch|spack|eb|npm|cargo|go"
    r"|v(?:irtual)?env|c?make|ninja|git"
)
_INSTALLING = r"install|(?:develop|sync|create|build|download|add|update|setup|bootstrap)(?![a-z])"
# With one of these flags, a copy need not be at the last operand, or keep its source's name.
_UNUSUAL_COPY = (
    r"-[a-zA-Z]*[tTRbn]|--(?:target|no-target|no-deref|relative|parents|backup|log-file)"
)


class Change(NamedTuple):
    position: int  # So many of the job's events come before it.
    command: str
    targets: tuple[str, ...] = ()  # It writes at or below these paths. A `*` stands for anything.
    is_unknown: bool = False  # It may write anywhere else, too.
    installs: bool = False  # It may well add programs, packages, environments or modules.
    makes_nothing: bool = False  # It only changes the rights to its targets.
    text: str = ""  # This has its words, and its code as far as that was read.


@fact
def changes(job: Job) -> list[Change]:
    found = [change for at in range(len(job.trace.events)) if (change := _change_at(job, at))]
    installers = record_of(job).installers.items()
    return [*found, *(Change(at, name, is_unknown=True, installs=True) for at, name in installers)]


def _change_at(job: Job, position: int) -> Change | None:
    event = job.trace.events[position]
    if isinstance(event, Launch):
        return _of_a_program(job, event, position)
    if isinstance(event, Redirection) and not event.path.written.chars.startswith(">("):
        return Change(position, f"> {event.path.value.shown}", (_pattern(job, event.absolute),))
    if isinstance(event, Builtin) and _writes_after_all([word.value for word in event.argv]):
        text = " ".join(word.chars for word in event.argv)
        return Change(position, event.argv[0].chars, is_unknown=True, text=text)
    if isinstance(event, SrunCall) and event.step.request.among("bcast", "prolog", "task-prolog"):
        return Change(position, "srun", ("*",))
    if isinstance(event, Submission):
        return Change(position, event.word.chars, is_unknown=True, installs=True)
    if isinstance(event, Unparsed):
        return Change(position, "the line that was not read", ("*",))
    return None


def _of_a_program(job: Job, launch: Launch, position: int) -> Change | None:
    words = [word.value for word in launch.argv]
    name, arguments = launch.name, " ".join(word.chars for word in launch.program.argv[1:])
    only_shows = arguments in ("--version", "-V") or (
        name in _ONLY_SHOW and re.match(_ONLY_SHOW[name], arguments)
    )
    writes_nothing = name in _WRITE_NOTHING or (name in _WRITE_IF and not _writes_after_all(words))
    if only_shows or writes_nothing:
        return None
    if name == "sleep" and not launch.repeated:  # In a loop, it waits for something to appear.
        return None
    targets = tuple(_pattern(job, path) for path in _targets(job, words, launch.folder))
    if name in (*_CHANGE_THEIR_OPERANDS, *_COPIERS, *_ARCHIVERS) and not launch.container:
        return Change(position, name, targets, makes_nothing=name in _CHANGE_RIGHTS)
    code = _code_of(job, launch, position)
    installs = (
        launch.program.may_start_anything
        or re.fullmatch(_PACKAGE_MANAGERS, name)
        or any(re.match(_INSTALLING, word.after_last("/").chars) for word in words)
        or re.search(r"\bpip\b", code)
    )
    text = " ".join([*(word.chars for word in words), code])
    return Change(position, name, targets, is_unknown=True, installs=bool(installs), text=text)


def _writes_after_all(words: list[Text]) -> bool:
    pattern = _WRITE_IF.get(words[0].after_last("/").chars)
    return pattern is not None and any(re.search(pattern, word.chars) for word in words[1:])


def _code_of(job: Job, launch: Launch, position: int) -> str:
    if launch.program.inline_code:
        return launch.program.inline_code.chars
    use = job.trace.events[position - 1]
    return (use.program.file.peek() or "") if isinstance(use, FileUse) and use.program else ""


def _targets(job: Job, words: list[Text], folder: Text) -> Iterator[Text]:
    """The paths that an everyday tool writes, by its command line."""
    name = words[0].after_last("/").chars
    operands = [word for word in words[1:] if not word.chars.startswith("-")]
    if name in _COPIERS:
        yield from _copies(job, words, operands, folder)
    elif name in _CHANGE_THEIR_OPERANDS:
        yield from (absolute(operand, folder) for operand in operands)
    elif filled := filled_folder(words):
        yield absolute(filled, folder)
        yield from (absolute(operand, folder) for operand in operands if name in _ARCHIVERS)


def _copies(job: Job, words: list[Text], operands: list[Text], folder: Text) -> Iterator[Text]:
    ends_in_two_operands = operands[-2:] == words[-2:]
    if len(operands) == 1:  # `ln -s path` makes its link in the working folder.
        operands, ends_in_two_operands = [*operands, computed(".")], True
    if not ends_in_two_operands or any(re.match(_UNUSUAL_COPY, word.chars) for word in words):
        values = (word.after_last("=") for word in words if word.chars.startswith("--"))
        yield from (absolute(path, folder) + computed("*") for path in (*operands, *values))
        yield from (absolute(path, folder) for path in operands)
        return
    destination = absolute(operands[-1], folder)
    is_a_folder = login_node_of(job).disk.is_folder(destination.chars)
    for source in operands[:-1]:
        yield destination + computed("/") + source.after_last("/") if is_a_folder else destination


def _pattern(job: Job, path: Text) -> str:
    chars = re.sub(r"\[.*?\]|\{.*?\}", "*", path.chars)
    for note in path.holes():
        chars = chars.replace(HOLE, "[0-9]*" if note.kind is Kind.NUMBER else "*", 1)
    disk = login_node_of(job).disk
    return disk.real_path(chars) if chars.startswith("/") else os.path.normpath(chars)
