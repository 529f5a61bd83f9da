"""The language server, an optional extra."""
