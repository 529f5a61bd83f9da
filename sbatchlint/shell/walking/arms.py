"""Walks the arms of an `if` or a `case` whose outcome is not known.

The walk notes the `Branch` that each command stands in. A later walk can be told to take one.
"""

from collections.abc import Sequence
from functools import partial

from sbatchlint.core.text import Text
from sbatchlint.shell.reading import tree
from sbatchlint.shell.walking.branching import Path, fork
from sbatchlint.shell.walking.state import State
from sbatchlint.shell.walking.trace import Branch


def walk_arms(state: State, test: Text | None, tested: list[Text], arms: Sequence[Path]) -> None:
    """`test` is the first word of a condition that only looks at the `tested` values and files."""
    at = test.span if test else None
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


def plain_test(condition: tree.Node) -> Text | None:
    """The first word of a condition that is made of `[` and `[[` alone, and so runs no program."""
    parts: list[tree.Node]
    match condition:
        case tree.Test(words=[first, *_]):
            return first.source
        case tree.Simple(words=[first, *_]) if first.source.chars in ("[", "test"):
            return first.source
        case tree.Negation(body=body):
            parts = [body]
        case tree.Block(statements=statements):
            parts = statements
        case tree.Chain(first=start, rest=rest):
            parts = [start, *(command for _, command in rest)]
        case _:
            return None
    tests = [plain_test(part) for part in parts]
    return tests[0] if tests and all(tests) else None
