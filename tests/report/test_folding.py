import json
import re

from sbatchlint import Options
from sbatchlint.engine.linter import STDIN
from sbatchlint.engine.runner import RunMode, Target, check_target
from sbatchlint.engine.settings.resolver import Resolver
from sbatchlint.report import terminal, text
from tests.support import ROOT, sbatchlint

WARNING = "srun --mem=4 ./solver\n"
ERROR = "srun --time=soon ./solver\n"


def job(body):
    return f"#!/bin/bash\n#SBATCH --time=3:00:00\n{body}"


def titles(output):
    """The severity of each finding in full, and for a fold also its count."""
    return ["".join(pair) for pair in re.findall(r"(?m)^(\w+)\[.*?\]:( \d+ more)?", output)]


def test_ten_findings_are_drawn_in_full_and_eleven_are_folded(project):
    project("a.sbatch", job(WARNING * 10))
    assert titles(sbatchlint().stdout) == ["warning"] * 10
    project("b.sbatch", job(WARNING))
    assert titles(sbatchlint().stdout) == ["warning"] * 3 + ["warning 8 more"]


def test_the_example_in_the_docs_and_what_keeps_every_finding(project):
    project("fit.sbatch", job(WARNING * 7))
    project("score.sbatch", job(WARNING * 5))
    result = sbatchlint()
    fold, summary = result.stdout.split("\n\n")[-2:]
    assert f"```text\n{fold}\n```" in (ROOT / "docs/output.md").read_text(encoding="utf-8")
    assert summary.startswith("12 warnings in 2 files.") and result.returncode == 1
    assert len(sbatchlint("--format=concise").stdout.splitlines()) == 12
    assert len(json.loads(sbatchlint("--format=json").stdout)["diagnostics"]) == 12


def test_a_long_list_of_warnings_counts_what_it_leaves_out(project):
    project("a.sbatch", job(WARNING * 13))
    for number in range(10, 20):
        project(f"b{number}.sbatch", job(WARNING))
    output = sbatchlint().stdout
    assert (
        "20 more in 11 files\n  │ a.sbatch:6, 7, 8, 9, 10, 11, 12, 13, and 2 more lines" in output
    )
    assert "  │ b18.sbatch:3\n  │ and 1 more file\n" in output


def test_every_place_of_an_error_is_listed_and_errors_come_last(project):
    project("a.sbatch", job(ERROR * 13 + WARNING * 11))
    for number in range(10, 22):
        project(f"b{number}.sbatch", job(ERROR))
    output = sbatchlint().stdout
    assert titles(output)[-2:] == ["warning 8 more", "error 22 more"]
    assert "a.sbatch:6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" in output
    assert all(f"b{number}.sbatch:3\n" in output for number in range(10, 22))


def test_an_error_is_not_folded_with_the_warnings_of_its_rule(project):
    project("a.sbatch", job(WARNING * 11))
    project("strict/b.sbatch", job(WARNING))
    project("strict/sbatchlint.toml", '[severities]\n"memory/missing-unit" = "error"\n')
    assert titles(sbatchlint().stdout) == ["warning"] * 3 + ["error", "warning 8 more"]


def test_folding_can_be_left_out_as_it_is_at_submission():
    target = Target(STDIN, data=job(WARNING * 11).encode())
    report = check_target(target, Resolver(Options(isolated=True)), RunMode())
    assert titles(terminal.plain(text.draw([report], fold=False))) == ["warning"] * 11
