"""Where a script's variables get their values, and where they are read."""
