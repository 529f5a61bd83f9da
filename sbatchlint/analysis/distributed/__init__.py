"""How the copies and workers of a launch spread over nodes, and find each other."""
