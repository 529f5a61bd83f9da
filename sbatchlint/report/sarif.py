"""SARIF 2.1.0, for code scanning."""

import os
import textwrap
from pathlib import Path
from urllib.parse import quote

from sbatchlint.checks.kit import rulebook
from sbatchlint.core.diagnostic import Diagnostic, Edit, Related
from sbatchlint.core.severity import Severity
from sbatchlint.core.version import __version__
from sbatchlint.engine.linter import FileReport
from sbatchlint.report.terminal import json_text

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.ADVICE: "note"}
_LONGEST_DESCRIPTION = 1000  # GitHub takes about this many characters
Json = dict[str, object]


def _message(chars: str) -> Json:
    """Square brackets would make a link."""
    return {"text": chars.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}


def _artifact(path: str) -> Json:
    return {"uri": Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))}


def _region(at: Diagnostic | Related | Edit) -> Json:
    return {
        "startLine": at.line,
        "startColumn": at.column,
        "endLine": at.end_line,
        "endColumn": at.end_column,
    }


def _location(at: Diagnostic | Related) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(at.path), "region": _region(at)}}


def _result(found: Diagnostic, report: FileReport, rules: list[str]) -> Json:
    result: Json = {
        "ruleId": found.rule,
        "ruleIndex": rules.index(found.rule),
        "level": _LEVELS[found.severity],
        "message": _message(f"{found.message}. Fix: {found.help}."),
        "locations": [_location(found)],
        "relatedLocations": [
            {"id": number, **_location(other), "message": _message(other.message or "takes part")}
            for number, other in enumerate(found.related)
        ],
        "partialFingerprints": {
            "lineDigest/v1": report.digest(found),
            "primaryLocationLineHash": report.line_hashes[found.path, found.line],
        },
    }
    if found.fix:
        edits = [
            {"deletedRegion": _region(e), "insertedContent": {"text": e.text}}
            for e in found.fix.edits
        ]
        change = {"artifactLocation": _artifact(found.path), "replacements": edits}
        result["fixes"] = [{"description": _message(found.fix.title), "artifactChanges": [change]}]
    return result


def _description(rule: rulebook.Page) -> str:
    """The summary, and what the page says between the severity and the first heading."""
    explanation = rule.page.partition("\nSeverity:")[2].partition("\n")[2].partition("\n## ")[0]
    return textwrap.shorten(f"{rule.summary} {explanation}", _LONGEST_DESCRIPTION)


def _rule(rule: rulebook.Page) -> Json:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": _description(rule)},
        "help": {"text": rule.summary, "markdown": rule.page},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def render(reports: list[FileReport]) -> str:
    rules = sorted({found.rule for report in reports for found in report.diagnostics})
    errors = [{"level": "error", "message": _message(error)} for r in reports for error in r.errors]
    driver = {
        "name": "sbatchlint",
        "version": __version__,
        "rules": [_rule(rulebook.page_of(n)) for n in rules],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": errors}],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(found, report, rules) for report in reports for found in report.diagnostics
        ],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json_text({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1)
