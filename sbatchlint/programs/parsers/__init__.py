"""Reads the parser that a Python program declares, and judges a command line by it."""
