"""With a profile imported from the real Slurm, sbatchlint agrees with `sbatch --test-only`."""

import pytest
from hypothesis import strategies as st

from sbatchlint import Options, lint_text
from sbatchlint.cluster.loading import load_profile
from tests.support import examples, sample, sbatchlint, serious

REFUSALS = ("cluster/", "option/", "gpu/model-conflict", "memory/conflicting")


def maybe(option, *values):
    return st.sampled_from([""] * len(values) + [f"--{option}={value}" for value in values])


REQUESTS = st.tuples(
    maybe("partition", "gpu", "gpu", "short", "short", "cpu", "gpus"),
    maybe("nodes", 1, 1, 2, 2, 3, 5, "1-2"),
    st.one_of(maybe("ntasks", 1, 4, 8, 40, 120), maybe("ntasks-per-node", 1, 2, 4, 20, 40)),
    maybe("cpus-per-task", 2, 2, 8, 24, 64),
    st.one_of(
        maybe("gres", "gpu:1", "gpu:2", "gpu:4", "gpu:8", "gpu:a100:1", "gpu:v100:4", "gpu:h100:1"),
        maybe("gpus-per-node", 1, 3, 5, "v100:2"),
        maybe("gpus", 2, 6, 16),
    ),
    st.one_of(
        maybe("mem", 0, "8G", "100G", "200G", "300G", "1T"), maybe("mem-per-cpu", "1G", "4G", "20G")
    ),
    maybe(
        "constraint",
        "a100",
        "v100",
        "fast",
        "bigmem",
        "v100&fast",
        "a100&v100",
        "a100|v100",
        "slow",
    ),
    maybe("time", 30, 30, "03:00:00", "2-00:00:00", "8-00:00:00"),
).map(lambda options: " ".join(filter(None, options)))


@pytest.fixture(scope="module")
def imported(slurm, tmp_path_factory):
    path = tmp_path_factory.mktemp("profile") / "sandbox.toml"
    done = sbatchlint("profile", "import", "--output", path, env=slurm.environment())
    assert done.returncode == 0, done.stderr
    return path


def test_slurm_conf_gives_the_same_nodes(slurm, imported, tmp_path):
    done = sbatchlint(
        "profile", "import", slurm.folder / "slurm.conf", "-o", tmp_path / "conf.toml"
    )
    assert done.returncode == 0, done.stderr
    asked, read = load_profile(str(imported)), load_profile(str(tmp_path / "conf.toml"))
    assert (read.nodes, read.partitions) == (asked.nodes, asked.partitions)
    assert sum(node.number for node in asked.nodes) == 5


def test_generated_requests(slurm, imported):
    false_refusals, misses, accepted = [], [], 0
    requests = sample(REQUESTS, examples(200))
    for request in requests:
        script = f"#!/bin/bash\n#SBATCH {request}\ntrue\n"
        done = slurm.run("sbatch", "--test-only", script=script)
        found = serious(lint_text(script, options=Options(isolated=True, profile=str(imported))))
        ours = [d.message for d in found if d.rule.startswith(REFUSALS)]
        accepted += not done.returncode
        if ours and not done.returncode:
            false_refusals.append(f"{request}: {ours}")
        elif done.returncode and not ours:
            misses.append(f"{request}: {done.stderr.strip()}")
    print(
        f"{len(requests)} requests, {accepted} accepted, "
        f"{len(false_refusals)} false refusals, {len(misses)} missed"
    )
    assert not false_refusals, "\n".join(false_refusals)
    assert len(misses) <= len(requests) // 100, "\n".join(misses)
    assert len(requests) / 10 < accepted < len(requests) * 0.9
