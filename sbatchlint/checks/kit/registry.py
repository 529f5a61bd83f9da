"""Finds the rules by their names, and imports each only when a job needs it."""

from functools import cache
from importlib import import_module
from types import ModuleType

from sbatchlint.checks.kit import rulebook
from sbatchlint.checks.kit.concerns import CONCERNS
from sbatchlint.checks.kit.rule import RULES, Rule
from sbatchlint.checks.kit.signs import Sign
from sbatchlint.job.model import Job


@cache
def _group(group: str) -> ModuleType:
    return import_module(f"sbatchlint.checks.{group}")


def _any_job(job: Job) -> bool:
    return True


def concerns(group: str) -> Sign:
    return CONCERNS.get(group, _any_job)


def sign_of(name: str) -> Sign:
    group, _, own_name = name.partition("/")
    signs: dict[str, Sign] = getattr(_group(group), "SIGNS", {})
    return signs.get(own_name, _any_job)


def rule_named(name: str) -> Rule:
    if name not in RULES:
        group, _, own_name = name.partition("/")
        if hasattr(_group(group), "__path__"):  # Otherwise one file holds the whole group.
            import_module(f"sbatchlint.checks.{group}.{own_name.replace('-', '_')}")
    return RULES[name]


def rules_in(group: str) -> list[Rule]:
    return [rule_named(name) for name in rulebook.names_in(group)]


def all_rules() -> list[Rule]:
    return covered_by(rulebook.ALL)


def covered_by(selector: str) -> list[Rule]:
    return [rule_named(name) for name in rulebook.names_covered_by(selector)]
