"""One reading of a file: its jobs and their findings, not yet put into lines and columns."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from sbatchlint.checks.kit.rule import Rule
from sbatchlint.core.source import Source, Sources
from sbatchlint.engine.findings import findings_of
from sbatchlint.engine.hits import RuleHit
from sbatchlint.engine.settings.resolver import Settings
from sbatchlint.job.documents import JobSettings, scripts_in
from sbatchlint.job.model import FIRST_READING, Job, Scenario
from sbatchlint.shell.reading.sharing import SharedStatements

STDIN = "<stdin>"


class Examination(NamedTuple):
    settings: Settings
    sources: Sources
    scripts: list[Job]  # the jobs, and the scripts outside Slurm that may submit them
    findings: list[RuleHit]
    held_back: list[RuleHit]
    errors: list[str]  # of rules that failed
    statements: SharedStatements

    @property
    def main(self) -> Source:
        return self.sources.files[0]

    @property
    def jobs(self) -> list[Job]:
        return [script for script in self.scripts if script.is_job]

    def again(self, edited: Mapping[str, str]) -> "Examination":
        """As it would be if some files, named by their paths, had other texts."""
        sources = Sources(edited)
        sources.add(self.main.path, self.main.chars, self.main.encoding)
        return _examine(sources, self.settings, self.statements)


def examine(path: str, chars: str, settings: Settings, encoding: str = "utf-8") -> Examination:
    sources = Sources()
    sources.add(path, chars, encoding)
    return _examine(sources, settings, SharedStatements())


def _examine(sources: Sources, settings: Settings, statements: SharedStatements) -> Examination:
    main = sources.files[0]
    errors: list[str] = []

    def failed(rule: Rule, error: Exception) -> None:
        errors.append(internal_error(main.path, f"checking {rule.name}", error))

    read_with = partial(read_scripts, main, sources, settings, statements=statements)
    scripts = read_with(FIRST_READING)
    hits = findings_of(scripts, settings, failed, read_with)
    findings = [hit for hit in hits if not hit.is_held_back]
    held_back = [hit for hit in hits if hit.is_held_back]
    return Examination(settings, sources, scripts, findings, held_back, errors, statements)


def read_scripts(
    main: Source,
    sources: Sources,
    settings: Settings,
    scenario: Scenario = FIRST_READING,
    statements: SharedStatements | None = None,
) -> list[Job]:
    job_settings = JobSettings(
        dialect=settings.dialect,
        profile=settings.profile,
        sbatch_args=settings.sbatch_args,
        statements=statements or SharedStatements(),
        scenario=scenario,
        node=settings.node,
    )
    return scripts_in(main, sources, job_settings, is_stdin=main.path == STDIN)


def internal_error(path: str, doing: str, error: Exception) -> str:
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    where = f" at {frame.tb_frame.f_globals['__name__']}:{frame.tb_lineno}" if frame else ""
    return f"{path}: internal error while {doing} ({type(error).__name__}{where}); please report it"
