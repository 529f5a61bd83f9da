#!/bin/bash
#SBATCH --job-name=café --mem=32
#SBATCH --time=2h
#SBATCH --partition=cpuu
HF_TOKEN=made-up-value srun --mem=8 ./solver
srun --mem=9 ./solver --wandb_key made-up-too
SORT_KEY=solver; PGPASSWORD=made-up-again srun --mem=7 ./solver https://made-up-user@example.org/
