"""step/: srun lines and background commands, against the job that they run in."""
