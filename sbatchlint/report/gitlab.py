"""GitLab's Code Quality report."""

from collections import Counter
from hashlib import sha256

from sbatchlint.core.severity import Severity
from sbatchlint.engine.linter import FileReport
from sbatchlint.report.terminal import json_text

_LEVELS = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.ADVICE: "info"}


def render(reports: list[FileReport]) -> str:
    issues = []
    seen: Counter[tuple[str, ...]] = Counter()
    for report in reports:
        for found in report.diagnostics:
            key = (found.path, found.rule, report.digest(found))
            seen[key] += 1
            issue = {
                "description": report.message(found),
                "check_name": found.rule,
                "fingerprint": sha256(ascii((key, seen[key])).encode()).hexdigest(),
                "severity": _LEVELS[found.severity],
                "location": {
                    "path": found.path,
                    "lines": {"begin": found.line, "end": found.end_line},
                },
            }
            issues.append(issue)
    return json_text(issues, indent=1)
