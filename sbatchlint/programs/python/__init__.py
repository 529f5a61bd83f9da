"""Follows a Python program through `ast`, without importing or running any of it.

`survey` lists the project's modules that a program imports. `reading` then walks the program once,
whatever its command line is, and keeps what depends on the command line as formulas, which
`resolving` works out for each launch.
"""
