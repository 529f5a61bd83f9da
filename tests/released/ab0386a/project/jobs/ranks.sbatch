#!/bin/bash
#SBATCH --partition=gpu --nodes=2 --ntasks-per-node=1 --gres=gpu:a100:2
#SBATCH --cpus-per-task=8 --mem=64G --time=3-0
module load cuda/12.4
srun torchrun --nnodes=2 --nproc_per_node=4 --rdzv_backend=c10d \
    --rdzv_endpoint="$(hostname):29400" -m torch.utils.collect_env
