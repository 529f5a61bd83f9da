"""A script's text before it is parsed: damage from editors, templates and blanks to fill in."""
