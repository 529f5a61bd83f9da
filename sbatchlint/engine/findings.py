"""From jobs to the findings that are reported.

The order matters: the rules run, then comments silence findings, and only then are consequences
marked. So a cause that is ignored or silenced hides nothing else.
"""

from collections.abc import Callable, Iterator
from functools import cache

from sbatchlint.analysis.files.other_versions import if_asked_first, if_replaced
from sbatchlint.analysis.files.python_programs import PythonStart
from sbatchlint.analysis.script.blanks import is_filled_in_later
from sbatchlint.checks.kit import registry
from sbatchlint.checks.kit.rule import Finding, Rule
from sbatchlint.core.doubt import Doubt, Weight, doubt_if
from sbatchlint.core.text import Span
from sbatchlint.engine.branches import in_branches
from sbatchlint.engine.defaults import resting_on_defaults
from sbatchlint.engine.hits import RuleHit
from sbatchlint.engine.settings.resolver import Settings
from sbatchlint.engine.settings.selection import rules_for
from sbatchlint.engine.suppression.suppressions import Suppressions
from sbatchlint.job.model import Job, Scenario
from sbatchlint.job.submit_scripts import lines_that_submit
from sbatchlint.launch.events import Launch, SrunCall
from sbatchlint.shell.walking.trace import Turns

OnFailure = Callable[[Rule, Exception], None]
_CODE_AND_SETTINGS = (".py", ".yaml", ".yml", ".json", ".toml")
_FILLED_IN = Doubt("that no other script fills in this line first", Weight.STRONG)


def findings_of(
    scripts: list[Job],
    settings: Settings,
    failed: OnFailure,
    read_with: Callable[[Scenario], list[Job]],
) -> list[RuleHit]:
    """For the jobs of one file. A rule that raises is passed to `failed`, and the others run.

    `read_with` reads the file again, as it runs in a scenario.
    """
    if not scripts:
        return []
    suppressions = Suppressions(scripts)

    def hits_in(jobs: list[Job]) -> list[RuleHit]:
        return [hit for job in jobs for hit in _reported(job, settings, suppressions, failed)]

    def along(turns: Turns, jobs: list[Job]) -> list[RuleHit]:
        certain = hits_in(jobs)
        return certain + resting_on_defaults(
            jobs, certain, lambda names: hits_in(read_with(Scenario(names, turns)))
        )

    findings = along((), scripts)
    findings += in_branches(
        scripts, findings, lambda turns: along(turns, read_with(Scenario(branch=turns)))
    )
    return [*findings, *_of_comments(scripts, settings, suppressions)]


def _reported(
    job: Job, settings: Settings, suppressions: Suppressions, failed: OnFailure
) -> list[RuleHit]:
    """What the enabled rules find, less what a comment silences or the login node disproves."""
    hits: list[RuleHit] = []
    for rule in rules_for(job, settings.selection, suppressions.selectors):
        try:
            hits += list(_hits_of(rule, job))
        except Exception as error:
            failed(rule, error)
    silenced = {hit.finding for hit in hits if suppressions.silence(hit.rule.name, hit.finding)}
    held = settings.selection.held
    hits = [hit for hit in hits if hit.finding not in silenced or hit.rule.name in held]
    hits = [hit for hit in hits if settings.selection.enables(hit.rule)]
    return _with_consequences_marked(job, settings.without_disproved(job, hits))


def _hits_of(rule: Rule, job: Job) -> Iterator[RuleHit]:
    for subject in rule.subjects(job):
        for finding in rule.check(job, subject):
            finding.doubts = [*_doubts_about_files(job, finding), *finding.doubts]
            finding.doubts += _doubts_about_versions(job, rule, subject, finding)
            if is_filled_in_later(job, finding.spans):
                finding.doubts = [*finding.doubts, _FILLED_IN]
            if way_back := _way_back_to_the_linted_file(job, finding):
                finding.related = [*finding.related, (way_back, "in this job")]
            yield RuleHit(rule, finding, job, finding.about or subject)


def _doubts_about_files(job: Job, finding: Finding) -> list[Doubt]:
    """A file that was found by way of a folder on the cluster may not be the one the job uses."""
    files = (job.sources.at(span.start) for span in finding.spans)
    assumption = next(filter(None, map(job.context.files.assumption_for, files)), "")
    return doubt_if(assumption, assumption)


def _doubts_about_versions(job: Job, rule: Rule, subject: object, finding: Finding) -> list[Doubt]:
    """A finding that rests on the project's code holds only for the version that was read."""
    subject = subject.launch if isinstance(subject, PythonStart) else subject
    launch = subject if isinstance(subject, Launch) else None
    others = (span for span in finding.spans if not job.sources.line_in_main(span))
    paths = (job.sources.at(span.start).path for span in others)
    code = [path for path in paths if path.endswith(_CODE_AND_SETTINGS)]
    if launch and rule.name.startswith("argument/"):
        return if_replaced(job, launch, code) or if_asked_first(job, launch)
    return if_replaced(job, launch, code) if code else []


def _way_back_to_the_linted_file(job: Job, finding: Finding) -> Span | None:
    """For a finding that lies wholly in other files, the place here that leads to them."""
    sources, spans = job.sources, finding.spans
    if any(map(sources.line_in_main, spans)):
        return None
    anchor = job.submission.word.span if job.submission else None
    if not sources.line_in_main(anchor):
        anchor = job.word_naming(sources.at(spans[0].start)) if spans else None
    return anchor or sources.files[0].line_span(1)


def _with_consequences_marked(job: Job, reported: list[RuleHit]) -> list[RuleHit]:
    """A cause explains findings on the same part of the job, and on the parts inside that."""
    causes = {(hit.rule.name, _identity(hit.about)) for hit in reported if not hit.is_held_back}

    def is_explained(hit: RuleHit) -> bool:
        parts = [_identity(hit.about), id(job)]
        if isinstance(hit.about, Launch):
            parts.append(id(hit.about.step))
        return any((name, part) in causes for name in hit.rule.explained_by for part in parts)

    return [hit._replace(is_explained=is_explained(hit)) for hit in reported]


def _identity(part: object) -> int:
    """An srun line goes by its step, which the launches that it starts know too."""
    return id(part.step if isinstance(part, SrunCall) else part)


def _of_comments(
    scripts: list[Job], settings: Settings, suppressions: Suppressions
) -> list[RuleHit]:
    jobs = [script for script in scripts if script.is_job]
    if not (jobs and suppressions.selectors):
        return []

    @cache
    def was_checked(selector: str) -> bool:
        """A comment is not stale because this run lacks what it is for.

        That may be a profile, a release, or the options and arguments that a submit script gives.
        """
        lines = lines_that_submit(scripts[0].context.files) if scripts[0].is_job else []
        if not all(line.is_example for line in lines):
            return False
        rules = registry.covered_by(selector)
        if "/" in selector:
            rules = [rule for rule in rules if settings.selection.enables(rule)]
        return any(
            not any(need.is_left_open(job) for need in rule.needs) for rule in rules for job in jobs
        )

    judges = list(filter(settings.selection.enables, registry.covered_by("suppression")))
    return [
        RuleHit(rule, finding, jobs[0], comment)
        for comment in suppressions.uses(was_checked)
        for rule in judges
        for finding in rule.check(jobs[0], comment)
    ]
