"""Every path, known in full, that a job is certain to use and is not ready to do without."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.files.needed_files import needed_files
from sbatchlint.analysis.files.opened_files import program_needs, tool_needs
from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.analysis.login_node.binds import on_the_host
from sbatchlint.analysis.script.commands import copies_files
from sbatchlint.checkout.needs import Need, OnFailure, Role
from sbatchlint.checkout.routes import absolute
from sbatchlint.commands.guessing import FILE_SUFFIX, is_input_data
from sbatchlint.commands.invocation import invocation_of
from sbatchlint.commands.signatures import WordRole
from sbatchlint.core.text import Span, Text, computed
from sbatchlint.host.walk import containers
from sbatchlint.job.model import Job
from sbatchlint.launch.events import INDEX_FOLDERS, Launch
from sbatchlint.launch.file_use import FileUse
from sbatchlint.shell.walking.trace import Builtin, Redirection

_INTERPRETERS = ("python", "bash", "sh", "dash", "zsh", "Rscript", "R", "julia")
_STAGE_IN = ("cp", "rsync", "tar", "unzip")
NO_FILE = "none"  # For --input, --output and --error, Slurm takes this for /dev/null.


@fact
def wanted_paths(job: Job) -> list[Need]:
    """In the order of the script."""
    record = record_of(job)
    wanted = list(_of_the_request(job))
    for need in filter(None, (_outside_its_container(job, one) for one in _of_events(job))):
        on_failure = record.on_failure.get(need.position, OnFailure.GOES_ON)
        if on_failure is not OnFailure.IS_READY:
            wanted.append(need._replace(on_failure=on_failure))
    sourced = {need.path.chars for need in needed_files(job) if need.role is Role.SOURCED}
    wanted += (need for need in record.opened if need.path.chars not in sourced)
    return sorted(filter(_is_one_known_path, wanted), key=lambda need: need.position)


def _outside_its_container(job: Job, need: Need) -> Need | None:
    event = job.trace.events[need.position]
    container = event.container if isinstance(event, FileUse | Launch) else None
    return on_the_host(job, need, container) if container else need


def _is_one_known_path(need: Need) -> bool:
    """The walk does not expand a glob, and a word with a blank may be several."""
    is_plain = not re.search(r"[*?\[{\n\0]|^-$|://", need.written.chars)
    return bool(need.written) and need.path.known is not None and is_plain


def _of_the_request(job: Job) -> Iterator[Need]:
    """Without the folder of `--chdir`, Slurm starts the job in /tmp."""
    folder = computed(login_node_of(job).folder)
    if job.submission and job.submission.folder:
        folder = job.submission.folder
    for option in job.request.among("chdir"):
        if option.value and "$" not in option.chars and option.chars[0] != "~":
            chosen = absolute(option.value, folder)
            yield Need(Role.FOLDER, option.value, chosen, 0)
        folder = absolute(option.value or folder, folder)
    named = list(containers.of_pyxis(job.request))
    named += [(Role.INPUT, o.value) for o in job.request.among("input") if o.value]
    for role, written in named:
        if not re.search("[%$~]", written.chars) and written.chars.lower() != NO_FILE:
            yield Need(role, written, absolute(written, folder), 0, on_failure=OnFailure.STOPS)


def _of_events(job: Job) -> Iterator[Need]:
    yield from _opened(job)
    for need in needed_files(job):
        if need.certain and not need.takes_default and need.role is not Role.MODULE:
            yield need._replace(role=Role.ARGUMENT) if _may_be_no_script(need) else need
    for position, event in enumerate(job.trace.events):
        if isinstance(event, Redirection) and event.certain:
            yield from _folder_of(Need(Role.OUTPUT, event.path.value, event.absolute, position))
        elif isinstance(event, Launch) and event.certain and not _may_fail(job, event):
            for role, value in _inputs(event):
                yield Need(role, value, absolute(value, event.folder), position)


def _opened(job: Job) -> Iterator[Need]:
    """What the table, or a program's own code, says that a command opens."""
    for position, event in enumerate(job.trace.events):
        if not isinstance(event, Launch | Builtin) or not event.certain:
            continue
        for need in _opened_by(job, event, position):
            if need.role is not Role.OUTPUT:
                yield from () if _may_be_the_log(job, need) else (need,)
            elif not (need.path.known and login_node_of(job).disk.is_file(need.path.chars)):
                yield from _folder_of(need)


def _opened_by(job: Job, command: Launch | Builtin, position: int) -> Iterable[Need]:
    if isinstance(command, Builtin):
        if command.folder is None or command.argv[0].span in _silenced(job):
            return ()
        return tool_needs(invocation_of(command.argv), command.folder, position)
    if command.invocation.tool == "git":  # It makes a clone's parents.
        return ()
    if command.program.is_python:
        return () if command.container else program_needs(job, command, position)
    if _may_fail(job, command):
        return ()
    needs = tool_needs(command.invocation, command.folder, position)
    looks_elsewhere = any(name in command.environment for name in INDEX_FOLDERS)
    return (need for need in needs if not (need.role is Role.PREFIX and looks_elsewhere))


def _may_fail(job: Job, launch: Launch) -> bool:
    return not launch.works and launch.start.span in _silenced(job)


@fact
def _silenced(job: Job) -> set[Span | None]:
    """The commands whose errors are kept out of the log, as if their author expects some."""
    return {
        command.argv[0].span
        for command in job.trace.commands.values()
        for redirect in command.node.redirects
        if command.argv and (redirect.descriptor == "2" or redirect.operator.startswith("&"))
    }


def _may_be_the_log(job: Job, need: Need) -> bool:
    """Slurm makes that before the script starts."""
    names = (log.chars.rpartition("/")[2] for log in job.request.among("output", "error"))
    name = need.path.after_last("/").chars
    return any(fnmatchcase(name, re.sub(r"%\d*\w", "*", pattern)) for pattern in names)


def _may_be_no_script(need: Need) -> bool:
    """Any other program may take a script's name for its output, and a launcher for a recipe's."""
    is_surely_a_file = need.reader in _INTERPRETERS and re.search(FILE_SUFFIX, need.written.chars)
    return need.role is Role.PROGRAM and not is_surely_a_file


def _folder_of(output: Need) -> Iterator[Need]:
    """The file's own name is often not known, as it holds the job's number."""
    written, path = output.written, output.path
    name = len(written) - written.chars.rfind("/")
    if name < len(written):
        yield output._replace(written=written[:-name], path=path[:-name])


def _inputs(launch: Launch) -> Iterator[tuple[Role, Text]]:
    """The data that a job's own program is given, or that a tool copies or unpacks for it."""
    invocation = launch.invocation
    if launch.works:
        yield from (
            (Role.ARGUMENT, one.value) for one in invocation.arguments if is_input_data(one)
        )
    elif invocation.tool in _STAGE_IN:
        sources = invocation.values(WordRole.COPIES)
        # A path with a colon is on another machine, and unzip adds a suffix that is left out.
        is_remote = any(":" in word.chars for word in invocation.words)
        suffix = ".zip" if invocation.tool == "unzip" else ""
        role = Role.COPIED if copies_files(launch) else Role.INPUT
        yield from ((role, one) for one in sources if one.chars.endswith(suffix) and not is_remote)
