"""Whether a job may have made a file by the time that it needs it, or is ready to do without."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from sbatchlint.analysis.files.needed_files import needed_files
from sbatchlint.checkout import names
from sbatchlint.checkout.needs import Need, Role
from sbatchlint.checkout.routes import Route, absolute, starts_with, with_defaults
from sbatchlint.commands.invocation import Invocation, invocation_of
from sbatchlint.core.text import HOLE, Arg, Text
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.launch.file_use import FileUse
from sbatchlint.shell.walking.trace import Builtin


def is_tested_for(job: Job, written: Text) -> bool:
    """Whether a condition such as `[ -f file ]` asks for the file, or for its folder."""
    parts = _parts(written)
    return any(_parts(path)[-1] in parts[-2:] for path in job.trace.tested_files)


def may_be_made(job: Job, need: Need, missing: Route) -> bool:
    """`missing` are the parts at the end of the need's route that do not exist beforehand."""
    files = job.context.files
    if files.is_made(need.path):
        return True
    if any(_may_be_written_by(tool, need, missing) for tool in _writing_filters(job, need)):
        return True
    route = files.route(need.path)
    # A command that was itself given this file to read has not made it.
    readers = {other.position for other in needs_like(job, need)}
    return any(
        _names(launch, missing)
        or _fills(job, launch, route)
        or _may_write(launch, need)
        or _has_code_to_write(job, position, missing)
        for position, launch in _earlier(job, need)
        if readers.isdisjoint((position - 1, position))
    )


def needs_like(job: Job, need: Need) -> list[Need]:
    """Every use of the same file in the job."""
    files = job.context.files
    route = files.route(need.path)
    return [other for other in needed_files(job) if files.route(other.path) == route]


def may_be_made_executable(job: Job, need: Need) -> bool:
    calls = (launch.invocation for _, launch in _earlier(job, need))
    operands = (word.value for call in calls if call.tool == "chmod" for word in call.words)
    return any(_may_stand_for(operand, _parts(need.written)[-1]) for operand in operands)


def _may_stand_for(operand: Text, name: str) -> bool:
    """Whether a word of chmod names this file, or may take in files that it does not name."""
    last = _parts(operand)[-1]
    is_recursive = last == "--recursive" or (last.startswith("-") and "R" in last)
    return last == name or is_recursive or not set(last).isdisjoint(f"*?[{{{HOLE}")


def _earlier(job: Job, need: Need) -> Iterator[tuple[int, Launch]]:
    for position, event in enumerate(job.trace.events[: need.position]):
        if isinstance(event, Launch):
            yield position, event


def _writing_filters(job: Job, need: Need) -> Iterator[Invocation]:
    """Such as `sort -o`, or awk with a redirection in its code."""
    earlier = job.trace.events[: need.position]
    tools = (invocation_of(one.argv) for one in earlier if isinstance(one, Builtin) and one.folder)
    return (tool for tool in tools if tool.is_an_exception)


def _may_be_written_by(tool: Invocation, need: Need, missing: Route) -> bool:
    return need.role in (Role.CONFIG, Role.INPUT) or _is_named_in(tool.words, missing)


def _names(launch: Launch, missing: Route) -> bool:
    return not launch.invocation.makes_nothing and _is_named_in(launch.argv[1:], missing)


def _is_named_in(words: Sequence[Arg], missing: Route) -> bool:
    """Whether a word names a missing part, or a file such as a notebook to make it from."""
    stem = names.stem(missing[-1]) + "."
    parts = (part.strip("\"'") for word in words for part in _parts(word.value))
    return any(part in missing or part.startswith(stem) for part in parts)


def _fills(job: Job, launch: Launch, route: Route) -> bool:
    """Whether a command copies or unpacks files that it does not name onto the way to this one."""
    folders = (absolute(folder, launch.folder) for folder in launch.invocation.filled_folders)
    return any(starts_with(route, job.context.files.route(folder)) for folder in folders)


def _may_write(launch: Launch, need: Need) -> bool:
    """A program of the job's own may write a configuration or a shell script for a later step."""
    is_shell_script = names.suffix(need.written.chars) in (".sh", ".bash")
    if need.role not in (Role.CONFIG, Role.INPUT) and not is_shell_script:
        return False
    program = launch.program
    is_own = program.is_python or any(names.is_script(word.chars) for word in program.argv[:2])
    return is_own and launch.works and program.name != need.reader


def _has_code_to_write(job: Job, position: int, missing: Route) -> bool:
    """Whether the Python program of the launch at this position names the file in a string."""
    use = job.trace.events[position - 1]
    code = use.program.file.peek() if isinstance(use, FileUse) and use.program else None
    return re.search(rf"[/\"']{re.escape(missing[-1])}[\"']", code or "") is not None


def _parts(word: Text) -> list[str]:
    return re.split(r"[/=:,\s]", with_defaults(word).chars.rstrip("/"))
