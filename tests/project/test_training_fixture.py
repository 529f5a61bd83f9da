"""The benchmark times fixtures/training, which says nothing if its program is passed over."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, sbatchlint


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "fixtures/training", tmp_path / "training")


def loaded_for(script):
    code = (
        "import sys, atexit; from sbatchlint.cli import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    command = [sys.executable, "-c", code, "--isolated", str(script)]
    return set(subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stderr.split())


def test_the_job_is_clean(folder):
    assert sbatchlint("--select=ALL", "job.sbatch", cwd=folder).stdout == "No findings in 1 file.\n"


def test_the_program_is_read(folder):
    script = folder / "job.sbatch"
    script.write_text(script.read_text().replace("--bf16", "--bf17"))
    assert "train_gpt.py has no flag --bf17" in sbatchlint("job.sbatch", cwd=folder).stdout


def test_only_the_reader_that_the_program_needs_is_loaded(folder):
    loaded = loaded_for(folder / "job.sbatch")
    readers = {name.rpartition(".")[2] for name in loaded if name.endswith("_reader")}
    assert readers == {"argparse_reader"}
    assert not {"yaml", "pathspec", "sbatchlint.project.hydra"} & loaded


def test_no_reader_is_loaded_without_a_program(folder):
    (folder / "train_gpt.py").unlink()
    loaded = loaded_for(folder / "job.sbatch")
    assert "sbatchlint.project.files" in loaded
    assert "sbatchlint.project.python" not in loaded
