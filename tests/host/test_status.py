"""What `--job` shows of a job's log, which is never a secret, and what `--queue` could not read."""

import json
import os

import pytest

from tests.host.test_handover import before_main

SECRET = "c0ffee12"  # Only its name shows that this is one.
SCRIPT = f"#!/bin/bash\n#SBATCH --time=5\nexport API_KEY={SECRET}\n./solver\n"
PLAIN = '#!/bin/bash\n#SBATCH --time=5\n./solver "$@"\n'
STARRED = ["error: ******** is refused"]


def log_lines(node, log, line="sbatch job.sh", stored=None):
    """Of a job that only accounting knows. `stored` is the script, if it has kept that."""
    kept = node.write(node.desk / "kept", stored or "NONE\n")
    node.answers('sacct*"--batch-script"', f"/bin/cat {kept}")
    node.has_run(line, "FAILED")
    node.write("slurm-8.out", log)
    (file,) = json.loads(node.run("--format=json", "--job=8").stdout)["files"]
    assert file["status"]["state"] == "FAILED"
    return file["status"]["log_lines"]


@pytest.mark.parametrize(
    ("line", "stored", "on_disk", "expected"),
    [
        ("sbatch job.sh", SCRIPT, None, STARRED),
        ("sbatch job.sh", None, SCRIPT, STARRED),
        ("sbatch job.sh --wrap-width 80", None, SCRIPT, STARRED),
        ("sbatch -J other.sh job.sh", None, SCRIPT, STARRED),
        ("sbatch -J my run job.sh", None, SCRIPT, []),
        ("sbatch gone.sh other.sh", None, None, []),
        ("sbatch edited.sh", None, None, []),
        ("sbatch job.sh", None, None, []),
        (f"sbatch job.sh --password={SECRET}", PLAIN, None, STARRED),
        (f"sbatch --export=ALL,PASSWORD={SECRET} --comment=my run job.sh", PLAIN, None, STARRED),
        (f"sbatch --wrap=./solver --api-key {SECRET}", None, None, STARRED),
    ],
)
def test_a_log_is_starred_or_left_out(node, line, stored, on_disk, expected):
    node.write("edited.sh", PLAIN)
    os.utime(node.write("other.sh", PLAIN), (0, 0))
    if on_disk:
        os.utime(node.write("job.sh", on_disk), (0, 0))
    assert log_lines(node, f"error: {SECRET} is refused\n", line, stored) == expected


def test_it_is_left_out_if_the_script_could_not_be_checked_in_full(node):
    before_main(node, "import sbatchlint.engine.findings as f; f._hits_of = None")
    assert log_lines(node, f"error: {SECRET} is refused\n", stored=SCRIPT) == []


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (f"error: \x1b[36mpassword\x1b[0m=\x1b[35m{SECRET}\x1b[0m\n", ["error: password=********"]),
        ("start\n" + "\r50%|#####     |" * 10_000 + "\rout of memory", ["out of memory"]),
        (
            "ValueError: bad\n" + "".join(f"srun: error: c{n}: task {n}\n" for n in range(8)),
            ["ValueError: bad", "srun: error: c7: task 7"],
        ),
    ],
    ids=["colours", "a progress bar", "every task"],
)
def test_the_lines_that_are_shown(node, log, expected):
    assert log_lines(node, log, stored=PLAIN) == expected


@pytest.mark.parametrize(("year", "is_newer"), [(2020, True), (2100, False)])
def test_a_log_that_a_later_job_may_have_written(node, year, is_newer):
    node.has_run("sbatch --wrap=./solver", "FAILED", End=f"{year}-01-01T00:00:00")
    node.write("slurm-8.out", "error\n")
    assert ("may be a later job's" in node.run("--job=8").stdout) == is_newer


@pytest.mark.parametrize(
    ("complaint", "calls", "exit_code"),
    [("Invalid user id", 1, 0), ("Invalid job id specified", 5, 0), ("timed out", 3, 2)],
)
def test_scripts_of_the_queue_that_cannot_be_had(node, complaint, calls, exit_code):
    record = f"JobState=PENDING BatchFlag=1 UserId=ada({os.getuid() + 1})"
    node.write(node.desk / "scontrol show job", "".join(f"JobId={n} {record}\n\n" for n in "12345"))
    node.answers('"scontrol write"*', f"echo 'job script retrieval failed: {complaint}' >&2")
    done = node.run("--queue")
    assert (len(node.calls("scontrol write")), done.returncode) == (calls, exit_code)
    assert (complaint if exit_code else "5 left out") in done.stderr
