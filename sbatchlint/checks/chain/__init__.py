"""chain/: the sbatch lines with which a script submits jobs, and hands values on to them."""
