"""Jobs that look like a fault with a safe fix, run on a real Slurm after `--fix`."""

import shutil

import pytest

from tests.support import sbatchlint

PROGRAM = '#!/bin/bash\necho "ran $* ${QUIET:-}"\n'
FILES = {
    "lr=0.1/run.sh": PROGRAM,
    "n=4.sh": PROGRAM,
    "solver": PROGRAM,
    "n=1.conf": "0 echo ran\n",
}
WORKING = {
    "srun lr=0.1/run.sh --seed=1": "ran --seed=1",
    "srun lr=0.1/run.sh data": "ran data",
    "srun n=4.sh data": "ran data",
    "srun -n1 --multi-prog n=1.conf x": "ran x",
}
PRINTED = WORKING | {"srun QUIET=1 ./solver data": "ran data 1"}


def lay_out_and_fix(folder, line):
    """Returns what the job was before, and how the linter ended."""
    job = f"#!/bin/bash\n#SBATCH --time=2 --ntasks=1 --output=log\n{line}\n"
    for name, text in {**FILES, "job.sh": job}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o644 if name.endswith(".conf") else 0o755)
    return job, sbatchlint("--fix", "job.sh", cwd=folder)


@pytest.mark.parametrize("line", WORKING)
def test_a_working_job_has_no_finding_and_stays(line, tmp_path):
    job, linted = lay_out_and_fix(tmp_path, line)
    assert linted.returncode == 0, linted.stdout
    assert (tmp_path / "job.sh").read_text() == job


@pytest.mark.parametrize("line", PRINTED)
def test_the_job_runs_its_program_after_the_fix(line, slurm):
    folder = slurm.work / "safe-fixes"
    shutil.rmtree(folder, ignore_errors=True)
    lay_out_and_fix(folder, line)
    for path in (folder, *folder.rglob("*")):
        shutil.chown(path, slurm.user)
    done = slurm.run("bash", "-c", 'cd "$0" && sbatch --wait job.sh', str(folder))
    assert done.returncode == 0, done.stderr
    assert (folder / "log").read_text().strip() == PRINTED[line]
