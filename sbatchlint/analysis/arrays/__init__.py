"""The tasks of a job array."""
