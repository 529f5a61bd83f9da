"""One file's text to its diagnostics."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from sbatchlint import rulebook
from sbatchlint.checks import CHECKS
from sbatchlint.checks.finding import Finding, Mend
from sbatchlint.diagnostic import Diagnostic, Edit, Fix, Related, Severity
from sbatchlint.embedded.documents import jobs_in
from sbatchlint.errors import SbatchlintError
from sbatchlint.job import Job
from sbatchlint.redaction import Redactor
from sbatchlint.settings import Settings
from sbatchlint.source import Source, Sources
from sbatchlint.suppressions import Suppressions
from sbatchlint.text import HOLE, Span

STDIN = "<stdin>"
_MOST_LINES = 12  # that are kept of one fix, to show it


@dataclass
class FileReport:
    path: str
    was_read: bool = True
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unparsed_lines: list[int] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # it could not be checked, or not in full
    lines: dict[tuple[str, int], str] = field(default_factory=dict)  # those that are pointed at
    fixed: int = 0
    diff: str = ""
    new_data: bytes | None = None  # standard input, once fixed

    def digest(self, found: Diagnostic) -> str:
        """Stands for the line of a diagnostic, wherever it moves to and however it is spaced."""
        from hashlib import sha256

        words = self.lines[found.path, found.line].split()
        return sha256(" ".join(words).encode(errors="replace")).hexdigest()[:16]


def read_jobs(
    path: str, chars: str, settings: Settings, encoding: str = "utf-8"
) -> tuple[Sources, list[Job]]:
    sources = Sources()
    source = sources.add(path, chars, encoding)
    return sources, jobs_in(
        source, sources, settings, on_disk=path != STDIN, is_stdin=path == STDIN
    )


def lint(path: str, chars: str, settings: Settings, encoding: str = "utf-8") -> FileReport:
    report = FileReport(path)
    try:
        sources, jobs = read_jobs(path, chars, settings, encoding)
        _report_on(jobs, sources, settings, report)
    except SbatchlintError:
        raise
    except Exception as error:  # a fault of ours must not hide the other files' findings
        report.errors.append(internal_error(path, "reading it", error))
    return report


def internal_error(path: str, doing: str, error: Exception) -> str:
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    where = f" at {frame.tb_frame.f_globals['__name__']}:{frame.tb_lineno}" if frame else ""
    return f"{path}: internal error while {doing} ({type(error).__name__}{where}); please report it"


def _findings(jobs: list[Job], report: FileReport) -> Iterator[Finding]:
    for job in jobs:
        for check in CHECKS:
            try:
                yield from (_tied_to(job, finding) for finding in list(check(job)))
            except Exception as error:
                report.errors.append(
                    internal_error(report.path, f"checking {check.__name__}", error)
                )


def _tied_to(job: Job, finding: Finding) -> Finding:
    """A finding in another file also points back to the linted one."""
    main = job.sources.files[0]
    spans = [span for span, _ in (finding.at, *finding.related) if span]
    if spans and any(job.sources.at(span.start) is main for span in spans):
        return finding
    anchor = job.submission.word.span if job.submission else None
    if anchor is None or job.sources.at(anchor.start) is not main:
        anchor = job.entry_to(job.sources.at(spans[0].start)) if spans else None
    return finding._replace(
        related=[*finding.related, (anchor or main.line_span(1), "in this job")]
    )


def _report_on(jobs: list[Job], sources: Sources, settings: Settings, report: FileReport) -> None:
    main = sources.files[0]
    for span in (statement.source.span for job in jobs for statement in job.unparsed):
        if span and sources.at(span.start) is main:
            first, last = (
                main.position(span.start)[0],
                main.position(max(span.start, span.end - 1))[0],
            )
            report.unparsed_lines += range(first, last + 1)
    report.unparsed_lines = sorted(set(report.unparsed_lines))

    suppressions = Suppressions(sources)
    findings = [f for f in _findings(jobs, report) if not suppressions.silence(f)]

    def was_checked(selector: str) -> bool:
        """A comment is not stale because this run lacks the profile or release that it is for."""
        needs_more = selector.startswith(("cluster", "gpu/m")) and not settings.profile
        needs_more |= (
            selector in ("header/log-folder", "step/cpus-not-inherited")
            and len(settings.dialect.versions) > 1
        )
        return not needs_more and ("/" not in selector or settings.enabled(selector))

    findings += suppressions.faults(was_checked) if jobs else ()
    findings = [finding for finding in findings if settings.enabled(finding.rule)]
    if not findings:
        return
    redact = Redactor(jobs, (source.chars for source in sources.files))
    by_place: dict[tuple[bool, str, int, int, str], Diagnostic] = {}
    for finding in findings:
        found = _diagnostic(finding, sources, settings, redact)
        by_place.setdefault(
            (found.path != main.path, found.path, found.line, found.column, found.rule), found
        )
    report.diagnostics = [by_place[key] for key in sorted(by_place)]
    by_path = {source.path: source for source in sources.files}
    for found in report.diagnostics:
        wanted = [(found.path, found.line), *((other.path, other.line) for other in found.related)]
        for edit in found.fix.edits[:_MOST_LINES] if found.fix else ():
            wanted += [
                (found.path, n)
                for n in range(edit.line, min(edit.end_line, edit.line + _MOST_LINES) + 1)
            ]
        report.lines |= {
            (path, number): redact(by_path[path].line(number)) for path, number in wanted
        }


def _position(source: Source, span: Span) -> tuple[int, int, int, int]:
    return (*source.position(span.start), *source.position(span.end))


def _diagnostic(
    finding: Finding, sources: Sources, settings: Settings, redact: Redactor
) -> Diagnostic:
    labels = [(span, text) for span, text in (finding.at, *finding.related) if span]
    (span, label), *others = labels
    source = sources.at(span.start)
    ceilings = [rulebook.rule(finding.rule).severity, finding.at_most]
    severity = min(
        [*ceilings, Severity.WARNING] if finding.assumes else ceilings, key=lambda level: level.rank
    )

    def said(chars: str) -> str:
        return redact(chars).replace(HOLE, "<unknown>")

    related = (
        Related(
            sources.at(other.start).path, *_position(sources.at(other.start), other), said(text)
        )
        for other, text in others
        if other != span
    )
    return Diagnostic(
        source.path, finding.rule, settings.severity(finding.rule) or severity,
        said(finding.message + (f" (assuming {finding.assumes})" if finding.assumes else "")),
        said(finding.mend.title), *_position(source, span), said(label),
        tuple(dict.fromkeys(related)), _fix(finding.mend, source, sources, redact),
    )  # fmt: skip


def _fix(mend: Mend, source: Source, sources: Sources, redact: Redactor) -> Fix | None:
    """Only if every change can be made, in the diagnostic's own file, without overlap."""
    changes = [(span, text) for span, text in mend.changes if span]
    changes.sort(key=lambda change: (change[0], not change[1].endswith("\n")))  # new lines first
    if all(sources.chars(span) == text for span, text in changes):
        return None
    if len(changes) != len(mend.changes) or source.path.startswith("<sbatch-args"):
        return None
    end = source.base
    for span, text in changes:
        if (
            span.start < end
            or sources.at(span.start) is not source
            or HOLE in text
            or redact(text) != text
        ):
            return None
        end = span.end
    return Fix(
        redact(mend.title),
        mend.safe,
        tuple(Edit(*_position(source, span), text) for span, text in changes),
    )
