import re
from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import Builtin, Event, Redirection


class _Run(NamedTuple):
    """A program whose standard output replaces a file."""

    launch: Launch
    output: Redirection


@job_rule("shell/overwritten-output", needs=[needs.WHOLE_SCRIPT, needs.NO_TEMPLATE])
def overwritten_output(job: Job) -> Findings:
    """Each turn of a loop empties the file, so only the last one's output is left."""
    pairs = _runs_in_a_row(job)
    paths = {one.output.path.span: one.output.path for one, two in pairs if _replaces(one, two)}
    for path in paths.values():
        if _is_only_written(job, path.written.chars.strip('"')):
            yield Finding(
                message=f"each turn of the loop empties `{path.chars}`, "
                "so only the last one's output is left",
                at=path.span,
                remedy=Remedy("give each turn a file of its own, or add to this one with >>"),
            )


def _runs_in_a_row(job: Job) -> Iterator[tuple[_Run, _Run]]:
    """Pairs of runs with no command between them that could read or move a file."""
    output: Redirection | None = None
    last: _Run | None = None
    for event in job.trace.events:
        if isinstance(event, Redirection) and event.descriptor in ("", "1"):
            output = None if event.append else event
        elif isinstance(event, Launch) and output and output.command is event.start.written:
            run = _Run(event, output)
            if last:
                yield last, run
            last = run
        elif _may_use_a_file(event):
            last = None


def _may_use_a_file(event: Event) -> bool:
    if isinstance(event, Builtin):
        return event.argv[0].chars not in ("echo", "printf")
    return isinstance(event, Launch)


def _replaces(first: _Run, second: _Run) -> bool:
    """The same words again are a retry or a warm-up, of which only the last counts."""
    is_sure_work = second.launch.works and second.launch.certain
    is_one_line = first.output.command is second.output.command
    is_one_file = first.output.path.value.known and first.output.absolute.same(
        second.output.absolute
    )
    words = [[word.chars for word in run.launch.argv] for run in (first, second)]
    return bool(is_sure_work and is_one_line and is_one_file) and words[0] != words[1]


def _is_only_written(job: Job, name: str) -> bool:
    """Whether the script names the file nowhere but after a `>`."""
    script = job.script.text.chars
    return script.count(name) == len(re.findall(rf'>[ \t]*"?{re.escape(name)}', script))
