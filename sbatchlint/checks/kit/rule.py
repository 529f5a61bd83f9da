"""What a rule is: a generator of findings, under the decorator for its subject."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from sbatchlint.analysis.requests import requests_of
from sbatchlint.checks.kit.needs import Prerequisite
from sbatchlint.core.doubt import Doubt, Harm
from sbatchlint.core.text import Span
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, SrunCall

Check = TypeVar("Check")
Part = TypeVar("Part")
Label = tuple[Span | None, str]
Change = tuple[Span | None, str]  # A span of None is a change that cannot be made here.


class Remedy(NamedTuple):
    """How to put it right. It becomes a fix if every change can be made."""

    title: str
    changes: Sequence[Change] = ()
    safe: bool = False  # Only one thing can have been meant, and nothing else changes.


@dataclass(kw_only=True, eq=False, repr=False)
class Finding:
    """The engine turns it into a `Diagnostic`."""

    message: str
    at: Span | None
    remedy: Remedy
    label: str = ""  # what to write under `at`
    related: Sequence[Label] = ()
    harm: Harm = Harm.FATAL  # It is given where this case does less than the rule's page says.
    doubts: Sequence[Doubt] = ()
    about: object = None  # the part of the job that it concerns, if not the rule's own subject
    fault: str = ""  # A rule gives one finding at a place, unless they name different faults.

    @property
    def spans(self) -> list[Span]:
        """Every place that takes part."""
        return [span for span in (self.at, *(span for span, _ in self.related)) if span]


Findings = Iterator[Finding]


class Rule(NamedTuple):
    name: str
    subjects: Callable[[Job], Iterable[Any]]  # the parts of a job that it looks at
    check: Callable[[Job, Any], Findings]
    needs: Sequence[Prerequisite]
    explained_by: Sequence[str]  # A finding of these, on the same part of the job, is the cause.
    on_by_default: bool
    judges_any_script: bool = False  # also one that is no job, such as a submit script

    def applies_to(self, script: Job) -> bool:
        """A piece of a manual that is no job may be a terminal session, or not bash at all."""
        return script.is_job or (self.judges_any_script and not script.fragment)


RULES: dict[str, Rule] = {}  # those whose modules have been imported; see registry.py


@dataclass(frozen=True)
class Subject(Generic[Check]):
    """A kind of thing that rules look at. Calling it gives the decorator for one such rule."""

    parts: Callable[[Job], Iterable[object]]
    adapt: Callable[[Check], Callable[[Job, Any], Findings]]
    judges_any_script: bool = False

    def __call__(
        self,
        name: str,
        *,
        needs: Sequence[Prerequisite] = (),
        explained_by: Sequence[str] = (),
        on_by_default: bool = True,
    ) -> Callable[[Check], Rule]:
        def register(function: Check) -> Rule:
            check, any_script = self.adapt(function), self.judges_any_script
            RULES[name] = Rule(
                name, self.parts, check, needs, explained_by, on_by_default, any_script
            )
            return RULES[name]

        return register


def for_each(parts: Callable[[Job], Iterable[Part]]) -> Subject[Callable[[Job, Part], Findings]]:
    """The decorator for rules that take a job and, in turn, each of these parts of it."""
    return Subject(parts, lambda function: function)


def _of_the_job_alone(function: Callable[[Job], Findings]) -> Callable[[Job, Job], Findings]:
    return lambda job, _: function(job)


job_rule = Subject(lambda job: [job], _of_the_job_alone)
# It also judges a script that is no job, such as one that submits jobs.
script_rule = Subject(lambda script: [script], _of_the_job_alone, judges_any_script=True)
request_rule = for_each(requests_of)
step_rule = for_each(lambda job: job.events(SrunCall))
launch_rule = for_each(lambda job: job.launches)
command_rule = for_each(lambda job: job.events(Launch))  # also those that do no real work
