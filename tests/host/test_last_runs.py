"""Which earlier run counts as the same work, and which request as no larger."""

import pytest

SOLVE = "python3 -V"


def is_warned_of(node, header="", body=SOLVE, words=(), **variables):
    node.write("job.sh", f"#!/bin/bash\n#SBATCH --time=5 {header}\n{body}\n")
    said = node.run("--submit", *words, "job.sh", SBATCHLINT_SUBMIT="warn", **variables).stderr
    assert "not checked" not in said
    return "host/ran-out" in said


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (SOLVE, True),
        (f'{SOLVE} "$HOME/data"', True),
        (f"while read line; do {SOLVE}; done < job.sh", True),
        (f'{SOLVE} "$SAMPLE"', False),
        (f'{SOLVE} "$DATA_PATH"', False),
        ("jupyter lab --no-browser", False),
        ("sleep infinity", False),
        ("tail -f /dev/null", False),
        (f"while true; do {SOLVE}; sleep 60; done", False),
    ],
)
def test_a_job_that_timed_out(node, body, expected):
    node.has_run("sbatch job.sh", "TIMEOUT")
    assert is_warned_of(node, body=body, SAMPLE="small", DATA_PATH="b") == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("-J big -p gpu --gres=gpu:v100:1 --array=1-5", True),
        ("-J big -p cpu,gpu --gres=gpu:1 --array=3", True),
        ("-J small -p gpu --gres=gpu:v100:1 --array=1-5", False),
        ("-J big -p fast --gres=gpu:v100:1 --array=1-5", False),
        ("-J big -p gpu --gres=gpu:a100:1 --array=1-5", False),
        ("-J big -p gpu --gres=gpu:v100:1 --array=6-10", False),
    ],
)
def test_another_name_other_nodes_or_other_tasks(node, words, expected):
    asked = "cpu=1,node=1,gres/gpu=1,gres/gpu:v100=1"
    node.has_run("sbatch -J big job.sh", "TIMEOUT", JobID="8_3", ReqTRES=asked)
    assert is_warned_of(node, words=words.split()) == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("-N4 --mem=50G", True),
        ("-n8 --mem-per-cpu=25G", True),
        ("-N1 --mem=100G", False),
        ("-n2 --mem-per-cpu=50G", False),
    ],
)
def test_memory_counts_in_all_on_a_node_and_for_a_cpu(node, header, expected):
    nodes = 4 if "--mem=" in header else 1
    node.has_run("sbatch job.sh", "OUT_OF_MEMORY", ReqTRES=f"cpu=8,mem=200G,node={nodes}")
    assert is_warned_of(node, header) == expected


@pytest.mark.parametrize(("given", "expected"), [(1, False), (32, True)])
def test_whole_nodes_are_more_unless_the_run_had_them(node, given, expected):
    node.has_run("sbatch job.sh", "TIMEOUT", AllocTRES=f"cpu={given},node=1")
    assert is_warned_of(node, "--exclusive") == expected


def test_the_default_partition_may_be_another(node):
    node.has_run("sbatch job.sh", "TIMEOUT", Partition="slow")
    assert not is_warned_of(node)


def test_the_users_format_for_times_is_not_passed_on(node):
    node.answers("sacct*", 'echo "[$SLURM_TIME_FORMAT]" > "$desk/format"')
    is_warned_of(node, SLURM_TIME_FORMAT="relative")
    assert (node.desk / "format").read_text() == "[]\n"
