"""The record of `--submit`: one line a submission, and never at the job's cost."""

import json
import os
import pwd
import socket
import time

import pytest

from tests.host.test_handover import PATIENCE, QUESTION, WARNED, Terminal, before_main
from tests.host.test_submit import ANSWER, BAD, GOOD

# On a busy machine, the line might otherwise come after the test has looked.
PATIENT = f"import sbatchlint.host.limits as limits; limits.LOG_PATIENCE = {PATIENCE}"
SLOW_CHECK = (
    "import time, sbatchlint.cli.submit_check as c; limits.CHECK_SECONDS = 0.1;"
    " c.check_submission = lambda *_: time.sleep(600)"
)


@pytest.fixture
def log(node):
    before_main(node, PATIENT)
    node.tool[-1] = node.tool[-1].replace("\nmain()", "; main()")
    node.variables["SBATCHLINT_LOG"] = str(node.desk / "log")
    return node.desk / "log"


def entries(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def test_a_line_has_nothing_of_the_users(node, log):
    node.run("--submit", "-J", "private", node.write("private.sh", BAD), USER="another")
    (entry,) = entries(log)
    assert time.strptime(entry.pop("time"), "%Y-%m-%dT%H:%M:%SZ") and entry.pop("seconds") > 0
    assert entry == {
        "user": pwd.getpwuid(os.getuid()).pw_name,
        "mode": "ask",
        "action": "stopped",
        "check": "done",
        "findings": [{"rule": "host/missing-path", "severity": "error"}],
    }


@pytest.mark.parametrize(
    ("words", "mode", "code", "check"),
    [
        ([], "warn", "", "done"),
        ([], "off", "", "off"),
        ([], "stop", SLOW_CHECK, "timeout"),
        (["gone.sh"], "stop", "", "failed"),
        (["-n1", ":", "-n2"], "stop", "", "skipped"),
    ],
)
def test_each_submission_has_one_line(node, log, words, mode, code, check):
    before_main(node, code)
    assert node.run("--submit", *words, stdin=BAD, SBATCHLINT_SUBMIT=mode).stdout == ANSWER
    assert [(one["action"], one["check"]) for one in entries(log)] == [("submitted", check)]


def test_an_sbatch_that_is_gone(node, log):
    done = node.run("--submit", stdin=GOOD, SBATCHLINT_SBATCH="/gone/sbatch")
    assert done.returncode == 127 and [one["action"] for one in entries(log)] == ["failed"]


def test_a_job_that_is_declined(node, log):
    with Terminal(node, [*node.tool, "--submit", node.write("job.sh", WARNED)]) as terminal:
        terminal.wait_for(QUESTION)
        terminal.type(b"n\n")
        assert terminal.exit_code() == 1
    assert [entry["action"] for entry in entries(log)] == ["declined"]


@pytest.mark.parametrize("flag", ["--help", "--test-only"])
def test_what_submits_nothing_has_no_line(node, log, flag):
    node.run("--submit", flag, stdin=GOOD)
    assert not log.exists()


@pytest.mark.parametrize("name", ["log", "of the site"])
def test_the_variable_does_not_take_the_sites_record_away(node, log, name):
    site = node.write(node.desk / "site.toml", f'log = "{name}"')
    node.run("--submit", stdin=GOOD, SBATCHLINT_SITE=str(site))
    assert len(entries(log)) == len(entries(node.desk / name)) == 1


@pytest.mark.parametrize("kind", ["folder", "pipe", "link", "link to nothing"])
def test_what_is_no_file_is_left_alone(node, log, kind):
    kept = node.write("kept")
    {
        "folder": log.mkdir,
        "pipe": lambda: os.mkfifo(log),
        "link": lambda: log.symlink_to(kept),
        "link to nothing": lambda: log.symlink_to(node.home / "made"),
    }[kind]()
    done = node.run("--submit", stdin=GOOD)
    assert (done.stdout, done.stderr) == (ANSWER, "")
    assert not kept.read_text() and not (node.home / "made").exists()


def test_a_log_that_hangs_holds_up_neither_the_job_nor_its_reader(node):
    """The writer goes on only once the submission has ended and its output is closed."""
    gate, log = node.desk / "gate", node.desk / "log"
    os.mkfifo(gate)
    os.mkfifo(log)
    hang = f"lambda *_: (open('{gate}').read(), open('{log}', 'w').close())"
    before_main(node, f"import sbatchlint.cli.submit_log as log; log._append = {hang}")
    assert node.run("--submit", stdin=GOOD, SBATCHLINT_LOG=str(log)).stdout == ANSWER
    os.close(os.open(gate, os.O_WRONLY | os.O_NONBLOCK))  # This fails if the writer has gone.
    log.read_text()


def test_sbatch_gets_the_same_descriptors_and_variables(node, log):
    node.answers("sbatch*", "/bin/ls /proc/self/fd; /usr/bin/env")
    logged = node.run("--submit", stdin=GOOD).stdout
    assert len(entries(log)) == 1
    plain = node.run("--submit", stdin=GOOD, SBATCHLINT_LOG="").stdout
    assert logged.replace(f"LOG={log}", "LOG=") == plain


def test_syslog(node, log):
    """The socket is the test's own, under a name that is short enough for one."""
    before_main(node, "import sbatchlint.cli.submit_log as log; log.SYSLOG_SOCKET = 'socket'")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as own, pytest.MonkeyPatch.context() as m:
        m.chdir(node.home)
        own.bind("socket")
        own.settimeout(PATIENCE)
        assert "SYSLOG_SOCKET" in node.tool[-1]
        node.run("--submit", stdin=GOOD, SBATCHLINT_LOG="syslog")
        header, _, line = own.recv(4096).partition(b" ")
    assert (header, json.loads(line)["action"]) == (b"<14>sbatchlint:", "submitted")
