"""The array, chain, signal and step rules, proven by running each fault and its mended twin.

All jobs are submitted at once, each in a folder of its own, where it notes what happens in the file
`seen`. A run takes about three minutes, as a requeued job must wait two before it starts again.
Where the order of two notes matters, they are at least 20 seconds apart, for a busy machine.
"""

import shutil
import time
from typing import NamedTuple

import pytest

from sbatchlint import Options, lint_paths
from tests.support import serious

# Slurm warns a job once, at the first of its checks, 30 seconds apart, that finds the end near.
# A warning that is due from the start can come before the step or the trap that should get it.
# So the program brings the job's end near once it runs, and then outlasts the next check.
NEAR_THE_END = "scontrol update JobId=$SLURM_JOB_ID TimeLimit=4\n"
# These stand for compiled programs, so sbatchlint is not shown their code.
PROGRAMS = {
    "solver": '#!/bin/bash\necho "solved $*" >> seen\n',
    "slow": f"#!/bin/bash\n{NEAR_THE_END}sleep 75\necho finished >> seen\n",
    # Without cgroups a step may outlive its job, so this one leaves no note of its end.
    "quiet": f"#!/bin/bash\n{NEAR_THE_END}sleep 75\n",
    "careful": "#!/bin/bash\ntrap 'echo caught >> seen; exit' USR1\n"
    f"{NEAR_THE_END}sleep 75 & wait\necho finished >> seen\n",
    "pair": "#!/bin/bash\necho start >> seen\nsleep 30\necho end >> seen\n",
    # A stand-in for a server, which stops by itself so that the faulty job ends too.
    "redis-server": "#!/bin/bash\nsleep 50\necho server stopped >> seen\n",
    "mesh": "#!/bin/bash\n",
    "torchrun": "#!/bin/bash\nsleep 2\necho trained >> seen\n",
    "unlucky": "#!/bin/bash\n[ $SLURM_PROCID = 0 ] && exit 3\nsleep 45\necho ran on >> seen\n",
}
FILES = {
    "samples.txt": "a\nb\nc\n",
    "one.sbatch": '#!/bin/bash\n#SBATCH --time=5\n./solver "${LAYERS:-one}"\n',
    "late.sbatch": "#!/bin/bash\n#SBATCH --time=5\nsleep 45\n./solver late\n",
}
SIGNAL = "#SBATCH --ntasks=1 --time=60 --signal=B:USR1@240\n"
TRAP = "trap 'echo trapped >> seen' USR1\n"


class Proof(NamedTuple):
    rule: str
    script: str  # This is the mended twin. One without directives is run on the login node.
    change: tuple[str, str]  # This one replacement breaks it.
    mended: list[str]
    faulty: list[str]
    in_order: bool = True
    title: str = ""  # This tells the proofs of one rule apart.

    @property
    def name(self):
        return f"{self.rule.replace('/', '-')}{self.title and '-'}{self.title}"


PROOFS = [
    Proof(
        "step/assignment-as-program",
        "#SBATCH --ntasks=1\nQUIET=1 srun ./solver a\n",
        ("QUIET=1 srun", "srun QUIET=1"),
        mended=["solved a"],
        faulty=[],
    ),
    Proof(
        "step/shell-command",
        "#SBATCH --ntasks=1\nwork() { ./solver a; }\nwork\n",
        ("\nwork\n", "\nsrun work\n"),
        mended=["solved a"],
        faulty=[],
    ),
    Proof(
        "step/eats-loop-input",
        "#SBATCH --ntasks=1\n"
        'while read -r x; do srun ./solver "$x" < /dev/null; done < samples.txt\n',
        (" < /dev/null", ""),
        mended=["solved a", "solved b", "solved c"],
        faulty=["solved a"],
    ),
    Proof(
        "step/interactive-shell",
        "#SBATCH --ntasks=1\nsrun bash -c './solver step $SLURM_STEP_ID'\n",
        (
            "bash -c './solver step $SLURM_STEP_ID'",
            "--pty bash\n./solver step ${SLURM_STEP_ID:-no}",
        ),
        mended=["solved step 0"],
        faulty=["solved step no"],
    ),
    Proof(
        "step/server-in-foreground",
        "#SBATCH --ntasks=1\n./redis-server --port 7000 &\n./solver localhost:7000\nwait\n",
        (" &", ""),
        mended=["solved localhost:7000", "server stopped"],
        faulty=["server stopped", "solved localhost:7000"],
    ),
    Proof(
        "step/waits-for-a-server",
        "#SBATCH --ntasks=1 --cpus-per-task=4\n"
        "srun --overlap ./redis-server &\nsleep 25\nsrun ./solver a\nsleep 50\n",
        (" --overlap", ""),
        mended=["solved a", "server stopped"],
        faulty=["server stopped", "solved a"],
        title="step",
    ),
    Proof(
        "step/waits-for-a-server",
        "#SBATCH --ntasks=1\n./redis-server &\n./torchrun fit.py &\nwait $!\n"
        "./solver after\nsleep 70\n",
        ("wait $!", "wait"),
        mended=["trained", "solved after", "server stopped"],
        faulty=["trained", "server stopped", "solved after"],
        title="wait",
    ),
    Proof(
        "step/no-kill-on-bad-exit",
        "#SBATCH --nodes=1 --ntasks=2\nsrun --kill-on-bad-exit=1 ./unlucky\n",
        (" --kill-on-bad-exit=1", ""),
        mended=[],
        faulty=["ran on"],
    ),
    *(
        Proof("step/exceeds-job", script, change, mended=["solved a"], faulty=[], title=title)
        for title, script, change in (
            (
                "model",
                "#SBATCH --ntasks=1 --gres=gpu:a100:1\nsrun --gpus=a100:1 ./solver a\n",
                ("gpus=a100", "gpus=v100"),
            ),
            (
                "memory",
                "#SBATCH --ntasks=1 --mem=2G\nsrun --mem-per-cpu=2G ./solver a\n",
                ("cpu=2G", "cpu=8G"),
            ),
            (
                "cpus-of-a-node",
                "#SBATCH --nodes=2 --ntasks-per-node=2\nsrun -N1 -n1 -c2 ./solver a\n",
                ("-c2", "-c4"),
            ),
            (
                "gpus-of-a-node",
                "#SBATCH --nodes=2 --ntasks-per-node=1 --gres=gpu:2\n"
                "srun -N1 -n1 --gpus=2 ./solver a &\nsrun -N1 -n1 --gpus=1 ./mesh\nwait\n",
                ("gpus=2", "gpus=4"),
            ),
            (
                "variable",
                "#SBATCH --ntasks=1 --cpus-per-task=2\n"
                "export SRUN_CPUS_PER_TASK=2\nsrun ./solver a\n",
                ("TASK=2", "TASK=16"),
            ),
        )
    ),
    Proof(
        "step/waits-for-memory",
        "#SBATCH --nodes=1 --ntasks=2 --mem=2G\n"
        "for i in 1 2; do srun --exact -n1 --mem=1G ./pair & done\nwait\n",
        (" --mem=1G", ""),
        mended=["start", "start", "end", "end"],
        faulty=["start", "end", "start", "end"],
    ),
    Proof(
        "array/past-the-list",
        '#SBATCH --array=0-2\nnames=(a b c)\n./solver "${names[$SLURM_ARRAY_TASK_ID]}"\n',
        ("0-2", "1-3"),
        mended=["solved a", "solved b", "solved c"],
        faulty=["solved", "solved b", "solved c"],
        in_order=False,
    ),
    Proof(
        "array/missing-line",
        '#SBATCH --array=1-3\n./solver $(sed -n "${SLURM_ARRAY_TASK_ID}p" samples.txt)\n',
        ("1-3", "0-4"),
        mended=["solved a", "solved b", "solved c"],
        faulty=["solved", "solved", "solved a", "solved b", "solved c"],
        in_order=False,
    ),
    Proof(
        "array/same-work",
        "#SBATCH --array=1-2\nxz -kf samples.txt -S .$SLURM_ARRAY_TASK_ID\n"
        "sleep 45\necho samples.txt.* >> seen\n",
        ("$SLURM_ARRAY_TASK_ID", "1"),
        mended=["samples.txt.1 samples.txt.2"] * 2,
        faulty=["samples.txt.1"] * 2,
    ),
    Proof(
        "array/shared-output",
        '#SBATCH --array=1-2\nexpr 0 + $SLURM_ARRAY_TASK_ID | xz > "part$SLURM_ARRAY_TASK_ID.xz"\n'
        "sleep 45\necho part*.xz >> seen\n",
        ("part$SLURM_ARRAY_TASK_ID", "part"),
        mended=["part1.xz part2.xz"] * 2,
        faulty=["part.xz"] * 2,
    ),
    Proof(
        "signal/misses-trap",
        f"{SIGNAL}{TRAP}srun ./quiet &\nwait\n",
        ("B:", ""),
        mended=["trapped"],
        faulty=[],
    ),
    Proof(
        "signal/trap-waits",
        f"{SIGNAL}{TRAP}srun ./slow &\nwait\nwait\n",
        (" &\nwait\nwait", ""),
        mended=["trapped", "finished"],
        faulty=["finished", "trapped"],
    ),
    Proof(
        "signal/no-trap",
        f"{SIGNAL}{TRAP}srun ./quiet &\nwait\necho went on >> seen\n",
        (TRAP, ""),
        mended=["trapped", "went on"],
        faulty=[],
    ),
    Proof(
        "signal/no-step",
        SIGNAL.replace("B:", "") + "srun ./careful\n",
        ("srun ", ""),
        mended=["caught"],
        faulty=["finished"],
    ),
    Proof(
        "signal/requeue-forbidden",
        "#SBATCH --time=5 --requeue\n"
        "if [ -e ran ]; then echo restarted >> seen; exit; fi\n"
        'touch ran\nscontrol requeue "$SLURM_JOB_ID"\nsleep 20\necho went on >> seen\n',
        ("--requeue", "--no-requeue"),
        mended=["restarted"],
        faulty=["went on"],
    ),
    Proof(
        "chain/sentence-as-job-id",
        "first=$(sbatch --parsable late.sbatch)\nsbatch --dependency=afterok:$first one.sbatch\n",
        ("--parsable ", ""),
        mended=["solved late", "solved one"],
        faulty=["solved late"],
    ),
    Proof(
        "chain/option-after-script",
        "first=$(sbatch --parsable late.sbatch)\nsbatch --dependency=afterok:$first one.sbatch\n",
        ("--dependency=afterok:$first one.sbatch", "one.sbatch --dependency=afterok:$first"),
        mended=["solved late", "solved one"],
        faulty=["solved one", "solved late"],
    ),
    Proof(
        "chain/comma-in-export",
        "LAYERS=1,2,3 sbatch one.sbatch\n",
        ("LAYERS=1,2,3 sbatch", "sbatch --export=ALL,LAYERS=1,2,3"),
        mended=["solved 1,2,3"],
        faulty=["solved 1"],
    ),
    Proof(
        "chain/contents-as-script",
        "sbatch one.sbatch\n",
        ("one.sbatch", '"$(cat one.sbatch)"'),
        mended=["solved one"],
        faulty=[],
    ),
]
each_proof = pytest.mark.parametrize("proof", PROOFS, ids=lambda proof: proof.name)


def lay_out(root, proof, twin, programs=PROGRAMS):
    folder = root / proof.name / twin
    folder.mkdir(parents=True)
    script = proof.script.replace(*proof.change) if twin == "faulty" else proof.script
    for name, text in {**programs, **FILES, "job.sh": f"#!/bin/bash\n{script}", "seen": ""}.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    return folder


@each_proof
def test_only_the_fault_is_reported(proof, tmp_path):
    def findings(twin):
        folder = lay_out(tmp_path, proof, twin, programs={})
        return lint_paths([folder / "job.sh"], Options(isolated=True, extend_select=[proof.rule]))

    assert proof.rule in [found.rule for found in findings("faulty")]
    assert not [f.rule for f in findings("mended") if f.rule == proof.rule or serious([f])]


@pytest.fixture(scope="module")
def folders(slurm):
    """Run every twin to its end, and give the folder of each."""
    root = slurm.work / "everyday"
    shutil.rmtree(root, ignore_errors=True)
    made = {(p.name, twin): lay_out(root, p, twin) for p in PROOFS for twin in ("mended", "faulty")}
    for path in (root, *root.rglob("*")):
        shutil.chown(path, slurm.user)
    for folder in made.values():
        starter = "sbatch" if "#SBATCH" in (folder / "job.sh").read_text() else "bash"
        slurm.run("bash", "-c", f'cd "$0" && {starter} job.sh > submitted.log 2>&1', str(folder))
    deadline = time.monotonic() + 420
    while str(root) in slurm.run("squeue", "--noheader", "--format=%Z").stdout:
        assert time.monotonic() < deadline, slurm.run("squeue", "--format=%i %T %r %Z").stdout
        time.sleep(2)
    return made


@each_proof
@pytest.mark.parametrize("twin", ["mended", "faulty"])
def test_what_happens(proof, twin, folders):
    seen = [line.strip() for line in (folders[proof.name, twin] / "seen").read_text().splitlines()]
    assert (seen if proof.in_order else sorted(seen)) == getattr(proof, twin)
