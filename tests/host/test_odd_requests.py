"""`--submit` stops no job whose odd header, or wrapped command, sbatch takes."""

import pytest

# sbatch refuses both of these in a script, and neither in a wrapped command.
REFUSES_A_SCRIPT = (
    "if /bin/grep -qe '^#SBATCH -p nope' -e \"$(printf '\\r')\"; then "
    "echo 'sbatch: error: invalid partition specified: nope' >&2; exit 1; fi; "
    "echo 'sbatch: Job 7 to start at 2030-01-31T12:00:00 using 1 processors on nodes g1' >&2"
)


def submitted(node, *words):
    """What the check has said of a job that then reached sbatch."""
    done = node.run("--submit", *words)
    assert (done.returncode, len(node.submissions)) == (0, 1), done.stderr
    assert "refuses" not in done.stderr
    return done.stderr


def test_directives_in_a_wrapped_command_are_not_its_request(node):
    node.answers('"sbatch --test-only"*', REFUSES_A_SCRIPT)
    said = submitted(node, "--wrap", "#SBATCH -p nope\n#SBATCH --time=2h\necho OK")
    assert "warning[header/ignored-directive]: sbatch ignores the directives" in said
    assert "1 warning" in said


def test_a_carriage_return_in_a_wrapped_command(node):
    node.answers('"sbatch --test-only"*', REFUSES_A_SCRIPT)
    assert "file/line-endings" not in submitted(node, "--wrap", "echo OK\r\necho b")


@pytest.mark.parametrize(
    "option",
    ["--export=ALL,T=a\u00a0b", "--export=ALL,TITLE=東京\u3000大学", "--job-name=Ada\u2019s"],
    ids=ascii,
)
def test_odd_characters_in_a_value(node, option):
    node.write("job.sh", f"#!/bin/bash\n#SBATCH -t 2\n#SBATCH {option}\necho OK\n")
    assert "typographic" not in submitted(node, "job.sh")


def test_a_lost_dash_that_sbatch_takes(node):
    node.write("job.sh", "#!/bin/bash\n#SBATCH -t 2\n#SBATCH -error=a.err\necho OK\n")
    assert "warning[option/unknown]: sbatch misreads this" in submitted(node, "job.sh")
