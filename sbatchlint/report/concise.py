"""One line for each diagnostic, as compilers write them."""

from sbatchlint.engine.linter import FileReport
from sbatchlint.report.terminal import plain, starting_with_a_path


def render(reports: list[FileReport]) -> str:
    lines = (
        f"{d.path}:{d.line}:{d.column}: {d.severity}: {report.message(d)} [{d.rule}]"
        for report in reports
        for d in report.diagnostics
    )
    return plain([(starting_with_a_path(line), "")] for line in lines)
