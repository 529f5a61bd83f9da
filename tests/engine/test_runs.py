"""A run ends cleanly, whatever happens around it."""

import json
import os
import select
import signal
import subprocess
import sys

import pytest

from sbatchlint import Options, lint_paths, lint_text
from tests.support import ROOT, sbatchlint

JOB = "#!/bin/bash\n#SBATCH --time=2h\n./solver\n"
# Each worker says that it has begun, and then never finishes by itself.
STUCK = """
import multiprocessing, os, signal
from sbatchlint.cli import main
from sbatchlint.engine import runner
def stuck(*arguments):
    os.write(1, b"%d\\n" % os.getpid())
    signal.pause()
runner.check_target = stuck
multiprocessing.set_start_method("fork")
main()
"""


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_workers_end_with_the_main_process(project, ending):
    for number in range(80):
        project(f"{number}.sbatch", JOB)
    command = [sys.executable, "-c", STUCK, "--fix", "-j2"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as main:
        workers = [int(main.stdout.readline()) for _ in range(2)]
        main.send_signal(ending)
        # The pipe ends only once no process holds it any more.
        ended, _, _ = select.select([main.stdout], [], [], 60)
        for worker in [] if ended else workers:
            os.kill(worker, signal.SIGKILL)
        assert ended and main.stdout.read() == b""


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"count": float("inf")}, "count must be a whole number"),
        ({"path": 7}, "path must be text"),
        ({"line": ["a"]}, "line must be text"),
    ],
)
def test_a_damaged_baseline_names_its_fault(project, wrong, cause):
    entry = {"path": "b.sbatch", "rule": "file/shebang", "line": "0", "count": 1} | wrong
    project("known.json", json.dumps({"version": 1, "findings": [entry]}))
    project("a.sbatch", JOB)
    done = sbatchlint("--baseline=known.json", "--update-baseline")
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_a_closed_standard_output_is_named(project):
    project("a.sbatch", JOB)
    done = subprocess.run(
        ["bash", "-c", '"$0" -m sbatchlint >&-', sys.executable],
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
    )
    assert (done.returncode, done.stderr) == (
        2,
        "sbatchlint: the output: standard output is closed\n",
    )


@pytest.mark.parametrize("name", ["slurm-1.out", "Snakefile", "plain.sh"])
def test_a_named_file_without_a_job_is_said(project, name):
    project(name, "echo nothing\n")
    project("a.sbatch", JOB.replace("2h", "120"))
    done = sbatchlint(name)
    assert (done.returncode, done.stdout) == (0, f"No job found in {name}.\n")
    assert (
        sbatchlint(name, "a.sbatch").stdout == f"No findings in 1 file. No job found in {name}.\n"
    )
    assert sbatchlint().stdout == "No findings in 1 file.\n"
    done = sbatchlint("--format=json", name)
    assert done.stderr == f"sbatchlint: {name}: no job found\n"
    assert json.loads(done.stdout)["files"][0]["jobs"] == 0


def test_a_limit_that_stops_the_checking_is_said():
    loops = "for a in {1..20}; do for b in {1..20}; do sbatch -J $a-$b --wrap x; done; done\n"
    found = {d.rule for d in lint_text(f"#!/bin/bash\n{loops}sbatch --time=2h --wrap x\n")}
    assert found & {"option/invalid-value", "file/not-checked"}


def test_a_reversed_range_is_passed_over_in_gitignore_and_refused_in_a_setting(project):
    project(".gitignore", "*.[a-Z]\nold/\n")
    project("a.sbatch", JOB)
    project("old/b.sbatch", JOB)
    assert [found.path for found in lint_paths(["."])] == ["a.sbatch"]
    done = sbatchlint("--exclude", "*.[a-Z]")
    assert done.returncode == 2 and "not a valid path pattern, in '*.[a-Z]'" in done.stderr


@pytest.mark.parametrize("pattern", ["./old", "./old/", "{root}/old", "./old/*.sbatch"])
def test_a_path_may_be_excluded_as_a_shell_writes_it(project, tmp_path, pattern):
    project("old/a.sbatch", JOB)
    project("new/old/a.sbatch", JOB)
    found = lint_paths(["."], Options(exclude=(pattern.format(root=tmp_path),)))
    assert [one.path for one in found] == ["new/old/a.sbatch"]


def test_a_severity_for_all_rules_yields_to_a_narrower_one(project):
    project("sbatchlint.toml", "[severities]\nALL = 'advice'\nmemory = 'error'\n")
    project("a.sbatch", JOB.replace("2h", "2h --mem=4"))
    assert [str(found.severity) for found in lint_paths(["."])] == ["advice", "error"]
