import re

from sbatchlint.analysis.script_commands import calls
from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.text import Span, Text
from sbatchlint.job.model import Job
from sbatchlint.shell.reading import tree


@job_rule("command/split-path", needs=[needs.NO_TEMPLATE])
def split_path(job: Job) -> Findings:
    """The output goes to the path's first half, and the command gets the rest as an argument."""
    for command in calls(job):
        for redirect in command.node.redirects:
            if redirect.operator in (">", ">>", "&>") and isinstance(redirect.target, tree.Word):
                yield from _space_after(job, redirect.target.source, command.node)


def _space_after(job: Job, path: Text, command: tree.Simple) -> Findings:
    rest, end = command.words[-1].source, path.typed
    start = rest.typed
    if end is None or start is None or start.start < end.end:
        return
    gap = Span(end.end, start.start)
    if job.sources.chars(gap) == " " and _are_two_halves(path.chars, rest.chars):
        yield Finding(
            message="this space ends the name of the output file, and the rest becomes an argument",
            at=gap,
            remedy=Remedy("take the space out", [(gap, "")]),
        )


def _are_two_halves(path: str, rest: str) -> bool:
    """An argument may well stand after a redirection, if each is a whole name."""
    ends_like_a_file = re.search(r"\w\.[A-Za-z]\w*$", rest) is not None
    is_cut_short = re.search(r"\w[/_-]$", path) is not None and not rest.startswith("-")
    lies_in_the_root = re.fullmatch(r"/[^/]+", rest) is not None and "." not in path[-5:]
    return ends_like_a_file and (is_cut_short or lies_in_the_root)
