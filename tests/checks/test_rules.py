"""What holds for every rule, and for the names of rules and options in our own code."""

import ast
import graphlib
import importlib
import pkgutil

import pytest

from sbatchlint import checks
from sbatchlint.checks.kit import registry, rulebook
from sbatchlint.checks.kit.rule import RULES as DECLARED
from sbatchlint.slurm.options import ALIASES, all_options, plugin_options
from tests.support import ROOT, rules_of

RULES = registry.all_rules()
SOURCES = {
    path: ast.parse(path.read_text(encoding="utf-8"))
    for path in (ROOT / "sbatchlint").rglob("*.py")
}
OPTIONS = {option.name for option in all_options()} - set(ALIASES) | set(plugin_options())
TAKES_OPTION_NAMES = ("among", "first", "number", "text", "gpus", "resources", "gpu_size", "get")


def test_rules_and_pages_have_the_same_names():
    """The registry goes by the pages, so it would never import a rule that has none."""
    for module in pkgutil.walk_packages(checks.__path__, f"{checks.__name__}."):
        importlib.import_module(module.name)
    assert sorted(DECLARED) == sorted(rulebook.rule_names())


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rules_name_leads_to_its_code(rule):
    group, name = rule.name.replace("-", "_").split("/")
    folder = ROOT / "sbatchlint/checks"
    module = SOURCES.get(folder / group / f"{name}.py") or SOURCES[folder / f"{group}.py"]
    (function,) = (n for n in module.body if isinstance(n, ast.FunctionDef) and n.name == name)
    assert function.decorator_list[0].args[0].value == rule.name
    assert ast.get_docstring(function).endswith("."), "say what goes wrong on the cluster"
    assert rule.on_by_default == rulebook.page_of(rule.name).on_by_default


def test_causes_are_rules_and_none_explains_itself():
    causes = {rule.name: rule.explained_by for rule in RULES}
    assert set(graphlib.TopologicalSorter(causes).static_order()) == set(causes)


def is_a_request(node):
    """By the names that the source gives to a `Request`, and to its options in force."""
    return ast.unparse(node).removesuffix(".given").rpartition(".")[2] in ("request", "own")


def option_names(tree):
    """The literal names that a module looks up in a request."""
    for node in ast.walk(tree):
        names = []
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            if node.func.attr in TAKES_OPTION_NAMES and is_a_request(node.func.value):
                names = node.args
        elif isinstance(node, ast.Subscript) and is_a_request(node.value):
            names = [node.slice]
        elif isinstance(node, ast.Compare) and is_a_request(node.comparators[0]):
            names = [node.left]
        for name in names:
            yield from literal_names(name, tree)


def literal_names(node, tree):
    """A string, or those of a constant of the module that is passed as `*NAMES`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.Starred):
        for statement in tree.body:
            is_tuple = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Tuple)
            if is_tuple and ast.unparse(statement.targets[0]) == ast.unparse(node.value):
                for item in statement.value.elts:
                    yield from literal_names(item, tree)


def test_our_own_option_names_exist():
    used = {(name, path.name) for path, tree in SOURCES.items() for name in option_names(tree)}
    assert len(used) > 100
    assert not {(name, file) for name, file in used if name not in OPTIONS}


def test_a_mistyped_option_name_would_be_noticed():
    code = (
        "SIZES = ('a',)\n"
        "job.request.among('b', *SIZES), 'c' in own, request.given['d'], flags.get('e')"
    )
    assert sorted(option_names(ast.parse(code))) == ["a", "b", "c", "d"]


COPIES = """#!/bin/bash
#SBATCH -N1 --ntasks-per-node=2 --gres=gpu:2
srun torchrun --standalone --nproc_per_node=4 fit.py{comment}
"""
CAUSE, CONSEQUENCE = "launch/tasks-per-node", "launch/too-many-workers"


def test_a_cause_hides_its_consequence():
    assert rules_of(COPIES.format(comment="")) == [CAUSE]


@pytest.mark.parametrize(
    ("comment", "options"),
    [
        ("", {"ignore": (CAUSE,)}),
        ("", {"select": (CONSEQUENCE,)}),
        (f"  # sbatchlint: ignore[{CAUSE}]", {}),
    ],
)
def test_a_cause_that_is_not_reported_hides_nothing(comment, options):
    assert rules_of(COPIES.format(comment=comment), **options) == [CONSEQUENCE]


def test_a_rule_that_is_off_never_runs(monkeypatch):
    calls = []
    spy = registry.rule_named(CAUSE)._replace(check=lambda job, launch: calls.append(launch) or ())
    monkeypatch.setitem(DECLARED, CAUSE, spy)
    rules_of(COPIES.format(comment=""), ignore=(CAUSE,))
    assert not calls
    rules_of(COPIES.format(comment=""))
    assert len(calls) == 1
