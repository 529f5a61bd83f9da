"""Our tables of flags against each launcher's own parser, and how a table is read."""

import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from sbatchlint.core.text import Arg, computed
from sbatchlint.launch.declaration import by_program
from sbatchlint.launch.flags import Syntax
from sbatchlint.launch.mpi_flags import HOROVODRUN
from sbatchlint.launch.servers import sglang, vllm
from sbatchlint.launch.servers.server import ServerRole
from sbatchlint.programs.hydra.overrides import read_words

TORCH = os.environ.get("SBATCHLINT_TORCH")


def flags_in_parser(package):
    if not TORCH:
        pytest.skip("needs SBATCHLINT_TORCH; see docs/testing.md")
    reader = [f"{TORCH}/bin/python", "-I", Path(__file__).with_name("parsers.py"), package]
    printed = subprocess.run(reader, capture_output=True, text=True, check=True).stdout
    theirs = json.loads(printed.splitlines()[-1])
    if theirs is None:
        pytest.skip(f"{package} is not installed in SBATCHLINT_TORCH")
    return theirs


def as_arguments(line):
    return [Arg(computed(word), computed(word)) for word in line.split()]


def abbreviations(flags):
    """Each start of a long flag that argparse takes for it, with that flag."""
    starts = defaultdict(list)
    for flag in flags:
        for end in range(len("--x"), len(flag)):
            starts[flag[:end]].append(flag)
    return {s: found[0] for s, found in starts.items() if len(found) == 1 and s not in flags}


@pytest.mark.parametrize(
    ("package", "command", "not_in_its_parser"),
    [
        ("torch", "torchrun", set()),
        ("accelerate", "accelerate", {"fp16", "config"}),
        ("deepspeed", "deepspeed", {"elastic_training", "min_elastic_nodes", "max_elastic_nodes"}),
        ("lightning", "fabric", {"help"}),
        ("composer", "composer", set()),
        ("torchtune", "tune", {"use-env"}),
        ("horovod", "horovodrun", set()),
    ],
)
def test_a_table_agrees_with_the_launchers_parser(package, command, not_in_its_parser):
    theirs = flags_in_parser(package)
    syntax = HOROVODRUN if command == "horovodrun" else by_program()[command].syntax
    assert {flag: syntax.table.get(syntax.find(flag)) for flag in theirs} == theirs
    assert set(syntax.table) - set(map(syntax.find, theirs)) == not_in_its_parser


@pytest.mark.parametrize(
    ("package", "server", "differences"),
    [
        # The negation of a flag that matters is left unknown.
        ("vllm", vllm.SERVER, {"--no-data-parallel-external-lb"}),
        # Release 1.0 has removed these two switches, and swallows any value to say so.
        ("sglang", sglang.SERVER, {"--disable-cuda-graph", "--enable-dp-attention"}),
    ],
)
def test_a_servers_table_agrees_with_its_parser(package, server, differences):
    theirs = flags_in_parser(package)
    ours = {flag: found.takes_a_value for flag in theirs if (found := server.find(flag))}
    assert {flag for flag in theirs if ours.get(flag) != bool(theirs[flag])} == differences
    # An abbreviation is read as the flag that the parser takes it for, or else is not known.
    for start, flag in abbreviations(theirs).items():
        assert server.find(start) in (server.find(flag), None), start


@pytest.mark.parametrize("server", [vllm.SERVER, sglang.SERVER])
def test_every_flag_with_a_role_is_in_its_servers_lists(server):
    with_a_role = [flag for flag in server.table.values() if flag.role is not ServerRole.NONE]
    assert len(with_a_role) == len(" ".join(server.roles.values()).split())


def test_hydras_own_flags_are_never_taken_for_the_programs():
    theirs = flags_in_parser("hydra")
    assert len(theirs) > 20
    for written, flag in ({flag: flag for flag in theirs} | abbreviations(theirs)).items():
        words = read_words(as_arguments(written + " value" * theirs[flag]))
        # Hydra takes a short start of this flag for it too, but then fails.
        assert not words.dashed or (flag == "--experimental-rerun" and written != flag), written
        assert not words.bare or not words.is_understood or words.dashed, written
        assert words.is_multirun == (flag in ("-m", "--multirun"))
        assert bool(words.config_name) == (flag in ("-cn", "--config-name"))
        assert bool(words.config_path) == (flag in ("-cp", "--config-path"))


SYNTAX = Syntax(
    switches="v verbose",
    valued="n number name",
    pairs="env",
    abbreviations=True,
    joined_letters=True,
)


@pytest.mark.parametrize(
    ("line", "flags", "rest", "is_open"),
    [
        ("--number 4 run -n 5", {"number": "4"}, "run -n 5", False),
        ("--num=4 --verb run", {"number": "4", "verbose": ""}, "run", False),
        ("-vn4 run", {"v": "", "n": "4"}, "run", False),
        ("-vn 4 -- -x", {"v": "", "n": "4"}, "-x", False),
        ("--env A 1 run", {"env": "1"}, "run", False),
        ("--env A=1 run", {"env": "A=1"}, "run", False),
        ("--new=1 -n 2 run", {"--new=1": "1", "n": "2"}, "run", True),
        ("--new -n 2 run", {"--new": "", "n": "2"}, "run", True),
        ("--new -- run", {"--new": ""}, "run", True),
        ("--new 7 run", {"--new": "7"}, "run", True),
        ("-n 2 --new word run", {"n": "2"}, "<unknown>", True),
    ],
)
def test_reading(line, flags, rest, is_open):
    read = SYNTAX.read(as_arguments(line))
    assert {flag.flag: flag.value.chars for flag in read.every} == flags
    assert " ".join(word.value.shown for word in read.rest) == rest
    assert read.open == is_open
