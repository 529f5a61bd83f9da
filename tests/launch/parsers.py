"""Prints, as JSON, how many values each flag of one installed launcher takes.

test_flag_tables.py runs this with the Python that has the launchers. It imports nothing of ours.
"""

import argparse
import ast
import importlib.machinery
import importlib.util
import json
import os
import sys
import types
from pathlib import Path
from unittest.mock import MagicMock


def flags_of(parser):
    """A flag that takes a list, or may go without a value, counts as taking one."""
    counts = {None: 1, "?": 1, "*": 1, "+": 1}
    return {
        flag: counts.get(action.nargs, action.nargs)
        for action in parser._actions
        for flag in action.option_strings
    }


def torchrun():
    from torch.distributed.launch import parse_args

    return flags_of(parser_inside(parse_args))


def accelerate():
    from accelerate.commands.launch import launch_command_parser

    return flags_of(launch_command_parser())


def deepspeed():
    from deepspeed.launcher.runner import parse_args

    return flags_of(parser_inside(parse_args))


def lightning():
    from lightning.fabric.cli import _run

    options = (one for one in _run.params if one.param_type_name == "option")
    return {flag: 0 if one.is_flag else one.nargs for one in options for flag in one.opts}


def composer():
    """Only its launcher is loaded, since the package needs much that the parser does not."""
    folder = Path(importlib.util.find_spec("composer").origin).parent
    tree = ast.parse((folder / "cli/launcher.py").read_text())
    tree.body = [node for node in tree.body if getattr(node, "name", "") == "_get_parser"]
    names = {
        "ArgumentParser": argparse.ArgumentParser,
        "composer": types.SimpleNamespace(__version__=""),
    }
    exec(compile(tree, "launcher.py", "exec"), names)
    return flags_of(names["_get_parser"]())


def torchtune():
    stand_in_for("torchao", "torchvision", "torchdata", "datasets", "omegaconf", "tiktoken")
    from torchtune._cli.run import Run

    return flags_of(Run(argparse.ArgumentParser().add_subparsers())._parser)


def horovod():
    """Its unpacked source will do, since the parser needs none of its extensions."""
    from horovod.runner.launch import parse_args

    return flags_of(parser_inside(lambda _: parse_args()))


def hydra():
    from hydra._internal.utils import get_args_parser

    return flags_of(get_args_parser())


def vllm():
    os.environ["VLLM_TARGET_DEVICE"] = "cpu"
    stand_in_for("xgrammar")
    from vllm.entrypoints.common.cli_args import make_arg_parser
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    return flags_of(make_arg_parser(FlexibleArgumentParser()))


def sglang():
    stand_in_for("torchvision", "triton", "xgrammar")
    from sglang.srt.server_args import ServerArgs

    parser = argparse.ArgumentParser()
    ServerArgs.add_cli_args(parser)
    return flags_of(parser)


class StandIns:
    """An importer of empty packages, for heavy ones that a parser imports and does not use."""

    def __init__(self, packages):
        self.packages = packages

    def find_spec(self, name, *_):
        if name.partition(".")[0] not in self.packages:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, _):
        return MagicMock(__path__=[], __version__="9.0")

    def exec_module(self, _):
        pass


def stand_in_for(*packages):
    # These two look for optional packages as they load, and must not find the stand-ins.
    importlib.import_module("torch")
    importlib.import_module("transformers")
    sys.meta_path.append(StandIns(packages))


class Built(Exception):
    """It carries a parser out of the function that was about to use it."""


def parser_inside(parse_args):
    """The parser that a function builds and uses at once."""

    def stop(parser, *_, **__):
        raise Built(parser)

    argparse.ArgumentParser.parse_args = stop
    try:
        parse_args([])
    except Built as built:
        return built.args[0]


READERS = {
    "torch": torchrun,
    "accelerate": accelerate,
    "deepspeed": deepspeed,
    "lightning": lightning,
    "composer": composer,
    "torchtune": torchtune,
    "horovod": horovod,
    "hydra": hydra,
    "vllm": vllm,
    "sglang": sglang,
}

if __name__ == "__main__":
    os.environ["HF_HUB_OFFLINE"] = "1"
    package = sys.argv[1]
    print(json.dumps(READERS[package]() if importlib.util.find_spec(package) else None))
