"""Conventions about the commands that a job starts, and about the size of its array."""

import pytest

from sbatchlint import Options, lint_text


@pytest.fixture
def pointed_at(project):
    def lint(condition, body):
        project("site.toml", f'format = 1\n[[conventions]]\nmessage = "no"\n{condition}')
        script = f"#!/bin/bash\n#SBATCH --time=5\n{body}\n"
        options = Options(isolated=True, profile="site.toml", select=("cluster/convention",))
        return [found.line for found in lint_text(script, options=options)]

    return lint


@pytest.mark.parametrize(
    ("body", "is_started"),
    [
        ("mpirun -np 2 ./solver", True),
        ("mpirun hostname", True),
        ("sbatch --wrap=true", True),
        ("time /opt/mpi/bin/mpirun ./solver", True),
        ("M=jupyter-lab; srun $M --no-browser", True),
        ("python -m jupyter lab", True),
        ("python3 -m pip install six", True),
        ("bash -c 'pip3 install six'", True),
        ("apptainer exec a.sif jupyter lab", True),
        ("nohup ./solver", True),
        ("conda install numpy", True),
        ("mpirun --version", False),
        ("mpirun --app ranks.txt", True),
        ("echo mpirun; which jupyter # pip", False),
        ("python fit.py --with jupyter", False),
        ("never() { mpirun ./solver; }", False),
        ('"$1" ./solver', False),
    ],
)
def test_a_command_that_is_forbidden(pointed_at, body, is_started):
    condition = 'forbid = { command = ["mpirun", "jupyter*", "pip", "nohup", "conda", "sbatch"] }'
    assert pointed_at(condition, body) == [3] * is_started


@pytest.mark.parametrize(
    ("body", "is_lacking"),
    [
        ("./solver", True),
        ("srun ./solver", False),
        ("$LAUNCH ./solver", False),
        ('if [ -n "$1" ]; then srun ./solver; fi', False),
        ("./prepare; source /site/run.sh", False),
    ],
)
def test_a_command_that_is_required(pointed_at, body, is_lacking):
    assert bool(pointed_at('require = { command = "srun" }', body)) == is_lacking


@pytest.mark.parametrize(
    ("array", "is_too_large"),
    [
        ("0-100", True),
        ("1-60,200-260%4", True),
        ("1-100", False),
        ("5000-5009", False),
        ("1-1000:10", False),
        ("1-80,1-80", False),
        ("", False),
    ],
)
def test_the_size_of_an_array(pointed_at, array, is_too_large):
    body = array and f"#SBATCH --array={array}"
    assert pointed_at('require = { array-size = "<=100" }', body) == [3] * is_too_large


def test_each_convention_that_is_broken_at_one_place_is_named(pointed_at):
    second = '[[conventions]]\nmessage = "nor"\nrequire = { qos = "*" }'
    assert pointed_at(f'require = {{ account = "*" }}\n{second}', "./solver") == [2, 2]


@pytest.mark.parametrize(
    ("condition", "option", "is_broken"),
    [
        ('require = { partition = ["cpu", "gpu"] }', "-p cpu,gpu", False),
        ('require = { partition = "gpu" }', "-p cpu,gpu", False),
        ('require = { partition = "gpu" }', "-p cpu,long", True),
        ('forbid = { partition = "debug*" }', "-p debug,cpu", False),
        ('require = { mail-type = ["END", "FAIL"] }', "--mail-type=end,FAIL", False),
        ('forbid = { mail-type = "ALL" }', "--mail-type=all", True),
        ('forbid = { exclusive = "*" }', "--exclusive", True),
    ],
)
def test_lists_and_switches(pointed_at, condition, option, is_broken):
    assert bool(pointed_at(condition, f"#SBATCH {option}\n./solver")) == is_broken


@pytest.mark.parametrize(
    ("line", "is_lacking"),
    [
        ("module load gcc", True),
        ("source venv/bin/activate", True),
        ("module load Stages/2025", False),
        ("source ~/.bashrc", False),
        ("module restore", False),
    ],
)
def test_a_module_that_is_required(pointed_at, line, is_lacking):
    assert bool(pointed_at('require = { module = "Stages*" }', f"{line}\n./solver")) == is_lacking
