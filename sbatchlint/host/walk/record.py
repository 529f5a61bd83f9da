"""What a walk on the login node has noted. The host/ rules word their findings from it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sbatchlint.checkout.needs import Need, OnFailure
from sbatchlint.core.text import Text
from sbatchlint.host.modules.refusal import ModuleRefusal
from sbatchlint.host.python.conda import EnvironmentSearch
from sbatchlint.shell.walking.trace import OutsideEvent, UnsetRead


class UnloadedModule(NamedTuple):
    word: Text
    refusal: ModuleRefusal
    folders: list[str]  # These were searched.
    own_variable: str | None  # The job exports this one, and the module command was not given it.
    position: int
    on_failure: OnFailure


class AbsentEnvironment(NamedTuple):
    word: Text
    lookup: EnvironmentSearch
    position: int
    on_failure: OnFailure


class AbsentProgram(NamedTuple):
    word: Text
    similar: str | None
    environment: str | None  # This is the folder of the environment that is active.
    folders: list[str]  # These were searched.
    position: int


class Unseen(NamedTuple):
    """Something happens whose effects the walk cannot see, and that leaves no event of its own."""

    position: int
    assumption: str  # A later finding holds only if this is so.


class Interpreter(NamedTuple):
    """The Python that runs a program."""

    prefix: str
    folders: list[str]  # These are on PYTHONPATH.
    variables: dict[str, str]  # These decide where else it looks.
    synced_by: str | None = None  # This command may change its packages just before it starts.


@dataclass(eq=False, repr=False)
class LoginNodeRecord(OutsideEvent):
    """Only what is certain to be reached is noted. A position counts the job's events."""

    on_failure: dict[int, OnFailure] = field(default_factory=dict)
    opened: list[Need] = field(default_factory=list)
    followed: set[str] = field(default_factory=set)  # The walk relies on what these paths hold now.
    unseen: list[Unseen] = field(default_factory=list)
    # After each of these commands, the module command is not asked and PATH may be unknown.
    lost_track: list[tuple[int, Text]] = field(default_factory=list)
    # `uv run` and its like bring their environment up to date, and leave no event of their own.
    installers: dict[int, str] = field(default_factory=dict)
    modules: list[UnloadedModule] = field(default_factory=list)
    environments: list[AbsentEnvironment] = field(default_factory=list)
    programs: list[AbsentProgram] = field(default_factory=list)
    interpreters: dict[int, Interpreter | None] = field(default_factory=dict)
    # For a launch: its command's file, and how a Python would be set up if that starts one.
    commands: dict[int, tuple[str, Interpreter]] = field(default_factory=dict)
    inherits_all: bool = True
    sees_all_assignments: bool = True  # Nothing has run that may set variables unseen.
    unset_reads: set[UnsetRead] = field(default_factory=set)  # those from while that was so
    demands: list[UnsetRead] = field(default_factory=list)  # These are written as `${name:?}`.

    @property
    def knows_all_variables(self) -> bool:
        return self.inherits_all and self.sees_all_assignments

    def forget_events(self, first: int) -> None:
        """A loop's turn is walked again, and other events take these positions."""
        for by_position in (self.on_failure, self.installers, self.interpreters, self.commands):
            for position in [position for position in by_position if position >= first]:
                del by_position[position]
