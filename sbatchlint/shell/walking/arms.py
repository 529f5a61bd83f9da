"""Walks the arms of an `if` or a `case` whose outcome is not known.

The walk notes the `Branch` that each command stands in. A later walk can be told to take one.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from sbatchlint.core.text import Span, Text, computed, hole
from sbatchlint.shell.reading import tree
from sbatchlint.shell.walking.branching import Path, fork
from sbatchlint.shell.walking.state import State
from sbatchlint.shell.walking.trace import Branch


def walk_arms(state: State, at: Span | None, tested: list[Text], arms: Sequence[Path]) -> None:
    """`at` is the place of the condition, and `tested` what it looks at or runs."""
    if at is None:
        fork(state, arms)
        return
    if state.trace.taken.get(at, len(arms)) < len(arms):
        arms[state.trace.taken[at]]()
        return
    outer = state.branch
    # Another kind of doubt, as after `||`, would remain even if every test were decided.
    can_be_taken = state.unknown_conditions == (len(outer.turns) if outer else 0)

    def walk(position: int) -> None:
        if can_be_taken:
            turns = (*(outer.turns if outer else ()), (at, position))
            state.branch = Branch(turns, (*(outer.tested if outer else ()), *tested))
        arms[position]()
        state.branch = outer

    fork(state, [partial(walk, position) for position in range(len(arms))])


def asked_by(condition: tree.Node) -> Iterator[Text]:
    """The programs that a condition runs, with their words, and the operators of its tests."""
    for words in _commands_of(condition):
        is_a_test = words[0].chars in ("[", "[[", "test")
        yield words[0]
        yield from (word for word in words[1:] if not is_a_test or word.chars.startswith("-"))


def _commands_of(condition: tree.Node) -> Iterator[list[Text]]:
    """The words of each, as they are written. One that is no plain command is an unknown word."""
    match condition:
        case tree.Test(words=words) if words:
            yield [computed("[[", words[0].source), *(word.source for word in words)]
        case tree.Simple(words=simple) if simple:
            yield [word.source for word in simple]
        case tree.Negation(body=body):
            yield from _commands_of(body)
        case tree.Block(statements=parts) | tree.Pipeline(commands=parts):
            yield from chain.from_iterable(map(_commands_of, parts))
        case tree.Chain(first=first, rest=rest):
            yield from _commands_of(tree.Block([first, *(command for _, command in rest)]))
        case _:
            yield [hole()]
