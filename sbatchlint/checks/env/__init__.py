"""env/: variables that are empty, or that disagree with what the job has."""
