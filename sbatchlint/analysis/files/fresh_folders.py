"""Whether a folder is there in time for what a job writes into it.

A fresh folder has the job's id in its name, so that only the job itself can make it.
"""

import posixpath

from sbatchlint.checkout.git import is_ignored
from sbatchlint.checkout.tree import EntryKind, upwards
from sbatchlint.core.text import Kind, Text
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Event, Redirection

_JOB_IDS = frozenset({"SLURM_JOB_ID", "SLURM_JOBID", "SLURM_ARRAY_JOB_ID"})


def first_write_to_an_unmade_folder(job: Job) -> Redirection | None:
    """The search ends at the first command that may make such a folder."""
    if _log_makes_a_folder(job):
        return None
    for position, event in enumerate(job.trace.events):
        if isinstance(event, Redirection) and _goes_into_a_fresh_folder(event):
            return None if _after_unread_code(job, position) else event
        if _may_make_one(event):
            return None
    return None


def _after_unread_code(job: Job, position: int) -> bool:
    commands = job.trace.commands.values()
    return any(
        command.after_unread_code and command.events_before <= position for command in commands
    )


def _log_makes_a_folder(job: Job) -> bool:
    """From 23.02 on, Slurm makes the folder of the log."""
    logs = job.request.among("output", "error")
    return any("%" in option.chars.rpartition("/")[0] for option in logs)


def _goes_into_a_fresh_folder(redirection: Redirection) -> bool:
    """Elsewhere than below the submit folder, a site's prolog often makes one for each job."""
    path = redirection.absolute
    folder = path[: max(0, path.chars.rfind("/"))]
    return path[:1].has(Kind.SUBMIT_DIR) and _holds_the_id(folder)


def _may_make_one(event: Event) -> bool:
    if not isinstance(event, Launch):
        return False
    values = [word.value for word in event.argv]
    return event.works or any(_holds_the_id(value) or value.has(Kind.UNKNOWN) for value in values)


def _holds_the_id(text: Text) -> bool:
    return any(note.name in _JOB_IDS for note in text.holes())


def may_be_in_the_project(job: Job, folder: str) -> bool:
    """Whether a folder that the header names may exist where the job is submitted.

    One that git ignores is most likely there in the author's own copy.
    """
    location = job.context.files.location
    if location is None or folder.startswith("/"):
        return True
    script = location.script
    starts = upwards(posixpath.dirname(script.relative))
    names = [posixpath.normpath(posixpath.join(start, folder)) for start in starts]
    if any(script.checkout.entry(name) is not EntryKind.ABSENT for name in names):
        return True
    return any(is_ignored(script.checkout, f"{name}/log") for name in names)
