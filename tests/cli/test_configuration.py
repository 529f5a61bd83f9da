import json

import pytest

from sbatchlint import Options, SbatchlintError, lint_paths
from tests.support import sbatchlint

JOB = "#!/bin/bash\n#SBATCH --mem=4 --gpus=8 -p gpu\n"


def found(*paths, **options):
    return [
        (d.path, d.rule, str(d.severity)) for d in lint_paths(paths or ["."], Options(**options))
    ]


def test_the_nearest_file_counts(project):
    project("pyproject.toml", "[tool.sbatchlint]\nignore = ['gpu']\nexclude = ['old/']\n")
    project(
        "strict/sbatchlint.toml",
        "select = ['gpu']\n[severities]\n'gpu/prefer-per-node' = 'error'\n",
    )
    project("other/pyproject.toml", "[tool.ruff]\n")
    for folder in ("old", "other", "strict"):
        project(f"{folder}/a.sbatch", JOB)
    assert found() == [
        ("other/a.sbatch", "memory/missing-unit", "warning"),
        ("strict/a.sbatch", "gpu/prefer-per-node", "error"),
    ]
    assert len(found("old/a.sbatch")) == 1
    assert len(found(isolated=True)) == 6


def test_paths_choose_ignores_and_profiles(project, monkeypatch):
    project(
        "sbatchlint.toml",
        "select = ['cluster', 'memory']\n[per-path-ignores]\n"
        "'*.slurm' = ['memory']\n[per-path-profiles]\n'yen/' = 'yen'\n",
    )
    project("yen/a.slurm", JOB)
    project("b.slurm", JOB)
    assert {(path, rule) for path, rule, _ in found()} == {("yen/a.slurm", "cluster/over-limit")}
    assert found(profile="none") == []
    monkeypatch.setenv("SBATCHLINT_PROFILE", "yen")
    assert {path for path, _, _ in found()} == {"yen/a.slurm", "b.slurm"}


def test_fail_on_and_the_slurm_version(project):
    project("sbatchlint.toml", "fail-on = 'error'\nslurm-version = '22.05'\n")
    project("a.sbatch", "#!/bin/bash\n#SBATCH -c 4\nsrun ./solver\n")
    done = sbatchlint()
    assert done.returncode == 0 and "step/cpus-not-inherited" in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_as_windows_saves_it(project, encoding):
    project(
        "sbatchlint.toml",
        "# é\r\nprofile = 'site.toml'\r\nselect = ['cluster']\r\n".encode(encoding),
    )
    project("site.toml", "format = 1 # é\r\nlists-all = ['partitions']\r\n".encode(encoding))
    project("a.sbatch", JOB)
    assert found() == [("a.sbatch", "cluster/unknown-name", "error")]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("ignroe = []", "unknown key 'ignroe'; did you mean 'ignore'"),
        ("fail_on = 'error'", "did you mean 'fail-on'"),
        (
            "ignore = ['launch/idle-gpu']",
            "ignore: there is no rule 'launch/idle-gpu'; did you mean 'launch/idle-gpus'",
        ),
        ("[severities]\nmemory = 'warn'", "did you mean 'warning'"),
        ("[severities]\nmemry = 'error'", "did you mean 'memory'"),
        ("select = 3", "must be a list"),
        ("slurm-version = 23.11", "must be text in quotes"),
        ("ignore = [\u201cgpu\u201d]", "typographic quotes"),
    ],
)
def test_a_mistake_is_an_error_with_the_nearest_name(project, text, complaint):
    project("sbatchlint.toml", text)
    project("a.sbatch", JOB)
    with pytest.raises(SbatchlintError, match=f"sbatchlint.toml: .*{complaint}"):
        found()


def test_a_baseline_survives_moved_lines_and_shows_new_findings(project):
    project("sbatchlint.toml", "baseline = 'known.json'\n")
    project("a.sbatch", JOB)
    project("b.sbatch", JOB)
    assert sbatchlint("--update-baseline").returncode == 0
    project("a.sbatch", JOB.replace("\n", "\n# moved\n\n", 1))
    assert sbatchlint().stdout == "No findings in 2 files. 4 more in the baseline.\n"
    project("a.sbatch", JOB + "srun --mem=2 ./solver\n")
    done = sbatchlint("--format=json")
    assert (done.returncode, [d["line"] for d in json.loads(done.stdout)["diagnostics"]]) == (
        1,
        [3],
    )
    assert sbatchlint("--update-baseline", "a.sbatch").returncode == 0
    assert sbatchlint().returncode == 0  # what it held of b.sbatch is still there


def test_a_baseline_of_format_1_still_opens(project):
    entry = {
        "path": "a.sbatch",
        "rule": "memory/missing-unit",
        "line": "693c204742e62df1",
        "count": 1,
    }
    project("known.json", json.dumps({"version": 1, "findings": [entry]}))
    project("a.sbatch", "#!/bin/bash\n#SBATCH  --mem=4\n")
    assert sbatchlint("--baseline=known.json").returncode == 0


def test_a_file_that_is_no_baseline_is_not_replaced(project):
    other = project("known.json", "[1, 2]")
    done = sbatchlint("--baseline=known.json", "--update-baseline")
    assert (
        done.returncode == 2 and "not a baseline" in done.stderr and other.read_text() == "[1, 2]"
    )


@pytest.mark.parametrize(
    ("profile", "advice"),
    [
        ('format = "1"', "without the quotes"),
        ('format = 1\nroutes-jobs = "true"', "remove the quotes"),
    ],
)
def test_quotes_are_named_as_the_cause(project, profile, advice):
    project("site.toml", profile)
    assert advice in sbatchlint("--profile=site.toml", ".").stderr
