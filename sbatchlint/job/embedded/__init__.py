"""Jobs inside files that are not scripts: manuals, Python programs and Hydra's settings."""
