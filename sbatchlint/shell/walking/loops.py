"""Loops are walked turn by turn while that is known and short, and else once for all turns."""

import re
from collections.abc import Callable
from functools import partial

from sbatchlint.core import limits
from sbatchlint.core.text import Arg, Kind, Text, hole
from sbatchlint.shell.reading import tree
from sbatchlint.shell.walking import defaults
from sbatchlint.shell.walking.branching import do_nothing, fork, land
from sbatchlint.shell.walking.expansion import Expander
from sbatchlint.shell.walking.jumps import BREAK, CONTINUE, EXIT
from sbatchlint.shell.walking.trace import OneTurn
from sbatchlint.shell.walking.variables import countable
from sbatchlint.shell.walking.walker import Walker

_MOST_PASSES = 6


def for_loop(shell: Walker, node: tree.For) -> None:
    defaults.walk_option_loop(shell, node, partial(_walk_for, shell, node))


def while_loop(shell: Walker, node: tree.While) -> None:
    defaults.walk_option_loop(shell, node, partial(_walk_while, shell, node))


def _walk_for(shell: Walker, node: tree.For) -> None:
    items = None if node.words is None else Expander(shell).arguments(node.words)
    since = len(shell.escapes)
    source = node.words[0].source if node.words else hole()

    def turn(value: Text) -> None:
        shell.assign(node.name, value, source)
        _run_body(shell, node.body)

    if node.words and items and len(node.words) == len(items) == 1 and not items[0].may_split:
        shell.trace.events.append(OneTurn(node.words[0], items[0].value, node))
    shell.status = True
    if items is None or len(items) > limits.LOOP_TURNS or not countable(items):
        kind = Kind.WORD if items and all(map(_is_one_word, items)) else Kind.UNKNOWN
        _any_number_of_turns(shell, partial(turn, hole(kind, source)))
    else:
        for item in items:
            turn(item.value)
            if shell.jump:
                break
    _end_loop(shell, since)


def _walk_while(shell: Walker, node: tree.While) -> None:
    since, outer_read = len(shell.escapes), shell.loop_input
    if shell.input_given:
        shell.loop_input = _read_of_standard_input(node.condition) or outer_read

    def turn() -> None:
        _run_body(shell, node.body)
        if not shell.jump:
            shell.run(node.step)
        if not shell.jump:
            shell.run_as_condition(node.condition)

    shell.run_as_condition(node.condition)
    turns = 0
    while shell.status and not shell.jump and turns < limits.LOOP_TURNS:
        if any(escape.jump != EXIT for escape in shell.escapes[since:]):
            break  # Some path has left already, so the loop most likely polls until one does.
        turn()
        turns += 1
    if shell.status is not False and not shell.jump:
        _any_number_of_turns(shell, turn)
    if not shell.jump:
        shell.status = None
    shell.loop_input = outer_read
    _end_loop(shell, since)


def _read_of_standard_input(condition: tree.Node) -> Text | None:
    """The word `read` that a loop's condition starts with, unless it has an input of its own."""
    if isinstance(condition, tree.Block) and condition.statements:
        return _read_of_standard_input(condition.statements[0])
    if isinstance(condition, tree.Chain):
        return _read_of_standard_input(condition.first)
    if not isinstance(condition, tree.Simple):
        return None
    words = [word.source for word in condition.words if isinstance(word, tree.Word)]
    names_a_descriptor = any(re.match(r"-[rs]*u", word.chars) for word in words)
    if names_a_descriptor or any(redirect.replaces_input for redirect in condition.redirects):
        return None
    return words[0] if words and words[0].chars == "read" else None


def _is_one_word(item: Arg) -> bool:
    return not item.value.has(Kind.UNKNOWN) and " " not in item.chars


def _run_body(shell: Walker, body: tree.Node) -> None:
    since = len(shell.escapes)
    shell.run(body)
    land(shell, CONTINUE, since)


def _end_loop(shell: Walker, since: int) -> None:
    """`break` lands here, and a jump that leaves more loops has one fewer to leave."""
    land(shell, BREAK, since)
    if shell.jump:
        shell.jump = shell.jump.past_a_loop()
    shell.escapes[since:] = [
        escape._replace(jump=escape.jump.past_a_loop()) for escape in shell.escapes[since:]
    ]


def _any_number_of_turns(shell: Walker, turn: Callable[[], None]) -> None:
    """Repeat a turn until it makes no more variables unknown. The last one stays in the trace."""
    repeated, shell.repeated = shell.repeated, True
    shell.input = hole()
    first_event, printed = len(shell.trace.events), len(shell.output or ())

    def changes_a_variable() -> bool:
        shell.take_back_events(first_event)
        return fork(shell, [turn, do_nothing], doubtful=False)

    if all(changes_a_variable() for _ in range(_MOST_PASSES)):
        # Each pass has made one more variable unknown, so none of them can be trusted.
        shell.forget(*filter(str.isidentifier, shell.variables.snapshot()))
        changes_a_variable()
    if shell.output and any(shell.output[printed:]):
        shell.output[printed:] = [hole()]
    shell.repeated = repeated
