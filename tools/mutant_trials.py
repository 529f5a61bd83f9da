"""Tries mutants against the tests that pytest has collected, one process at a time."""

import gc
import os
import shutil
import signal
import sys
from collections import Counter, defaultdict
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from tools.mutants import Mutant, imported_functions

ROOT = Path(__file__).resolve().parent.parent
HOST_RULES = ROOT / "sbatchlint/checks/host"
HOST_TESTS = ROOT / "tests/host"
CPU_SECONDS_FOR_A_TEST = 10  # A mutant that takes longer is in an endless loop, and is caught.
Ways = dict[pytest.Item, frozenset[int]]  # the lines of one file that each test runs


def passes(test: pytest.Item, following: pytest.Item | None) -> bool:
    """Run one test. The fixtures that it shares with the following one stay set up."""
    failures = test.session.testsfailed
    test.ihook.pytest_runtest_protocol(item=test, nextitem=following)
    return test.session.testsfailed == failures


def with_following(tests: list[pytest.Item]) -> list[tuple[pytest.Item, pytest.Item | None]]:
    return list(zip(tests, [*tests[1:], None], strict=False))


class Trials:
    def __init__(
        self, tests: list[pytest.Item], files: list[Path], scratch: Path, most_tests: int | None
    ) -> None:
        self.most_tests = most_tests
        self.scratch = scratch
        self.host_tests = [test for test in tests if test.path.is_relative_to(HOST_TESTS)]
        self.lines_run: dict[str, Ways] = {str(path): {} for path in files}
        for path in files:
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
            import_module(name.removesuffix(".__init__"))
        self.functions = imported_functions()
        # A test that fails without a mutant would seem to catch every one, so it is left out.
        self.failing = [
            test for test, following in with_following(tests) if not self._trace(test, following)
        ]
        gc.freeze()  # The collector would make each forked process copy all of this one's memory.

    def _trace(self, test: pytest.Item, following: pytest.Item | None) -> bool:
        """Note the lines that a test runs, and say whether it passes."""
        lines: dict[str, set[int]] = defaultdict(set)

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            lines[frame.f_code.co_filename].add(frame.f_lineno)
            return on_line

        def on_call(frame: FrameType, event: str, argument: object) -> Any:
            return on_line if frame.f_code.co_filename in self.lines_run else None

        sys.settrace(on_call)
        passed = passes(test, following)
        sys.settrace(None)
        for path, numbers in lines.items():
            self.lines_run[path][test] = frozenset(numbers)
        return passed

    def _reaching(self, mutant: Mutant) -> list[pytest.Item]:
        """The tests that run the broken line, the likeliest to notice first.

        Tests that take different ways through the file come before those that repeat one. Among
        them, those that run most of the function lead, since they are the ones that get a finding.
        """
        if mutant.path.is_relative_to(HOST_RULES):
            return self.host_tests  # They start sbatchlint as a program, which cannot be traced.
        tests_on_way: Counter[frozenset[int]] = Counter()
        ranks = {}
        for test, way in self.lines_run[str(mutant.path)].items():
            if not way.isdisjoint(mutant.lines):
                tests_on_way[way] += 1
                in_the_function = way.intersection(mutant.function_lines)
                ranks[test] = (tests_on_way[way], -len(in_the_function), -len(way))
        return sorted(ranks, key=ranks.__getitem__)

    def catcher(self, mutant: Mutant, last_catcher: str | None, proven: Collection[str]) -> str:
        """The name of the first test that notices the mutant, or "" if it survives.

        The test that caught it in the last run goes first, and then the `proven` ones.
        """
        tests = [test for test in self._reaching(mutant) if test not in self.failing]
        tests.sort(key=lambda test: (test.nodeid != last_catcher, test.nodeid not in proven))
        if not tests:
            return ""
        running = self.scratch / "running"
        running.unlink(missing_ok=True)
        child = os.fork()
        if child == 0:
            self._try_and_exit(mutant, tests[: self.most_tests], running)
        survived = os.waitpid(child, 0)[1] == 0
        for folder in (self.scratch / "tests").iterdir():
            shutil.rmtree(folder, ignore_errors=True)
        if not running.exists():
            raise RuntimeError(f"{mutant.path}: this mutant could not be made: {mutant.words}")
        return "" if survived else running.read_text()

    def _try_and_exit(self, mutant: Mutant, tests: list[pytest.Item], running: Path) -> None:
        try:
            self._install(mutant)
            for test, following in with_following(tests):
                running.write_text(test.nodeid)
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_FOR_A_TEST)
                if not passes(test, following):
                    os._exit(1)
            os._exit(0)
        finally:
            os._exit(1)

    def _install(self, mutant: Mutant) -> None:
        if not mutant.path.is_relative_to(HOST_RULES):
            mutant.install(self.functions[str(mutant.path)])
            return
        # The tests' login node starts the sbatchlint under its ROOT, so it is given a broken copy.
        copy = self.scratch / "copy"
        for folder in ("sbatchlint", "rules"):
            shutil.copytree(ROOT / folder, copy / folder, dirs_exist_ok=True)
        (copy / mutant.path.relative_to(ROOT)).write_text(mutant.source())
        sys.modules["tests.host.conftest"].ROOT = copy
