"""A file that a job needs, as its script names it."""

from enum import Enum, auto
from typing import NamedTuple

from sbatchlint.core.text import HOLE, Text


class Role(Enum):
    """What the job does with the file."""

    PROGRAM = auto()  # An interpreter runs it.
    COMMAND = auto()  # It is started directly, so it needs its run bit.
    MODULE = auto()  # `python -m` runs it.
    SOURCED = auto()
    INPUT = auto()  # A launcher or a tool that we know opens it, just as it is named.
    CONFIG = auto()  # An argument of the job's own program, which may look for it anywhere.


class Need(NamedTuple):
    role: Role
    reader: str  # The name of the command that opens it.
    written: Text  # The value in the script, with each `${NAME:-default}` at its default.
    path: Text  # It is absolute, or starts with a hole. For a module, it is the module's file.
    takes_default: bool
    in_container: bool  # It may be a path inside an image.
    certain: bool  # No unknown condition stands before the command.
    position: int  # The number of the job's events that come before it.

    @property
    def is_relative(self) -> bool:
        return self.written.chars[:1] not in ("/", HOLE)
