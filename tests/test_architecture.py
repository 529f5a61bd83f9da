"""Imports point one way, so the package reads from the top of this list to its end."""

import ast

from tests.support import ROOT

# A module may import those in earlier groups, and those of its own package.
LAYERS = [
    "core",
    "shell slurm commands",
    "checkout",
    "programs",
    "launch cluster",
    "host",
    "job",
    "analysis",
    "checks",
    "engine",
    "report editor",
    "api cli",
    "__init__ __main__",
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_the_direction_of_imports():
    wrong = []
    for path in (ROOT / "sbatchlint").rglob("*.py"):
        own = path.relative_to(ROOT / "sbatchlint").parts[0].removesuffix(".py")
        for name in (name for name in imports(path) if name.startswith("sbatchlint.")):
            other = name.split(".")[1]
            if other != own and RANK[other] >= RANK[own]:
                wrong.append(f"{path.name} imports {name}")
    assert not wrong


def test_checks_read_no_file_and_print_nothing():
    allowed = (
        "sbatchlint.",
        "__future__.",
        "collections.",
        "typing.",
        "itertools.",
        "functools.",
        "fnmatch.",
        "dataclasses.",
        "enum.",
    )
    used = {name for path in ROOT.glob("sbatchlint/checks/**/*.py") for name in imports(path)}
    finding_the_rules = {"importlib.import_module", "types.ModuleType"}
    others = {name for name in used if not name.startswith(allowed)} - finding_the_rules
    assert others <= {"re", "posixpath", "unicodedata.name"}
