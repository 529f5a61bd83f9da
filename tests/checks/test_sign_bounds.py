"""Jobs on both sides of a sign. A sign that is too wide changes no finding, but costs time."""

import pytest

from sbatchlint.checks.kit import registry
from tests.support import job_of

ONE_NODE = "--nodes=1 --gres=gpu:4"
TORCHRUN = "torchrun --standalone --nproc_per_node=4 fit.py"
ON_EACH_NODE = "--nodes=2 --ntasks-per-node=1 --gres=gpu:4"

# A rule or a group, a header and a body.
NOT_SHOWN = [
    ("array/missing-line", "--array=0-3", "./solver $SLURM_ARRAY_TASK_ID"),
    ("chain", "--time=10", "./solver"),
    ("env/misspelt-slurm-variable", "--time=10", "./solver $SLURM_CPUS_PER_TASK $DATA"),
    ("env/visible-devices", ONE_NODE, "srun python fit.py"),
    ("file", "--time=10", "./solver"),
    ("gpu", "--time=10", "./solver"),
    ("gpu/model-too-old", ONE_NODE, "python fit.py --bf16"),
    ("header/log-folder", "--output=%j.out", "./solver"),
    ("launch/first-node-only", "--time=10", "./solver"),
    ("launch/first-node-only", ON_EACH_NODE, "srun ./solver"),
    ("launch/flag-after-program", ONE_NODE, TORCHRUN),
    ("launch/gpu-flag", ONE_NODE, "python fit.py --epochs=3"),
    ("launch/local-rank-flag", ONE_NODE, TORCHRUN),
    ("launch/local-rank-flag", ONE_NODE, "python fit.py --local_rank=0"),
    ("launch/nested-launchers", ONE_NODE, TORCHRUN),
    ("launch/node-count", ONE_NODE, TORCHRUN),
    ("launch/not-a-number", ONE_NODE, f"first=a\nnext=$((first + 1))\n{TORCHRUN}"),
    ("launch/not-a-script", ONE_NODE, TORCHRUN),
    ("launch/refused-flags", ONE_NODE, "./solver"),
    ("launch/tasks-per-node", ON_EACH_NODE, f"srun {TORCHRUN}"),
    ("launch/too-many-workers", ONE_NODE, TORCHRUN),
    ("resource", f"{ONE_NODE} --cpus-per-task=4", f"mkdir -p out\n{TORCHRUN}"),
    ("resource", ONE_NODE, "python fit.py"),
]
SHOWN = [
    ("gpu", "--account=project@a100", "./solver"),
    ("gpu/model-too-old", f"{ONE_NODE} --constraint=v100", "python fit.py --bf16"),
    ("launch/first-node-only", ON_EACH_NODE, "python fit.py"),
    ("launch/node-count", ON_EACH_NODE, "srun torchrun --nnodes=3 --rdzv_backend=c10d fit.py"),
    ("launch/not-a-script", ONE_NODE, "torchrun --standalone python fit.py"),
    ("launch/parallel-size", ONE_NODE, "vllm serve model --tensor-parallel-size 8"),
    ("resource", "--time=10", "python fit.py"),
    ("resource", ONE_NODE, "make -j16\npython fit.py"),
    ("resource", ONE_NODE, "./solver"),
    ("resource", ONE_NODE, "python fit.py --threads=16"),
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
