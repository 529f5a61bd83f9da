"""Jobs inside other files: submit scripts, Markdown and Hydra configuration."""
