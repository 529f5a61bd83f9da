"""signal/: what a job does as its time limit nears: the early signal, traps and requeueing."""
