from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Builtin, InputFile, Redirection


class _Run(NamedTuple):
    """A command, with the file that its standard output replaces."""

    words: list[str]
    launch: Launch | None = None
    output: Redirection | None = None


@job_rule("shell/overwritten-output", needs=[needs.WHOLE_SCRIPT, needs.NO_TEMPLATE])
def overwritten_output(job: Job) -> Findings:
    """Each run empties the file of the run before it, so only the last one's output is left."""
    for first, second in pairwise(_runs(job)):
        if first.output and second.output and _is_another_run_into_one_file(first, second):
            yield Finding(
                message=f"this empties `{second.output.path.value.shown}`, "
                "and nothing has read what the run before wrote there",
                at=second.output.path.span,
                related=[(first.output.path.span, "written here first")],
                remedy=Remedy("give each run a file of its own, or add to this one with >>"),
            )


def _runs(job: Job) -> Iterator[_Run]:
    """Every command that may read a file, in order."""
    output: Redirection | None = None
    for event in job.trace.events:
        if isinstance(event, Redirection) and event.descriptor in ("", "1"):
            output = None if event.append else event
        elif isinstance(event, InputFile):
            yield _Run([event.path.chars])
        elif isinstance(event, Builtin) and event.argv[0].chars not in ("echo", "printf"):
            yield _Run([word.chars for word in event.argv])
        elif isinstance(event, Launch):
            is_its_own = output is not None and output.command is event.start.written
            yield _Run([word.chars for word in event.argv], event, output if is_its_own else None)


def _is_another_run_into_one_file(first: _Run, second: _Run) -> bool:
    """The same words again are a retry or a warm-up, of which only the last counts."""
    if not (first.launch and first.output and second.launch and second.output):
        return False
    are_sure = first.launch.certain and second.launch.certain
    is_one_program = first.launch.works and first.launch.name == second.launch.name
    is_one_file = (
        first.output.absolute.same(second.output.absolute) and first.output.path.value.known
    )
    return bool(are_sure and is_one_program and is_one_file) and first.words != second.words
