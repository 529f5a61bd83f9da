import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbatchlint import SbatchlintError
from sbatchlint.slurm import values
from sbatchlint.slurm.constraint import parse_constraint
from sbatchlint.slurm.hostlist import expand_hosts
from sbatchlint.slurm.versions import versions_for
from tests.support import job_of


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("90", 90),
        ("2:00", 2),
        ("0:30", 1),
        ("1-12", 2160),
        ("0:90:00", 90),
        ("1-", 1440),
        ("0", values.UNLIMITED),
    ],
)
def test_time(text, minutes):
    assert values.minutes(text) == minutes


@given(st.integers(1, 10**6))
def test_a_time_or_size_that_is_written_reads_back(number):
    assert values.minutes(values.clock(number)) == number == values.megabytes(values.size(number))


def test_host_lists():
    assert expand_hosts("a[08-10,3]x,b,b") == ["a08x", "a09x", "a10x", "a3x", "b"]
    assert expand_hosts("r[1-2]n[1-2]") == ["r1n1", "r1n2", "r2n1", "r2n2"]
    assert expand_hosts("n[1-999999999]") is None


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a&b", True),
        ("a&c", False),
        ("c|a", True),
        ("a|b&c", False),
        ("a|(b&c)", True),
        ("[c|b]", True),
    ],
)
def test_constraints_are_read_from_left_to_right(text, holds):
    assert parse_constraint(text).holds({"a", "b"}.__contains__) is holds


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("-N2 --gres=gpu:4", (2, 2, 1, 8, 4)),
        ("-n8 --ntasks-per-node=4", (2, 8, 4, None, None)),
        ("--gres=gpu:2 --gpus=4", (2, 2, 1, 4, 2)),
        ("-N4 -n1", (1, 1, 1, None, None)),
        ("-N2 --gpus-per-node=a100:2 --ntasks-per-gpu=2", (2, 8, 4, 4, 2)),
        ("-N2 --ntasks-per-node=2 --gpus-per-task=2", (2, 4, 2, 8, 4)),
        ("-N2-4 --gres=gpu:1", (None, None, 1, None, 1)),
        ("--time=5", (None, None, 1, None, None)),
    ],
)
def test_nodes_tasks_and_gpus(header, expected):
    assert job_of(f"#!/bin/bash\n#SBATCH {header}\n").allocation[:5] == expected


def test_versions():
    assert versions_for("23.11.4") == ("23.11",)
    assert versions_for("20.11") == ("22.05",)
    with pytest.raises(SbatchlintError, match="not a Slurm release"):
        versions_for("23.07")
