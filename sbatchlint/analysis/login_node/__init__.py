"""What a job will not find on the cluster, by what the login node says."""
