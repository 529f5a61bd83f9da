import re
from itertools import pairwise
from typing import NamedTuple

from sbatchlint.checks.kit import edits
from sbatchlint.checks.kit.finding import Change, Finding, Remedy
from sbatchlint.checks.kit.rule import Findings
from sbatchlint.checks.kit.scripts import script_rule
from sbatchlint.core.text import HOLE, Span, Text
from sbatchlint.job.model import Job
from sbatchlint.shell.reading import tree
from sbatchlint.shell.walking.trace import Command

# For these, a first argument that starts with `=` is ordinary.
_TAKE_ANY_TEXT = frozenset("banner cut echo expr grep log logger print printf test tr yes".split())
_DECLARATIONS = frozenset({"declare", "export", "local", "readonly", "typeset"})


class _Spaced(NamedTuple):
    name: str
    words: list[Text]  # as they are written, from the name to the value


@script_rule("shell/spaces-in-assignment")
def spaces_in_assignment(job: Job) -> Findings:
    """With a space beside the `=`, bash runs a command, and the variable does not get its value."""
    for command in job.trace.commands.values():
        if spaced := _space_before(command) or _space_after(command):
            first, last = spaced.words[0].span, spaced.words[-1].span
            yield Finding(
                message=f"a space beside the `=` keeps {spaced.name} from getting this value",
                at=first and last and first.to(last),
                remedy=Remedy(
                    f"write {spaced.name}=value, with no space", _joined(command, spaced)
                ),
            )
        elif name := _name_with_a_dollar(command):
            yield Finding(
                message=f"bash runs this as a command, so {name} does not get the value",
                at=command.node.words[0].source.span,
                remedy=Remedy(f"write {name}=value, with no `$` and no space"),
            )


def _name_with_a_dollar(command: Command) -> str | None:
    """`$name = value`, as in Perl or PHP."""
    words = [word.source.chars for word in command.node.words]
    is_shaped_so = len(words) == 3 and words[1] == "=" and words[0].startswith("$")
    return words[0][1:] if is_shaped_so and words[0][1:].isidentifier() else None


def _space_before(command: Command) -> _Spaced | None:
    """`name = value` and `name =value`, also after `export`."""
    words = [word.source for word in command.node.words]
    if words[0].chars in _DECLARATIONS:
        words = words[1:]
    elif command.is_function or command.name in _TAKE_ANY_TEXT:
        return None
    if len(words) < 2 or not words[0].chars.isidentifier():
        return None
    if not words[1].chars.startswith(("=", "+=")) or words[1].chars.startswith("=="):
        return None
    return _Spaced(words[0].chars, words[:3] if words[1].chars in ("=", "+=") else words[:2])


def _space_after(command: Command) -> _Spaced | None:
    """`name= value`. Before a program's name, that empties the variable on purpose."""
    *before, last = command.node.words
    if (
        not before
        or not isinstance(before[-1], tree.Assignment)
        or isinstance(last, tree.Assignment)
    ):
        return None
    assignment = before[-1]
    if not assignment.source.chars.endswith(f"{assignment.name}="):
        return None
    value = last.source.chars
    if HOLE in value:  # A blank that is still to be filled in is a finding of its own.
        return None
    is_declaration = before[0].source.chars in _DECLARATIONS
    is_no_program = (
        value[0].isdigit() or value.startswith(("$(", "`")) or re.match(r"""["'][^$]""", value)
    )
    if is_no_program or (is_declaration and not value.isidentifier()):
        return _Spaced(assignment.name, [assignment.source, last.source])
    return None


def _joined(command: Command, spaced: _Spaced) -> list[Change]:
    """Where more words follow the value, it is not clear how many of them belong to it."""
    spans = [span for word in spaced.words if (span := word.typed)]
    if len(spans) < len(spaced.words) or command.node.words[-1].source is not spaced.words[-1]:
        return [edits.CANNOT]
    if spaced.name == "PATH" and "PATH" not in spaced.words[-1].chars:
        return [edits.CANNOT]  # Once it took effect, no later command would be found.
    return [(Span(left.end, right.start), "") for left, right in pairwise(spans)]
