"""The project's Python and R programs, which are read and never run."""
