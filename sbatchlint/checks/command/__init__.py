"""command/: a command line that cannot do what it was written for."""
