"""For people: what was not checked, in the summary and under `--verbose`."""

from collections.abc import Iterator

from sbatchlint.analysis.unchecked import Reason
from sbatchlint.core.spelling import counted
from sbatchlint.engine.linter import FileReport
from sbatchlint.report.terminal import Line, wrapped

_INDENT: Line = [("    ", "")]


def summary(reports: list[FileReport], verbose: bool) -> list[str]:
    """One sentence, or none if all was understood."""
    count = len({(report.path, gap.line) for report in reports for gap in report.unchecked})
    lines = counted(count, "line was", "lines were")
    return [f"{lines} not checked{'.' if verbose else '; -v shows why.'}"] if count else []


def draw(reports: list[FileReport], columns: int | None = None) -> list[Line]:
    """By reason, so that what would help is said once."""
    return [line for reason in Reason for line in _group(reason, reports, columns)]


def _group(reason: Reason, reports: list[FileReport], columns: int | None) -> Iterator[Line]:
    gaps = [(r.path, gap) for r in reports for gap in r.unchecked if gap.reason is reason]
    if not gaps:
        return
    yield [(f"unchecked[{reason.id}]: {reason.title}", "bold")]
    for path, gap in gaps:
        yield from wrapped([("  ", "")], f"{path}:{gap.line}: {gap.message}", "", _INDENT, columns)
    lead = [("  = ", "blue"), ("help", "bold"), (": ", "")]
    yield from wrapped(lead, reason.help, "", _INDENT, columns)
    yield []
