"""How a script is written: its commands, traps, comments and slips."""
