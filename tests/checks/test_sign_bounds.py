"""Jobs on both sides of a sign. A sign that is too wide changes no finding, but costs time."""

import pytest

from sbatchlint.checks.kit import registry
from tests.support import job_of

ONE_NODE = "--nodes=1 --gres=gpu:4"
TORCHRUN = "torchrun --standalone --nproc_per_node=4 fit.py"
C10D = 'torchrun --nnodes=2 --rdzv_backend=c10d --rdzv_endpoint="$(hostname):29400" fit.py'
ON_EACH_NODE = "--nodes=2 --ntasks-per-node=1 --gres=gpu:4"

# A rule or a group, a header and a body.
NOT_SHOWN = [
    ("array/missing-line", "--array=0-3", "./solver $SLURM_ARRAY_TASK_ID"),
    ("array/past-the-list", "--array=0-1", "modes=(a b)\n./solver ${modes[$SLURM_ARRAY_TASK_ID]}"),
    ("chain", "--time=10", "./solver"),
    ("command/doubled-word", "--time=10", "module load gcc\n./solver"),
    ("command/file-as-module", "--time=10", "python fit.py"),
    ("command/log-pattern", "--time=10", "./solver > solver.log"),
    ("command/overwrites-input", "--time=10", "sort names.txt > sorted.txt"),
    ("command/refused", "--time=10", "conda activate fitting\ncp -r first second\n./solver"),
    ("command/split-path", "--time=10", "./solver first.txt > solver.log"),
    ("command/swallowed-line", "--time=10", "python fit.py --epochs=3"),
    ("env/idle-setting", "--time=10", "mode=fast\nexport OMP_NUM_THREADS=1\n./solver"),
    ("env/misspelt-slurm-variable", "--time=10", "./solver $SLURM_CPUS_PER_TASK $DATA"),
    ("env/visible-devices", ONE_NODE, "srun python fit.py"),
    ("env/too-many-threads", "--time=10", "OMP_NUM_THREADS=1 ./solver"),
    ("file", "--time=10", "./solver"),
    ("gpu", "--time=10", "./solver"),
    ("gpu/model-too-old", ONE_NODE, "python fit.py --bf16"),
    ("header/log-folder", "--output=%j.out", "./solver"),
    ("launch/first-node-only", "--time=10", "./solver"),
    ("launch/first-node-only", ON_EACH_NODE, "srun ./solver"),
    ("launch/flag-after-program", ONE_NODE, TORCHRUN),
    ("launch/gpu-flag", ONE_NODE, "python fit.py --epochs=3"),
    ("launch/idle-gpus", ONE_NODE, "python fit.py"),
    ("launch/idle-gpus", "--nodes=2", "srun --nodes=1 ./solver"),
    ("launch/local-rank-flag", ONE_NODE, TORCHRUN),
    ("launch/local-rank-flag", ONE_NODE, "python fit.py --local_rank=0"),
    ("launch/nested-launchers", ONE_NODE, TORCHRUN),
    ("launch/node-count", ONE_NODE, TORCHRUN),
    ("launch/not-a-number", ONE_NODE, f"first=a\nnext=$((first + 1))\n{TORCHRUN}"),
    ("launch/not-a-script", ONE_NODE, TORCHRUN),
    ("launch/refused-flags", ONE_NODE, "./solver"),
    ("launch/tasks-per-node", ON_EACH_NODE, f"srun {TORCHRUN}"),
    ("launch/too-many-workers", ONE_NODE, TORCHRUN),
    ("python", "--ntasks=4", "srun ./solver"),
    ("ray", ONE_NODE, "python fit.py"),
    ("rendezvous/master-addr", ON_EACH_NODE, f"srun {C10D}"),
    ("rendezvous/node-rank", ON_EACH_NODE, f"srun {C10D}"),
    ("rendezvous/port", ON_EACH_NODE, f"srun {C10D}"),
    ("resource", f"{ONE_NODE} --cpus-per-task=4", f"mkdir -p out\n{TORCHRUN}"),
    ("resource", ONE_NODE, "python fit.py"),
    ("shell/foreign-list", "--time=10", "for n in 1 2; do echo 'first, second'; done"),
    ("shell/glued-lines", "--time=10", "./solver \\\n  --fast"),
    ("shell/invalid-assignment", "--time=10", "export mode\n./solver mode=fast"),
    ("shell/literal-secret", "--time=10", "./solver"),
    ("shell/lost-setting", "--time=10", "cd results && ./solver"),
    ("shell/missing-dollar", "--time=10", "cd results\n./solver"),
    ("shell/needs-root", "--time=10", "./solver"),
    ("shell/overwritten-output", "--time=10", "./solver > first.log\n./solver >> first.log"),
    ("shell/quoted-pattern", "--time=10", "cp *.dat results/"),
    ("shell/quoted-tilde", "--time=10", "mode=fast\n./solver"),
    ("shell/unmade-folder", "--time=10", "./solver > results/solver.log"),
    ("step/interactive-shell", "--time=10", "./solver first"),
]
SHOWN = [
    ("command/file-as-module", "--time=10", "python -m fit.py"),
    ("command/overwrites-input", "--time=10", "sort names.txt > names.txt"),
    ("env/visible-devices", ONE_NODE, "CUDA_VISIBLE_DEVICES=7 python fit.py"),
    ("gpu", "--account=project@a100", "./solver"),
    ("gpu/model-too-old", f"{ONE_NODE} --constraint=v100", "python fit.py --bf16"),
    ("launch/first-node-only", ON_EACH_NODE, "python fit.py"),
    ("launch/idle-gpus", "--nodes=1-2 --gres=gpu:4", TORCHRUN.replace("=4", "=2")),
    ("launch/nested-launchers", "--ntasks=2", "srun mpirun ./solver"),
    ("launch/not-a-number", "--time=10", "gpus=a100:4\ntotal=$((gpus * 2))"),
    ("launch/node-count", ON_EACH_NODE, "srun torchrun --nnodes=3 --rdzv_backend=c10d fit.py"),
    ("launch/not-a-script", ONE_NODE, "torchrun --standalone python fit.py"),
    ("launch/parallel-size", ONE_NODE, "vllm serve model --tensor-parallel-size 8"),
    ("resource", "--time=10", "python fit.py"),
    ("resource", ONE_NODE, "make -j16\npython fit.py"),
    ("resource", ONE_NODE, "./solver"),
    ("resource", ONE_NODE, "python fit.py --threads=16"),
    ("shell/broken-test", "--time=10", "[-e results ] || exit"),
    ("shell/invalid-assignment", "--time=10", "run-name=first"),
    ("shell/invalid-assignment", "--time=10", "export run-name=first"),
    ("shell/missing-dollar", "--time=10", "cd #HOME/results\n./solver"),
    ("shell/mistyped-expansion", "--time=10", "./solver $(SLURM_NTASKS)"),
    ("shell/mistyped-expansion", "--time=10", "./solver {1..$1}"),
    ("shell/spaces-in-assignment", "--time=10", "mode =fast"),
    ("step/interactive-shell", "--time=10", "bash"),
    ("step/interactive-shell", "--time=10", "apptainer shell image.sif"),
]


def is_shown(name, header, body):
    sign = registry.sign_of(name) if "/" in name else registry.concerns(name)
    return bool(sign(job_of(f"#!/bin/bash\n#SBATCH {header}\n{body}\n")))


@pytest.mark.parametrize(("name", "header", "body"), NOT_SHOWN)
def test_a_sound_job_spares_the_import(name, header, body):
    assert not is_shown(name, header, body)


@pytest.mark.parametrize(("name", "header", "body"), SHOWN)
def test_a_job_that_may_be_faulty_shows_the_sign(name, header, body):
    assert is_shown(name, header, body)
