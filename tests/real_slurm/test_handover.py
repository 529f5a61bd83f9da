"""The real sbatch gets the job once, and the job gets the environment that it would have had."""

import os
import shlex
import shutil

import pytest

from tests.host.test_handover import documented_wrapper
from tests.real_slurm.user import User, queued


@pytest.fixture(scope="module")
def user(slurm):
    home = slurm.work / f"handover-{os.getpid()}"
    home.mkdir()
    user = User(slurm, home)
    files = {
        "tool/sbatchlint": f'#!/bin/bash -p\nexec {shlex.join(user.tool)} "$@"\n',
        "documented/sbatch": documented_wrapper("sbatchlint/sbatchlint", home / "tool"),
        "hidden/sbatch": f'#!/bin/bash -p\nflag=--submit\nexec {home}/tool/sbatchlint $flag "$@"\n',
        "site/sbatch": '#!/bin/bash -p\nsbatch "$@"\n',
    }
    for name, text in files.items():
        (home / name).parent.mkdir()
        (home / name).write_text(text)
        (home / name).chmod(0o755)
    user.own_everything()
    yield user
    shutil.rmtree(home, ignore_errors=True)


@pytest.mark.parametrize("mode", ["ask", "warn", "off"])
@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_with_closed_streams_it_does_what_sbatch_does(user, closing, mode):
    def outcome(who, *command):
        name = f"{who}-{mode}-{closing.encode().hex()}-{os.getpid()}"
        words = (*command, "--hold", "-J", name, user.write("echo OK\n"))
        done = user.run("bash", "-c", f'"$@" {closing}', "bash", *words, SBATCHLINT_SUBMIT=mode)
        jobs = queued(user, name)
        user.run("scancel", f"--name={name}")
        return done.returncode, len(jobs)

    plain = outcome("plain", "sbatch")
    assert outcome("ours", *user.tool, "--submit") == plain
    assert plain[1] == 1 or closing != ">&-"


@pytest.mark.parametrize("folders", [["documented"], ["hidden"], ["hidden", "site"]], ids=str)
def test_a_job_through_wrappers_inherits_what_it_would_have(user, folders):
    def inherited(name, path):
        job = user.write('greet\ncompgen -e | grep -v "^SLURM"\n')
        variables = {"PATH": path, "BASH_FUNC_greet%%": "() {  echo hello\n}"}
        done = user.run("env", "sbatch", "-J", name, "-o", f"{name}.out", job, **variables)
        assert user.completes(done) and len(queued(user, name)) == 1, done.stderr
        return (user.home / f"{name}.out").read_text().split()

    name, path = f"{'-'.join(folders)}-{os.getpid()}", user.variables["PATH"]
    wrapped = ":".join([*(str(user.home / folder) for folder in folders), path])
    plain = inherited(f"plain-{name}", path)
    assert inherited(name, wrapped) == plain and plain[0] == "hello"
