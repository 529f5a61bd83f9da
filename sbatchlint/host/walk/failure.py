"""What becomes of a job if one of its commands fails."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sbatchlint.checkout.needs import OnFailure
from sbatchlint.shell.reading import tree
from sbatchlint.shell.reading.traversal import descendants

_GIVES_UP = r"exit|return|die|fail|fatal|abort|bail|error"
_UNDOES_SET_E = r"shopt -\w*o|local -(?: |$)|set [+-]o$|trap .*exit 0"
_SET_E_APPLIES = (tree.Simple, tree.Subshell, tree.Pipeline)


class Stakes(NamedTuple):
    """They are handed down the syntax tree, from the whole script to each command."""

    node: tree.Node | None = None  # This is the piece of the script that they are for.
    if_it_fails: OnFailure = OnFailure.IS_LAST
    if_the_shell_exits: OnFailure = OnFailure.STOPS  # the one that runs it, and with a failure
    has_a_fallback: bool = False
    rescued: frozenset[int] = frozenset()  # the ids of the statements with a fallback on `$?`

    @property
    def on_failure(self) -> OnFailure:
        return OnFailure.IS_READY if self.has_a_fallback else self.if_it_fails

    def of_a_new_shell(self) -> Stakes:
        """For a script or a subshell, whose exit is only the failure of what has started it."""
        return self._replace(if_the_shell_exits=self.if_it_fails)

    def unheeded(self) -> Stakes:
        """For what may fail or exit unnoticed, as in the background or in `$(...)`."""
        return self._replace(if_it_fails=OnFailure.GOES_ON, if_the_shell_exits=OnFailure.GOES_ON)

    def of_part(self, part: tree.Node, stops_on_failure: bool) -> Stakes:
        """`stops_on_failure` says whether `set -e` is in force for that part."""
        if isinstance(self.node, tree.Chain) and isinstance(part, tree.Chain):
            return self  # The walk has taken some of the chain's own links together.
        stakes = self._by_place(part)._replace(node=part)
        if rescued := set(map(id, _rescued_by_status(part))):
            stakes = stakes._replace(rescued=self.rescued | rescued)
        if id(part) in self.rescued and not stops_on_failure:
            return stakes._replace(has_a_fallback=True)
        may_exit = stops_on_failure and stakes.if_the_shell_exits is not OnFailure.GOES_ON
        if may_exit and isinstance(part, _SET_E_APPLIES):
            return stakes._replace(if_it_fails=stakes.if_the_shell_exits)
        return stakes

    def _by_place(self, part: tree.Node) -> Stakes:
        node = self.node
        goes_on = self._replace(if_it_fails=OnFailure.GOES_ON)
        if isinstance(node, tree.Block):
            return self if part is node.statements[-1] else goes_on
        if isinstance(node, tree.Subshell):
            return self.unheeded() if node.background else self.of_a_new_shell()
        if isinstance(node, tree.Pipeline):
            return self.of_a_new_shell()  # All but its last command are unheeded.
        if isinstance(node, tree.Chain):
            return self._of_link(node, part)
        if isinstance(node, tree.If) and part is node.condition:
            return self._handled_by(node.then if _is_negated(part) else node.otherwise)
        if isinstance(node, tree.While) and (part is node.condition or _is_negated(node.condition)):
            return self._replace(has_a_fallback=True)
        is_turned_round = isinstance(node, tree.Negation)
        return goes_on if is_turned_round or isinstance(node, tree.For | tree.While) else self

    def _of_link(self, chain: tree.Chain, link: tree.Node) -> Stakes:
        links = [chain.first, *(command for _, command in chain.rest)]
        position = next(number for number, one in enumerate(links) if one is link)
        handlers = [one for by, one in chain.rest[position:] if by is tree.Connector.OR]
        if handlers:
            rescuer = next((one for one in handlers if not _gives_up(one)), None)
            return self._handled_by(rescuer or handlers[0])
        # A link after the first may be skipped, and `set -e` lets the script go on then.
        return self._replace(if_the_shell_exits=OnFailure.GOES_ON) if position else self

    def _handled_by(self, handler: tree.Node) -> Stakes:
        """`cd x || exit` has no fallback. A function such as `die` only seems to end the script."""
        if not _gives_up(handler):
            return self._replace(has_a_fallback=True)
        command, *status = _last_words(handler)
        keeps_the_failure = isinstance(handler, tree.Simple) or "".join(status).isdigit()
        exits = command == "exit" and keeps_the_failure
        return self._replace(if_it_fails=self.if_the_shell_exits if exits else OnFailure.GOES_ON)


def may_undo_set_e(command: tree.Simple) -> bool:
    """Whether it saves, restores or sets the shell's options unseen, or may end the script well."""
    return bool(re.match(_UNDOES_SET_E, " ".join(_last_words(command))))


def _rescued_by_status(block: tree.Node) -> Iterator[tree.Node]:
    """The statements whose exit code a later one tests, in order to do something in their place."""
    holders: dict[str, tree.Node] = {}  # `$?`, and each variable that has been set to it
    for before, node in pairwise(_statements_in(block)):
        holders["$?"] = before
        for word in node.words if isinstance(node, tree.Simple) else ():
            if kept := re.fullmatch(r'(\w+)="?\$\?"?', word.source.chars):
                holders[kept[1]] = before
        test = _test_of(node)
        parts = descendants(test.condition)
        words = " ".join(part.source.chars for part in parts if isinstance(part, tree.Word))
        tested = holders.keys() & re.findall(r"\$\?|\w+", words)
        asks_for_success = re.search(r'(?:-eq|==|(?<!!)=) *"?0\b', words)
        if tested and _is_a_fallback(test.otherwise if asks_for_success else test.then):
            yield from (holders[name] for name in tested)


def _statements_in(node: tree.Node) -> list[tree.Node]:
    if not isinstance(node, tree.Block):
        return [node]
    return [one for inner in node.statements for one in _statements_in(inner)]


def _test_of(node: tree.Node) -> tree.If:
    """A chain as the `if` that it stands for. Any other statement tests nothing."""
    if isinstance(node, tree.Chain):
        then = [link for by, link in node.rest if by is tree.Connector.AND]
        otherwise = [link for by, link in node.rest if by is tree.Connector.OR]
        return tree.If(node.first, tree.Block(then), tree.Block(otherwise))
    return node if isinstance(node, tree.If) else tree.If(tree.NOTHING, tree.NOTHING, tree.NOTHING)


def _is_a_fallback(branch: tree.Node) -> bool:
    """To say how it went, or to give up, is none."""
    commands = [one for one in descendants(branch) if isinstance(one, tree.Simple)]
    return not all(map(_is_a_message, commands)) and not any(map(_gives_up, commands))


def _is_a_message(command: tree.Simple) -> bool:
    makes_a_file = any(redirect.operator == ">" for redirect in command.redirects)
    return _last_words(command)[:1] in (["echo"], ["printf"]) and not makes_a_file


def _is_negated(node: tree.Node) -> bool:
    if isinstance(node, tree.Block) and len(node.statements) == 1:
        return _is_negated(node.statements[0])
    return isinstance(node, tree.Negation)


def _last_words(node: tree.Node) -> list[str]:
    if isinstance(node, tree.Block) and node.statements:
        return _last_words(node.statements[-1])
    return [word.source.chars for word in node.words] if isinstance(node, tree.Simple) else []


def _gives_up(node: tree.Node) -> bool:
    words = _last_words(node)
    return bool(words and re.search(_GIVES_UP, words[0])) and words[1:] != ["0"]
