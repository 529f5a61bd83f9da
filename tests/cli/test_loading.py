"""Start-up time is the time to import, so these hold what a run on one script loads."""

import os
import subprocess
import sys

import pytest

from sbatchlint.checks.kit import rulebook
from tests.support import ROOT

ON_A_GPU = """#!/bin/bash
#SBATCH --partition=gpu --gres=gpu:1 --cpus-per-task=8 --mem=32G --time=12:00:00
#SBATCH --output=train_%j.out
module load anaconda3
source activate ml
cd $SLURM_SUBMIT_DIR
python /opt/train.py --epochs 10
"""
WITH_MPI = """#!/bin/bash
#SBATCH -N 2 --ntasks-per-node=32 -t 24:00:00
module load gcc/12 openmpi/4.1 lammps
export OMP_NUM_THREADS=1
mpirun -np $SLURM_NTASKS lmp -in in.melt > melt.log
"""
WITH_TORCHRUN = (ROOT / "fixtures/correct.sbatch").read_text()
RULE_MODULES = {
    "sbatchlint.checks." + name.replace("/", ".").replace("-", "_")
    for name in rulebook.rule_names()
}
LIBRARIES = {"hashlib", "json", "multiprocessing", "pathlib", "pathspec", "pygls", "rich", "yaml"}
ONLY_ON_DEMAND = (
    "cluster.profile", "core.diagnostic", "editor", "engine.comments", "engine.discovery",
    "engine.proof", "host", "launch.servers", "project.hydra", "project.parsers", "project.python",
    "checks.kit.launch_edits", "checks.kit.meeting_edits",
)  # fmt: skip


def loaded_for(script, folder, *flags):
    """The exit code, and the modules beyond those of click."""
    code = (
        "import atexit, sys, click; before = set(sys.modules);"
        "atexit.register(lambda: print(*set(sys.modules) - before, file=sys.stderr));"
        "from sbatchlint.cli import main; main()"
    )
    (folder / "job.sbatch").write_text(script)
    done = subprocess.run(
        [sys.executable, "-c", code, "--isolated", *flags, "job.sbatch"],
        capture_output=True, text=True, cwd=folder,
        env={**os.environ, "PYTHONPATH": str(ROOT), "FORCE_COLOR": "1", "NO_COLOR": ""},
    )  # fmt: skip
    return done.returncode, set(done.stderr.split())


@pytest.mark.parametrize(
    ("script", "most_modules", "most_rules"),
    [(ON_A_GPU, 205, 8), (WITH_MPI, 220, 8), (WITH_TORCHRUN, 230, 15)],
    ids=["on a GPU", "with MPI", "with torchrun"],
)
def test_a_clean_script_loads_little(script, most_modules, most_rules, tmp_path):
    """If a new rule breaks a bound, give it a sign; see checks/kit/signs.py."""
    code, loaded = loaded_for(script, tmp_path)
    ours = {name.removeprefix("sbatchlint.") for name in loaded if name.startswith("sbatchlint.")}
    assert code == 0 and "job.model" in ours
    assert len(ours) <= most_modules
    assert 0 < len(loaded & RULE_MODULES) <= most_rules
    assert not loaded & LIBRARIES
    assert not ours.intersection(ONLY_ON_DEMAND)


def test_selecting_all_rules_loads_no_more(tmp_path):
    assert loaded_for(WITH_TORCHRUN, tmp_path, "--select=ALL") == loaded_for(
        WITH_TORCHRUN, tmp_path
    )


def test_only_the_selected_rule_is_loaded(tmp_path):
    _, loaded = loaded_for(WITH_TORCHRUN, tmp_path, "--select=step/shell-command")
    assert loaded & RULE_MODULES == {"sbatchlint.checks.step.shell_command"}


def test_a_finding_in_colour_loads_no_library_but_rich(tmp_path):
    faulty = WITH_TORCHRUN.replace("--ntasks-per-node=1", "--ntasks-per-node=4")
    code, loaded = loaded_for(faulty, tmp_path)
    assert code == 1 and "sbatchlint.checks.launch.tasks_per_node" in loaded
    assert loaded & LIBRARIES == {"rich"}
