"""What single flags and words change in the reading of a launch."""

import pytest

from sbatchlint.core.text import Kind
from sbatchlint.launch.file_use import FileUse
from sbatchlint.launch.program import ProgramKind
from sbatchlint.launch.servers.server import Server, ServerFlag, ServerRole
from sbatchlint.slurm.values import ANY_NODES
from tests.launch.jobs import ON_EACH_NODE, job, last

UNKNOWN, BINARY = ProgramKind.UNKNOWN, ProgramKind.BINARY


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("./torchtune --fast", BINARY),  # The launcher's command is `tune`.
        ("./monitor python fit.py", UNKNOWN),
        ("./monitor accelerate launch fit.py", UNKNOWN),
        ("valgrind -q ./solver", BINARY),
        ("valgrind -$1 ./solver", UNKNOWN),
        ("nsys profile --output=python3 ./solver", BINARY),
        ("apptainer exec $1", UNKNOWN),
    ],
)
def test_what_a_command_may_start(line, kind):
    assert last(line).program.kind is kind


@pytest.mark.parametrize("starter", ["python", "torchrun"])
def test_a_script_in_an_unknown_folder_is_the_program(starter):
    program = last(f"{starter} $1/fit.py corpus").program
    assert program.is_python and program.name == "fit.py"


def test_a_range_of_nodes_with_an_unknown_start_is_any():
    assert last("srun torchrun --nnodes=$1:4 fit.py").launcher.node_range == ANY_NODES


@pytest.mark.parametrize(
    ("in_the_file", "on_the_line", "may_use_ssh", "surely_does"),
    [
        ("standard", "", False, False),
        ("pdsh", "", True, True),
        ("null", "standard", False, False),
        ("null", "pdsh", True, True),
        ("nossh", "standard", False, False),
        ("openmpi", "pdsh", True, True),
        # The file wins in accelerate 1.0.1, and the flag in 1.16.
        ("pdsh", "standard", True, False),
        ("standard", "pdsh", True, False),
    ],
)
def test_how_accelerate_starts_deepspeeds_nodes(in_the_file, on_the_line, may_use_ssh, surely_does):
    flag = on_the_line and f"--deepspeed_multinode_launcher={on_the_line}"
    launcher = last(
        "cat > ds.yaml <<END\ndistributed_type: DEEPSPEED\nnum_machines: 2\n"
        f"deepspeed_config:\n  deepspeed_multinode_launcher: {in_the_file}\nEND\n"
        f"accelerate launch --config_file ds.yaml {flag} fit.py"
    ).launcher
    assert launcher.may_start_remote_workers is may_use_ssh
    assert (launcher.remote_start_flag is not None) is surely_does


@pytest.mark.parametrize(
    ("flags", "gpus"),
    [
        ("-tp 8 --nnodes 2", 4),
        ("-tp 8 -n 2", 4),
        ("-tp 8 -n2", 4),
        ("-tp 8 --nnodes 2 $1", None),
        ("-tp 4 --nnodes 2 --data-parallel-size 2 --data-parallel-size-local 1", None),
        ("--enforce-eager -tp 4", 4),
        ("--flag-of-a-plugin -tp 4", 4),
    ],
)
def test_the_gpus_of_a_server_on_one_node(flags, gpus):
    assert last(f"vllm serve model {flags}").program.needs_gpus.number == gpus


@pytest.mark.parametrize(
    ("flag", "is_open"), [("--enforce-eager", True), ("--dtype=auto", True), ("--dtype", False)]
)
def test_an_unknown_word_may_be_any_flag_unless_it_is_a_value(flag, is_open):
    assert last(f'vllm serve model {flag} "$1"').program.open is is_open


def test_a_servers_table_leaves_out_only_the_dashes_of_long_flags():
    server = Server(roles={ServerRole.NODES: "nnodes -n"}, switches="headless", valued="nnodes -n")
    assert server.table == {
        "--headless": ServerFlag(ServerRole.NONE, takes_a_value=False),
        "--nnodes": ServerFlag(ServerRole.NODES, takes_a_value=True),
        "-n": ServerFlag(ServerRole.NODES, takes_a_value=True),
    }


@pytest.mark.parametrize("command", ["trl sft", "./manage vllm-serve"])
def test_trls_server_needs_both_of_its_words(command):
    assert last(f"{command} --tensor-parallel-size 4").program.needs_gpus is None


@pytest.mark.parametrize(
    ("header", "devices"), [("--ntasks=2", "3"), ("--nodes=2 --gpus=3", None), (ON_EACH_NODE, None)]
)
def test_srun_sets_the_visible_devices_only_in_a_job_with_gpus(header, devices):
    launch = last("export CUDA_VISIBLE_DEVICES=3\nsrun ./solver", header)
    assert launch.environment["CUDA_VISIBLE_DEVICES"].value.known == devices


@pytest.mark.parametrize(("flag", "printed"), [("", "4"), ("--label", None)])
def test_what_one_task_prints_is_known_without_a_label(flag, printed):
    assert last(f'./solver "$(srun -N1 -n1 {flag} echo 4)"').argv[1].value.known == printed


@pytest.mark.parametrize(
    ("name", "is_absent"), [("SLURM_JOB_RESERVATION", False), ("SLURM_JOB_COLOUR", True)]
)
def test_only_a_variable_that_slurm_never_sets_is_surely_absent(name, is_absent):
    assert last(f'./solver "${name}"').argv[1].value.has(Kind.ABSENT) is is_absent


@pytest.mark.parametrize(
    ("words", "has_gpus"), [("$1", False), ("--flag-of-a-site=1 image.sif", None)]
)
def test_an_unknown_image_holds_no_flag_for_gpus_but_an_unknown_flag_may(words, has_gpus):
    assert last(f"apptainer exec {words} ./solver").container.has_gpus is has_gpus


def test_shifter_changes_the_folder_only_if_it_is_told_to():
    assert last("cd /data\nshifter ./solver").folder.known == "/data"
    assert last("cd /data\nshifter --workdir=/opt ./solver").folder.known != "/data"


@pytest.mark.parametrize(("flag", "unread"), [("", False), ("--env-file=vars", True)])
def test_shifters_file_may_set_any_variable(flag, unread):
    assert last(f"shifter {flag} ./solver").unread is unread


def test_commas_divide_a_wrappers_variables():
    launch = last("nsys profile -e RANK=1,WORLD_SIZE=2 ./solver")
    assert (launch.number_in("RANK"), launch.number_in("WORLD_SIZE")) == (1, 2)


def test_a_comma_inside_a_wrappers_variable_leaves_it_unknown():
    launch = last("nsys profile -e CUDA_VISIBLE_DEVICES=0,1 ./solver")
    assert launch.environment["CUDA_VISIBLE_DEVICES"].value.known is None


@pytest.mark.parametrize(
    ("line", "readers"),
    [("./run.sh", ["bash"]), ("srun ./run.sh", ["srun"]), ("srun solver", []), ("solver", [])],
)
def test_a_path_needs_its_file_but_a_bare_name_may_be_on_the_path(line, readers):
    assert [use.reader for use in job(line).events(FileUse)] == readers
