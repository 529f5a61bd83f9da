"""What launchers and wrappers do, and the world that a job script runs in."""
