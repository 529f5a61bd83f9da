import os
import shutil

import pytest

from tests.real_slurm.accounting import AccountingSandbox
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


@pytest.fixture(scope="module")
def accounted_slurm(slurm):
    """A new Slurm with slurmdbd, so that a module finds no jobs but its own."""
    sandbox = AccountingSandbox(slurm.folder / f"accounting-{os.getpid()}")
    path = sandbox.environment()["PATH"]
    if not all(shutil.which(name, path=path) for name in ("slurmdbd", "mariadbd")):
        pytest.skip("these tests need Debian's slurmdbd and mariadb-server")
    try:
        sandbox.up()
        yield sandbox
    finally:
        sandbox.down()
        shutil.rmtree(sandbox.folder, ignore_errors=True)
