"""What each release offered and wrote still works. record.py stored it, from that release."""

import json
from importlib import import_module

import pytest
from click.testing import CliRunner

from sbatchlint.cli.group import cli
from tests.host.conftest import Node
from tests.released.python_names import REQUIRED, describe
from tests.released.record import HERE, TABLES, copy_project, fields, flags, outcome_on

SURFACES = {
    path.parent.name: json.loads(path.read_text()) for path in sorted(HERE.glob("*/surface.json"))
}
for_each_release = pytest.mark.parametrize("release", SURFACES)


def for_each_entry(part):
    """An early release has no record of a part that came later."""
    entries = [
        pytest.param(release, name, stored, id=f"{release}: {name}")
        for release, surface in SURFACES.items()
        for name, stored in surface.get(part, {}).items()
    ]
    assert entries, part
    return pytest.mark.parametrize(("release", "name", "stored"), entries)


@pytest.fixture(autouse=True)
def released_project(release, project, tmp_path):
    copy_project(release, tmp_path)


def run(call):
    return CliRunner().invoke(cli, call.split(), prog_name="sbatchlint", catch_exceptions=False)


def diagnostics(call):
    return json.loads(run(f"--format json {call}").stdout)["diagnostics"]


def accepted_by(release):
    return json.loads((HERE / release / "project/baseline.json").read_text())["findings"]


@for_each_release
def test_the_python_names(release):
    package = import_module("sbatchlint")
    assert set(SURFACES[release]["python"]) <= set(package.__all__)
    assert all(getattr(package, name) for name in SURFACES[release]["python"])


@for_each_entry("signatures")
def test_python_parameters_and_fields(name, stored):
    now, count = describe(getattr(import_module("sbatchlint"), name)), len(stored["parameters"])
    assert now["parameters"][:count] == stored["parameters"]
    assert REQUIRED not in [default for _, _, default in now["parameters"][count:]]
    assert set(stored["members"]) <= set(now["members"])
    assert set(stored["bases"]) <= set(now["bases"])


@for_each_entry("flags")
def test_commands_and_flags(name, stored):
    shown = run(f"{name} --help")
    assert shown.output.startswith(f"Usage: sbatchlint {name}")
    assert set(stored) <= flags(shown.stdout)


@for_each_entry("exit codes")
def test_exit_codes(name, stored):
    assert run(name).exit_code == stored


@for_each_entry("on a login node")
def test_variables_and_submission(tmp_path_factory, name, stored):
    assert outcome_on(Node(tmp_path_factory.mktemp("node")), name) == stored


@for_each_release
def test_rule_names(release):
    listed = json.loads(run("rules --format json").stdout)["rules"]
    assert set(SURFACES[release]["rules"]) <= {rule["name"] for rule in listed}


@for_each_entry("fields")
def test_json_fields(name, stored):
    assert set(stored) <= fields(json.loads(run(name).stdout))


@for_each_entry("keys")
def test_keys_of_configuration_and_profile(project, name, stored):
    call, form = TABLES[name]

    def is_unknown(key):
        project("keys.toml", form.format(key))
        return "unknown key" in run(call).output

    assert list(filter(is_unknown, [*stored, "made-up"])) == ["made-up"]


@for_each_release
def test_the_configuration_and_profile_give_the_same_baseline(release, tmp_path):
    run("--baseline new.json --update-baseline")
    written = json.loads((tmp_path / "new.json").read_text())["findings"]
    assert [entry for entry in accepted_by(release) if entry not in written] == []
    assert not any(entry["path"].startswith("archive/") for entry in written)


@for_each_release
def test_the_baseline_still_accepts_its_findings(release):
    accepted = {(entry["path"], entry["rule"]) for entry in accepted_by(release)}
    assert not accepted & {(found["path"], found["rule"]) for found in diagnostics(".")}


@for_each_release
def test_ignore_comments(tmp_path):
    assert diagnostics("--isolated jobs/commented.sbatch") == []
    script = tmp_path / "jobs/commented.sbatch"
    script.write_text(script.read_text().replace("sbatchlint:", ""))
    lines = [found["line"] for found in diagnostics("--isolated jobs/commented.sbatch")]
    assert lines == [4, 5, 9, 10]
