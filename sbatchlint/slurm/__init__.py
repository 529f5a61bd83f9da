"""What Slurm does: options, the header, values, the allocation, steps and their variables."""
