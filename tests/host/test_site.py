"""A site's settings lie under the user's, and its conventions hold at submission."""

import json

import pytest

from tests.host.test_handover import before_main
from tests.host.test_submit import ANSWER, BAD

RULES = """\
format = 1
[[conventions]]
message = "name an account"
severity = "error"
require = { account = "*" }
"""
JOB = "#!/bin/bash\n#SBATCH --time=10\necho\n"
WARNED = "#!/bin/bash\n#SBATCH --time=10 --mem=4 -A a\necho\n"
BROKEN_RULE = "error[cluster/convention]: name an account\n"


@pytest.fixture
def site(node):
    """Call it with the text of the site file."""
    node.write(node.desk / "rules.toml", RULES)

    def write(text):
        node.variables["SBATCHLINT_SITE"] = str(node.write(node.desk / "site.toml", text))

    write('profile = "rules.toml"')
    return write


def severities(node, *flags):
    done = node.run("--format=json", *flags, node.write("job.sh", WARNED))
    return [found["severity"] for found in json.loads(done.stdout)["diagnostics"]]


@pytest.mark.parametrize(
    ("of_the_site", "own", "expected"),
    [
        ('ignore = ["memory"]', 'ignore = ["gpu"]', []),
        ('ignore = ["gpu"]', 'ignore = ["memory"]', []),
        ('per-path-ignores = { "**/home/" = ["memory"] }', "", []),
        ('severities = { "memory/missing-unit" = "error" }', "", ["error"]),
        (
            'severities = { "memory/missing-unit" = "error" }',
            'severities = { memory = "advice" }',
            ["advice"],
        ),
    ],
)
def test_it_lies_under_the_users_settings(node, site, of_the_site, own, expected):
    site(of_the_site)
    node.write("sbatchlint.toml", own)
    assert severities(node) == expected
    assert severities(node, "--isolated") == ["warning"]


@pytest.mark.parametrize("is_archive", [False, True])
def test_it_is_found_beside_the_installation(node, is_archive):
    node.write(node.desk / "sbatchlint-site.toml", 'mode = "off"')
    archive = f"sys.frozen, sys.executable = True, '{node.desk}/sbatchlint'"
    before_main(node, archive if is_archive else f"sys.prefix = '{node.desk}'")
    assert node.run("--submit", stdin=BAD).stdout == ANSWER
    assert node.run("--submit", stdin=BAD, SBATCHLINT_SUBMIT="stop").returncode == 1


@pytest.mark.parametrize(
    ("own", "comment"),
    [
        ('profile = "lumi"', ""),
        ('per-path-profiles = { "*" = "none" }', ""),
        ('ignore = ["cluster/convention"]', ""),
        ('select = ["gpu"]', ""),
        ('per-path-ignores = { "*" = ["ALL"] }', ""),
        ('severities = { "cluster/convention" = "advice" }', ""),
        ('baseline = "gone.json"', ""),
        ('per-path-ignores = { "!" = ["ALL"] }', ""),
        ("not TOML", ""),
        ("", "# sbatchlint: profile=none"),
        ("", "# sbatchlint: ignore-file[cluster]"),
    ],
)
def test_a_project_cannot_switch_a_convention_off(node, site, own, comment):
    node.write("sbatchlint.toml", own)
    done = node.run("--submit", node.write("job.sh", JOB.replace("echo", f"{comment}\necho")))
    assert (done.returncode, node.submissions) == (1, []) and BROKEN_RULE in done.stderr


def test_nor_can_its_baseline(node, site):
    node.write("sbatchlint.toml", 'baseline = "known.json"')
    node.run("--update-baseline", node.write("job.sh", JOB))
    assert "cluster/convention" in (node.home / "known.json").read_text()
    assert BROKEN_RULE in node.run("--submit", "job.sh").stderr


def test_a_module_that_the_submitting_shell_has_loaded(node, site):
    node.write(node.desk / "rules.toml", RULES.replace('account = "*"', 'module = "Stages*"'))
    assert BROKEN_RULE in node.run("--submit", stdin=JOB, LOADEDMODULES="gcc").stderr
    assert node.run("--submit", stdin=JOB, LOADEDMODULES="gcc:Stages/2025").stdout == ANSWER


def test_the_variables_profile_holds_too_but_not_in_plain_linting(node, site):
    site("")
    node.variables["SBATCHLINT_PROFILE"] = str(node.desk / "rules.toml")
    node.write("sbatchlint.toml", 'profile = "none"')
    assert BROKEN_RULE in node.run("--submit", node.write("job.sh", JOB)).stderr
    assert node.findings("job.sh") == []


@pytest.mark.parametrize(
    "words", ["--profile=none --submit", "--ignore=cluster --submit", "--submit -A a"]
)
def test_what_lets_the_job_pass(node, site, words):
    done = node.run(*words.split(), stdin=JOB)
    assert (done.stdout, done.stderr) == (ANSWER, "")


@pytest.mark.parametrize("words", [[], ["--wrap=true"]])
def test_a_job_with_no_option_at_all(node, site, words):
    assert BROKEN_RULE in node.run("--submit", *words, stdin="#!/bin/bash\necho\n").stderr


@pytest.mark.parametrize(
    ("lines", "assumption"),
    [
        ("#SBATCH -N 2\necho $((2 * SLURM_JOB_CPUS_PER_NODE))", "the job needs the result"),
        ("#SBATCH --mem-per-gpu=4G", "the site does not add --gres"),
    ],
)
def test_a_known_command_line_does_not_stop_a_job_that_may_work(node, lines, assumption):
    node.write("job.sbatch", f"#!/bin/bash\n#SBATCH --time=5\n{lines}\nsrun hostname\n")
    assert assumption in node.run("--submit", "job.sbatch").stderr
    assert node.submissions


def test_the_command_line_of_a_later_job_is_still_unknown(node, site):
    node.write("next.sh", JOB)
    done = node.run("--submit", "-A", "a", stdin=JOB + "sbatch next.sh\n")
    assert done.stdout == ANSWER and "assuming that --account" in done.stderr


def test_config_before_submit_and_the_users_own_both_hold(node, site):
    site("")
    config = node.write(node.desk / "wrapper.toml", 'profile = "rules.toml"')
    node.write("sbatchlint.toml", 'ignore = ["memory", "cluster"]\nprofile = "lumi"')
    done = node.run("--config", config, "--submit", stdin=WARNED.replace(" -A a", ""))
    assert BROKEN_RULE in done.stderr and "memory/" not in done.stderr


@pytest.mark.parametrize(
    "text", ["[", 'mode = "loud"', "log = 3", 'ignore = ["nothing"]', 'profile = "gone.toml"']
)
def test_a_broken_site_file_costs_no_job(node, site, text):
    site(text)
    done = node.run("--submit", stdin=BAD)
    assert done.stdout == ANSWER and "was not checked" in done.stderr
    assert node.run(node.write("job.sh", JOB)).returncode == 2


def test_formats_go_to_standard_error(node, site):
    done = node.run("--format=json", "--submit", stdin=JOB)
    assert [d["rule"] for d in json.loads(done.stderr)["diagnostics"]] == ["cluster/convention"]
    assert (done.returncode, done.stdout) == (1, "")
    done = node.run("--format=concise", "--submit", stdin=WARNED)
    assert done.stdout == ANSWER and done.stderr.startswith("<stdin>:2:")


def test_sbatchs_sentence_as_a_dependency(node):
    words = "--dependency=afterok:Submitted batch job 7 job.sh".split()
    done = node.run("--submit", *words)
    assert "without --parsable" in done.stderr and "was not checked" not in done.stderr


def test_too_few_nodes_of_a_kind_are_one_finding(node):
    node.answers(
        '"sbatch --test-only"*',
        'echo "allocation failure: Requested node configuration is not available" >&2; (exit 1)',
    )
    job = node.write("job.sh", "#!/bin/bash\n#SBATCH -t 5 -N3 --gres=gpu:a100:1\nsrun python3 -V\n")
    (found,) = node.findings("--here", job)
    assert found["message"] == "the job needs 3 such nodes, but the cluster has 1"
    assert "no more nodes than 1" in found["help"]
