"""The lines after which a file, a module or a package may be missing without a finding."""

from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.files.needed_files import needed_files
from sbatchlint.analysis.login_node import software
from sbatchlint.analysis.login_node.answers import record_of
from sbatchlint.analysis.login_node.packages import missing_packages
from sbatchlint.analysis.login_node.paths import missing_paths
from sbatchlint.analysis.login_node.proof import guessed_maker
from sbatchlint.core.text import Span
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, Software, SoftwareAction, Submission
from sbatchlint.shell.walking.trace import Builtin, Edited, Entered, Event, Redirection, Sourced

_LOOKED_UP = (SoftwareAction.LOAD, SoftwareAction.CONDA)


class LostCheck(NamedTuple):
    position: int  # So many of the job's events come before it.
    at: Span | None
    what: str


def lost_software(job: Job) -> LostCheck | None:
    """The first such line, as the later ones follow from it. So does all after a refused module."""
    record, events = record_of(job), job.trace.events
    if not record.lost_track or record.modules:
        return None
    position, command = record.lost_track[0]
    if not any(map(_needs_software, events[position - 1 :])):
        return None
    # An environment's own scripts are named by no word, so the line that activates it stands in.
    nearby = (e for e in events[position - 1 : position + 1] if isinstance(e, Sourced | Software))
    at = command.span or next(map(_place_of, nearby), None)
    what = f"`{command.shown}` was not followed, so a module or package may be missing from here on"
    return LostCheck(position - 1, at, what)


def _needs_software(event: Event) -> bool:
    if isinstance(event, Launch):
        return event.program.is_python and not event.container
    return isinstance(event, Software) and event.action in _LOOKED_UP


def lost_folders(job: Job) -> Iterator[LostCheck]:
    """Each `cd` to an unknown folder, from which the job then needs a file."""
    events = job.trace.events
    entered = [(at, e.folder) for at, e in enumerate(events) if isinstance(e, Entered)]
    unknown = [(at, folder) for at, folder in entered if folder.value.known is None]
    for need in needed_files(job) if unknown else ():
        earlier = [(at, folder) for at, folder in unknown if at < need.position]
        if earlier and need.written.known and need.path.known is None:
            position, folder = earlier[-1]
            what = f"this folder is not known, so `{need.written.chars}` was not looked for"
            yield LostCheck(position, folder.span, what)


def excused_lacks(job: Job) -> Iterator[LostCheck]:
    """Each command that is taken to provide something, only because it may do anything."""
    searches = (software.missing_modules, software.missing_environments, software.missing_programs)
    claims = [missing.claim for missing in missing_paths(job)]
    claims += (claim for search in (missing_packages, *searches) for _, claim in search(job))
    for claim in claims:
        change = guessed_maker(job, claim)
        if change and (at := _place_of(job.trace.events[change.position])):
            what = f"`{claim.name}` is missing now, but `{change.command}` may provide it"
            yield LostCheck(change.position, at, what)


def _place_of(event: Event) -> Span | None:
    if isinstance(event, Launch | Builtin | Edited | Sourced):
        return event.argv[0].span
    if isinstance(event, Redirection):
        return event.path.span
    return event.word.span if isinstance(event, Software | Submission) else None
