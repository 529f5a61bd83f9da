"""Joins the process group that its environment describes, and says who it is."""

import os

import torch.distributed as dist

dist.init_process_group("gloo")
dist.barrier()
print(f"\nWORKER {os.environ['SLURMD_NODENAME']} {dist.get_rank()}\n", end="", flush=True)
dist.destroy_process_group()
