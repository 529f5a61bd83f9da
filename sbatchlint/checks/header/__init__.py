"""header/: directives that sbatch accepts, and that do nothing or something else."""
