"""Whether a job is blamed must not depend on how it is written. `-s` lists each change."""

import zlib
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pytest

from sbatchlint import lint_paths
from tests.checks.casefiles import all_cases, scratch_folder, write_files
from tests.checks.spellings import SPELLINGS, can_be_respelt
from tests.support import examples, serious


class Trial(NamedTuple):
    spelling: str
    title: str
    before: list[str]  # the rules that give an error or a warning
    after: list[str]


def blaming(files, options):
    with scratch_folder():
        Path(".git").mkdir()
        return sorted({found.rule for found in serious(lint_paths([write_files(files)], options))})


def trials():
    """In the order of a checksum, so that a new case leaves the rest of a sample as it was."""
    pairs = [(case, name) for case in all_cases() for name in SPELLINGS]
    pairs.sort(key=lambda pair: zlib.crc32(f"{pair[1]} {pair[0].title}".encode()))
    for case, name in pairs:
        files = case.files
        if can_be_respelt(next(iter(files.values()))) and (new := SPELLINGS[name](files)) != files:
            yield Trial(name, case.title, case.serious_rules, blaming(new, case.options))


@pytest.fixture(scope="module")
def sample():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SBATCHLINT_PROFILE", raising=False)
        return list(islice(trials(), examples(800)))


def test_no_correct_case_is_blamed(sample):
    correct = [trial for trial in sample if not trial.before]
    blamed = sorted(trial for trial in correct if trial.after)
    print(f"\n{len(blamed)} of {len(correct)} respelt correct cases are blamed")
    for trial in blamed:
        print(f"{trial.spelling} | {' '.join(trial.after)} | {trial.title}")
    assert correct
    assert not blamed


def test_at_most_one_fault_in_50_is_lost(sample):
    faulty = [trial for trial in sample if trial.before]
    lost = sorted(trial for trial in faulty if not trial.after)
    print(f"\n{len(lost)} of {len(faulty)} respelt faults are lost")
    for name, tried in sorted(Counter(trial.spelling for trial in faulty).items()):
        here = [trial for trial in lost if trial.spelling == name]
        print(f"{name}: {len(here)} of {tried}")
        for trial in sorted(here, key=lambda trial: trial.before):
            print(f"    {' '.join(trial.before)} | {trial.title}")
    share = len(lost) / len(faulty)
    assert share <= 1 / 50
