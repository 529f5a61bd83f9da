"""Decides how sure it is that a job fails for what the login node lacks now.

An error stops a job, so it needs proof: nothing can bring the thing in time, and its absence ends
the job or its main work. Short of that there is a doubt. A finding states a slight one as its
assumption, which makes it a warning. With a strong one, nothing is reported.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.login_node.answers import (
    is_submitted_by_a_script,
    login_node_of,
    record_of,
)
from sbatchlint.analysis.login_node.changes import Change, changes
from sbatchlint.core.doubt import Doubt, Weight
from sbatchlint.host.reach import Reach
from sbatchlint.host.walk.record import OnFailure
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import GuardedExit

_START_LATER = ("dependency", "begin", "hold", "reservation")
_STAGE_IN = r"(?m)^#(?:BB|DW|BB_LUA)\s"


class Provenance(Enum):
    """Where such a thing usually comes from. That decides which doubts are strong."""

    WRITTEN = auto()  # A person writes it, as a script.
    INSTALLED = auto()  # It is a module, an environment, a package or a program on PATH.
    PRODUCED = auto()  # Any program may make it, as it may any data or folder.


class Lack(NamedTuple):
    """Something that a job needs, and that is absent or unusable now."""

    provenance: Provenance
    position: int  # So many of the job's events come before it is needed, or 0 for Slurm's own.
    on_failure: OnFailure
    places: Sequence[str]  # To write at one of these real paths would bring it.
    named_by: str  # A command whose words or code match this has to do with it.
    is_vital: bool = False  # Without it, the program that needs it does not start.
    exists: bool = False  # It is there, but cannot be used as it is.
    reach: Reach = Reach.SHARED
    assumes: str = ""  # This is a doubt that only the caller can know of.
    name: str = ""  # A message calls it so.


class Excuse(NamedTuple):
    """A lack is not reported, only because an earlier command may do anything."""

    change: Change
    lack: Lack


def word(name: str) -> str:
    """For `Lack.named_by`."""
    return rf"(?<!\w){re.escape(name)}(?!\w)"


def assumption(job: Job, lack: Lack) -> str | None:
    """What a finding must assume, which is nothing if it is proved. None: do not report it."""
    doubts = list(_doubts(job, lack))
    strong = [doubt for doubt in doubts if doubt.weight is Weight.STRONG]
    if not strong:
        return doubts[0].assumption if doubts else ""
    guessed = [change for change in _earlier(job, lack) if _is_a_guess(change, lack)]
    if len(guessed) == len(strong):
        excuses(job).append(Excuse(guessed[0], lack))
    return None


@fact
def excuses(job: Job) -> list[Excuse]:
    """Those that `assumption` has made so far."""
    return []


def _strong_if(condition: bool) -> Weight:
    return Weight.STRONG if condition else Weight.SLIGHT


def _doubts(job: Job, lack: Lack) -> Iterator[Doubt]:
    yield from _before_the_job(job, lack)
    if lack.assumes:
        yield Doubt(lack.assumes)
    yield from filter(None, (_of_a_change(change, lack) for change in _earlier(job, lack)))
    if any(change.position < lack.position for change in _changes_to_what_was_read(job)):
        yield Doubt("that the files which were read are not replaced", Weight.STRONG)
    for unseen in record_of(job).unseen:
        if unseen.position <= lack.position:
            yield Doubt(unseen.assumption)
    if lack.reach is not Reach.SHARED:
        alike = "that the compute nodes have the same system folders as this one"
        yield Doubt(alike, _strong_if(lack.reach is Reach.UNKNOWN))
    if any(map(_may_end_well, job.trace.events[: lack.position])):
        yield Doubt("that the script does not exit before")
    if lack.on_failure is not OnFailure.STOPS and not _is_for_the_main_work(job, lack):
        is_ready = lack.on_failure is OnFailure.IS_READY
        yield Doubt("that the job cannot do without it", _strong_if(is_ready))


def _before_the_job(job: Job, lack: Lack) -> Iterator[Doubt]:
    submitted = login_node_of(job).submitted
    if submitted and submitted.is_past:
        yield Doubt("that the files have not changed since the job was submitted")
    if is_submitted_by_a_script(job):
        yield Doubt("that the script which submits the job does not provide it", Weight.STRONG)
    for option in job.request.among(*_START_LATER):
        waits_for_work = option.name != "reservation" and lack.provenance is not Provenance.WRITTEN
        stays_absent = f"that it does not appear while the job waits for --{option.name}"
        yield Doubt(stays_absent, _strong_if(waits_for_work))
    if job.request.among("bb", "bbf") or re.search(_STAGE_IN, job.script.text.chars):
        is_data = lack.provenance is Provenance.PRODUCED
        yield Doubt("that the burst buffer does not bring it", _strong_if(is_data))
    if "clusters" in job.request:
        yield Doubt("that the cluster of --clusters has the same files and modules as this node")


def _of_a_change(change: Change, lack: Lack) -> Doubt | None:
    is_of_no_use = change.makes_nothing and not lack.exists
    if not change.is_unknown and (is_of_no_use or not _reaching(change, lack)):
        return None
    is_likely = {
        Provenance.WRITTEN: False,
        Provenance.INSTALLED: change.installs,
        Provenance.PRODUCED: True,
    }[lack.provenance]
    is_strong = is_likely or _is_about(change, lack)
    return Doubt(f"that `{change.command}` does not provide it", _strong_if(is_strong))


def _is_about(change: Change, lack: Lack) -> bool:
    """Whether the command writes to the very place, or names the thing."""
    is_aimed_at_it = any(target.startswith("/") for target in _reaching(change, lack))
    return is_aimed_at_it or bool(re.search(lack.named_by, change.text))


def _is_a_guess(change: Change, lack: Lack) -> bool:
    """Whether the command gives a strong doubt, with nothing to link it to the lack."""
    doubt = _of_a_change(change, lack)
    return doubt is not None and doubt.weight is Weight.STRONG and not _is_about(change, lack)


def _reaching(change: Change, lack: Lack) -> list[str]:
    return [t for t in change.targets if any(_reaches(t, place) for place in lack.places)]


def _earlier(job: Job, lack: Lack) -> list[Change]:
    return [change for change in changes(job) if change.position < lack.position]


@fact
def _changes_to_what_was_read(job: Job) -> list[Change]:
    """After one of these, a script or a setting that the walk has followed may be another."""
    disk = login_node_of(job).disk
    read = [*map(disk.real_path, record_of(job).followed)]
    return [
        change
        for change in changes(job)
        if not change.makes_nothing
        if any(_reaches(aim, path) for aim in change.targets if aim[0] == "/" for path in read)
    ]


def _reaches(target: str, place: str) -> bool:
    """Whether a write there makes the place, a folder above it, or a file in it or of its name."""
    is_at_or_above = fnmatchcase(place, target) or fnmatchcase(place, f"{target.rstrip('/')}/*")
    return is_at_or_above or target.startswith((f"{place}/", f"{place}."))


def _may_end_well(event: object) -> bool:
    """As with `[ -f done ] && exit`, which skips work that has been done."""
    return isinstance(event, GuardedExit) and [w.chars for w in event.argv[1:]] in ([], ["0"])


def _is_for_the_main_work(job: Job, lack: Lack) -> bool:
    """Whether it is vital to the job's last command, or to its only step or launcher."""
    if not lack.is_vital or lack.on_failure is not OnFailure.GOES_ON:
        return lack.is_vital and lack.on_failure is OnFailure.IS_LAST
    later = (event for event in job.trace.events[lack.position :] if isinstance(event, Launch))
    launch = next(later, None)
    may_have_a_fallback = "$?" in job.script.text.chars
    is_the_only_one = launch and job.launches == [launch] and (launch.step or launch.launcher)
    return bool(is_the_only_one) and not may_have_a_fallback
