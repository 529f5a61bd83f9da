import os

import pytest

from tests.real_slurm.sandbox import Sandbox


@pytest.fixture(scope="session")
def slurm():
    folder = os.environ.get("SBATCHLINT_SLURM")
    if not folder:
        pytest.skip("the suite against a real Slurm needs SBATCHLINT_SLURM; see docs/testing.md")
    return Sandbox(folder)


@pytest.fixture(scope="session")
def version(slurm):
    return slurm.version()
