"""What `--here` and `--job` ask of Slurm, and what they make of its answers."""

import json

import pytest

from sbatchlint.host.records.recorded import differing_options
from sbatchlint.host.records.stored import record_in
from tests.host.test_handover import before_main


def job(node, *directives, body="true"):
    header = "".join(f"#SBATCH {directive}\n" for directive in directives)
    return node.write("job.sbatch", f"#!/bin/bash\n{header}{body}\n").name


def refuses(node, reason, if_it_has=""):
    node.answers(
        "*--test-only*",
        f'case "$* $(/bin/cat)" in *{if_it_has}*) '
        f'echo "allocation failure: {reason}" >&2; false;; esac',
    )


def places(findings):
    return [(found["rule"], found["severity"], found["line"]) for found in findings]


def test_plain_linting_starts_no_process(node):
    assert node.findings(job(node, "-t 10", body="python3 gone.py"), SBATCH_TIMELIMIT="2h") == []
    assert node.calls() == []


def test_the_profile_is_learnt_once(node):
    refuses(node, "Requested node configuration is not available")
    for _ in range(2):
        found = node.findings("--here", job(node, "-t 10", "--gres=gpu:8"))
        assert places(found) == [("cluster/does-not-fit", "error", 3)]
    assert len(node.calls("scontrol")) == 3
    (cached,) = node.home.glob(".cache/sbatchlint/*.toml")
    cached.write_text(cached.read_text().replace("expires ", "expires -"))
    node.findings("--here", "job.sbatch")
    assert len(node.calls("scontrol")) == 6


def test_a_controller_that_does_not_answer_is_waited_for_once(node):
    before_main(node, "import sbatchlint.host.limits as limits; limits.COMMAND_SECONDS = 0.5")
    node.answers("scontrol*", "/bin/sleep 60")
    job = node.write("job.sh", "#!/bin/bash\n#SBATCH --time=5\necho\n")
    assert all("did not answer" in node.run("--here", job).stderr for _ in range(2))
    assert len(node.calls("scontrol")) == 1


def test_conventions_are_laid_over_what_is_learnt(node):
    node.write("site.toml", 'format = 1\n[[conventions]]\nmessage = "m"\nforbid.gpu-model = "a100"')
    found = node.findings("--here", job(node, "-G1"), SBATCHLINT_PROFILE="site.toml")
    assert places(found) == [("cluster/convention", "warning", 2)]


def test_if_sbatch_takes_the_job_the_profile_is_out_of_date(node):
    done = node.run("--here", job(node, "-p new", "--site-option=1"))
    assert done.returncode == 0, done.stdout
    assert "Slurm expects the job to start at 2030-01-31T12:00:00" in done.stderr


@pytest.mark.parametrize(
    ("reason", "cause", "expected"),
    [
        ("Invalid account or account/partition combination specified", "=lab", ("error", 3)),
        ("Invalid account or account/partition combination specified", "=gpu", ("error", 2)),
        ("Requested node configuration is not available", "tmp", ("warning", 5)),
        ("This centre does not allow that", "--mem", ("error", 4)),
        ("This centre is closed", "", ("error", 1)),
    ],
)
def test_a_refusal_is_shown_at_its_cause(node, reason, cause, expected):
    refuses(node, reason, cause)
    name = job(node, "--partition=gpu", "--account=lab", "--mem=1G", "--tmp=9T")
    (found,) = node.findings("--here", name)
    assert places([found]) == [("host/refused", *expected)] and reason in found["message"]


NOT_AVAILABLE = "allocation failure: Requested node configuration is not available"


def test_a_plugins_notice_makes_no_refusal_sure(node):
    notice = "sbatch: error: Using your default account"
    node.answers("*--test-only*", f"echo '{notice}' >&2; echo '{NOT_AVAILABLE}' >&2; false")
    assert places(node.findings("--here", job(node, "-t 10"))) == [("host/refused", "warning", 1)]


@pytest.mark.parametrize(
    "complaint", ["sbatch: unrecognized option --test-only", "usage: sbatch SCRIPT"]
)
def test_a_wrapper_that_fails_the_trial_gives_no_verdict(node, complaint):
    node.answers("*--test-only*", f"echo '{complaint}' >&2; false")
    assert node.findings("--here", job(node, "-t 10")) == []


def test_off_a_terminal_a_job_without_findings_costs_no_trial_and_prints_nothing(node):
    node.answers("scontrol*", "echo 'Unable to contact slurm controller' >&2; false")
    done = node.run("--submit", job(node, "-t 10"))
    assert (done.stderr, node.calls("sbatch")) == ("", ["sbatch job.sbatch"])


def test_there_the_trial_only_confirms_a_finding(node):
    name = job(node, "-t 10", "--gres=gpu:8")
    done = node.run("--submit", name)
    assert (done.stderr, node.calls("sbatch")) == ("", ["sbatch --test-only", f"sbatch {name}"])
    refuses(node, "Requested node configuration is not available")
    assert "error[cluster/does-not-fit]" in node.run("--submit", name).stderr
    assert len(node.submissions) == 1


def test_a_profile_alone_stops_no_job(node):
    refuses(node, "Socket timed out on send/recv operation")
    done = node.run("--submit", job(node, "-t 10", "--gres=gpu:8"))
    assert "warning[cluster/does-not-fit]" in done.stderr and len(node.submissions) == 1


def test_one_cause_gives_one_finding(node):
    refuses(node, "Invalid --time specification")
    assert places(node.findings("--here", job(node, "-t 2h"))) == [
        ("option/invalid-value", "error", 2)
    ]


def test_a_probe_that_fails_is_named_and_is_unknown(node):
    node.answers("scontrol*", "echo 'Unable to contact slurm controller' >&2; false")
    refuses(node, "Unable to contact slurm controller (connect failure)")
    done = node.run("--here", job(node, "-p any"))
    assert done.returncode == 0
    assert "nodes and limits are unknown: scontrol failed (Unable to contact" in done.stderr
    assert "whether Slurm takes the job is unknown" in done.stderr


def test_sbatch_variables_win_over_the_header_and_lose_to_the_command_line(node):
    name = job(node, "-t 10", "--mem=1G")
    (found,) = node.findings("--here", name, SBATCH_TIMELIMIT="2h", SBATCH_MEM_PER_CPU="1G")
    assert (found["rule"], found["path"]) == ("option/invalid-value", "<sbatch-variables>")
    assert node.findings("--here", "--sbatch-args=-t5", name, SBATCH_TIMELIMIT="2h") == []


def test_exported_variables_are_known_and_secrets_are_not(node):
    name = job(
        node, "-G2", "-N1", body="python3 -m torch.distributed.run --nproc_per_node=$N $API_KEY"
    )
    done = node.run("--here", name, N="4", API_KEY="hunter2.py")
    assert "launch/too-many-workers" in done.stdout and "hunter2" not in done.stdout


SCRIPT = "#!/bin/bash\n#SBATCH -N1 --gres=gpu:1\nsrun python3 ${1:-fit.py}\n"
# As in Slurm's src/scontrol/info_job.c.
SHOWN = """\
JobId=8 JobName=job.sh
   Priority=1 Nice=0 Account=(null) QOS=(null)
   RunTime=00:00:00 TimeLimit=02:00:00 TimeMin=N/A
   Partition=gpu AllocNode:Sid=login:1
   NumNodes=1-1 NumCPUs=4 NumTasks=4 CPUs/Task=1 ReqB:S:C:T=0:0:*:*
   Socks/Node=* NtasksPerN:B:S:C=4:0:*:* CoreSpec=*
   MinCPUsNode=4 MinMemoryCPU=1000M MinTmpDiskNode=0
   Command=/gone/job.sh
   WorkDir={folder}
   TresPerNode={gres}
"""


def planned(node, *arguments):
    done = node.run("plan", "--format=json", *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.replace("<job 8>", "a.sbatch"))


@pytest.mark.parametrize("gres", ["gres:gpu:4", "gres/gpu:4", "gres/gpu=4"])
def test_a_job_from_the_controller(node, gres):
    node.write(node.desk / "scontrol show 8", SHOWN.format(folder=node.home, gres=gres))
    node.answers('"scontrol write batch_script 8 -"', f"/bin/cat {node.write('a.sbatch', SCRIPT)}")
    options = "--sbatch-args=-p gpu -t 120 --ntasks-per-node=4 --gres=gpu:4"
    assert planned(node, "--job", 8) == planned(node, "--here", options, "a.sbatch")


def test_a_job_from_accounting(node):
    node.write("my work/fit.py")
    heading = f"Batch Script for 8\n{'-' * 80}\n"
    node.answers("sacct*--batch-script", f"/bin/cat {node.write('script', heading + SCRIPT)}")
    node.has_run("sbatch -t 2-0 job.sh fitt.py", minutes=2880, folder=f"{node.home}/my work")
    found = node.findings("--job", 8)
    assert sorted((d["rule"], d["help"]) for d in found if d["rule"] != "cluster/over-limit") == [
        ("host/missing-path", "write fit.py")
    ]
    assert len(found) == 2 and node.calls("sbatch") == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--job", "9"], "job 9 cannot be read: scontrol failed"),
        (["--job=--all"], "is not a job ID"),
        (["--job="], "is not a job ID"),
        (["--job", "9", "job.sh"], "does not go with a PATH"),
    ],
)
def test_a_job_that_cannot_be_had(node, arguments, complaint):
    done = node.run(*arguments)
    assert done.returncode == 2 and complaint in done.stderr


def test_a_script_names_its_profile(node):
    node.write("jobs/a.sh", "#!/bin/bash\n# sbatchlint: profile=yen\n#SBATCH -p dev -t 1-0\ntrue\n")
    assert places(node.findings("jobs/a.sh", SBATCHLINT_PROFILE="lumi")) == [
        ("cluster/over-limit", "warning", 3)
    ]
    assert node.findings("--profile=none", "jobs/a.sh") == []


def test_the_record_of_an_array_task_gives_its_index():
    record = record_in("JobId=9 ArrayJobId=7 ArrayTaskId=2 JobName=a\n")
    assert differing_options(record, "#!/bin/bash\n./solver\n", []) == ["--array=2-2"]


@pytest.mark.parametrize(
    ("header", "indices", "options"),
    [
        ("--array=0-9", "3-9", []),
        ("--array=0-9", "0-999", ["--array=0-999"]),
        ("--time=5", "1,3,7,12...", ["--array=1,3,7"]),
    ],
)
def test_the_record_of_a_waiting_array(header, indices, options):
    record = record_in(f"JobId=9 ArrayTaskId={indices} JobName=a\n")
    assert differing_options(record, f"#!/bin/bash\n#SBATCH {header}\n", []) == options


def test_words_in_a_jobs_name_are_no_fields():
    record = record_in("JobId=9 JobName=try Partition=cpu\n   Partition=gpu\n")
    assert record == {"JobId": "9", "JobName": "try Partition=cpu", "Partition": "gpu"}


def test_a_stored_line_that_had_a_quoted_blank_is_not_used(node):
    shown = SHOWN.format(folder=node.home, gres="gres/gpu:1")
    node.write(node.desk / "scontrol show 8", f"{shown}   SubmitLine=sbatch -J my v.2 job.sh a\n")
    node.answers('"scontrol write batch_script 8 -"', f"/bin/cat {node.write('a.sbatch', SCRIPT)}")
    plan = json.dumps(planned(node, "--job", 8))
    assert "python3" in plan
    assert "python3 job.sh" not in plan


@pytest.mark.parametrize("seconds", ["nan", "inf", "9999999"])
def test_a_timeout_that_cannot_be_kept_is_refused(node, seconds):
    done = node.run("profile", "import", "--timeout", seconds)
    assert done.returncode == 2
    assert "at most 1000000" in done.stderr
