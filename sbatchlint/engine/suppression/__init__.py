"""Findings that a user has accepted, by a comment or in a baseline."""
