"""The Python interpreter's command line: a script, or a module that may be a launcher."""

from __future__ import annotations

import re

from sbatchlint.launch import accelerate
from sbatchlint.launch.flags import read_flags
from sbatchlint.launch.model import Program
from sbatchlint.launch.place import Place
from sbatchlint.launch.programs import worker_program
from sbatchlint.launch.torchrun import torchrun
from sbatchlint.shell.interpreter import Shell
from sbatchlint.text import Arg, Text

_LAUNCHERS = {
    "torch.distributed.run": torchrun,
    "torch.distributed.launch": torchrun,
    "accelerate.commands.launch": accelerate.launch,
}
_VALUED = r"(?s)-[A-Za-z]*?([cmWX])(.*)"  # after any switches, as in `-um name` or `-Wignore`
_PASSES_ON = ("mpi4py", "cProfile", "pdb")  # modules that run the script named after them


def python(place: Place, shell: Shell, argv: list[Arg]) -> Text:
    position = 1
    while argv[position:] and re.match(r"-.", flag := argv[position].chars):
        letter, attached = match.groups() if (match := re.fullmatch(_VALUED, flag)) else ("", "")
        if letter == "c" or flag in ("-V", "--version"):
            return place.record(shell, argv, Program("tool", argv))
        if letter == "m" and attached:
            word = argv[position]
            name = word._replace(value=word.value[-len(attached) :])
            return _module(place, shell, [*argv[:position], name, *argv[position + 1 :]], position)
        if letter == "m" and argv[position + 1 :]:
            return _module(place, shell, argv, position + 1)
        position += 2 if letter and not attached else 1
    if not argv[position:] or (argv[position].chars == "-" and not place.step):
        return place.record(shell, argv, Program("binary", argv))  # code on standard input
    if argv[position].chars.endswith(("/torchrun", "/accelerate", "/deepspeed")):
        return place.dispatch(place, shell, argv[position:])
    program = worker_program(place, shell, argv[position:])
    if argv[position].value.symbol and argv[position].loose:
        program = program._replace(kind="unknown")  # it may well be `-m` and a launcher
    return place.record(shell, argv, program)


def _module(place: Place, shell: Shell, argv: list[Arg], position: int) -> Text:
    name = argv[position].chars
    if name in _LAUNCHERS:
        return _LAUNCHERS[name](place, shell, argv, position + 1)
    if name in _PASSES_ON:
        rest = read_flags(argv[position + 1 :], valued=("o", "s")).rest
        return place.record(shell, argv, worker_program(place, shell, rest))
    program = worker_program(place, shell, argv[position:], module=True)
    if "launch" in name.rpartition(".")[2] and not program.needs_gpus:
        program = program._replace(kind="unknown")  # somebody's own launcher
    return place.record(shell, argv, program)
