"""The arguments that a file's characters end up in, by whatever way the walk saw them go.

This knows the ways that variables.py cannot see in the text, such as `read`, `shift`, `${!name}`
and a file that the script writes.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from sbatchlint.core.text import Arg, Span
from sbatchlint.job.model import Job

# These only pass their words on, to a variable, a file or a command that the walk also sees.
_PASS_IT_ON = (":", "echo", "eval", "printf", "salloc", "set")


class WordUse(NamedTuple):
    """What an argument is to its command. Arguments with equal roles are right or wrong alike."""

    program: str
    flag: str  # the one that it is, or whose value it is


class Flows:
    def __init__(self, scripts: list[Job]) -> None:
        self._roles: dict[int, set[WordUse]] = defaultdict(set)
        for word, role in chain.from_iterable(map(_arguments, scripts)):
            for origin in word.value.origins:
                if isinstance(origin, int):
                    self._roles[origin].add(role)

    def roles_of(self, span: Span) -> int:
        """The most that one of its characters has. An insertion goes by the character before."""
        offsets = range(*span) or [span.start - 1]
        return max(len(self._roles.get(offset, ())) for offset in offsets)


def _arguments(script: Job) -> Iterator[tuple[Arg, WordUse]]:
    """Without those that hold code or go to a shell script, as the walk follows both."""
    commands = script.trace.commands.values()
    places = (command.argv[0].span for command in commands if command.argv)
    files = {script.sources.at(place.start).path for place in places if place}
    followed = {posixpath.basename(path) for path in files}
    for command in commands:
        if command.is_function or command.name in _PASS_IT_ON:
            continue
        for before, word in pairwise(command.argv):
            if posixpath.basename(before.chars) in followed:
                break
            if len(word.chars.split()) == 1:
                yield word, WordUse(command.name, _flag(before.chars, word.chars))


def _flag(before: str, word: str) -> str:
    if word.startswith("-"):
        return word.partition("=")[0]
    return before if before.startswith("-") else ""
