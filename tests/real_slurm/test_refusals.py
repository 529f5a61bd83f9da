"""sbatchlint says "sbatch refuses" exactly where sbatch does, and gives no error elsewhere."""

import pytest

from sbatchlint import Options, Severity, lint_text
from sbatchlint.engine.fixes.fixing import apply_edits
from sbatchlint.host.sbatch.command_line import read_command_line
from sbatchlint.job.text.damage import WRAP


def job(*lines):
    return "\n".join(["#!/bin/bash", "#SBATCH -t 2", *lines, "echo OK", ""])


TAKEN = [
    job("#SBATCH --export=ALL,TITLE=東京\u3000大学"),
    job("#SBATCH --export=ALL,T=a\u00a0b"),
    job("#SBATCH --export=ALL,GAP=\u3000,RANGE=1\u00a0\u2013\u00a05"),
    job("#SBATCH --job-name=Ada\u2019s"),
    job("#SBATCH --job-name=\u201cfit\u201d"),
    job("#SBATCH -J\u00a0fit"),
    job('#SBATCH --job-name="a\rb"'),
    job("#SBATCH --job-name=a#it's"),
    job("#SBATCH --comment=5\u201d-disks"),
    job("#SBATCH --comment='--time=2h # no remark'"),
    job("#SBATCH --comment=a\u2028b\x85c"),
    job("#SBATCH --output=a.out\u00a0--time=10"),
    job("#SBATCH --mail-user=me@example.org\u00a0"),
    job("#SBATCH --mail-type=END,FAIL\u00a0"),
    job("#SBATCH --array=0-1%1\u00a0"),
    job("#SBATCH -error=a.err"),
    job("#SBATCH -output=a.out"),
    job("#SBATCH -exclusive"),
    job("#SBATCH -verbose"),
    job('#SBATCH --begin="now + 2 hours"'),
    job('#SBATCH --begin="tomorrow  16:00"'),
    job('#SBATCH --nodes=" 1 - 2"'),
    job('#SBATCH --array="1- 3"'),
    job("#SBATCH --distribution=block:"),
    job("#SBATCH --distribution=block,"),
    job("#SBATCH --wait-all-nodes=01"),
    job("\u200b", "#SBATCH --mem=1G"),
    job("true", "#SBATCH \u2013-time=5"),
    job("cat > /dev/null <<END", "#SBATCH \u2013-time=5", "END"),
    job("printf 'a\rb'"),
    job("true Ada\u2019s_notes.txt"),
]
REFUSED = [
    job("#SBATCH \u2013-export=ALL,T=a\u00a0b"),
    job("#SBATCH\u00a0--mem=1G"),
    job("#SBATCH --mem=1G\u00a0"),
    job("#SBATCH --mem=1G \u00a0# a remark"),
    job("#SBATCH -n\u00a04"),
    job("#SBATCH --nodes=1\u00a0"),
    job("#SBATCH --partition=gpu\u00a0"),
    job("#SBATCH --constraint=fast\u200b"),
    job("#SBATCH --gres=gpu:1\u00a0"),
    job("#SBATCH --comment\u00a0trial"),
    job("#SBATCH --job-name=\u201cfirst run\u201d"),
    job("#SBATCH --job-name=Ada's"),
    job("#SBATCH --mail-type=END\u00a0"),
    job("#SBATCH -output a.out"),
    job("#SBATCH -partition=gpu"),
    job("#SBATCH -mem=1G"),
    job("#SBATCH --array=0--1"),
    job("#SBATCH --array=1-0"),
    job("#SBATCH --begin=now+30min"),
    job("cat > /dev/null <<END", "a,b\r", "END"),
    job("# a remark\r"),
]
WRAPPED = [
    "#SBATCH -p nope\necho OK",
    "#SBATCH --time=2h \u2013-bogus\necho OK",
    "#PBS -l walltime=soon\necho OK",
    "echo OK\r\necho b",
]


def is_refused(slurm, *options, script=None):
    done = slurm.run("sbatch", "--hold", "--parsable", *options, script=script)
    if not done.returncode:
        slurm.run("scancel", done.stdout.strip())
    return bool(done.returncode)


def findings(script, version, path=None, sbatch_args=""):
    options = Options(isolated=True, slurm_version=version, sbatch_args=sbatch_args)
    return lint_text(script, path, options)


def says_refused(found):
    return any("sbatch refuses" in one.message for one in found)


def errors(found):
    return [one.message for one in found if one.severity is Severity.ERROR]


@pytest.mark.parametrize("script", TAKEN, ids=lambda script: ascii(script[25:-9]))
def test_a_script_that_is_taken(slurm, version, script):
    found = findings(script, version)
    assert not is_refused(slurm, script=script)
    assert not says_refused(found) and not errors(found)


@pytest.mark.parametrize("script", REFUSED, ids=lambda script: ascii(script[25:-9]))
def test_a_script_that_is_refused(slurm, version, script):
    found = findings(script, version)
    assert is_refused(slurm, script=script)
    assert says_refused(found)
    for fix in (one.fix for one in found if one.fix and one.fix.safe):
        assert not is_refused(slurm, script=apply_edits(script, fix.edits))


@pytest.mark.parametrize("command", WRAPPED, ids=ascii)
def test_a_wrapped_command_is_taken(slurm, version, command):
    script = read_command_line(["--wrap", command]).wrapped_script
    found = findings(script, version, WRAP, "--time=2")
    assert not is_refused(slurm, "--time=2", "--wrap", command)
    assert not says_refused(found) and not errors(found)


def test_carriage_returns_alone_are_taken(slurm, version):
    """The job then fails, as its interpreter's name runs on to the end of the file."""
    script = job().replace("\n", "\r")
    assert not is_refused(slurm, script=script)
    assert not says_refused(findings(script, version))


@pytest.mark.parametrize(
    ("directive", "option"),
    [
        ("#SBATCH --partition=gpu\u00a0", "--partition=gpu"),
        ("#SBATCH --array=$TASKS", "--array=0-1"),
        ("#PBS -l walltime=soon", "--ignore-pbs"),
    ],
    ids=ascii,
)
def test_a_directive_that_the_command_line_undoes(slurm, version, directive, option):
    found = findings(job(directive), version, sbatch_args=option)
    assert not is_refused(slurm, option, script=job(directive))
    assert not says_refused(found) and not errors(found)


def test_memory_on_the_command_line_does_not_replace_another_kind(slurm, version):
    script = job("#SBATCH --mem=1G")
    found = findings(script, version, sbatch_args="--mem-per-cpu=1G")
    assert is_refused(slurm, "--mem-per-cpu=1G", script=script) == says_refused(found)
