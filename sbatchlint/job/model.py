"""A job: its header, its allocation, and what its script does with that. build.py makes one."""

import os.path
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from sbatchlint.checkout.files import Files
from sbatchlint.cluster.fit import Eligible
from sbatchlint.cluster.profile import Profile
from sbatchlint.core.source import Source, Sources
from sbatchlint.core.text import Span, Text
from sbatchlint.job.submit_scripts import GivenAtSubmission
from sbatchlint.job.text.damage import Repaired
from sbatchlint.launch.events import Launch, Software, SoftwareAction, Submission
from sbatchlint.launch.software import activation
from sbatchlint.shell.reading.sharing import SharedStatements
from sbatchlint.shell.reading.tree import Block, Unparsed
from sbatchlint.shell.walking.trace import Event, Sourced, Trace, Turns
from sbatchlint.slurm.allocation import Allocation
from sbatchlint.slurm.getopt import Dialect, Mistake
from sbatchlint.slurm.header import Header
from sbatchlint.slurm.ignored import Ignored
from sbatchlint.slurm.request import Request
from sbatchlint.slurm.versions import Versions

if TYPE_CHECKING:
    from sbatchlint.host.node import LoginNode

E = TypeVar("E", bound=Event)


class LimitReached(NamedTuple):
    """A limit that kept a part of a file from being checked."""

    what: str
    at: Span | None


class Scenario(NamedTuple):
    """What a reading takes for granted, although it is not known."""

    defaults: frozenset[str] = frozenset()  # These variables keep their defaults.
    branch: Turns = ()  # This one is taken.


class Context(NamedTuple):
    """What the jobs of one file have in common."""

    files: Files
    dialect: Dialect
    profile: "Profile | None"
    limits_reached: list[LimitReached]
    statements: SharedStatements
    scenario: Scenario = Scenario()
    node: "LoginNode | None" = None  # Only `--here`, `--submit` and `--job` know it.


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Job:
    """A script as Slurm would run it."""

    script: Repaired
    context: Context
    submission: Submission | None  # the command line that submits it, if that is known
    given_at_submission: GivenAtSubmission  # by the submit scripts, if no submission is known
    is_job: bool  # If not, it runs outside Slurm, and may submit jobs.
    fragment: bool  # It is a piece of a script, so anything may stand around it.
    wrapped: bool  # It is a command that was given at submission, and has no file or header.
    tree: Block
    comments: list[Text]
    header: Header
    ignored: list[Ignored]
    components: list[Request]  # several for a heterogeneous job
    mistakes: list[Mistake]  # in the header and on the command line
    eligible: Eligible
    whole_nodes: bool
    allocation: Allocation
    trace: Trace
    # What analysis/ has concluded so far.
    facts: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @property
    def request(self) -> Request:
        return self.components[0]

    @property
    def sources(self) -> Sources:
        return self.context.files.sources

    @property
    def versions(self) -> Versions:
        return self.context.dialect.versions

    @property
    def profile(self) -> "Profile | None":
        return self.context.profile

    @property
    def first_command(self) -> Text:
        """The line at which the header ends; empty if the script has no command."""
        return self.script.text[self.header.end :].first_line()

    def events(self, kind: type[E]) -> list[E]:
        """Those of one kind, in order. All who ask get the same list, so never change it."""
        return self._events_by_kind.get(kind, [])

    @cached_property
    def _events_by_kind(self) -> dict[type, list[Any]]:
        by_kind: dict[type, list[Event]] = defaultdict(list)
        for event in self.trace.events:
            by_kind[type(event)].append(event)
        return by_kind

    def position(self, launch: Launch) -> int:
        """The number of events before it."""
        return self._positions[launch]

    @cached_property
    def _positions(self) -> dict[Launch, int]:
        return {one: at for at, one in enumerate(self.trace.events) if isinstance(one, Launch)}

    def word_naming(self, source: Source) -> Span | None:
        """The place where the script names another file."""
        name = os.path.basename(source.path)
        at = self.script.text.chars.find(name)
        return self.script.text[at : at + len(name)].span if at >= 0 else None

    @cached_property
    def launches(self) -> list[Launch]:
        """Those that do real work, in order."""
        return [launch for launch in self.events(Launch) if launch.works]

    @cached_property
    def timeline(self) -> list[Software | Launch]:
        """Changes to the software environment among the commands, in order."""
        events = (activation(e) if isinstance(e, Sourced) else e for e in self.trace.events)
        return [event for event in events if isinstance(event, Software | Launch)]

    @cached_property
    def modules(self) -> list[Software]:
        """Those that the script loads."""
        return [event for event in self.events(Software) if event.action is SoftwareAction.LOAD]

    @cached_property
    def unparsed(self) -> list[Unparsed]:
        never_reached = [node for node in self.tree.statements if isinstance(node, Unparsed)]
        return list(dict.fromkeys([*self.events(Unparsed), *never_reached]))
