"""resource/: the CPUs, memory, nodes and GPUs that a job asks for, against its programs."""
