"""array/: the tasks of a job array, against the lists, files and outputs that they use."""
