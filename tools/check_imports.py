"""Holds what sbatchlint says of a project's imports against a real environment.

    python tools/check_imports.py PREFIX REPOSITORY...

It collects the top-level imports of the repositories' Python files, which are only parsed. The
environment's Python then tries each that is blamed: alone, and after the libraries that its file
imports first, since one library may patch another. The exit code is 1 if one works.
"""

import ast
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.host.disk import Disk
from sbatchlint.host.python.libraries import InstalledLibraries
from sbatchlint.host.python.library_names import absent_name
from sbatchlint.host.python.packages import importable_names
from sbatchlint.host.python.requirements import unmet_requirement
from sbatchlint.programs.imports import Import, imports_in
from sbatchlint.programs.python.modules import STANDARD_LIBRARY
from sbatchlint.programs.python.syntax import parse

# It prints the number of each statement that works. A child tries it, and so leaves no trace.
TRIAL = """
import os, sys

def failed(code):
    try:
        exec(code, {})
    except BaseException:
        return True
    return False

def try_each(statements):
    for number, code in enumerate(statements):
        if os.fork() == 0:
            failed(code) or os.write(1, b"\\nWORKS %d\\n" % number)
            os._exit(0)
        os.wait()

earlier, *statements = sys.argv[1:]
try_each(statements)
if [name for name in earlier.split() if not failed("import " + name)]:
    try_each(statements)
os.write(1, b"\\nDONE\\n")
os._exit(0)
"""


def statements_in(file: Path) -> Iterator[Import]:
    """One for each name, so that a name that fails hides no other."""
    tree = parse(file.read_text(errors="replace")) or ast.Module([], [])
    for found in (one for node in tree.body for one in imports_in(node)):
        if not found.level and found.package not in STANDARD_LIBRARY:
            names = [(name,) for name in found.names] or [()]
            yield from (Import(found.module, name) for name in names)


def with_earlier_packages(repositories: tuple[Path, ...]) -> dict[Import, set[str]]:
    found: dict[Import, set[str]] = defaultdict(set)
    for file in (file for one in repositories for file in one.rglob("*.py") if file.is_file()):
        earlier: set[str] = set()
        for statement in statements_in(file):
            found[statement] |= earlier
            earlier.add(statement.package)
    return found


def libraries_in(prefix: Path) -> InstalledLibraries:
    disk = Disk([], seconds=None)
    if (installed := importable_names(str(prefix), disk, {})) is None:
        sys.exit(f"sbatchlint judges no import in {prefix}: a .pth file or its like may add any")
    sites = [ProjectPath.root_of(site) for site in prefix.glob("lib/python3.*/site-packages")]
    return InstalledLibraries(sites, installed, set(), disk)


def is_blamed(libraries: InstalledLibraries, statement: Import) -> bool:
    if statement.package not in libraries.installed:
        return True
    return bool(unmet_requirement(libraries, statement) or absent_name(libraries, statement))


def code_of(statement: Import) -> str:
    module, names = statement.module, statement.names
    return f"from {module} import {names[0]}" if names else f"import {module}"


def working(prefix: Path, statements: list[Import], earlier: set[str]) -> list[Import]:
    words = [" ".join(sorted(earlier)), *map(code_of, statements)]
    with tempfile.TemporaryDirectory() as empty:
        command = [prefix / "bin/python", "-I", "-c", TRIAL, *words]
        done = subprocess.run(command, capture_output=True, text=True, cwd=empty)
    lines = done.stdout.split("\n")
    if "DONE" not in lines:
        sys.exit(f"the trial of {statements[0].package} crashed:\n{done.stderr[-2000:]}")
    return [one for number, one in enumerate(statements) if f"WORKS {number}" in lines]


def main(prefix: Path, *repositories: Path) -> int:
    libraries, earlier = libraries_in(prefix), with_earlier_packages(repositories)
    blamed = [one for one in sorted(earlier) if is_blamed(libraries, one)]
    absent = sorted({one.package for one in blamed} - libraries.installed)
    wrong = working(prefix, [Import(name) for name in absent], set()) if absent else []
    by_package = defaultdict(list)
    for one in (one for one in blamed if one.package in libraries.installed):
        by_package[one.package].append(one)
    for package, statements in by_package.items():
        print(f"{package}: {len(statements)} blamed", flush=True)
        before = set().union(*(earlier[one] for one in statements)) & libraries.installed
        wrong += working(prefix, statements, before)
    present = sum(one.package in libraries.installed for one in earlier)
    print(f"{present} imports of installed packages, {sum(map(len, by_package.values()))} blamed")
    print(f"{len(earlier) - present} of {len(absent)} others, the projects' own among them")
    print(f"{len(wrong)} wrongly blamed", *map(code_of, wrong), sep="\n")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main(*(Path(word).absolute() for word in sys.argv[1:])))
