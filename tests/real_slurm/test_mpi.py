"""sbatchlint knows how many ranks Open MPI's mpirun starts in a job, and on which nodes."""

from collections import Counter

import pytest
from hypothesis import strategies as st

from tests.support import examples, job_of, sample

HEADERS = ("-N1", "-N2", "-N1 -n4", "-N2 -n4", "-N2 --ntasks-per-node=2", "-N3 --ntasks-per-node=4")
TOTALS = ("", "-np 1", "-n 2", "-np 3", "-np 4", "-np 8")
SPREADS = ("", "", "-npernode 1", "-N 2", "--map-by ppr:2:node", "--map-by node")
JOBS = st.tuples(*map(st.sampled_from, (HEADERS, ("", "-c2"), TOTALS, SPREADS)))
# The nodes share one machine, whose real cores are fewer than theirs.
SETTINGS = "OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_hwloc_base_binding_policy=none"


def test_generated_mpirun_lines(slurm, version):
    if "Open MPI" not in slurm.run("bash", "-c", "mpirun --version").stdout:
        pytest.skip("Open MPI is not installed")
    slurm.run("ln", "-sf", "/bin/echo", "where")
    disagreements, ran, compared = [], 0, 0
    for nodes, cpus, total, spread in sample(JOBS, examples(6)):
        line = f"mpirun {total} {spread} bash -c 'exec ./where $SLURMD_NODENAME'"
        script = f"#!/bin/bash\n#SBATCH {nodes} {cpus}\nexport {SETTINGS}\n{line}\n"
        if slurm.run(
            "sbatch", "--wait", "-o", "mpi.log", "-e", "mpi.err", script=script
        ).returncode:
            continue
        ran += 1
        ranks = Counter((slurm.work / "mpi.log").read_text().split())
        (step,) = (launch.step for launch in job_of(script, slurm_version=version).launches)
        for what, claimed, real in (
            ("ranks", step.tasks, ranks.total()),
            ("nodes", step.nodes, len(ranks)),
            ("most ranks on a node", step.tasks_per_node, max(ranks.values())),
        ):
            compared += claimed is not None
            if claimed not in (None, real):
                disagreements.append(
                    f"{nodes} {cpus} | {total} {spread}: {real} {what}, not {claimed}"
                )
    print(f"{ran} jobs ran, {compared} values, {len(disagreements)} disagreements")
    assert not disagreements, "\n".join(disagreements)
    assert compared
