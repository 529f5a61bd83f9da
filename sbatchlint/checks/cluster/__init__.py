"""cluster/: the request against a profile. Everything about a site comes from its profile."""
