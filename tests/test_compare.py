"""tools/compare.py, on a history of one commit and a repository of one job."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
JOB = "#!/bin/bash\n#SBATCH --time=10:00:00\n#SBATCH --mem=32\n./solver\n"
RULE = "memory/missing-unit"
FINDING = {"rule": RULE, "path": "a.sh", "line": 3, "severity": "error", "message": "m"}
FIX = {"title": "add G", "safe": False, "edits": [{"line": 3, "text": "32G"}]}


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """The checkout is `own`, in the working folder. Call it with the tool's arguments."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("sbatchlint", "rules", "tools"):
        shutil.copytree(ROOT / name, f"own/{name}", ignore=shutil.ignore_patterns("__pycache__"))
    git = ["git", "-C", "own", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for words in ("init -q", "add .", "commit -q --no-gpg-sign -m first"):
        subprocess.run([*git, *words.split()], check=True)
    Path("all/lab/solver/.git").mkdir(parents=True)
    Path("all/lab/solver/job.sh").write_text(JOB)

    def run(*words):
        command = [sys.executable, "own/tools/compare.py", *words]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def replace(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def kinds(done):
    assert done.returncode == 1, done.stderr
    return [(one["rule"], one["kind"]) for one in json.loads(done.stdout)["differences"]]


def test_nothing_differs_and_nothing_is_imported_from_a_repository(compare):
    for name in ("sbatchlint", "click", "json"):
        Path(f"all/lab/solver/{name}.py").write_text("open('ran', 'w')\n")
    done = compare("HEAD", ".", "all")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[1].split() == ["total", *"0000000"]
    assert not Path("all/lab/solver/ran").exists()


def test_each_side_has_its_own_pages_and_code(compare):
    page = Path(f"own/rules/{RULE}.md")
    (severity,) = [line for line in page.read_text().splitlines() if line.startswith("Severity")]
    replace(page, severity, "Severity: advice")
    replace("own/sbatchlint/cli/plan.py", "asdict(one)", "asdict(one) | {'minutes': 1}")
    report = compare("HEAD", ".", "all").stdout
    assert f"lab/solver/job.sh:3: {RULE}: changed\n  - severity=" in report
    assert "  + severity='advice'" in report
    assert "(plans): changed\n  - minutes=600\n  + minutes=1\n" in report


def test_a_crash_is_a_difference(compare):
    Path("own/sbatchlint/cli/check.py").write_text("raise RuntimeError('broken')\n")
    done = compare("HEAD", ".", "all", "--json")
    assert {("(errors)", "new"), ("(plans)", "lost"), (RULE, "lost")} <= set(kinds(done))
    assert "RuntimeError: broken" in done.stdout


def test_a_commit_is_run_again_only_if_the_repository_changes(compare):
    assert compare("HEAD", "HEAD", "all").returncode == 0
    (exported,) = Path("cache").glob("*/*/tree")
    (exported / "sbatchlint/cli/check.py").write_text("raise RuntimeError\n")
    assert compare("HEAD", ".", "all").returncode == 0
    replace("all/lab/solver/job.sh", "32", "128")
    assert ("(errors)", "lost") in kinds(compare("HEAD", ".", "all", "--json"))


def test_a_rule_that_one_side_lacks_can_be_selected(compare):
    Path(f"own/rules/{RULE}.md").unlink()
    assert (RULE, "new") in kinds(compare(".", "HEAD", "all", "--json", f"--select={RULE}"))


def test_bad_input(compare):
    Path("list").write_text("# a comment\nlab/solver\nlab/absent\n")
    for words, cause in (
        ("nowhere . all", "nowhere is no revision"),
        ("HEAD . absent", "absent is no folder"),
        ("HEAD . all/lab/solver", "holds no repository"),
        ("HEAD . all --list list", "all lacks lab/absent"),
        ("HEAD . all --list unwritten", "unwritten"),
        ("HEAD . all --select bogus", "neither revision has the rule bogus"),
    ):
        done = compare(*words.split())
        assert (done.returncode, done.stdout) == (2, "")
        assert cause in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([{}], [{}, {}], ["new"]),
        ([{}, {"line": 9}], [{"line": 9}], ["lost"]),
        ([{}], [{"line": 4}], ["changed"]),
        ([{}], [{"message": "n"}], ["changed"]),
        ([{}], [{"help": "h"}], ["changed"]),
        ([{}], [{"path": "b.sh"}], ["lost", "new"]),
        ([{"fix": None}], [{"fix": FIX}], ["fix new"]),
        ([{"fix": FIX}], [{"fix": None}], ["fix lost"]),
        ([{"fix": FIX}], [{"fix": FIX | {"safe": True}}], ["fix changed"]),
    ],
)
def test_how_findings_are_paired(old, new, expected, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    differences = runpy.run_path(str(ROOT / "tools/compare.py"))["differences"]
    sides = [
        {"findings": [FINDING | one for one in side], "plans": [], "errors": []}
        for side in (old, new)
    ]
    assert [one.kind for one in differences("lab/solver", *sides)] == expected
