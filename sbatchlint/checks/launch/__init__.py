"""launch/: the copies and workers that a launch starts, against the job's nodes and GPUs."""
