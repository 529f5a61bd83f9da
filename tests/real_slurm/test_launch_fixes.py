"""The launch rules' fixes yield jobs that work: each is applied, and the job is run."""

import os

import pytest

from sbatchlint import Options, lint_paths
from sbatchlint.engine.fixes.fixing import apply_edits
from tests.real_slurm.test_launches import Bench

TORCH = os.environ.get("SBATCHLINT_TORCH")
pytestmark = pytest.mark.skipif(not TORCH, reason="needs SBATCHLINT_TORCH; see docs/testing.md")

HEADER = "#!/bin/bash\n#SBATCH --nodes=2 --gpus-per-node=2 --ntasks-per-node=1\n"
# Each line is written for one node, or lacks something that two nodes need.
LINES = [
    "torchrun --local_addr=127.0.0.1 --standalone --nproc_per_node=2 group.py",
    "accelerate launch --num_machines 1 --num_processes 2 group.py",
    "srun accelerate launch --multi_gpu --num_machines 2 --num_processes 4"
    " --machine_rank $SLURM_NODEID --main_process_ip $SLURMD_NODENAME group.py",
    "fabric run --accelerator=cpu --devices=2 group.py",
    "deepspeed --num_gpus 2 group.py",
    "deepspeed --num_nodes 2 --num_gpus 2 group.py",
]


@pytest.mark.parametrize("line", LINES)
def test_a_fixed_job_trains_on_both_nodes(slurm, line):
    launcher = line.removeprefix("srun ").split()[0]
    if not os.path.exists(f"{TORCH}/bin/{launcher}"):
        pytest.skip(f"{launcher} is not installed in SBATCHLINT_TORCH")
    bench, script = Bench(slurm), f"{HEADER}{line}\n"
    bench.path.write_text(script)
    (fix,) = (found.fix for found in lint_paths([bench.path], Options(isolated=True)) if found.fix)
    fixed = apply_edits(script, fix.edits)
    assert bench.rules(fixed) == []
    assert bench.run(fixed) == ("COMPLETED", [[0, 1], [2, 3]]), fixed
