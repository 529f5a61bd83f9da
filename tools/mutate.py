"""Mutation testing of checks/ and launch/.

Each condition is broken in turn. The tests that reach its line are run, the likeliest first, until
one notices. This prints the mutants that survive. Each may show a missing case or a needless
condition, or change nothing that a user can see, so survivors do not make the run fail.

Only one process works at a time. Which test caught which mutant is kept in pytest's cache.
"""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tools.mutant_trials import HOST_RULES, HOST_TESTS, Trials  # noqa: E402
from tools.mutants import Mutant, mutants_of  # noqa: E402

PACKAGE = ROOT / "sbatchlint"
TESTS = (
    "tests/checks/test_cases.py::test_case",
    "tests/checks/test_pages.py::test_examples",
    "tests/checks/test_file_rules.py",
    "tests/checks/test_rulebook.py",
    "tests/checks/test_rules.py",
    "tests/checks/test_without_the_engine.py",
    "tests/cluster/test_policy.py",
    "tests/engine/test_comments.py",
    "tests/launch",
)
Outcome = tuple[Mutant, bool]  # a mutant, and whether it was caught


class MutationRun:
    """A plug-in that takes the place of pytest's own loop over the tests."""

    def __init__(self, files: list[Path], arguments: argparse.Namespace, scratch: Path) -> None:
        self.files = files
        self.only_survivors: bool = arguments.survivors
        self.most_tests: int | None = arguments.at_most
        self.scratch = scratch
        self.counts: dict[Path, Counter[str]] = defaultdict(Counter)
        self.complaints = 0

    def complain(self, text: str) -> None:
        self.complaints += 1
        print(text, flush=True)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.complain(report.longreprtext)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        trials = Trials(session.items, self.files, self.scratch, self.most_tests)
        for test in trials.failing:
            self.complain(f"{test.nodeid} fails without a mutant")
        for path in self.files:
            self.report(path, list(self.outcomes(path, trials, session.config.cache)))
        return True

    def outcomes(self, path: Path, trials: Trials, cache: pytest.Cache) -> Iterator[Outcome]:
        entry = f"mutants/{path.relative_to(PACKAGE)}"
        earlier: dict[str, str] = cache.get(entry, {})
        catchers: dict[str, str] = {}
        for mutant in mutants_of(path):
            key = mutant.key
            if self.only_survivors and earlier.get(key):
                catchers[key] = earlier[key]
            else:
                proven = {*earlier.values(), *catchers.values()}
                catchers[key] = trials.catcher(mutant, earlier.get(key), proven)
            yield mutant, bool(catchers[key])
        cache.set(entry, catchers)

    def report(self, path: Path, outcomes: list[Outcome]) -> None:
        name = path.relative_to(ROOT)
        for mutant, caught in outcomes:
            self.counts[name.parent]["caught" if caught else "survived"] += 1
            if not caught:
                print(f"{name}:{mutant.lines[0]}: {mutant.words}", flush=True)

    def print_counts(self) -> None:
        rows = [*sorted(self.counts.items()), ("in all", sum(self.counts.values(), Counter()))]
        for folder, counts in rows:
            print(f"{folder}: {counts['caught']} of {counts.total()} mutants were caught")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="the files or folders to break")
    parser.add_argument(
        "--survivors",
        action="store_true",
        help="count what the last run caught as caught, unless its function has changed",
    )
    parser.add_argument(
        "--at-most",
        type=int,
        metavar="N",
        help="try only the N likeliest tests on a mutant, which may report too many survivors",
    )
    parser.add_argument("--tests", nargs="+", help="use these test files, not the usual ones")
    parser.add_argument("-k", default="", help="use only the tests that match, as in pytest")
    arguments = parser.parse_args()
    for path in arguments.paths:
        if not path.exists() or not path.resolve().is_relative_to(PACKAGE):
            parser.error(f"{path} is no file or folder in {PACKAGE}")
    return arguments


def python_files(paths: list[Path]) -> list[Path]:
    files = {path for path in paths if path.is_file()}
    files.update(file for path in paths if path.is_dir() for file in path.rglob("*.py"))
    return sorted(file.resolve() for file in files)


def usual_tests(files: list[Path]) -> Iterator[Path]:
    if not all(file.is_relative_to(HOST_RULES) for file in files):
        yield from (ROOT / name for name in TESTS)
    if any(file.is_relative_to(HOST_RULES) for file in files):
        yield HOST_TESTS


def main() -> int:
    arguments = parse_arguments()
    files = python_files(arguments.paths or [PACKAGE / "checks", PACKAGE / "launch"])
    tests = arguments.tests or map(str, usual_tests(files))
    with tempfile.TemporaryDirectory() as scratch:
        run = MutationRun(files, arguments, Path(scratch))
        Path(scratch, "tests").mkdir()
        status = pytest.main(
            [
                *tests,
                *("-k", arguments.k),
                *("-p", "no:terminal", "-o", "addopts=--import-mode=importlib"),
                *("--capture=no", "--assert=plain"),
                *(f"--basetemp={scratch}/tests", "-o", "tmp_path_retention_policy=failed"),
            ],
            plugins=[run],
        )
    run.print_counts()
    return int(status != pytest.ExitCode.OK or run.complaints > 0)


if __name__ == "__main__":
    sys.exit(main())
