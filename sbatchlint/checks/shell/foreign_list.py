import re

from sbatchlint.analysis.syntax import all_nodes
from sbatchlint.checks.kit import edits, needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings
from sbatchlint.checks.kit.scripts import script_rule
from sbatchlint.job.model import Job
from sbatchlint.shell.reading import tree

_NUMBERS_IN_BRACES = r"\{[0-9][0-9.:-]*\}"


@script_rule("shell/foreign-list", needs=[needs.NO_TEMPLATE])
def foreign_list(job: Job) -> Findings:
    """The commas or braces become part of the values, and the program is given those."""
    for node in all_nodes(job):
        if isinstance(node, tree.For) and node.words:
            yield from _commas(node.words)
            yield from _braces_that_stay(node.words)
        elif isinstance(node, tree.Assignment):
            yield from _commas(_items_taken_one_by_one(job, node))


def _commas(items: list[tree.Word]) -> Findings:
    """A comma after only some items is a part of those, as in a list of words for a sentence."""
    written = [item.source for item in items]
    if len(written) < 2 or not all(word.chars.endswith(",") for word in written[:-1]):
        return
    ends = [word[-1:] for word in written if word.chars.endswith(",")]
    has_brackets = written[0].chars.startswith(("[", "{"))
    yield Finding(
        message="bash parts a list at its spaces, so each comma becomes a part of a value",
        at=ends[0].span,
        remedy=Remedy(
            "take the commas and brackets out" if has_brackets else "take the commas out",
            [] if has_brackets else [edits.replace(comma, "") for comma in ends],
        ),
    )


def _items_taken_one_by_one(job: Job, array: tree.Assignment) -> list[tree.Word]:
    """An array that is only ever expanded whole may be meant to read as `a, b, c`."""
    if not isinstance(array.value, list):
        return []
    by_index = rf"\$\{{{array.name}\[(?![@*])"
    by_a_loop = rf"""\bin +"?\$\{{{array.name}\[@"""
    return array.value if re.search(f"{by_index}|{by_a_loop}", job.script.text.chars) else []


def _braces_that_stay(items: list[tree.Word]) -> Findings:
    for word in (item.source for item in items):
        is_a_range = re.fullmatch(r"\{[0-9]+\.\.-?[0-9]+(?:\.\.-?[0-9]+)?\}", word.chars)
        if re.fullmatch(_NUMBERS_IN_BRACES, word.chars) and not is_a_range:
            yield Finding(
                message=f"bash does not expand `{word.chars}`, so the loop gets it to the letter",
                at=word.span,
                remedy=Remedy("write a range of whole numbers as {1..8}, and else no braces"),
            )
