"""What `plan` shows of a launch, and no finding depends on."""

import pytest

from sbatchlint import lint_paths
from sbatchlint.analysis.plan import make_plan
from sbatchlint.checks.kit.rendezvous_edits import meet_on_every_node
from sbatchlint.core.limits import CALL_DEPTH, HOSTS
from sbatchlint.launch.program import ProgramKind
from sbatchlint.slurm.values import ANY_NODES
from tests.support import job_of


def job(header, body, **options):
    return job_of(f"#!/bin/bash\n#SBATCH {header}\n{body}\n", **options)


def last(header, body, **options):
    return make_plan(job(header, body, **options), str).launches[-1]


def test_wrappers_are_named_in_order():
    line = "srun timeout 60 uv run bash -c 'python fit.py'"
    assert last("-n1", line).wrappers == ("timeout", "uv run", "bash -c")


@pytest.mark.parametrize(("depth", "followed"), [(CALL_DEPTH - 1, 1), (CALL_DEPTH + 1, 0)])
def test_wrappers_past_the_limit_are_not_followed(depth, followed):
    assert len(job("-n1", "nohup " * depth + "./solver").launches) == followed


@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        ("-npernode 1", "<node rank> <this node>"),
        ("-npernode 2", "<task rank> <this node>"),
        ("-np 1", "<node rank> <unknown>"),
    ],
)
def test_what_differs_between_mpi_ranks(flags, shown):
    line = f"mpirun {flags} bash -c './solver $PMI_RANK $(hostname)'"
    assert last("-N2 --ntasks-per-node=2", line).command == f"./solver {shown}"


@pytest.mark.parametrize(("nodes", "known"), [(HOSTS, True), (HOSTS + 1, False)])
def test_hosts_past_the_limit_are_not_told_apart(nodes, known):
    command = last(f"-N{nodes}", './solver "$(scontrol show hostnames | tail -n 1)"').command
    assert (f"<node {nodes - 1}>" in command) == known


@pytest.mark.parametrize(
    ("nnodes", "expected"), [("2:4", (2, 4)), ("2:$1", ANY_NODES), ("0", ANY_NODES)]
)
def test_a_node_range_needs_both_ends(nnodes, expected):
    (launch,) = job("-N2", f'torchrun --nnodes="{nnodes}" fit.py').launches
    assert launch.launcher.node_range == expected


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("torchrun --no-python ./solver", "binary"),
        ("torchrun --nnodes=1", "unknown"),
        ("python --version", "tool"),
        ("python -c 'print(1)' fit.py", "tool"),
    ],
)
def test_kinds_of_program(line, kind):
    assert job("-n1", line).timeline[-1].program.kind is ProgramKind[kind.upper()]


@pytest.mark.parametrize(
    ("header", "line", "profile", "states"),
    [
        ("", "torchrun --nproc_per_node=4 a.py", None, "busy busy missing"),
        ("--exclusive", "torchrun --nproc_per_node=4 a.py", None, "busy busy unknown"),
        ("--exclusive", "mpirun -n 3 python a.py", None, "unknown busy"),
        ("--exclusive", "srun -n3 python a.py", None, "oversubscribed busy"),
        (
            "--exclusive -C h100",
            "torchrun --nproc_per_node=4 a.py",
            "jean-zay",
            "busy busy unknown",
        ),
        (
            "--exclusive -C h100",
            "torchrun --nproc_per_node=5 a.py",
            "jean-zay",
            "busy busy missing",
        ),
    ],
)
def test_a_whole_node_may_have_more_gpus_than_were_asked_for(header, line, profile, states):
    (row,) = last(f"-N1 --gres=gpu:2 {header}", line, profile=profile).placement
    assert [gpu.state for gpu in row.gpus] == states.split()


def test_a_wrapper_that_changes_the_folder_hides_no_file(project):
    project("tool/main.py", "")
    script = "#!/bin/bash\n#SBATCH --time=60\npoetry {}run python main.py\n"
    found = [
        [one.rule for one in lint_paths([project("job.sbatch", script.format(flag))])]
        for flag in ("", "-C tool ")
    ]
    assert found == [["project/wrong-folder"], []]


def test_a_launcher_without_rendezvous_flags_gets_help_and_no_fix():
    job = job_of("#!/bin/bash\n#SBATCH -N2 --gres=gpu:4\nidr_accelerate fit.py\n")
    (launch,) = job.launches
    remedy = meet_on_every_node(job, launch, launch.launcher)
    assert remedy.title.startswith("start one copy on every node") and not remedy.changes
