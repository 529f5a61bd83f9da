"""Whether something that is absent now may be there by the time that a job needs it.

One query answers this for the checkout and for the login node's disk.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import NamedTuple

from sbatchlint.analysis.files.changes import Change, FileSystem, changes
from sbatchlint.checkout.routes import with_defaults
from sbatchlint.core.doubt import Doubt, Weight, doubt_if
from sbatchlint.core.text import Text
from sbatchlint.job.model import Job


class Provenance(Enum):
    """Where such a thing usually comes from. That decides which commands may well make it."""

    WRITTEN = auto()  # A person writes it, as a program.
    GENERATED = auto()  # The job's own code may write it too, as a configuration.
    INSTALLED = auto()  # It is a module, an environment, a package or a program on PATH.
    PRODUCED = auto()  # Any program may make it, as it may any data or folder.


class Lack(NamedTuple):
    """Something that a job needs, and that is absent or unusable now."""

    file_system: FileSystem
    provenance: Provenance
    position: int  # So many of the job's events come before it is needed, or 0 for Slurm's own.
    places: Sequence[str]  # To write at one of these would bring it. See `FileSystem.place`.
    in_words: str = ""  # A command whose words match this has to do with it.
    in_code: str = ""  # So has one whose code matches this.
    exists: bool = False  # It is there, but cannot be used as it is.
    reader: str = ""  # A program does not write what it has to read itself.


class Maker(NamedTuple):
    """An earlier command that may bring what is lacking."""

    change: Change
    is_likely: bool  # Commands of its kind make things of this kind.
    is_about_it: bool  # It writes to the very place, or names the thing.

    @property
    def doubt(self) -> Doubt:
        weight = Weight.STRONG if self.is_likely or self.is_about_it else Weight.SLIGHT
        return Doubt(f"that `{self.change.command}` does not provide it", weight)


def word(name: str) -> str:
    """For `Lack.in_words` and `Lack.in_code`."""
    return rf"(?<!\w){re.escape(name)}(?!\w)"


def makers(job: Job, lack: Lack) -> Iterator[Maker]:
    """Without any, it is sure to be absent still."""
    may_lack_a_folder = lack.provenance is Provenance.PRODUCED
    for change in changes(job, lack.file_system):
        if change.position >= lack.position:
            continue
        brings = is_at if change.makes_only_files and may_lack_a_folder else reaches
        reaching = [one for one in change.targets if any(brings(one, at) for at in lack.places)]
        if change.is_unknown or (reaching and (lack.exists or not change.makes_nothing)):
            is_aimed_at_it = any(target.startswith("/") for target in reaching)
            yield Maker(change, _is_likely(change, lack), is_aimed_at_it or _names(change, lack))


def _is_likely(change: Change, lack: Lack) -> bool:
    return {
        Provenance.WRITTEN: False,
        Provenance.GENERATED: change.own_program not in ("", lack.reader),
        Provenance.INSTALLED: change.installs,
        Provenance.PRODUCED: True,
    }[lack.provenance]


def _names(change: Change, lack: Lack) -> bool:
    searches = ((lack.in_words, change.words), (lack.in_code, change.code))
    return any(pattern and re.search(pattern, text) for pattern, text in searches)


def is_at(target: str, place: str) -> bool:
    return fnmatchcase(place, target)


def reaches(target: str, place: str) -> bool:
    """Whether a write there makes the place, or a file in it or of its name."""
    return is_at(target, place) or target.startswith((f"{place}/", f"{place}."))


def if_tested_for(job: Job, written: Text) -> list[Doubt]:
    """A condition such as `[ -f file ]` or `ls *.sh` may ask for the file, or for its folder."""
    last_two = _parts(written)[-2:]
    asked = {_parts(path)[-1] for path in job.trace.tested_files} - {"*"}
    is_tested = any(part == name or fnmatchcase(part, name) for part in last_two for name in asked)
    return doubt_if(is_tested, "that the script's own test does not see to it", Weight.STRONG)


def _parts(path: Text) -> list[str]:
    return re.split(r"[/=:,\s]", with_defaults(path).chars.rstrip("/"))
