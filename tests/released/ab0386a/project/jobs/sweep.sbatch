#!/bin/bash
#SBATCH --partition=cpu --array=0-9 --cpus-per-task=8 --mem=16G --time=30
#SBATCH --job-name=first
#SBATCH --job-name=sweep
nice samtools sort -@ 4 -m 1G -o "sorted_$SLURM_ARRAY_TASK_ID.bam" "in_$SLURM_ARRAY_TASK_ID.bam"
