#!/bin/bash
# sbatchlint: ignore-file[option/invalid-value]
#SBATCH --partition=gpu --nodes=1 --gres=gpu:2
#SBATCH --time=2h
#SBATCH --mem=32  # sbatchlint: ignore[memory/missing-unit]

# sbatchlint: ignore[launch]
torchrun --standalone \
    --nproc_per_node=4 -m torch.utils.collect_env
srun --mem=2 ./solver  # sbatchlint: ignore
