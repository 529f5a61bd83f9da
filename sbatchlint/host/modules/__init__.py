"""Asks Lmod or Environment Modules what a job's `module` commands would do."""
