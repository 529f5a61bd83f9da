"""The benchmark times fixtures/training, which says nothing if its program is passed over."""

import shutil

import pytest

from tests.support import ROOT, sbatchlint


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "fixtures/training", tmp_path / "training")


def test_the_job_is_clean(folder):
    assert sbatchlint("--select=ALL", "job.sbatch", cwd=folder).stdout == "No findings in 1 file.\n"


def test_the_program_is_read(folder):
    script = folder / "job.sbatch"
    script.write_text(script.read_text().replace("--bf16", "--bf17"))
    assert "train_gpt.py has no flag --bf17" in sbatchlint("job.sbatch", cwd=folder).stdout
