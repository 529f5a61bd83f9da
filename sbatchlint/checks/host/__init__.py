"""host/: a job against the login node. These rules run with `--here`, `--submit` and `--job`."""
