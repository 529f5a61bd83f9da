"""A centre's deployment, as docs/submission.md has it: a wrapper, a site file and a record.

What Slurm's controller and its accounting hold decides whether a job was submitted.
"""

import json
import shlex
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.host.test_handover import documented_wrapper
from tests.host.test_site import RULES
from tests.host.test_submit_log import PATIENT, entries
from tests.real_slurm.user import User

MORE_RULES = """\
[[conventions]]
message = "give a time limit"
severity = "error"
require = { time = "*" }
[[conventions]]
message = "start ranks with srun"
severity = "error"
forbid = { command = ["mpirun", "salloc"] }
[[conventions]]
message = "keep an array to 10 tasks"
severity = "error"
require = { array-size = "<=10" }
"""
TOKEN = "hf_" + "Qw7Er8Ty9Ui0Op1As2Df3Gh4Jk5Lz6Xc7V"
GOOD = "#SBATCH --time=5 --account=physics\nhostname\n"
NO_ACCOUNT = "#SBATCH --time=5\nhostname\n"
NO_MEMORY_UNIT = "#SBATCH --time=5 --account=physics --mem=4\nhostname\n"


class Centre:
    """Its files are in `folder`. Its user types `sbatch`, which is the wrapper."""

    def __init__(self, user, folder):
        self.user, self.folder, self.log = user, folder, folder / "record.jsonl"
        python, flag, start = user.tool
        tool = shlex.join([python, flag, start.replace("; from", f"; {PATIENT}; from")])
        self._install("sbatchlint", f'#!/bin/bash -p\nexec {tool} "$@"\n')
        self._install("sbatch", documented_wrapper("sbatchlint/sbatchlint", folder))
        (folder / "rules.toml").write_text(RULES + MORE_RULES)
        self.variables = {
            "PATH": f"{folder}:{user.variables['PATH']}",
            "SBATCHLINT_SITE": str(folder / "site.toml"),
        }

    def _install(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)

    def set_up(self, mode, *lines, profile="rules.toml"):
        keys = [f'mode = "{mode}"', f'log = "{self.log}"', f'profile = "{profile}"' * bool(profile)]
        (self.folder / "site.toml").write_text("\n".join([*keys, *lines]))
        self.log.write_text("")
        self.log.chmod(0o622)

    def run(self, *command, **options):
        return self.user.run("env", *command, **self.variables | options)

    def sbatch(self, body, *words, **variables):
        return self.run("sbatch", "--hold", *words, self.user.write(body), **variables)

    def held_jobs(self):
        return self.user.run("squeue", "--noheader", "--format=%F").stdout.split()


@pytest.fixture(scope="module")
def installed(accounted_slurm):
    home, folder = accounted_slurm.work / "researcher", accounted_slurm.folder / "centre"
    home.mkdir()
    folder.mkdir()
    return Centre(User(accounted_slurm, home), folder)


@pytest.fixture
def centre(installed):
    installed.set_up("stop")
    (installed.user.home / "sbatchlint.toml").write_text("")
    yield installed
    installed.user.run("scancel", f"--user={installed.user.slurm.user}").check_returncode()


def test_a_job_that_keeps_the_conventions_runs_in_silence(centre):
    done = centre.run("sbatch", centre.user.write(GOOD))
    assert done.stderr == "" and centre.user.completes(done)
    assert [(one["action"], one["findings"]) for one in entries(centre.log)] == [("submitted", [])]


@pytest.mark.parametrize(
    ("body", "words", "message"),
    [
        (NO_ACCOUNT, [], "name an account"),
        (f"{GOOD}/usr/bin/mpirun hostname\n", [], "start ranks with srun"),
        (f"{GOOD}salloc -N1 hostname\n", [], "start ranks with srun"),
        (GOOD, ["--array=0-10"], "keep an array to 10 tasks"),
    ],
)
def test_a_broken_convention_stops_the_job(centre, body, words, message):
    done = centre.sbatch(body, *words)
    assert f"error[cluster/convention]: {message}\n" in done.stderr
    assert (done.returncode, centre.held_jobs()) == (1, [])
    assert [one["action"] for one in entries(centre.log)] == ["stopped"]


def test_a_job_with_no_option_at_all_is_held_to_them(centre):
    done = centre.run("sbatch", stdin="#!/bin/bash\nsleep 60\n")
    assert "give a time limit" in done.stderr and centre.held_jobs() == []


@pytest.mark.parametrize(
    ("words", "variables"),
    [(["-A", "physics", "--array=1-10"], {}), ([], {"SBATCH_ACCOUNT": "physics"})],
)
def test_the_command_line_and_the_variables_can_keep_one(centre, words, variables):
    done = centre.sbatch(NO_ACCOUNT, *words, **variables)
    assert centre.held_jobs() == [done.stdout.split()[-1]] and "convention" not in done.stderr


@pytest.mark.parametrize("own", ['profile = "lumi"', 'ignore = ["cluster"]', "not TOML"])
@pytest.mark.parametrize("is_in_a_variable", [False, True])
def test_a_project_cannot_displace_the_sites_profile(centre, own, is_in_a_variable):
    centre.set_up("stop", profile="" if is_in_a_variable else "rules.toml")
    variables = (
        {"SBATCHLINT_PROFILE": str(centre.folder / "rules.toml")} if is_in_a_variable else {}
    )
    (centre.user.home / "sbatchlint.toml").write_text(own)
    assert "name an account" in centre.sbatch(NO_ACCOUNT, **variables).stderr
    assert centre.held_jobs() == []


@pytest.mark.parametrize(
    ("of_the_site", "own", "severities"),
    [
        ("", "", ["warning"]),
        ('ignore = ["memory"]', "", []),
        ('severities = { "memory/missing-unit" = "error" }', "", ["error"]),
        ('severities = { "memory/missing-unit" = "error" }', 'ignore = ["memory"]', []),
    ],
)
def test_the_sites_settings_lie_under_the_users(centre, of_the_site, own, severities):
    centre.set_up("stop", of_the_site)
    (centre.user.home / "sbatchlint.toml").write_text(own)
    centre.sbatch(NO_MEMORY_UNIT)
    (entry,) = entries(centre.log)
    assert [found["severity"] for found in entry["findings"]] == severities
    assert len(centre.held_jobs()) == ("error" not in severities)


def test_a_wrappers_configuration_and_the_users_both_hold(centre):
    centre.set_up("stop", profile="")
    (centre.folder / "wrapper.toml").write_text('profile = "rules.toml"')
    (centre.user.home / "sbatchlint.toml").write_text('ignore = ["memory"]')
    job = centre.user.write(NO_MEMORY_UNIT.replace("--account=physics", ""))
    done = centre.run("sbatchlint", f"--config={centre.folder}/wrapper.toml", "--submit", job)
    assert "name an account" in done.stderr and "memory/" not in done.stderr


def test_formats_go_to_standard_error_and_the_id_to_standard_output(centre):
    words = ("--submit", "--hold", "--parsable", centre.user.write(NO_MEMORY_UNIT))
    as_json = centre.run("sbatchlint", "--format=json", *words)
    concise = centre.run("sbatchlint", "--format=concise", *words)
    assert [d["rule"] for d in json.loads(as_json.stderr)["diagnostics"]] == ["memory/missing-unit"]
    assert concise.stderr.startswith("job.sbatch:")
    assert sorted(centre.held_jobs()) == sorted((as_json.stdout + concise.stdout).split())


def test_in_warn_mode_the_record_and_the_accounting_agree(centre):
    centre.set_up("warn")
    secret = f"{NO_ACCOUNT}export HF_TOKEN={TOKEN}\n"
    jobs = [centre.sbatch(body, "--parsable").stdout.strip() for body in (GOOD, secret)]
    for _ in range(120):
        known = centre.user.run("sacct", "-nXP", "-oUser", "-j", ",".join(jobs)).stdout.split()
        if len(known) == len(jobs):
            break
        time.sleep(0.5)
    lines = entries(centre.log)
    assert [(one["user"], one["action"]) for one in lines] == [(u, "submitted") for u in known]
    assert {"rule": "cluster/convention", "severity": "error"} in lines[1]["findings"]
    assert not any(text in centre.log.read_text() for text in (TOKEN[3:], "hostname", "job.sbatch"))


def test_submissions_at_once_leave_a_whole_line_each(centre):
    own_log = centre.user.home / "own.jsonl"
    words = ("sbatch", "--hold", centre.user.write(GOOD))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: centre.run(*words, SBATCHLINT_LOG=str(own_log)), range(8)))
    assert len(centre.held_jobs()) == len(entries(centre.log)) == len(entries(own_log)) == 8


@pytest.mark.parametrize("make", [["mkdir"], ["mkfifo"], ["install", "-m0", "/dev/null"]], ids=str)
def test_a_record_that_cannot_be_written_costs_no_job(centre, make):
    folder = centre.user.home / "logs"
    shutil.rmtree(folder, ignore_errors=True)
    centre.user.run("mkdir", folder).check_returncode()
    centre.user.run(*make, folder / "log").check_returncode()
    done = centre.sbatch(GOOD, SBATCHLINT_LOG=str(folder / "log"))
    assert (done.stderr, centre.held_jobs()) == ("", [done.stdout.split()[-1]])
    assert len(entries(centre.log)) == 1


@pytest.mark.parametrize(("mode", "line"), [("loud", ""), ("stop", 'ignore = ["nothing"]')])
def test_a_mistake_in_the_site_file_costs_no_job_and_shows_in_the_record(centre, mode, line):
    centre.set_up(mode, line)
    done = centre.sbatch(NO_ACCOUNT)
    assert "was not checked" in done.stderr and len(centre.held_jobs()) == 1
    assert [(one["action"], one["check"]) for one in entries(centre.log)] == [
        ("submitted", "failed")
    ]


def test_a_log_folder_that_only_the_command_line_named(centre):
    job = centre.user.run("sbatch", "--parsable", "-o", "nodir/x.out", centre.user.write(GOOD))
    while (
        "JobState=PENDING" in centre.user.run("scontrol", "show", "job", job.stdout.strip()).stdout
    ):
        time.sleep(0.5)
    assert "host/log-folder" in centre.run("sbatchlint", "--job", job.stdout.strip()).stdout


def test_sbatchs_sentence_as_a_dependency(centre):
    done = centre.sbatch(GOOD, *"--dependency=afterok:Submitted batch job 7".split())
    assert "without --parsable" in done.stderr and centre.held_jobs() == []


def test_too_few_nodes_of_a_kind_are_one_finding(centre):
    done = centre.sbatch(GOOD.replace("hostname", "srun hostname"), "-N3", "--gres=gpu:a100:1")
    assert "the job needs 3 such nodes, but the cluster has 2" in done.stderr
    assert len(entries(centre.log)[0]["findings"]) == 1 and centre.held_jobs() == []
