"""The files and folders that a job needs or makes, against its checkout."""
