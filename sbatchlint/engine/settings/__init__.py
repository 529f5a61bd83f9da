"""What decides how a file is linted: the configuration, the options and the choice of rules."""
