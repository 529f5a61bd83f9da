"""The JSON format, which docs/output.md describes. Fields may be added, and never removed."""

from dataclasses import asdict

from sbatchlint.engine.linter import FileReport
from sbatchlint.report.terminal import json_text


def render(reports: list[FileReport]) -> str:
    document = {
        "version": 1,
        "files": [
            {"path": r.path, "unparsed_lines": r.unparsed_lines, "jobs": r.jobs}
            for r in reports
            if r.was_read
        ],
        "diagnostics": [asdict(found) for report in reports for found in report.diagnostics],
        "errors": [{"path": r.path, "message": error} for r in reports for error in r.errors],
    }
    return json_text(document)
