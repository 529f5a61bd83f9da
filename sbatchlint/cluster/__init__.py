"""What a cluster has: profiles, their import, GPU models, and whether a job fits."""
