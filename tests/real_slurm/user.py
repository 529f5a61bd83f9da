"""Somebody who submits jobs to the sandbox, with sbatchlint and without."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time

from tests.host import trial_jobs
from tests.host.trial_jobs import script
from tests.support import ROOT

UNFINISHED = {"PENDING", "RUNNING", "COMPLETING", "CONFIGURING"}


class User:
    """Somebody on the login node, with a home folder and sbatchlint."""

    def __init__(self, slurm, home):
        self.slurm, self.home = slurm, home
        self.variables = slurm.environment() | trial_jobs.set_up(home)
        # The sandbox's user may not be able to read the checkout, or the tests' Python.
        for name in ("sbatchlint", "rules"):
            shutil.copytree(ROOT / name, home / ".tool" / name)
        path = [str(home / ".tool"), *(folder for folder in sys.path if "site-packages" in folder)]
        start = f"import sys; sys.path[:0] = {path}; from sbatchlint.cli import main; main()"
        self.tool = [trial_jobs.SYSTEM_PYTHON, "-c", start]
        self.own_everything()

    def own_everything(self):
        self.own(self.home)

    def own(self, folder):
        subprocess.run(["chown", "-R", self.slurm.user, folder], check=True)

    def run(self, *command, stdin="", **variables):
        user = self.slurm.user
        as_user = {"user": user, "group": user, "extra_groups": []} if os.geteuid() == 0 else {}
        return subprocess.run(
            command, input=stdin, capture_output=True, text=True, timeout=120, cwd=self.home,
            env=self.variables | variables, **as_user,
        )  # fmt: skip

    def lint(self, *arguments, **options):
        return self.run(*self.tool, *arguments, **options)

    def write(self, body):
        (self.home / "job.sbatch").write_text(script(body))
        return "job.sbatch"

    def completes(self, submission):
        """Whether sbatch took the job, and every part of it then ended well."""
        if submission.returncode:
            return False
        for _ in range(240):
            shown = self.run("scontrol", "show", "job", submission.stdout.split()[-1]).stdout
            states = set(re.findall(r"JobState=(\w+)", shown))
            if not states & UNFINISHED:
                return states == {"COMPLETED"}
            time.sleep(0.25)
        self.run("scancel", submission.stdout.split()[-1])
        return False

    def submit(self, body, is_watched, **variables):
        """In the mode `stop`, which asks no question."""
        command = [*self.tool, "--submit", self.write(body)]
        variables |= {"SBATCHLINT_SUBMIT": "stop", "NO_COLOR": "1", "SHELL": "/bin/bash"}
        return self.run(*(on_a_terminal(command) if is_watched else command), **variables)

    def is_told(self, body, is_watched=True, **variables):
        """Whether `--submit` stops the job or warns of it. Slurm's own refusal does not count."""
        done = self.submit(body, is_watched, **variables)
        if not done.returncode:
            self.run("scancel", done.stdout.split()[-1])
        return has_findings(done)

    def assert_works_unhindered(self, body, **variables):
        done = self.submit(body, is_watched=True, **variables)
        assert not has_findings(done) and "unknown" not in done.stdout, done.stdout
        assert "not checked" not in done.stdout and self.completes(done), body + done.stdout


def has_findings(done):
    return bool(re.search(r"(?m)^\d+ (?:error|warning)s?\b.* in ", done.stdout + done.stderr))


def queued(user, name):
    return user.run("squeue", "--noheader", "--states=all", f"--name={name}", "-o%i").stdout.split()


def on_a_terminal(command):
    """All that the command writes then comes on standard output."""
    return ["script", "--quiet", "--return", "--command", shlex.join(command), "/dev/null"]
