"""`sbatchlint check`"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from sbatchlint.cli import complain
from sbatchlint.cli.shared import complete_rules, inputs_from, job_options, node_options
from sbatchlint.core.severity import Severity
from sbatchlint.core.source import encode
from sbatchlint.engine.configuration import FAIL_LEVELS
from sbatchlint.engine.linter import FileReport
from sbatchlint.engine.runner import Fixing, find_targets, run
from sbatchlint.engine.settings import Resolver
from sbatchlint.report import FORMATS, terminal, text

if TYPE_CHECKING:
    from sbatchlint.core.diagnostic import Diagnostic

_PATIENCE = 1.0  # seconds before a progress bar shows
_SHOW_FIXES = ("text", "json", "sarif")
_SHOW_DIGESTS = ("gitlab", "sarif")


def _listed(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(item for value in values for item in value.split(",") if item.strip())


_RULES: dict[str, Any] = {
    "multiple": True,
    "metavar": "RULES",
    "callback": _listed,
    "shell_complete": complete_rules,
}


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--format",
    "--output-format",
    "output",
    type=click.Choice(FORMATS),
    default="text",
    help="The output format.",
)
@click.option("--select", **_RULES, help="Run only these rules or groups, or ALL.")
@click.option("--extend-select", **_RULES, help="Run these rules too.")
@click.option("--ignore", **_RULES, help="Do not run these rules or groups.")
@click.option(
    "--exclude", multiple=True, metavar="PATTERN", help="Pass over these paths in a folder."
)
@job_options
@node_options
@click.option(
    "--fail-on",
    type=click.Choice(FAIL_LEVELS),
    help="The lowest severity that gives exit code 1.  [default: warning]",
)
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option(
    "--unsafe-fixes",
    is_flag=True,
    help="With --fix or --diff, also those that change what a job does.",
)
@click.option("--diff", is_flag=True, help="Show the fixes as a diff, and write nothing.")
@click.option(
    "--baseline", type=click.Path(), help="Report only findings that are not in this file."
)
@click.option("--update-baseline", is_flag=True, help="Write today's findings to the baseline.")
@click.option("--statistics", is_flag=True, help="Count the findings by rule.")
@click.option(
    "--discover",
    is_flag=True,
    help="Treat named files like those in a folder: skip all that hold no job.",
)
@click.option(
    "--manuals",
    is_flag=True,
    help="Also lint the Markdown and reStructuredText files that are not named.",
)
@click.option("--stdin-filename", metavar="PATH", help="The path that standard input stands for.")
@click.option("--jobs", "-j", type=click.IntRange(1), help="The most processes to use.")
@click.pass_context
def check(
    ctx: click.Context,
    /,
    paths: tuple[str, ...],
    output: str,
    fail_on: str | None,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    baseline: str | None,
    update_baseline: bool,
    statistics: bool,
    discover: bool,
    stdin_filename: str | None,
    jobs: int | None,
    **options: Any,
) -> None:
    """Lint job scripts: files, folders, or - for standard input.

    With no PATH, it lints the current folder. The exit code is 1 for an error or a warning, and 2
    if something could not be checked.

    With --submit SBATCH-ARGUMENTS... last, it checks that job as with --here, and then submits it.
    """
    inputs = inputs_from(paths, **options)
    resolver = inputs.resolver
    if inputs.targets and (fix or diff):
        raise click.UsageError("--job reads Slurm's copy of the script, which cannot be fixed")
    paths = paths or ("-" if stdin_filename else ".",)
    first = stdin_filename or paths[0]
    config = resolver.config(first if os.path.isdir(first) else os.path.dirname(first))
    baseline = baseline or config.baseline
    if update_baseline and not baseline:
        raise click.UsageError(
            "--update-baseline needs --baseline FILE, or `baseline` in the configuration"
        )
    if statistics and output not in ("text", "concise"):
        raise click.UsageError(
            f"--statistics is a table for people, so it does not go with --format {output}"
        )

    targets = inputs.targets or find_targets(paths, resolver, discover, stdin_filename)
    jobs = 1 if inputs.is_on_a_node else jobs  # One process keeps what the node has answered.
    digests = bool(baseline) or output in _SHOW_DIGESTS
    fixing = Fixing(fix and not diff, diff, unsafe_fixes, output in _SHOW_FIXES, digests)
    results = run(targets, resolver, fixing, jobs)
    reports = _without_repeats([r for r in _with_progress(results, len(targets)) if r])
    accepted = _apply_baseline(reports, baseline, update_baseline) if baseline else 0

    errors = [error for report in reports for error in report.errors]
    for error in errors:
        complain(error)
    inputs.tell_notes()
    if diff or output != "text":  # The text format says this in its summary.
        for report in (report for report in reports if report.lacks_a_job):
            complain(f"{report.path}: no job found")
    if diff:
        # A file and a link to it give the same patch, which can be applied only once.
        _write_patch("".join(dict.fromkeys(report.diff for report in reports)))
        ctx.exit(2 if errors else int(any(report.diff for report in reports)))
    _write(reports, output, statistics, accepted)
    ctx.exit(2 if errors else int(any(_fails(report, resolver, fail_on) for report in reports)))


def _with_progress(results: Iterator[FileReport | None], total: int) -> Iterator[FileReport | None]:
    start = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if done < total and time.monotonic() - start > _PATIENCE and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True) as progress:
                task = progress.add_task("Checking", total=total, completed=done)
                for result in results:
                    progress.advance(task)
                    yield result


def _without_repeats(reports: list[FileReport]) -> list[FileReport]:
    """A file that several jobs use, or that is both linted and submitted, is reported once."""
    seen = {_identity(d) for r in reports for d in r.diagnostics if d.path == r.path}
    for report in reports:
        kept = [d for d in report.diagnostics if d.path == report.path or _identity(d) not in seen]
        seen.update(_identity(found) for found in kept if found.path != report.path)
        report.diagnostics = kept
    return reports


def _identity(found: Diagnostic) -> tuple[object, ...]:
    return os.path.realpath(found.path), found.rule, found.line, found.column, found.message


def _apply_baseline(reports: list[FileReport], path: str, update: bool) -> int:
    from sbatchlint.engine import baseline

    if update:
        baseline.update_baseline(reports, path)
    return baseline.drop_known(reports, path)


def _write_patch(patch: str) -> None:
    """A pipe gets the very bytes, so that the patch applies. A terminal gets no control codes."""
    if sys.stdout.isatty():
        terminal.show([[(line, "")] for line in patch.split("\n")[:-1]])
    else:
        sys.stdout.buffer.write(encode(patch))


def _write(reports: list[FileReport], output: str, statistics: bool, accepted: int) -> None:
    stream = sys.stdout
    for data in (report.new_data for report in reports if report.new_data is not None):
        sys.stdout.buffer.write(data)  # the fixed script, so the report goes to the other stream
        stream = sys.stderr
    if statistics or output == "text":
        body = (
            text.statistics(reports) if statistics else text.draw(reports, terminal.columns(stream))
        )
        checked = any(report.was_read for report in reports) or not reports
        terminal.show(body + (text.summary(reports, accepted) if checked else []), stream)
    else:
        stream.write(import_module(f"sbatchlint.report.{output}").render(reports))


def _fails(report: FileReport, resolver: Resolver, fail_on: str | None) -> bool:
    if not report.diagnostics:
        return False
    level = fail_on or resolver.config(os.path.dirname(report.path)).fail_on or "warning"
    return level != "never" and any(
        d.severity.rank >= Severity(level).rank for d in report.diagnostics
    )
