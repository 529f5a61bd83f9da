"""Linting runs nothing, reaches nothing, writes nothing, and repeats no secret."""

import subprocess
import sys

import pytest

from tests.support import ROOT, sbatchlint

WATCHED = """
import os, sys
def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
    acts = event.startswith(("subprocess.", "socket.", "os.exec", "os.fork", "os.posix", "os.sys"))
    if writes or acts or event in ("os.mkdir", "os.remove", "os.rename"):
        print("FORBIDDEN", event, arguments, file=sys.stderr)
sys.addaudithook(watch)
from sbatchlint.cli import main
main()
"""
EAGER = """#!/bin/bash
#SBATCH --gres=gpu:2 --time=2h
touch $(touch a) `touch b` > c
source ./env.sh; eval "touch d"; scontrol show hostnames
accelerate launch --config_file conf.yaml fit.py
"""
SECRET = "s3cr3t-Value99"


def watched(*arguments):
    command = [
        sys.executable,
        "-B",
        "-c",
        f"import sys; sys.path.insert(0, {str(ROOT)!r})" + WATCHED,
    ]
    return subprocess.run([*command, *arguments], capture_output=True, text=True)


def test_no_process_socket_or_write(project):
    project("job.sbatch", EAGER)
    project("env.sh", "touch e\n")
    project("conf.yaml", "x: !!python/object/apply:os.system [touch f]\nnum_processes: 4\n")
    project("fit.py", "import lightning\nopen('g', 'w')\n")
    project(".gitignore", "*.log\n")
    for arguments in (["--profile=yen"], ["--diff"], ["plan", "job.sbatch"]):
        done = watched(*arguments)
        assert done.stdout and done.stderr == ""
    assert "FORBIDDEN" in watched("--fix").stderr  # so the watch does see a write


@pytest.mark.parametrize(
    "line",
    [
        f'export HF_TOKEN={SECRET}; srun torchrun fit.py --login "$HF_TOKEN"',
        f"API_KEY='{SECRET}' torchrun fit.py",
        f"db_password=${{X:-{SECRET}}}; torchrun fit.py",
        f"torchrun fit.py --auth-token {SECRET}",
        f"torchrun fit.py --data https://me:{SECRET}@example.org",
        f"SECRET={SECRET}; torchrun --nnodes=$SECRET --rdzv_endpoint=$SECRET:1 fit.py",
    ],
)
def test_secrets_are_not_printed(line):
    script = f"#!/bin/bash\n#SBATCH -N1 --gres=gpu:4\n{line}\n"
    for arguments in (["check"], ["check", "--format=sarif"], ["plan"], ["plan", "--format=json"]):
        printed = sbatchlint(*arguments, "-", stdin=script).stdout
        assert "torchrun" in printed and SECRET not in printed


def test_linting_needs_no_module_that_only_unix_has():
    hide = "import sys; sys.modules.update(dict.fromkeys(['fcntl', 'grp', 'pwd', 'termios']))"
    code = f"{hide}; from sbatchlint.cli import main; main()"
    command = [sys.executable, "-c", code, "fixtures/four-copies.sbatch"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stderr == "" and "launch/tasks-per-node" in done.stdout
