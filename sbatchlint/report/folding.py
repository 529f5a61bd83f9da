"""Keeps a rule that fires everywhere from burying the other findings of the text format."""

from collections import defaultdict

from sbatchlint.core.diagnostic import Diagnostic
from sbatchlint.core.severity import Severity
from sbatchlint.core.spelling import counted
from sbatchlint.engine.linter import FileReport

_MOST_UNFOLDED = 10  # findings of one rule at one severity
_EXAMPLES = 3  # that are drawn in full if there are more
_MOST_FILES = 10
_MOST_LINES = 8  # of one file


def repeats_in(reports: list[FileReport]) -> list[list[Diagnostic]]:
    """The findings to fold, by rule and severity. The gravest come last, next to the summary."""
    groups: dict[tuple[int, str], list[Diagnostic]] = defaultdict(list)
    for report in reports:
        for found in report.diagnostics:
            groups[found.severity.rank, found.rule].append(found)
    return [groups[key][_EXAMPLES:] for key in sorted(groups) if len(groups[key]) > _MOST_UNFOLDED]


def places_of(repeats: list[Diagnostic]) -> list[str]:
    """A row for each file, such as `job.sbatch:3, 7`. The places of errors are never cut short."""
    lines: dict[str, set[int]] = defaultdict(set)
    for found in repeats:
        lines[found.path].add(found.line)
    is_whole = repeats[0].severity is Severity.ERROR
    rows = []
    for path, numbers in lines.items():
        listed = [str(number) for number in sorted(numbers)]
        shown = listed if is_whole else _cut(listed, _MOST_LINES, "more line")
        rows.append(f"{path}:{', '.join(shown)}")
    return rows if is_whole else _cut(rows, _MOST_FILES, "more file")


def _cut(items: list[str], most: int, noun: str) -> list[str]:
    left = len(items) - most
    return [*items[:most], f"and {counted(left, noun)}"] if left > 0 else items
