"""Each scenario is submitted through `--submit` on a terminal, and the real Slurm runs it."""

import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.host.scenarios import Scenario, scenarios_in
from tests.real_slurm.user import User, on_a_terminal

# Before 23.02, Slurm makes no folder for a log.
LOG_NAMED_AFTER_THE_SCRIPT = Scenario(
    "", "error log-folder", "", "$ mkdir logs\n#SBATCH --output=logs/%x/%j.out\necho OK\n"
)


@pytest.fixture(scope="module")
def user(slurm):
    home = slurm.work / f"scenarios-{os.getpid()}"
    home.mkdir()
    yield User(slurm, home)
    shutil.rmtree(home, ignore_errors=True)


def submit(user, scenario):
    """In the mode `warn`, the real sbatch gets the job whatever is found."""
    home = Path(tempfile.mkdtemp(dir=user.home))
    login = scenario.set_up(home)
    user.own(home)
    words = f'{shlex.join(user.tool)} --submit "${{SUBMIT[@]}}"'
    variables = user.slurm.environment() | {"HOME": str(home), "SBATCHLINT_SUBMIT": "warn"}
    command = ["env", "-i", *(f"{name}={value}" for name, value in variables.items())]
    command += ["NO_COLOR=1", "COLUMNS=1000", "bash", "-c"]
    command.append(f"cd\nSUBMIT=(job.sbatch)\n{login}{words}")
    done = user.run(*on_a_terminal(command))
    logs = "".join(path.read_text() for path in home.glob("*.out"))
    assert "not checked" not in done.stdout and "internal error" not in done.stdout, done.stdout
    assert user.completes(done) == scenario.works, done.stdout + logs
    found = re.findall(r"(?m)^(error|warning)\[(.*?)\]: (.*)", done.stdout)
    keys = ("severity", "rule", "message")
    scenario.assert_is_met_by([dict(zip(keys, one, strict=True), help="") for one in found])


@pytest.mark.parametrize("scenario", list(scenarios_in("slurm", "paths", "centres")))
def test_what_is_said_agrees_with_what_happens(user, scenario):
    submit(user, scenario)


def test_a_log_in_a_folder_that_is_named_after_the_script(user, version):
    if version >= "23.02":
        pytest.skip("this release makes the folder")
    submit(user, LOG_NAMED_AFTER_THE_SCRIPT)
