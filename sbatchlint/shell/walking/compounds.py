"""Commands that are made of other commands: lists, pipelines, `if`, `case` and functions."""

import re
from functools import partial

from sbatchlint.core.text import EMPTY, Kind, Text, hole
from sbatchlint.shell.reading import tree
from sbatchlint.shell.reading.tree import ArmEnd, Connector
from sbatchlint.shell.walking import conditions, defaults, patterns
from sbatchlint.shell.walking.arms import asked_by, walk_arms
from sbatchlint.shell.walking.branching import fork
from sbatchlint.shell.walking.expansion import Expander
from sbatchlint.shell.walking.switches import Switch, is_on
from sbatchlint.shell.walking.trace import SYSTEM_ROOTS, Guard
from sbatchlint.shell.walking.walker import Walker

# The status of these says something about the machine or the input. Any other command is there
# to succeed, so what follows its `&&` is not in doubt.
_PROBES = frozenset("[ test grep command which type hash let ls stat compgen nvidia-smi".split())
_OF_THE_SYSTEM = rf"/(?:\.|(?:{SYSTEM_ROOTS})/)"
_LONGEST_RUN = 8  # One fork covers at most this many commands of a chain.


def block(shell: Walker, node: tree.Block) -> None:
    if not node.statements:
        shell.status = True
    for statement in node.statements:
        shell.run(statement)
        if shell.jump:
            return


def pipeline(shell: Walker, node: tree.Pipeline) -> None:
    outer = shell.input, shell.input_given, shell.loop_input
    for command in node.commands[:-1]:
        shell.input = shell.capture(command, EMPTY)
        shell.input_given, shell.loop_input = True, None
    run_last = shell.run if is_on(shell.variables, Switch.LAST_PIPE) else shell.subshell
    run_last(node.commands[-1])
    shell.input, shell.input_given, shell.loop_input = outer
    shell.status = None  # With pipefail on, any of the commands decides it.


def negation(shell: Walker, node: tree.Negation) -> None:
    shell.run_as_condition(node.body)
    shell.status = conditions.negate(shell.status)


def chain(shell: Walker, node: tree.Chain) -> None:
    """Commands joined by `&&` and `||`."""
    if not node.rest:
        shell.run(node.first)
    elif node.rest[0][0] is Connector.AND:
        defaults.walk_tested(shell, node.first, node.rest[0][1], partial(_run_links, shell, node))
    else:
        _run_links(shell, node)


def _run_links(shell: Walker, node: tree.Chain) -> None:
    """The status of every command but the last is tested by the connector after it."""
    shell.run_as_condition(node.first)
    previous, position = node.first, 0
    while position < len(node.rest) and not shell.jump:
        connector, command = node.rest[position]
        needs_success, end = connector is Connector.AND, position + 1
        guard = Guard(previous, needs_success)
        if shell.status is None:
            # In `a && b && c`, c runs only after b, so both lie on one path of the fork.
            end = _end_of_run(node, position)
            commands = tree.Chain(command, node.rest[position + 1 : end])
            taken = partial(_guarded, shell, guard, commands, is_tested=end < len(node.rest))
            skipped = partial(setattr, shell, "status", not needs_success)
            fork(shell, [taken, skipped], doubtful=not needs_success or _is_probe(previous))
        elif shell.status is needs_success:
            _guarded(shell, guard, command, is_tested=end < len(node.rest))
        previous, position = node.rest[end - 1][1], end


def _end_of_run(node: tree.Chain, start: int) -> int:
    """The position after the commands from `start` on that have the same connector."""
    limit = min(len(node.rest), start + _LONGEST_RUN)
    end = start + 1
    while end < limit and node.rest[end][0] is node.rest[start][0]:
        end += 1
    return end


def _is_probe(node: tree.Node) -> bool:
    if not isinstance(node, tree.Simple):
        return True
    return bool(node.words) and node.words[0].source.chars in _PROBES


def subshell(shell: Walker, node: tree.Subshell) -> None:
    background = shell.background
    shell.background |= node.background
    shell.subshell(node.body)
    shell.background = background
    if node.background:
        shell.status = True


def if_clause(shell: Walker, node: tree.If) -> None:
    defaults.walk_tested(shell, node.condition, node.then, partial(_branch, shell, node))


def _branch(shell: Walker, node: tree.If) -> None:
    trace = shell.trace
    values_before, files_before = len(trace.tested_values), len(trace.tested_files)
    shell.run_as_condition(node.condition)
    if shell.jump:
        return
    then = partial(_guarded, shell, Guard(node.condition, True), node.then)
    otherwise = partial(_guarded, shell, Guard(node.condition, False), node.otherwise)
    if shell.status is None:
        files = trace.tested_files[files_before:]
        paths = [file.origins for file in files]
        tested = [one for one in trace.tested_values[values_before:] if one.origins not in paths]
        tested += [file for file in files if re.match(_OF_THE_SYSTEM, file.chars)]
        asked = list(asked_by(node.condition))
        walk_arms(shell, asked[0].span if asked else None, [*asked, *tested], [then, otherwise])
    elif shell.status:
        then()
    else:
        otherwise()


def _guarded(shell: Walker, guard: Guard, node: tree.Node, is_tested: bool = False) -> None:
    outer, shell.guard = shell.guard, guard
    run = shell.run_as_condition if is_tested else shell.run
    run(node)
    shell.guard = outer


def case_clause(shell: Walker, node: tree.Case) -> None:
    subject = Expander(shell).text(node.subject)
    bodies = _possible_bodies(shell, node, subject)
    if len(bodies) == 1:
        shell.run(bodies[0])
    else:
        arms = [partial(shell.run, body) for body in bodies]
        walk_arms(shell, node.subject.source.span, [subject], arms)


def _possible_bodies(shell: Walker, node: tree.Case, subject: Text) -> list[tree.Node]:
    """What runs for each arm that may be the first to match, and nothing if none need match."""
    expander = Expander(shell)
    shell.note_tested(subject)
    shell.note_compared(subject)
    known = subject.without(Kind.UNSET).known
    bodies: list[tree.Node] = []
    for position, arm in enumerate(node.arms):
        tests = [patterns.matches(known, expander.pattern(word)) for word in arm.patterns]
        matched = conditions.any_of(tests)
        if matched is not False:
            bodies.append(_from_arm(node, position))
        if matched:
            return bodies
    return [*bodies, tree.NOTHING]


def _from_arm(node: tree.Case, position: int) -> tree.Block:
    """All that runs once this arm has matched."""
    statements = [node.arms[position].body]
    last = len(node.arms) - 1
    while position < last and node.arms[position].end is ArmEnd.FALL_THROUGH:
        position += 1
        statements.append(node.arms[position].body)
    if position < last and node.arms[position].end is ArmEnd.TEST_NEXT:
        statements.append(tree.Case(node.subject, node.arms[position + 1 :]))
    return tree.Block(statements)


def function_definition(shell: Walker, node: tree.Function) -> None:
    earlier = shell.functions.get(node.name)
    if earlier is not None and earlier is not node and not shell.certain:
        # Either definition may be in force. An empty test has no known outcome, so both are walked.
        either = tree.If(tree.Test([]), node.body, earlier.body)
        node = tree.Function(node.name, either, hole(source=node.source))
    shell.functions[node.name] = node
    shell.parents_functions.pop(node.name, None)
    if is_on(shell.variables, Switch.ALL_EXPORT):
        shell.trace.exported_functions.add(node.name)
    shell.status = True


def calculation(shell: Walker, node: tree.Calculation) -> None:
    number = Expander(shell).calculate(node.expression).number
    shell.status = None if number is None else bool(number)


def unparsed(shell: Walker, node: tree.Unparsed) -> None:
    """Text that could not be read may have changed any variable or function that it names."""
    shell.trace.events.append(node)
    chars = node.source.chars
    named = set(re.findall(r"(?<![\w${-])[A-Za-z_]\w*", chars))
    shell.forget(*filter(shell.variables.get, named))
    shell.forget(*re.findall(r"\b([A-Za-z_]\w*)\+?=", chars))
    for name in re.findall(r"\b([\w-]+) *\(\)", chars):
        shell.functions[name] = None
    shell.mark_unread()
    shell.status = None
    shell.print(hole())
