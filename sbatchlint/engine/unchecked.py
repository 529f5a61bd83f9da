"""The gaps of a file's jobs, as lines of that file."""

from typing import NamedTuple

from sbatchlint.analysis.unchecked import Gap, Reason, gaps
from sbatchlint.analysis.variables.defaults import usual_defaults
from sbatchlint.core.source import readable
from sbatchlint.core.text import HOLE
from sbatchlint.engine.examination import Examination, read_scripts
from sbatchlint.engine.redaction import Redactor
from sbatchlint.job.model import Job, Scenario


class Unchecked(NamedTuple):
    line: int
    reason: Reason
    message: str


def unchecked_lines(examination: Examination) -> list[Unchecked]:
    """In order. The rules also see a job with its defaults, so what those settle is no gap."""
    main, sources, scripts = examination.main, examination.sources, examination.scripts
    if not examination.jobs or not _gaps_in(scripts):
        return []
    if followed := frozenset(usual_defaults(scripts)):
        settings, statements = examination.settings, examination.statements
        scripts = read_scripts(main, sources, settings, Scenario(followed), statements)
    redact = Redactor(scripts, sources)
    found = (
        Unchecked(
            main.position(gap.at.start)[0],
            gap.reason,
            readable(redact.in_message(gap.what)).replace(HOLE, "<unknown>"),
        )
        for gap in _gaps_in(scripts)
    )
    return sorted(dict.fromkeys(found), key=lambda one: one.line)


def _gaps_in(scripts: list[Job]) -> list[Gap]:
    """A piece of a manual that is no job may not be bash at all."""
    checked = (script for script in scripts if script.is_job or not script.fragment)
    return [gap for script in checked for gap in gaps(script)]
