"""No name or text in a checkout can give a command to the CI system that shows our output."""

import json
import re

import pytest

from sbatchlint.report import terminal
from tests.support import sbatchlint

NAMES = ["::error::x.sbatch", " ::warning::y.sbatch", "a\n::error::z.sbatch", "##[error]w.sbatch"]
JOB = """\
#!/bin/bash
#SBATCH --array=1-2
srun --time='##[error]a ##vso[task.complete] ###teamcity[message]' x
::error::b $SLURM_ARRAY_TASK_ID
"""
COMMAND = r"(?m)^\s*::(?!(?:error|warning|notice) title=)|##(?:vso|teamcity)?\["


@pytest.mark.parametrize(
    "arguments",
    [
        *([f"--format={name}"] for name in "text concise json github gitlab sarif junit".split()),
        ["plan"],
        ["plan", "--format=json"],
    ],
)
def test_no_line_is_a_command(project, arguments):
    for name in NAMES:
        project(name, JOB)
    done = sbatchlint(*arguments, *NAMES, "::error::##[error]absent")
    assert "x.sbatch" in done.stdout and "absent" in done.stderr
    assert not re.search(COMMAND, done.stdout + done.stderr)


def test_paths_can_still_be_opened(project):
    for name in NAMES:
        project(name, JOB)
    assert sbatchlint("--format=concise", NAMES[0]).stdout.startswith("./::error::x.sbatch:")
    files = json.loads(sbatchlint("--format=json", *NAMES).stdout)["files"]
    assert [file["path"] for file in files] == NAMES


def test_a_message_that_wraps_starts_no_command():
    lines = terminal.wrapped([], "a long message ::error::b", "", [("  ", "")], most=16)
    assert terminal.plain(lines) == "a long message\n  \\x3a:error::b\n"
