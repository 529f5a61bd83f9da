"""A sign only spares a rule's import. It never hides what the rule would have found."""

import importlib

import pytest

from sbatchlint.checks.kit import registry, rulebook
from sbatchlint.checks.kit.concerns import CONCERNS
from sbatchlint.checks.kit.scripts import applies_to
from sbatchlint.core.source import Sources, decode, read_bytes
from sbatchlint.engine.examination import read_scripts
from sbatchlint.engine.settings import Resolver
from tests.checks.casefiles import all_cases, scratch_folder
from tests.support import job_of

RULES = registry.all_rules()


def fires(rule, job):
    if not applies_to(rule, job) or not all(need.is_met(job) for need in rule.needs):
        return False
    return any(list(rule.check(job, subject)) for subject in rule.subjects(job))


def shows_the_sign(rule, job):
    return registry.concerns(rule.name.partition("/")[0])(job) and registry.sign_of(rule.name)(job)


def hidden_rules(job):
    return [rule.name for rule in RULES if not shows_the_sign(rule, job) and fires(rule, job)]


def test_no_sign_hides_a_finding_in_any_case():
    hidden = []
    for case in all_cases():
        with scratch_folder():
            path = case.write()
            chars, encoding = decode(read_bytes(path))
            settings = Resolver(case.options).settings(path, chars)
            sources = Sources()
            for job in read_scripts(sources.add(path, chars, encoding), sources, settings):
                hidden += [(name, case.title) for name in hidden_rules(job)]
    assert not hidden


def test_a_sign_that_asks_too_much_would_be_noticed(monkeypatch):
    job = job_of("#!/bin/bash\n#SBATCH -N1\npython fit.py &\n")
    assert not hidden_rules(job)
    signs = importlib.import_module("sbatchlint.checks.step").SIGNS
    monkeypatch.setitem(signs, "missing-wait", lambda job: len(job.launches) > 1)
    assert hidden_rules(job) == ["step/missing-wait"]


def test_every_concern_belongs_to_a_group():
    assert set(CONCERNS) <= set(rulebook.groups())


@pytest.mark.parametrize("group", rulebook.groups())
def test_every_sign_belongs_to_a_rule(group):
    signs = getattr(importlib.import_module(f"sbatchlint.checks.{group}"), "SIGNS", {})
    assert {f"{group}/{name}" for name in signs} <= set(rulebook.names_in(group))
