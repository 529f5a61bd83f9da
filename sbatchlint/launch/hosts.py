"""The usual ways to name the job's nodes. A node's name and its address are the same symbol."""

from __future__ import annotations

from sbatchlint import limits
from sbatchlint.launch.place import Place
from sbatchlint.shell.interpreter import Shell
from sbatchlint.shell.utilities import NEWLINE, lines
from sbatchlint.text import Arg, Kind, Text, computed, hole


def hostname(place: Place, shell: Shell, argv: list[Arg]) -> Text:
    if place.request is None or any(word.chars in ("-d", "--domain") for word in argv):
        return hole()
    host = place.step.host if place.step else hole(Kind.HOST)
    several = any(word.chars in ("-I", "--all-ip-addresses", "-A") for word in argv)
    return host + (computed(" ") + hole() if several else computed("")) + NEWLINE


def scontrol(place: Place, shell: Shell, argv: list[Arg]) -> Text:
    words = [word.chars for word in argv[1:3]]
    if words not in (["show", "hostnames"], ["show", "hostname"]) or place.request is None:
        return hole()
    if shell.output is None:
        return hole()
    named = argv[3].value.symbol if argv[3:] else None
    if named and named.kind is Kind.HOST:
        return argv[3].value + NEWLINE
    if argv[3:] and not (named and named.kind is Kind.NODE_LIST):
        return hole()
    nodes = place.allocation.nodes
    if nodes is None or nodes > limits.HOSTS:
        return lines([hole(Kind.HOST), hole()])
    return lines([hole(Kind.HOST, number=number) for number in range(nodes)])


def getent(place: Place, shell: Shell, argv: list[Arg]) -> Text:
    if len(argv) != 3 or "hosts" not in argv[1].chars:
        return hole()
    if not argv[2].value.has(Kind.HOST, Kind.THIS_HOST):
        return hole()
    line = argv[2].value + computed(" ") + hole(Kind.WORD) + NEWLINE
    return line if argv[1].chars == "hosts" else line + hole()  # ahosts prints several
