import re
from collections.abc import Iterator

from sbatchlint.analysis.script.syntax import all_nodes
from sbatchlint.checks.kit import edits
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings
from sbatchlint.checks.kit.scripts import script_rule
from sbatchlint.core.text import Text
from sbatchlint.job.model import Job
from sbatchlint.shell.reading import tree
from sbatchlint.shell.reading.traversal import descendants

_VALUE = r"\$(?:OPTARG\b|\{OPTARG\})"


@script_rule("shell/getopts-value")
def getopts_value(job: Job) -> Findings:
    """The option's value is never read, and getopts stops at it, before the later options."""
    for loop in all_nodes(job):
        if not isinstance(loop, tree.While) or not (letters := _letters_of(loop.condition)):
            continue
        for letter, assignment in _letters_that_read_a_value(loop.body):
            if letter in letters.chars and f"{letter}:" not in letters.chars:
                listed = letters[letters.chars.index(letter) :][:1]
                yield Finding(
                    message=f"with no colon after `{letter}`, getopts gives -{letter} no value",
                    at=listed.span,
                    related=[(assignment.span, "gets nothing")],
                    remedy=Remedy(f"write `{letter}:`", [edits.replace(listed, f"{letter}:")]),
                )


def _letters_of(condition: tree.Node) -> Text | None:
    """The list of options that getopts is given, if it is written out."""
    commands = (node for node in descendants(condition) if isinstance(node, tree.Simple))
    for command in commands:
        words = [word.source for word in command.words]
        if len(words) > 2 and words[0].chars == "getopts" and "$" not in words[1].chars:
            return words[1]
    return None


def _letters_that_read_a_value(body: tree.Node) -> Iterator[tuple[str, Text]]:
    """Each letter that has an arm to itself in the loop's `case`, if that arm keeps `$OPTARG`."""
    case = next((node for node in descendants(body) if isinstance(node, tree.Case)), None)
    for arm in case.arms if case else ():
        pattern = "|".join(word.source.chars for word in arm.patterns)
        assignments = (node for node in descendants(arm.body) if isinstance(node, tree.Assignment))
        keeps_it = (one for one in assignments if re.search(_VALUE, one.source.chars))
        if len(pattern) == 1 and pattern.isalpha() and (assignment := next(keeps_it, None)):
            yield pattern, assignment.source
