"""What a checkout can make sbatchlint read, quote and write, and what a search must not skip."""

import json
import random

import pytest

from tests.support import sbatchlint

JOB = "#!/bin/bash\n#SBATCH --mem=32\n./solver\n"
PRIVATE = "made_up_word"
PADDING = "# pad\n" * 200_000


@pytest.fixture(params=["repository", "plain folder"])
def checkout(request, tmp_path, monkeypatch):
    folder = tmp_path / "checkout"
    (folder / (".git" if request.param == "repository" else "")).mkdir(parents=True)
    (folder / "job.sbatch").write_text(JOB)
    monkeypatch.chdir(folder)
    return folder


def linted(*arguments):
    done = sbatchlint("--format=json", *arguments)
    return [file["path"] for file in json.loads(done.stdout)["files"]]


def test_a_search_passes_over_links_that_leave_the_project(checkout):
    private, content = checkout.parent / "private.sbatch", JOB.replace("\n", "\r\n").encode()
    private.write_bytes(content)
    (checkout / "out.sbatch").symlink_to("../private.sbatch")
    (checkout / "twice.sbatch").symlink_to("out.sbatch")
    (checkout / "up").symlink_to("..")
    (checkout / "sub").mkdir()
    (checkout / "sub/in.sbatch").symlink_to("../job.sbatch")
    assert linted("--fix", ".") == ["job.sbatch", "sub/in.sbatch"]
    assert linted("sub") == ["sub/in.sbatch"]
    hooked = ["out.sbatch", "twice.sbatch", "up", "up/private.sbatch", "sub/in.sbatch"]
    assert linted("--fix", "--discover", *hooked) == ["sub/in.sbatch"]
    assert private.read_bytes() == content
    assert linted("out.sbatch") == ["out.sbatch"]


def test_a_link_into_the_repository_s_own_files_is_passed_over(project):
    project(".git/config", JOB).parent.with_name("e.sbatch").symlink_to(".git/config")
    assert linted(".") == []


@pytest.mark.parametrize(
    ("files", "content"),
    [
        ({"sbatchlint.toml": None}, f"{PRIVATE} = 1"),
        ({"sbatchlint.toml": None}, f"[{PRIVATE}]\n[{PRIVATE}]"),
        ({"pyproject.toml": None}, f"[tool.sbatchlint]\nselect = '{PRIVATE}'"),
        ({"sbatchlint.toml": "profile = '../private'"}, f"format = 1\n{PRIVATE} = 1"),
        ({"sbatchlint.toml": "profile = 'a.toml'", "a.toml": None}, f"[{PRIVATE}]\n[{PRIVATE}]"),
        (
            {
                "sbatchlint.toml": "profile = 'a.toml'",
                "a.toml": "format = 1\nextends = '../private'",
            },
            f"format = 1\nroutes-jobs = '{PRIVATE}'",
        ),
        (
            {"sbatchlint.toml": "baseline = '../private'"},
            json.dumps({"version": 1, "findings": [{"path": [PRIVATE]}]}),
        ),
    ],
)
def test_settings_outside_the_project_are_not_quoted(checkout, files, content):
    (checkout.parent / "private").write_text(content)
    for name, text in files.items():
        if text is None:
            (checkout / name).symlink_to("../private")
        else:
            (checkout / name).write_text(text)
    done = sbatchlint(".")
    assert done.returncode == 2 and PRIVATE not in done.stdout + done.stderr


@pytest.mark.parametrize("flag", ["--config", "--profile"])
def test_settings_that_the_user_names_are_quoted(checkout, flag):
    (checkout.parent / "private").write_text(f"{PRIVATE} = 1\nformat = 1")
    assert PRIVATE in sbatchlint(flag, "../private", ".").stderr


def test_shared_settings_outside_the_project_still_apply(checkout):
    (checkout.parent / "site.toml").write_text("format = 1\nplugin-options = ['fast']")
    (checkout.parent / "shared").write_text("ignore = ['memory']\nprofile = '../site.toml'")
    (checkout / "job.sbatch").write_text(JOB.replace("--mem", "--fast --mem"))
    assert sbatchlint(".").returncode == 1
    (checkout / "sbatchlint.toml").symlink_to("../shared")
    assert sbatchlint(".").stdout == "No findings in 1 file.\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("e.sh", JOB + PADDING, "larger than"),
        ("e", JOB + PADDING, "larger than"),
        ("e.job", "#SBATCH -N1\n" + PADDING, "larger than"),
        ("e", "#!/bin/sh\n" + PADDING + "sbatch a\n", "larger than"),
        ("e.sh", (JOB + PADDING).encode("utf-16"), "larger than"),
        ("e.sh", JOB + "# \0\n", "line 4 holds a NUL"),
        ("e", "#!/bin/bash\n# \0\n#SBATCH -N1\n", "line 2 holds a NUL"),
    ],
    ids=range(7),
)
def test_a_job_that_cannot_be_read_is_refused_by_name(project, name, content, cause):
    project(name, content)
    for arguments in (["."], ["--discover", name]):
        done = sbatchlint(*arguments)
        assert done.returncode == 2 and f"{name}: " in done.stderr and cause in done.stderr


def test_large_files_and_binaries_that_are_no_jobs_stay_silent(project):
    noise = random.Random(0).randbytes(1_100_000)
    project("weights.bin", noise)
    project("installer.sh", b"#!/bin/sh\nexit\n" + noise + b" srun ")
    project("small.sh", b"#!/bin/sh\nexit\n\0")
    project("calls.vcf", "##fileformat=VCFv4.2\n" + "1\t2\tsrun\n" * 200_000)
    project("slurm-1.out", "#SBATCH -N1\n" + PADDING)
    done = sbatchlint(".")
    assert (done.returncode, done.stdout, done.stderr) == (0, "No job found.\n", "")


def test_a_profile_outside_that_a_comment_names_is_not_quoted(checkout):
    (checkout.parent / "private").write_text(f"format = 1\n{PRIVATE} = 1")
    (checkout / "job.sbatch").write_text(f"# sbatchlint: profile=../private\n{JOB}")
    done = sbatchlint(".")
    assert done.returncode == 2 and PRIVATE not in done.stderr


@pytest.mark.parametrize("name", ["../known.json", "link.json"])
def test_a_baseline_outside_is_written_only_if_the_user_names_it(checkout, name):
    (checkout / "link.json").symlink_to("../known.json")
    (checkout / "sbatchlint.toml").write_text(f"baseline = '{name}'")
    assert sbatchlint("--update-baseline", ".").returncode == 2
    assert not (checkout.parent / "known.json").exists()
    assert sbatchlint("--update-baseline", f"--baseline={name}", ".").returncode == 0
    assert "1 more in the baseline" in sbatchlint(".").stdout
