"""The last run's fate, `--job` and `--queue`, against slurmdbd and MariaDB.

One job really runs into its time limit, which takes up to a minute and a half.
"""

import json
import os
import subprocess
import time

import pytest

from tests.real_slurm.user import UNFINISHED, User

TOKEN = "hf_" + "Qw7Er8Ty9Ui0Op1As2Df3Gh4Jk5Lz6Xc7V"
SCRIPTS = {
    "slow.sh": "#SBATCH --time=1 --mem=1G\nsleep 300\n",
    "hungry.sh": "#SBATCH --time=5 --mem=1G\nsleep 1\n",
    "modest.sh": "#SBATCH --time=4:00:00 --mem=16G\nsleep 3\n",
    "broken.sh": f"#SBATCH --time=5 --mem=1G\nKEY={TOKEN}\n"
    "printf 'error: \\e[31m%s is refused\\n' $KEY\nsolvr a\n",
    "array.sh": "#SBATCH --time=5 --mem=1G --array=1-3\n"
    '[ $SLURM_ARRAY_TASK_ID != 2 ] || { echo "error in row 2"; exit 3; }\n',
    "relay.sh": '#SBATCH --time=5\npython3 fit.py "$@"\n',
    "idle.sh": "#SBATCH --time=2:00:00 --nodes=1 --gres=gpu:4\n"
    "torchrun --standalone --nproc_per_node=1 fit.py\n",
}
FIT = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--lr')\np.parse_args()\n"
OUT_OF_MEMORY = 11  # in `enum job_states` of slurm.h


@pytest.fixture(scope="module")
def user(accounted_slurm):
    (accounted_slurm.work / "home").mkdir()
    user = User(accounted_slurm, accounted_slurm.work / "home")
    for name, body in SCRIPTS.items():
        (user.home / name).write_text(f"#!/bin/bash\n{body}")
    (user.home / "fit.py").write_text(FIT)
    return user


def submit(user, *words):
    return user.run("sbatch", "--parsable", *words).stdout.strip()


@pytest.fixture(scope="module")
def ended(user):
    """The ids of jobs that accounting has seen end."""
    jobs = {name: submit(user, f"{name}.sh") for name in ("hungry", "broken")}
    jobs["slow"] = submit(user, "slow.sh", "north")
    jobs |= {f"modest{turn}": submit(user, "modest.sh") for turn in range(3)}
    for _ in range(180):
        states = user.run("sacct", "-nXP", "-oState", "-j", ",".join(jobs.values())).stdout.split()
        if len(states) == len(jobs) and UNFINISHED.isdisjoint(states):
            break
        time.sleep(1)
    # Without cgroups, nothing kills a job for its memory.
    table = "slurm_acct_db.sandbox_job_table"
    change = f"UPDATE {table} SET state={OUT_OF_MEMORY} WHERE id_job={jobs['hungry']}"
    user.slurm.sql(change).check_returncode()
    return jobs


def said_at_submission(user, *words):
    done = user.lint("--submit", "--hold", *words, SBATCHLINT_SUBMIT="warn")
    user.run("scancel", done.stdout.split()[-1]).check_returncode()
    return " ".join(done.stderr.split())


def test_the_second_submission_of_a_job_that_timed_out_is_warned_of(user, ended):
    said = said_at_submission(user, "slow.sh", "north")
    assert f"job {ended['slow']} on {time.strftime('%Y-')}" in said
    assert "ran out of time" in said and "warning" in said


@pytest.mark.parametrize(
    "words",
    [
        "--time=2 slow.sh north",
        "--cpus-per-task=4 slow.sh north",
        "--signal=B:USR1@30 slow.sh north",
        "--exclusive slow.sh north",
        "--requeue slow.sh north",
        "--export=ALL,SIZE=small slow.sh north",
        "--chdir=bin ./slow.sh north",
        "slow.sh south",
        "--mem=2G hungry.sh",
    ],
)
def test_other_work_or_a_larger_request_is_not(user, ended, words):
    assert "host/ran-out" not in said_at_submission(user, *words.split())


def findings(user, *arguments):
    return json.loads(user.lint("--format=json", *arguments).stdout)["diagnostics"]


def test_a_job_that_ran_out_of_memory_is_warned_of_at_its_directive(user, ended):
    (found,) = findings(user, "--here", "./hungry.sh")
    assert (found["rule"], found["line"], found["column"]) == ("host/ran-out", 2, 18)
    assert "ran out of memory with 1G" in found["message"]


def test_runs_that_used_little_bring_a_figure(user, ended):
    found = findings(user, "--here", "modest.sh")
    assert {(one["rule"], one["severity"]) for one in found} == {
        ("host/oversized-request", "advice")
    }
    assert [one["help"].split()[0] for one in found] == ["--time=00:05:00", "--mem=512M"]


def test_a_burst_shares_one_query(user, ended):
    spy = user.home / "spy" / "sacct"
    spy.parent.mkdir()
    spy.write_text('#!/bin/sh\necho >> "$HOME/queries"\nexec /usr/bin/sacct "$@"\n')
    spy.chmod(0o755)
    variables = {"PATH": f"{spy.parent}:{user.variables['PATH']}", "XDG_CACHE_HOME": "burst"}
    for _ in range(3):
        assert "ran-out" in user.lint("--here", "hungry.sh", **variables).stdout
    assert (user.home / "queries").read_text() == "\n"


def test_a_failed_job_starts_with_its_state_and_its_log(user, ended):
    shown = user.lint("--job", ended["broken"]).stdout
    assert shown.startswith(f"Job {ended['broken']}: FAILED, exit code 127\n")
    assert "solvr: command not found" in shown
    assert f"<job {ended['broken']}>:5\n   │ solvr a\n" in shown
    assert "is refused" in shown and TOKEN[3:] not in shown and "\x1b" not in shown


def test_a_failed_task_stands_for_its_array(user):
    job = submit(user, "array.sh")
    while user.run("squeue", "--noheader", "--jobs", job).stdout:
        time.sleep(0.5)
    shown = user.lint("--job", job).stdout
    assert shown.startswith(f"Job {job}: FAILED, exit code 3\n") and "│ error in row 2" in shown
    assert "2 COMPLETED" in shown and "1 FAILED" in shown and "this is task 2" in shown
    assert user.lint("--job", f"{job}_3").stdout.startswith(f"Job {job}_3: COMPLETED")


def test_a_job_that_the_controller_has_forgotten(user, ended):
    stand_in = user.home / "forgetful" / "scontrol"
    stand_in.parent.mkdir()
    stand_in.write_text('#!/bin/sh\n[ "$2" != job ] && exec /usr/bin/scontrol "$@"\n')
    stand_in.chmod(0o755)
    path = f"{stand_in.parent}:{user.variables['PATH']}"
    shown = user.lint("--job", ended["broken"], PATH=path).stdout
    assert shown.startswith(f"Job {ended['broken']}: FAILED, exit code 127\n")
    assert "solvr: command not found" in shown and TOKEN[3:] not in shown


def test_several_jobs_each_have_their_status(user, ended):
    held = submit(user, "--hold", "relay.sh", "--rl", "3")
    ids = ("--job", f"{ended['slow']},{ended['modest0']}", "--job", held)
    document = json.loads(user.lint("--format=json", *ids).stdout)
    user.run("scancel", held)
    slow, modest, waiting = (file["status"] for file in document["files"])
    assert (slow["state"], slow["minutes_asked"]) == ("TIMEOUT", 1) and slow["seconds_used"] >= 60
    assert "DUE TO TIME LIMIT" in slow["log_lines"][-1]
    assert modest["memory_used_mb"] < 100 and modest["memory_asked_mb"] == 16384
    assert waiting["reason"] == "JobHeldUser" and "on hold" in waiting["explanation"]
    assert [found["rule"] for found in document["diagnostics"]] == ["argument/unknown-flag"]


def test_a_log_that_is_somebody_elses_file_is_not_shown(user):
    job = submit(user, "--output=/etc/passwd", "hungry.sh")
    while "FAILED" not in user.run("scontrol", "show", "job", job).stdout:
        time.sleep(0.5)
    (file,) = json.loads(user.lint("--format=json", "--job", job).stdout)["files"]
    assert (file["status"]["state"], file["status"]["log_lines"]) == ("FAILED", [])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become a second user")
def test_the_queue_of_somebody_who_is_no_operator(user):
    jobs = [submit(user, "--hold", "idle.sh") for _ in range(2)]
    done = subprocess.run(
        [*user.tool, "--queue"], env=user.variables, cwd=user.home, capture_output=True, text=True,
        user="nobody", group="nogroup", extra_groups=[],
    )  # fmt: skip
    user.run("scancel", *jobs)
    assert done.returncode == 0 and "2 left out" in done.stderr


def test_the_queue_is_summed_up(user, ended):
    jobs = [
        submit(user, "--hold", "idle.sh"),
        submit(user, "--hold", "--array=1-5", "--partition=short", "relay.sh", "--rl=3"),
    ]

    def summary(*flags):
        flags = ("--format=json", "--select=launch,argument", *flags)
        return json.loads(user.lint("--queue", *flags).stdout)["queue"]

    whole, text = summary(), user.lint("--queue").stdout
    in_short, of_nobody = summary("--partition=short"), summary("--user=nobody")
    user.run("scancel", *jobs)
    assert (whole["jobs"], whole["idle_gpu_hours"]) == (2, 6)
    assert [(row["rule"], row["jobs"], row["idle_gpu_hours"]) for row in whole["rules"]] == [
        ("argument/unknown-flag", 1, 0),
        ("launch/idle-gpus", 1, 6),
    ]
    assert (in_short["jobs"], of_nobody["jobs"]) == (1, 0)
    assert f"6  job {jobs[0]} of {user.slurm.user}" in text
