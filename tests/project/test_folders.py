import json

import pytest

from sbatchlint import Options, lint_paths, lint_text
from sbatchlint.checkout.limits import SEARCHED_IN_A_FOLDER
from tests.support import sbatchlint

HEADER = "#!/bin/bash\n#SBATCH -n1\n"
ONLY_OPTIONS = Options(select=("option",))


def rules(path):
    return [found.rule for found in lint_paths([path]) if found.rule.startswith("project/")]


def test_a_second_call_sees_the_file_that_was_added(project):
    project("tools/score.py", "")
    job = project("job.sbatch", HEADER + "python tools/export.py\n")
    assert rules(job) == ["project/missing-file"]
    project("tools/export.py", "")
    assert rules(job) == []
    assert lint_text(job.read_text(), job) == []


def test_a_lone_script_has_no_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.py").write_text("")
    (tmp_path / "job.sbatch").write_text(HEADER + "python export.py\nbash tools/score.sh\n")
    assert rules("job.sbatch") == []


def test_a_remote_gives_the_project_a_name(project):
    project("tools/score.py", "")
    job = project("job.sbatch", HEADER + "cd ~/code/ourlab\npython score.py\n")
    assert rules(job) == []
    project(".git/config", '[remote "origin"]\n\turl = git@example.org:lab/OurLab.git\n')
    assert rules(job) == ["project/wrong-folder"]


def test_a_sparse_checkout_proves_nothing(project):
    project("tools/score.py", "")
    project(".git/config", "[core]\n\tsparseCheckout = true\n")
    assert rules(project("job.sbatch", HEADER + "python tools/export.py\n")) == []


def test_a_file_with_its_run_bit_can_be_started(project):
    project(".git/config", "[core]\n\tfilemode = true\n")
    script = project("each.sh", "")
    job = project("job.sbatch", HEADER + "./each.sh\n")
    assert rules(job) == ["project/not-executable"]
    script.chmod(0o755)
    assert rules(job) == []


@pytest.mark.parametrize(("others", "found"), [(-1, ["project/wrong-folder"]), (0, [])])
def test_a_folder_of_data_is_not_searched(project, others, found):
    folder = project("data/export.py", "").parent
    for number in range(SEARCHED_IN_A_FOLDER + others):
        (folder / str(number)).touch()
    assert rules(project("job.sbatch", HEADER + "python export.py\n")) == found


@pytest.mark.parametrize(
    "path",
    [
        "loop/a.py",
        "tools/" + "a" * 5000 + ".py",
        "tools/" * 2000 + "a.py",
        "$'tools/a\\0b.py'",
        "$'tools/\\xff.py'",
        "tools/score.py/a.py",
        "../" * 50 + "a.py",
        "tools",
        "''",
        "-m ''",
        "-m .a",
        "-m tools..a",
    ],
)
def test_an_odd_path_stops_no_other_check(project, tmp_path, path):
    project("tools/score.py", "")
    (tmp_path / "loop").symlink_to("loop")
    job = project("job.sbatch", HEADER + f"python tools/scores.py\npython {path}\n")
    assert (3, "project/missing-file") in [(found.line, found.rule) for found in lint_paths([job])]


def test_a_finding_in_a_file_of_a_guessed_folder_is_no_error(project):
    project("tools/each.sh", "srun --time=2h hostname\n")
    for path, severity in (("tools", "error"), ("$WORK/lab/tools", "warning")):
        (found,) = lint_paths(
            [project("job.sbatch", HEADER + f"bash {path}/each.sh\n")], ONLY_OPTIONS
        )
        assert found.severity == severity
    assert "assuming that $WORK/lab is the project's top folder" in found.message


def test_plan_shows_the_folder_of_each_command(project):
    project("code/score.py", "")
    lines = "python code/score.py\ncd ~/lab/code\npython score.py\ncd /data\n./count\n"
    job = project("job.sbatch", HEADER + lines)
    (plan,) = json.loads(sbatchlint("plan", "--format", "json", str(job)).stdout)["jobs"]
    assert [(launch["folder"], launch["folder_in_project"]) for launch in plan["launches"]] == [
        ("<submit folder>", "."),
        ("$HOME/lab/code", "code"),
        ("/data", None),
    ]
