"""Which rules run for a job."""

from functools import lru_cache
from typing import NamedTuple

from sbatchlint.checks.kit import registry, rulebook
from sbatchlint.checks.kit.rule import Rule
from sbatchlint.checks.kit.scripts import applies_to
from sbatchlint.job.model import Job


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


def rules_for(job: Job, selection: Selection, commented: frozenset[str]) -> list[Rule]:
    """`commented` has the selectors of the file's comments."""
    wanted = map(registry.rule_named, _wanted_names(selection, commented))
    rules = (rule for rule in wanted if applies_to(rule, job))
    return [rule for rule in rules if all(need.is_met(job) for need in rule.needs)]


@lru_cache(maxsize=32)
def _wanted_names(selection: Selection, commented: frozenset[str]) -> list[str]:
    """A rule that is off runs if a comment covers it, to show that the comment has a use."""
    return [
        rule.name
        for rule in registry.all_rules()
        if not rule.name.startswith("suppression/")  # These judge comments, after the others.
        if selection.enables(rule.name, rule.on_by_default)
        or any(rulebook.covers(selector, rule.name) for selector in commented)
    ]
