"""Proves the rules' remedies, and applies those that hold."""
