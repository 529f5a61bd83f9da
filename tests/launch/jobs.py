"""Small jobs for the tests of how a launch is read."""

from sbatchlint.launch.events import Launch
from tests.support import job_of

ON_EACH_NODE = "--nodes=2 --ntasks-per-node=1 --gres=gpu:4"


def job(body, header=ON_EACH_NODE):
    return job_of(f"#!/bin/bash\n#SBATCH {header}\n{body}\n")


def last(body, header=ON_EACH_NODE):
    return job(body, header).events(Launch)[-1]
