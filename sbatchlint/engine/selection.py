"""Which rules run for a job. As much as possible is decided before a rule is imported."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sbatchlint.checks.kit import registry, rulebook
from sbatchlint.checks.kit.rule import Rule
from sbatchlint.checks.kit.scripts import applies_to
from sbatchlint.checks.kit.signs import Sign
from sbatchlint.job.model import Job

# Only these have rules for a script that is no job.
_GROUPS_FOR_ANY_SCRIPT = ("env", "project", "shell")


class Selection(NamedTuple):
    """The selectors that the configuration and the caller give."""

    select: tuple[str, ...]
    extend_select: tuple[str, ...]
    ignore: tuple[str, ...]

    def enables(self, name: str, on_by_default: bool) -> bool:
        """A rule's own name wins over its group's, and ignoring it wins over selecting it."""
        chosen = (*self.select, *self.extend_select)
        if name in self.ignore or name in chosen:
            return name not in self.ignore
        if any(rulebook.covers(selector, name) for selector in self.ignore):
            return False
        if rulebook.ALL in chosen:
            return True
        # A rule that is off by default needs its own name or ALL; its group is not enough.
        is_in_selection = not self.select or any(rulebook.covers(s, name) for s in chosen)
        return is_in_selection and on_by_default


class Candidate(NamedTuple):
    """A rule that is not switched off, and that may not have been imported yet."""

    name: str
    sign: Sign  # A job that fails this quick test has no finding of the rule.
    is_asked_for: bool  # It is to run even if it is off by default.

    def rule_for(self, job: Job) -> Rule | None:
        """Imports the rule. None if it is not to judge this job after all."""
        rule = registry.rule_named(self.name)
        if not (rule.on_by_default or self.is_asked_for) or not applies_to(rule, job):
            return None
        for need in rule.needs:
            if not need.is_met(job):
                return None
        return rule


def candidates(job: Job, selection: Selection, commented: frozenset[str]) -> Iterator[Candidate]:
    """`commented` has the selectors of the file's comments.

    A rule that is off runs if a comment covers it, to show that the comment has a use.
    """
    for group in _wanted_groups(job.is_job, selection, commented):
        if registry.concerns(group)(job):
            yield from _candidates_in(group, selection, commented)


@lru_cache(maxsize=32)
def _wanted_groups(is_job: bool, selection: Selection, commented: frozenset[str]) -> list[str]:
    selectors = (*(selection.select or [rulebook.ALL]), *selection.extend_select, *commented)
    groups = rulebook.groups() if is_job else _GROUPS_FOR_ANY_SCRIPT
    return [group for group in groups if any(rulebook.touches(s, group) for s in selectors)]


@lru_cache(maxsize=512)
def _candidates_in(group: str, selection: Selection, commented: frozenset[str]) -> list[Candidate]:
    found = []
    for name in rulebook.names_in(group):
        has_a_comment = not commented.isdisjoint((rulebook.ALL, group, name))
        is_asked_for = has_a_comment or selection.enables(name, on_by_default=False)
        if is_asked_for or selection.enables(name, on_by_default=True):
            found.append(Candidate(name, registry.sign_of(name), is_asked_for))
    return found
