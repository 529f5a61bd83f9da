"""gpu/: how many GPUs a job asks for, in which form, and of which model."""
