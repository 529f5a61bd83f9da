"""What a job's commands may change on disk. One with no signature may change anything."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.checkout.routes import absolute
from sbatchlint.commands.invocation import Invocation, invocation_of
from sbatchlint.commands.signatures import Effects, WordRole
from sbatchlint.core.text import HOLE, Kind, Text, computed
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, SrunCall, Submission
from sbatchlint.launch.file_use import FileUse
from sbatchlint.shell.reading.tree import Unparsed
from sbatchlint.shell.walking.trace import Builtin, Redirection

_INSTALLING = r"install|(?:develop|sync|create|build|download|add|update|setup|bootstrap)(?![a-z])"
_CHANGED = (WordRole.WRITES, WordRole.REMOVES, WordRole.SETS_RIGHTS)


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
    if isinstance(event, Builtin) and invocation_of(event.argv).is_an_exception:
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
    invocation, name = launch.invocation, launch.name
    if [word.chars for word in invocation.words] in (["--version"], ["-V"]):
        return None
    targets = tuple(_pattern(job, path) for path in _targets(job, invocation, launch.folder))
    waits_for_something = name == "sleep" and launch.repeated
    has_other_paths = launch.container and targets
    if invocation.effects is Effects.NAMED and not (waits_for_something or has_other_paths):
        sets_rights = bool(invocation.values(WordRole.SETS_RIGHTS))
        return Change(position, name, targets, makes_nothing=sets_rights) if targets else None
    code = _code_of(job, launch, position)
    installs = (
        launch.program.may_start_anything
        or invocation.effects is Effects.INSTALLS
        or any(re.match(_INSTALLING, word.value.after_last("/").chars) for word in launch.argv)
        or re.search(r"\bpip\b", code)
    )
    text = " ".join([*(word.chars for word in launch.argv), code])
    return Change(position, name, targets, is_unknown=True, installs=bool(installs), text=text)


def _code_of(job: Job, launch: Launch, position: int) -> str:
    if launch.program.inline_code:
        return launch.program.inline_code.chars
    use = job.trace.events[position - 1]
    return (use.program.file.peek() or "") if isinstance(use, FileUse) and use.program else ""


def _targets(job: Job, invocation: Invocation, folder: Text) -> Iterator[Text]:
    """The paths that a tool changes, by its signature."""
    paths = invocation.values(*_CHANGED, WordRole.FILLS)
    if invocation.effects is Effects.NAMED and (unsure := invocation.values(WordRole.UNKNOWN)):
        # Any of them may be written, also with a suffix as a backup is, or be linked into here.
        here = [computed("./") + path.after_last("/") for path in unsure]
        paths += [*unsure, *(path + computed("*") for path in unsure), *here]
    yield from (absolute(path, folder) for path in paths)
    for destination in invocation.values(WordRole.DESTINATION):
        place = absolute(destination, folder)
        is_a_folder = login_node_of(job).disk.is_folder(place.chars)
        for source in invocation.values(WordRole.COPIES):
            yield place + computed("/") + source.after_last("/") if is_a_folder else place


def _pattern(job: Job, path: Text) -> str:
    chars = re.sub(r"\[.*?\]|\{.*?\}", "*", path.chars)
    for note in path.holes():
        chars = chars.replace(HOLE, "[0-9]*" if note.kind is Kind.NUMBER else "*", 1)
    disk = login_node_of(job).disk
    return disk.real_path(chars) if chars.startswith("/") else os.path.normpath(chars)
