"""What bash does: parse a script, and walk it without running anything."""
