import os
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from sbatchlint import Severity
from sbatchlint.engine.fixes.fixing import fix_text
from sbatchlint.engine.linter import STDIN, lint
from sbatchlint.engine.settings.resolver import Settings
from tests.support import examples, sbatchlint, serious

FAULTY = "#!/bin/bash\n# é\n#SBATCH --time=2h   --mem=4\t# kept\n./solver"


def some(*choices):
    return st.sampled_from(choices)


SCRIPTS = st.tuples(
    some("#!/bin/bash", "#!/bin/bash", ""),
    some("#SBATCH -N1", "#SBATCH --nodes 2", "#SBATCH \u2013-nodes=2", "  #SBATCH -N2"),
    some(
        "#SBATCH --ntasks-per-node=1",
        "#SBATCH --ntasks-per-node=4 -c 2",
        "#SBATCH -n 8",
        "#SBATCH --ntask=1",
    ),
    some(
        "#SBATCH --gres=gpu:4", "#SBATCH --gpus=8", "#SBATCH --gres=4", "#SBATCH --gpus-per-task=1"
    ),
    some(
        "",
        "#SBATCH --mem=32 -t 2h",
        "#SBATCH --mem=1.5G --mem-per-cpu=1G",
        "#SBATCH -a 1-4 -o $USER.log",
    ),
    some(
        "", "MASTER_ADDR=$(hostname)", "export MASTER_ADDR=localhost", "module load a\nmodule purge"
    ),
    st.tuples(
        some("{}", "srun {}", "srun bash -c '{}'", 'srun bash -c "{}"', "srun {} &"),
        some("", "--nnodes=2", "--nnodes 4", "--standalone"),
        some(
            "", "--nproc_per_node=4", "--nproc_per_node 8", "--nproc_per_node=$SLURM_GPUS_PER_NODE"
        ),
        some(
            "",
            "--node_rank=$SLURM_NODEID --master_addr=$MASTER_ADDR",
            "--rdzv_backend=c10d",
            "\n --role x",
        ),
    ).map(lambda parts: parts[0].format(f"torchrun {' '.join(parts[1:])} fit.py")),
).map("\n".join)


def report(script):
    return lint(STDIN, script, Settings())


@settings(max_examples=examples(80))
@given(SCRIPTS, some("\n", "\r\n"), st.booleans())
def test_fixing_keeps_its_promise_and_comes_to_rest(script, line_end, unsafe):
    script = (script + "\n").replace("\n", line_end)
    before = report(script)
    mended, after = fix_text(script, report, unsafe)
    assert not before.errors and not after.errors
    if not any(found.severity is Severity.ERROR for found in before.diagnostics):
        assert len(serious(after.diagnostics)) <= len(serious(before.diagnostics))
    assert after.fixed >= sum(unsafe or found.fix.safe for found in before.fixable)
    assert (mended != script) == bool(after.fixed)
    assert subprocess.run(["bash", "-n", "-c", mended]).returncode == 0
    assert fix_text(mended, report, unsafe)[0] == mended


def test_only_safe_fixes_unless_asked(project):
    path = project("a.sbatch", FAULTY.encode("latin-1"))
    assert sbatchlint("--fix").returncode == 1
    assert path.read_bytes() == FAULTY.replace("2h", "02:00:00").encode("latin-1")
    assert sbatchlint("--fix", "--unsafe-fixes").stdout == "No findings in 1 file. Fixed 1.\n"


def test_mode_and_links_are_kept(project, tmp_path):
    path = project("real/a", FAULTY)
    path.chmod(0o751)
    os.symlink("real/a", "link.sbatch")
    sbatchlint("--fix", "link.sbatch")
    assert os.path.islink("link.sbatch") and "02:00:00" in path.read_text(encoding="utf-8")
    assert (path.stat().st_mode & 0o777, os.listdir("real")) == (0o751, ["a"])


def test_a_read_only_file_is_left_and_still_reported(project):
    project("a.sbatch", FAULTY).chmod(0o444)
    done = sbatchlint("--fix")
    assert done.returncode == 2 and "read-only" in done.stderr and "--time=2h" in done.stdout


def test_a_diff_writes_nothing_and_applies(project):
    path = project("a.sbatch", FAULTY)
    done = sbatchlint("--diff", "--unsafe-fixes")
    assert (done.returncode, path.read_text(encoding="utf-8")) == (1, FAULTY)
    subprocess.run(["git", "apply"], input=done.stdout, encoding="utf-8", check=True)
    assert sbatchlint("--diff", "--unsafe-fixes").returncode == 0


def test_standard_input_is_fixed_to_standard_output():
    assert sbatchlint("--fix", "-", stdin=FAULTY).stdout == FAULTY.replace("2h", "02:00:00")


def test_bytes_that_are_not_utf_8_survive_beside_those_that_are(project):
    data = b"\xef\xbb\xbf#!/bin/bash\n#SBATCH -o citt\xc3\xa0.out -t 2h\necho \xe9\xff\n"
    path = project("a.sbatch", data)
    assert sbatchlint("--fix").returncode == 0
    assert path.read_bytes() == data[3:].replace(b"2h", b"02:00:00")


def test_a_file_and_a_link_to_it_get_one_patch(project):
    path = project("a.sbatch", FAULTY)
    path.with_name("b.sbatch").symlink_to("a.sbatch")
    assert sbatchlint("--diff", "a.sbatch", "b.sbatch").stdout.count("+++ ") == 1
