"""Generated scripts run under the real bash before and after a fix, with stand-ins that record."""

import shutil
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sbatchlint.engine.fixes.fixing import fix_text
from sbatchlint.engine.linter import STDIN, lint
from sbatchlint.engine.settings.resolver import Settings
from tests.support import examples

HEAD = "#!/bin/bash\n#SBATCH --nodes=1 --gres=gpu:4 --mem=64G --time=1-0\n"
STAND_IN = "#!/bin/sh\nprintf '%s\\037' \"${0##*/}\" \"$@\"; printf '\\036'\n"
SLURM = {"SLURM_GPUS_ON_NODE": "4", "SLURM_NNODES": "1", "SLURM_JOB_NUM_NODES": "1"}
SAFE = {("2h", "02:00:00"), ("--time=2h", "--time=02:00:00")}
UNSAFE = {("--mem=8", "--mem=8G"), ("--nproc_per_node=8", "--nproc_per_node=4")}


def some(*choices):
    return st.sampled_from(choices)


VALUES = some(
    "T=2h; M=8; N=8\n{}",
    "T='2h'\nM=\"8\"\nexport N=8\n{}",
    "A=2h; B=8; C=8\nT=$A; M=${B}; N=$C\n{}\nother $A $C",
    "for T in 2h 30; do for M in 8; do N=8\n{}\ndone; done",
    'f() { local T=$1 M=$2 N=$3\n{}\nother "$@"\n}\nf 2h 8 8',
    "T=${1:-2h} M=${2:-8} N=${3:-8}\n{}",
)
COMMANDS = some(
    "srun --time=2h work",
    "srun --time=$T work",
    'srun -t "$T" work',
    "srun --time=${T} work --limit $T",
    "srun --mem=$M work",
    "srun --mem=8 work --size $M",
    "torchrun --nproc_per_node=$N fit.py",
    'torchrun --nproc_per_node="$N" fit.py --epochs $N',
    "timeout $T work",
    "other $((M * 2)) $(($N + 1)) ${T%h}",
    "other a \\\n# sbatchlint: ignore[memory]\nother",
    "other a \\\n  b  # sbatchlint: ignore[gpu]",
    "other '# sbatchlint: ignore[gpu] a' b",
    "other \"$(cat <<'E'\n# sbatchlint: ignore[gpu]\nE\n)\"",
    "other &&\n# sbatchlint: ignore\nother b",
    "eval 'other $N $T'",
)
PLACES = some("{}", "{}", "if true; then\n{}\nfi", "if other; then\n{}\nfi", "(\n{}\n)")
BODIES = st.lists(st.builds(str.replace, PLACES, st.just("{}"), COMMANDS), min_size=1, max_size=4)
SCRIPTS = st.builds(lambda values, body: values.replace("{}", "\n".join(body)), VALUES, BODIES)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Gives the words of every command that a script runs. It can find only the stand-ins."""
    folder = tmp_path_factory.mktemp("stand-ins")
    for name in ("srun", "torchrun", "timeout", "other"):
        (folder / name).write_text(STAND_IN)
        (folder / name).chmod(0o755)
    (folder / "cat").symlink_to(shutil.which("cat"))

    def commands(script):
        call, variables = [shutil.which("bash"), "-c", script], {"PATH": str(folder), **SLURM}
        done = subprocess.run(call, env=variables, cwd=folder, capture_output=True, text=True)
        assert done.stderr == ""
        return [command.split("\x1f") for command in done.stdout.split("\x1e")]

    return commands


def differences(run, script, unsafe):
    """Each word that a fix changed, with the command and the word before it."""
    mended, report = fix_text(script, lambda text: lint(STDIN, text, Settings()), unsafe)
    assert not report.errors
    for before, after in zip(run(script), run(mended), strict=True):
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            if old != new:
                yield before[0], before[index - 1], old, new


@settings(max_examples=examples(60))
@given(SCRIPTS, st.booleans())
@example("T=2h\nsrun --time=$T work\ntimeout $T work", False)
@example("N=8\ntorchrun --nproc_per_node=$N fit.py --epochs $N", True)
def test_only_the_faulty_words_change(run, body, unsafe):
    for command, flag, old, new in differences(run, f"{HEAD}{body}\n", unsafe):
        assert command in ("srun", "torchrun") and (old.startswith("--") or flag == "-t")
        assert (old, new) in (SAFE | UNSAFE if unsafe else SAFE)


def test_the_stand_ins_do_see_a_fix(run):
    script = f"{HEAD}N=8\nsrun -t 2h work\ntorchrun --nproc_per_node=$N fit.py --epochs $N\n"
    assert list(differences(run, script, unsafe=True)) == [
        ("srun", "-t", "2h", "02:00:00"),
        ("torchrun", "torchrun", "--nproc_per_node=8", "--nproc_per_node=4"),
    ]
