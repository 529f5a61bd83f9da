"""One file's text to its report."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from sbatchlint.analysis.unchecked import Gap, gaps
from sbatchlint.checks.kit.registry import rule_named
from sbatchlint.core.diagnostic import Diagnostic, Edit, Fix, JobStatus
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.engine import diagnosing
from sbatchlint.engine.examination import Examination, examine, internal_error
from sbatchlint.engine.fixes.proof.trial import prove
from sbatchlint.engine.settings.resolver import Settings
from sbatchlint.engine.suppression.digest_stars import DigestStars
from sbatchlint.engine.suppression.digests import github_line_hashes, line_digest
from sbatchlint.job.documents import STDIN as STDIN

_MOST_LINES = 12  # that are kept of one fix, to show it
LineKey = tuple[str, int]  # a path, and the number of a line there


class RunMode(NamedTuple):
    """What a run does beside finding faults. Each takes time, so a caller may do without."""

    write: bool = False
    diff: bool = False
    unsafe: bool = False
    fixes: bool = True  # The output shows fixes, so they must be proven even if none is made.
    digests: bool = False  # A baseline or the output needs a digest of each finding's line.
    gaps: bool = True  # The output lists or counts what was not checked.
    held_back: bool = True  # It lists the findings that strong doubts speak against.


_ALL_SHOWN = RunMode()


class FileReport:
    def __init__(self, path: str, was_read: bool = True, errors: Iterable[str] = ()) -> None:
        self.path = path
        self.was_read = was_read
        self.was_named = True  # If not, it was found in a folder.
        self.jobs = 0
        self.diagnostics: list[Diagnostic] = []
        self.unparsed_lines: list[int] = []
        self.held_back: list[Diagnostic] = []  # Strong doubts speak against these.
        self.unchecked: list[Gap] = []
        self.errors = list(errors)  # It could not be checked, or not in full.
        self.lines: dict[LineKey, str] = {}  # those that are pointed at
        self.digests: dict[LineKey, str] = {}
        self.line_hashes: dict[LineKey, str] = {}  # as GitHub computes them
        # The diagnostics whose fixes were proven together, and what `--fix` does without and with
        # `--unsafe-fixes`.
        self.fixable: set[Diagnostic] = set()
        self.safe_edits: tuple[Edit, ...] = ()
        self.all_edits: tuple[Edit, ...] = ()
        self.status: JobStatus | None = None  # of a job that was taken from Slurm
        self.fixed = 0
        self.diff = ""
        self.new_data: bytes | None = None  # standard input, once fixed

    @property
    def lacks_a_job(self) -> bool:
        """Whether somebody asked for this file, and there was nothing in it to check."""
        return self.was_named and self.was_read and not (self.jobs or self.errors)

    def message(self, found: Diagnostic) -> str:
        """For formats that show one place: a finding in another file also names this one."""
        here = next((place for place in found.related if place.path == self.path), None)
        if found.path == self.path or here is None:
            return found.message
        return f"{found.message} (by way of {here.path}:{here.line})"

    def digest(self, found: Diagnostic) -> str:
        """Stands for the line of a diagnostic, wherever it moves to and however it is spaced."""
        return self.digests[found.path, found.line]


Addition = Callable[[FileReport, Examination], None]


def lint(
    path: str,
    chars: str,
    settings: Settings,
    encoding: str = "utf-8",
    mode: RunMode = _ALL_SHOWN,
    add: Addition | None = None,
) -> FileReport:
    """`add` sees the file's jobs if they were checked in full, as `--job` must to star a log."""
    report = FileReport(path)
    try:
        examination = examine(path, chars, settings, encoding)
        findings, held_back, errors = examination.results
        report.jobs = len(examination.jobs)
        report.errors += errors
        report.unparsed_lines = _unparsed_lines(examination)
        if findings:
            _add_diagnostics(report, examination, mode.fixes or mode.write or mode.diff)
        if findings and mode.digests:
            _add_digests(report, examination)
        if mode.held_back:
            report.held_back += diagnosing.diagnose(held_back, examination).values()
        if mode.gaps and examination.jobs:
            report.unchecked = _gaps(examination)
        if add and not errors:
            add(report, examination)
    except SbatchlintError:
        raise
    except Exception as error:  # A fault of ours must not hide the other files' findings.
        report.errors.append(internal_error(path, "reading it", error))
    return report


def _add_diagnostics(report: FileReport, examination: Examination, with_fixes: bool) -> None:
    sources, redact = examination.sources, examination.redactor()
    diagnostics = diagnosing.diagnose(examination.findings, examination)
    if with_fixes and any(finding.remedy.changes for finding in diagnostics):
        proof = prove(examination, diagnostics)
        for finding, proposal in proof.offered.items():
            edits = diagnosing.edits_of(proposal.changes, sources)
            fix = Fix(diagnostics[finding].help, proposal.safe, edits)
            diagnostics[finding] = replace(diagnostics[finding], fix=fix)
        report.fixable = {diagnostics[finding] for finding in proof.fixable}
        report.safe_edits = diagnosing.edits_of(proof.safe_changes, sources)
        report.all_edits = diagnosing.edits_of(proof.all_changes, sources)
    report.diagnostics = list(diagnostics.values())
    by_path = {source.path: source for source in sources.files}
    for path, number in {key for found in report.diagnostics for key in _lines_to_show(found)}:
        report.lines[path, number] = redact.line(by_path[path], number)


def _add_digests(report: FileReport, examination: Examination) -> None:
    files = examination.sources.files
    with_stars = DigestStars(examination.jobs, (source.chars for source in files))
    by_path = {source.path: source for source in files}
    for path in {found.path for found in report.diagnostics}:
        source = by_path[path]
        numbers = {found.line for found in report.diagnostics if found.path == path}
        for number, line_hash in github_line_hashes(source, numbers).items():
            report.line_hashes[path, number] = line_hash
        for number in numbers:
            line = with_stars(source.line(number))
            report.digests[path, number] = line_digest(source, number, line)


def _gaps(examination: Examination) -> list[Gap]:
    """In order. The rules also see a job with its defaults, so what those settle is no gap."""
    readers = map(rule_named, ("argument/unknown-flag", "file/not-checked"))
    in_programs = any(map(examination.settings.selection.enables, readers))
    if not any(gaps(script, in_programs) for script in examination.scripts):
        return []
    found = [gap for script in examination.usual_scripts for gap in gaps(script, in_programs)]
    redact = examination.redactor()
    shown = (gap._replace(message=redact.said(gap.message)) for gap in found)
    return sorted(dict.fromkeys(shown), key=lambda gap: gap.line)


def _unparsed_lines(examination: Examination) -> list[int]:
    main, lines = examination.main, set[int]()
    for span in (statement.source.span for job in examination.jobs for statement in job.unparsed):
        if span and (first := examination.sources.line_in_main(span)):
            last, _ = main.position(max(span.start, span.end - 1))
            lines.update(range(first, last + 1))
    return sorted(lines)


def _lines_to_show(found: Diagnostic) -> Iterator[LineKey]:
    yield found.path, found.line
    yield from ((other.path, other.line) for other in found.related)
    for edit in found.fix.edits[:_MOST_LINES] if found.fix else ():
        last = min(edit.end_line, edit.line + _MOST_LINES)
        yield from ((found.path, number) for number in range(edit.line, last + 1))
