"""For people: what was not checked and what was held back, in the summary and under `--verbose`."""

from collections.abc import Iterator

from sbatchlint.analysis.unchecked import Reason
from sbatchlint.core.spelling import counted
from sbatchlint.engine.linter import FileReport
from sbatchlint.report.terminal import Line, wrapped

_INDENT: Line = [("    ", "")]


def summary(reports: list[FileReport], verbose: bool) -> list[str]:
    """One sentence, or none if all was understood."""
    lines = len({(report.path, gap.line) for report in reports for gap in report.unchecked})
    held_back = sum(len(report.held_back) for report in reports)
    parts = [f"{counted(lines, 'line was', 'lines were')} not checked"] if lines else []
    if held_back and verbose:
        parts.append(f"{counted(held_back, 'finding was', 'findings were')} held back")
    return [", and ".join(parts) + ("." if verbose else "; -v shows why.")] if parts else []


def draw(reports: list[FileReport], columns: int | None = None) -> list[Line]:
    """Gaps come by reason, so that what would help is said once."""
    gaps = [line for reason in Reason for line in _group(reason, reports, columns)]
    return [*_held_back(reports, columns), *gaps]


def _held_back(reports: list[FileReport], columns: int | None) -> Iterator[Line]:
    entries = [
        f"{found.path}:{found.line}: {report.message(found)} [{found.rule}]"
        for report in reports
        for found in report.held_back
    ]
    if entries:
        yield [("held back: what these findings assume is probably not so", "bold")]
        for entry in entries:
            yield from wrapped([("  ", "")], entry, "", _INDENT, columns)
        yield []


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
