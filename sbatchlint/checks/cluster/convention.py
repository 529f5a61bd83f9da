from sbatchlint.checks.cluster.common import cluster_rule, profile_of
from sbatchlint.checks.cluster.conditions import answer, holds, place_of
from sbatchlint.checks.kit import edits
from sbatchlint.checks.kit.rule import Finding, Findings, Remedy
from sbatchlint.cluster.patterns import is_bound
from sbatchlint.cluster.profile import Convention
from sbatchlint.core.doubt import not_on_the_command_line
from sbatchlint.core.text import Span
from sbatchlint.job.model import Job


@cluster_rule("cluster/convention")
def convention(job: Job) -> Findings:
    """The site refuses, or frowns on, what its profile says that it does."""
    for stated in profile_of(job).conventions:
        if not _is_broken(job, stated) or not (places := _places(job, stated)):
            continue
        yield Finding(
            message=stated.message,
            at=places[0],
            related=[(span, "") for span in places[1:]],
            remedy=_follow(job, stated),
            harm=stated.harm,
            fault=stated.message,
            doubts=[not_on_the_command_line(key) for key in _missing_options(job, stated)[:1]],
        )


def _is_broken(job: Job, stated: Convention) -> bool:
    lacks_the_required = bool(stated.require) and holds(job, stated.require) is False
    has_the_forbidden = bool(stated.forbid) and holds(job, stated.forbid) is True
    return holds(job, stated.when) is True and (lacks_the_required or has_the_forbidden)


def _missing_options(job: Job, stated: Convention) -> list[str]:
    """The required options that the job lacks, and that sbatch's command line might still give."""
    unbounded = (key for key, one in stated.require.items() if not any(map(is_bound, one)))
    options = (key for key in unbounded if key not in ("module", "command"))
    return [key for key in options if answer(job, key).values == []]


def _places(job: Job, stated: Convention) -> list[Span]:
    """Where its keys are given, or else where the job starts. A bound that is passed leads."""
    bounds = {key: one for key, one in stated.require.items() if any(map(is_bound, one))}
    conditions = (stated.forbid, bounds, stated.when, stated.require)
    spans = [span for one in conditions for key in one if (span := place_of(job, key, one))]
    first_line = None if job.fragment else job.script.text.first_line().span
    start = job.request.all[0].span if job.request.all else first_line
    return spans or ([start] if start else [])


def _follow(job: Job, stated: Convention) -> Remedy:
    if not stated.fix:
        rules = stated.link or "the site's conventions: `sbatchlint profile show`"
        return Remedy(f"see {rules}")
    name, equals, value = stated.fix.removeprefix("--").partition("=")
    change = edits.set_option(job, name, value) if equals else edits.add_option(job, stated.fix)
    link = f"; see {stated.link}" if stated.link else ""
    return Remedy(f"write {stated.fix}{link}", [change])
