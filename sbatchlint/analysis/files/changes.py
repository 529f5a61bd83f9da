"""What a job's commands may do to files. One with no signature may do anything."""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.checkout import names
from sbatchlint.checkout.routes import absolute, shown
from sbatchlint.commands.invocation import Invocation, invocation_of
from sbatchlint.commands.signatures import Effects, WordRole
from sbatchlint.core.text import HOLE, Kind, Text, computed
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, SrunCall, Submission
from sbatchlint.launch.file_use import FileUse
from sbatchlint.launch.world import is_software_set_up
from sbatchlint.shell.reading.tree import Unparsed
from sbatchlint.shell.walking.trace import Builtin, Edited, Redirection, Sourced

_INSTALLING = r"install|(?:develop|sync|create|build|download|add|update|setup|bootstrap)(?![a-z])"
_GLOB = r"\[.*?\]|\{.*?\}"
_ALL_BELOW = computed("/*")
_MOST_LINKS = 100


class FileSystem(Enum):
    """Where a job's paths are looked up."""

    CHECKOUT = auto()
    LOGIN_NODE = auto()

    def place(self, job: Job, path: Text) -> str:
        """One spelling for each path. That of a checkout names an unknown part, as in `/$HOME`."""
        if self is FileSystem.LOGIN_NODE:
            return login_node_of(job).disk.real_path(path.chars)
        return "/" + shown(job.context.files.route(path)).lstrip("/")

    def patterns(self, job: Job, path: Text) -> list[str]:
        """The places that a path may be. A `*` stands for anything."""
        chars = re.sub(_GLOB, "*", path.chars)
        if self is FileSystem.CHECKOUT:
            # A variable at the start is one folder wherever it stands, though it may be any.
            aimed = self.place(job, path[:1] + computed(chars[1:].replace(HOLE, "*")))
            return [aimed, os.path.normpath(chars.replace(HOLE, "*"))]
        for note in path.holes():
            chars = chars.replace(HOLE, "[0-9]*" if note.kind is Kind.NUMBER else "*", 1)
        return [self.place(job, computed(chars)) if chars[:1] == "/" else os.path.normpath(chars)]

    def is_folder(self, job: Job, path: Text) -> bool:
        if self is FileSystem.LOGIN_NODE:
            return login_node_of(job).disk.is_folder(path.chars)
        return bool(job.context.files.folders(path))


class Change(NamedTuple):
    position: int  # So many of the job's events come before it.
    command: str
    targets: tuple[str, ...] = ()  # It writes at these patterns.
    is_unknown: bool = False  # It may write anywhere else, too.
    installs: bool = False  # It may well add programs, packages, environments or modules.
    folders: tuple[str, ...] = ()  # It makes these, and puts nothing into them.
    makes_nothing: bool = False  # It only changes the rights to its targets.
    makes_only_files: bool = False  # It makes none of the folders above its targets.
    words: str = ""
    code: str = ""  # as far as that was read
    own_program: str = ""  # the name of the job's own code that it runs


@fact
def changes(job: Job, files: FileSystem) -> list[Change]:
    found = (_change_at(job, position, files) for position in range(len(job.trace.events)))
    installers = record_of(job).installers.items() if files is FileSystem.LOGIN_NODE else ()
    installs = (Change(at, name, is_unknown=True, installs=True) for at, name in installers)
    every = sorted([*filter(None, found), *installs], key=lambda change: change.position)
    if files is FileSystem.CHECKOUT:
        return every
    return list(_with_folders_filled(_with_links_followed(every)))


def _with_links_followed(every: list[Change]) -> Iterator[Change]:
    """What is written through a link that the job makes lands at another place."""
    links: list[str] = []
    for change in every:
        if any(fnmatchcase(target, link) for link in links for target in change.targets):
            change = change._replace(targets=(*change.targets, "*"))
        if change.command == "ln":
            links = [*links, *change.targets][-_MOST_LINKS:]
        yield change


def _with_folders_filled(every: Iterator[Change]) -> Iterator[Change]:
    """A job makes a folder in order to fill it, which the next unknown command may well do."""
    unfilled: list[str] = []
    for change in every:
        unfilled += change.folders
        if change.is_unknown:
            change = change._replace(targets=(*change.targets, *(f"{one}/*" for one in unfilled)))
            unfilled = []
        yield change


def _change_at(job: Job, position: int, files: FileSystem) -> Change | None:
    event = job.trace.events[position]
    if isinstance(event, Launch):
        return _of_a_program(job, event, position, files)
    if isinstance(event, Redirection) and not event.path.written.chars.startswith(">("):
        change = Change(position, f"> {event.path.value.shown}")
        return _with_text_files(job, change, [event.absolute], files)
    if isinstance(event, Edited):
        words = " ".join(word.chars for word in event.argv)
        change = Change(position, event.argv[0].chars, makes_only_files=True, words=words)
        return _with_text_files(job, change, event.paths, files)
    if isinstance(event, Builtin) and invocation_of(event.argv).is_an_exception:
        # Such as `sort -o`, or awk with a redirection in its code.
        name, words = event.argv[0].chars, " ".join(word.chars for word in event.argv)
        return Change(position, name, is_unknown=True, words=words, own_program=name)
    if isinstance(event, SrunCall) and event.step.request.among("bcast", "prolog", "task-prolog"):
        return Change(position, "srun", ("*",))
    if isinstance(event, Submission):
        return Change(position, event.word.chars, is_unknown=True, installs=True)
    if isinstance(event, Sourced) and not event.read and files is FileSystem.LOGIN_NODE:
        is_unknown = not is_software_set_up(event.argv[1])
        return Change(position, event.argv[1].value.shown, is_unknown=True) if is_unknown else None
    if isinstance(event, Unparsed):
        return Change(position, "the line that was not read", ("*",))
    return None


def _with_text_files(job: Job, change: Change, paths: list[Text], files: FileSystem) -> Change:
    """The change with these as its targets."""
    targets = tuple(pattern for path in paths for pattern in files.patterns(job, path))
    # A text file named *.pth adds folders to Python's path, and so may bring any package.
    installs = any(path.chars.endswith(".pth") for path in paths)
    return change._replace(targets=targets, is_unknown=installs, installs=installs)


def _of_a_program(job: Job, launch: Launch, position: int, files: FileSystem) -> Change | None:
    invocation, name, program = launch.invocation, launch.name, launch.program
    if [word.chars for word in invocation.words] in (["--version"], ["-V"]):
        return None
    paths = _targets(job, invocation, launch.folder, files)
    targets = tuple(pattern for path in paths for pattern in files.patterns(job, path))
    words = " ".join(word.chars for word in launch.argv)
    named = invocation.values(WordRole.MAKES_FOLDER)
    named += [path[: path.chars.find("/..")] for path in named if "/.." in path.chars]
    made = (absolute(path, launch.folder) for path in named)
    folders = tuple(pattern for path in made for pattern in files.patterns(job, path))
    targets += (*folders, *(above for folder in folders for above in _unknown_parents(folder)))
    change = Change(position, name, targets, folders=folders, words=words)
    waits_for_something = name == "sleep" and launch.repeated
    has_other_paths = launch.container and targets
    if invocation.effects is Effects.NAMED and not (waits_for_something or has_other_paths):
        sets_rights = bool(invocation.values(WordRole.SETS_RIGHTS))
        return change._replace(makes_nothing=sets_rights) if targets else None
    code = _code_of(job, launch, position)
    installs = (
        program.may_start_anything
        or invocation.effects is Effects.INSTALLS
        or any(re.match(_INSTALLING, word.value.after_last("/").chars) for word in launch.argv)
        or re.search(r"\bpip\b", code)
    )
    is_own = program.is_python or any(names.is_script(word.chars) for word in program.argv[:2])
    own_program = program.name if is_own and launch.works else ""
    return change._replace(
        is_unknown=True, installs=bool(installs), code=code, own_program=own_program
    )


def _unknown_parents(folder: str) -> list[str]:
    """`mkdir -p runs/$name/logs` may make any folder in runs."""
    parents = map(str, PurePosixPath(folder).parents) if folder.startswith("/") else ()
    return [parent for parent in parents if "*" in parent]


def _code_of(job: Job, launch: Launch, position: int) -> str:
    if launch.program.inline_code:
        return launch.program.inline_code.chars
    use = job.trace.events[position - 1]
    return (use.program.file.peek() or "") if isinstance(use, FileUse) and use.program else ""


def _targets(job: Job, invocation: Invocation, folder: Text, files: FileSystem) -> Iterator[Text]:
    """The paths that a tool changes, by its signature, and all below them."""
    paths = invocation.values(WordRole.WRITES, WordRole.SETS_RIGHTS, WordRole.FILLS)
    if files is FileSystem.LOGIN_NODE:  # What is in the way there may be removed.
        paths += invocation.values(WordRole.REMOVES)
        paths += invocation.values(WordRole.COPIES) if invocation.tool == "mv" else []
    if invocation.effects is Effects.NAMED and (unsure := invocation.values(WordRole.UNKNOWN)):
        # Any of them may be written, also with a suffix as a backup is, or be linked into here.
        here = [computed("./") + path.after_last("/") for path in unsure]
        paths += [*unsure, *(path + computed("*") for path in unsure), *here]
    for destination in invocation.values(WordRole.DESTINATION):
        is_a_folder = files.is_folder(job, absolute(destination, folder))
        sources = invocation.values(WordRole.COPIES)
        names_them = is_a_folder and not invocation.is_an_exception
        copies = [destination + computed("/") + source.after_last("/") for source in sources]
        paths += copies if names_them else [destination]
    paths += [path + _ALL_BELOW for path in paths]
    return (absolute(path, folder) for path in paths)
