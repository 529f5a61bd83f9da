"""The log that `--job` shows never holds a secret of the job's script."""

import os

import pytest

from sbatchlint import Options
from sbatchlint.cli import login_node
from sbatchlint.engine import findings
from sbatchlint.engine.linter import RunMode
from sbatchlint.host.node import LoginNode
from sbatchlint.host.records.stored import StoredJob

SECRET = "c0ffee12"  # Only the script shows that this is one.


@pytest.mark.parametrize(
    ("is_sound", "lines"), [(True, ("error: ******** is refused",)), (False, ())]
)
def test_a_log_is_starred_or_left_out(is_sound, lines, tmp_path, monkeypatch):
    (tmp_path / "slurm-7.out").write_text(f"error: {SECRET} is refused\n")
    user = f"me({os.getuid()})"
    record = {"JobId": "7", "JobState": "FAILED", "UserId": user, "WorkDir": str(tmp_path)}
    script = f"#!/bin/bash\n#SBATCH --time=5\nexport API_KEY={SECRET}\n./solver\n"
    monkeypatch.setattr(login_node, "stored_job", lambda n: StoredJob(n, record, None, script))
    if not is_sound:
        monkeypatch.setattr(findings, "_hits_of", None)  # Every rule fails.
    monkeypatch.setattr(LoginNode, "_learnt", None)  # Slurm is not asked.
    node = LoginNode(str(tmp_path), variables={})
    (report,) = login_node.StoredJobs(Options(isolated=True), node, ["7"]).reports(RunMode())
    assert (report.status.state, report.status.log_lines) == ("FAILED", lines)
