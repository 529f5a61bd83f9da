import re

from sbatchlint.analysis.syntax import all_nodes
from sbatchlint.checks.kit import edits, needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings
from sbatchlint.checks.kit.scripts import script_rule
from sbatchlint.core.text import Text
from sbatchlint.job.model import Job
from sbatchlint.shell.reading import tree
from sbatchlint.shell.reading.traversal import descendants


@script_rule("shell/unused-loop-value", needs=[needs.WHOLE_SCRIPT, needs.NO_TEMPLATE])
def unused_loop_value(job: Job) -> Findings:
    """Every turn does the work of one value again, and that of the others is never done."""
    for loop in all_nodes(job):
        if isinstance(loop, tree.For) and (fixed := _value_written_out(job, loop)):
            yield Finding(
                message=f"every turn of the loop gives `{fixed.chars}`, and none uses ${loop.name}",
                at=fixed.span,
                remedy=Remedy(f"write ${loop.name}", [edits.replace(fixed, f'"${loop.name}"')]),
            )


def _value_written_out(job: Job, loop: tree.For) -> Text | None:
    """An argument that is one of the loop's own names, in a loop that only prints its variable."""
    values = {word.source.chars for word in loop.words or ()}
    if len(values) < 2 or not all(re.fullmatch(r"[A-Za-z][\w.-]*", value) for value in values):
        return None
    if _may_be_used(job, loop):
        return None
    commands = [node for node in descendants(loop.body) if isinstance(node, tree.Simple)]
    arguments = (word.source for one in commands if not _prints(one) for word in one.words[1:])
    written_out = [word for word in arguments if word.chars in values]
    return written_out[0] if len(written_out) == 1 else None


def _may_be_used(job: Job, loop: tree.For) -> bool:
    """Whether the name stands anywhere but in the loop's head and in its messages."""
    name = rf"(?<![\w-]){loop.name}\b"
    statements = loop.body.statements if isinstance(loop.body, tree.Block) else [loop.body]
    messages = [one for one in statements if isinstance(one, tree.Simple) and _prints(one)]
    printed = sum(
        len(re.findall(name, word.source.chars)) for one in messages for word in one.words
    )
    everywhere = sum(len(re.findall(name, source.chars)) for source in job.sources.files)
    return everywhere > printed + 1


def _prints(command: tree.Simple) -> bool:
    is_echo = bool(command.words) and command.words[0].source.chars == "echo"
    return is_echo and not command.redirects
