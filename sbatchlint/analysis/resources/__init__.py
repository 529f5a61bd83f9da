"""The CPUs, memory and GPUs that a job has, and what its programs make of them."""
