"""What a file holds when a launch opens it, and what may have changed it by then."""

import posixpath
import re
from typing import NamedTuple

from sbatchlint.analysis.files.changes import FileSystem
from sbatchlint.analysis.files.needed_files import needed_files
from sbatchlint.analysis.files.presence import Lack, Provenance, makers, word
from sbatchlint.checkout.routes import absolute
from sbatchlint.commands.signatures import WordRole
from sbatchlint.core.doubt import Doubt, Weight
from sbatchlint.core.text import Text, computed
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.launch.file_use import FileUse


class Content(NamedTuple):
    text: Text
    doubts: list[Doubt]


def content_for(job: Job, launch: Launch, path: Text) -> Content | None:
    """Of a file of the project, of the job's copy of one, or of one that the job has written."""
    files, events = job.context.files, job.trace.events
    position, text = job.position(launch), files.read(path)
    if text is None or not files.is_made(path):
        copied = _of_a_copy(job, position, path)
        if text is None or (copied and copied.text is text):
            return copied
        return Content(text, _if_changed(job, position, path))
    # The walk knows only what its redirections leave in the file at the end of the job.
    changes = [one.change for one in makers(job, _lack(job, len(events), path)) if one.is_about_it]
    others = [change for change in changes if change.position != position]
    is_final = all(one.command.startswith(">") and one.position < position for one in others)
    return Content(text, []) if is_final else None


def _of_a_copy(job: Job, position: int, path: Text) -> Content | None:
    """Many a job copies its input to a scratch folder, and works there."""
    name = path.after_last("/")
    earlier = [one.change for one in makers(job, _lack(job, position, path)) if one.is_about_it]
    copy = job.trace.events[earlier[0].position] if len(earlier) == 1 else None
    if not isinstance(copy, Launch) or not copy.certain or name.known is None:
        return None
    sources = copy.invocation.values(WordRole.COPIES)
    alike = [absolute(one, copy.folder) for one in sources if one.after_last("/").same(name)]
    text = job.context.files.read(alike[0]) if len(alike) == 1 else None
    if text is None or job.context.files.is_made(alike[0]):
        return None
    return Content(text, _if_changed(job, earlier[0].position, alike[0]))


def if_made_for(job: Job, launch: Launch, relative: str) -> list[Doubt]:
    """For a file that a Python program finds by itself. `relative` starts at the project's root."""
    path = _path_beside_program(job, launch, relative)
    return _if_changed(job, job.position(launch), path) if path else []


def start_of(job: Job, launch: Launch) -> FileUse | None:
    """The event with the project's Python program that a launch runs."""
    use = job.trace.events[job.position(launch) - 1]
    return use if isinstance(use, FileUse) and use.program else None


def _path_beside_program(job: Job, launch: Launch, relative: str) -> Text | None:
    """How the job would name a file of the project, by the way in which it names its program."""
    position = job.position(launch) - 1
    start = start_of(job, launch)
    need = next((one for one in needed_files(job) if one.position == position), None)
    if start is None or start.program is None:
        return None
    program = need.path if need else absolute(start.written, start.folder)
    way = posixpath.relpath(f"/{relative}", f"/{start.program.file.relative}")
    return program + computed(f"/{way}")


def _if_changed(job: Job, position: int, path: Text) -> list[Doubt]:
    changes = (one.change for one in makers(job, _lack(job, position, path)) if one.is_about_it)
    return [Doubt(f"that `{one.command}` does not write it", Weight.STRONG) for one in changes][:1]


def _lack(job: Job, position: int, path: Text) -> Lack:
    name = path.after_last("/").chars
    places = [FileSystem.CHECKOUT.place(job, path)]
    in_code = rf"""[/"']{re.escape(name)}["']"""
    return Lack(FileSystem.CHECKOUT, Provenance.WRITTEN, position, places, word(name), in_code)
