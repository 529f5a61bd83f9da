"""The findings that appear only when a script's defaults, such as `${GPUS:-8}`, are followed.

No rule knows about defaults. A file is worked out once with them unknown, and once more with them
followed. Whatever only the second reading finds rests on them, whichever rule found it and however
the value came to it. So this is the one place that states the assumption.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from sbatchlint.analysis.neighbours import is_exported_by_a_driver
from sbatchlint.analysis.variables.defaults import assumption_about, usual_defaults
from sbatchlint.checks.kit.finding import Remedy
from sbatchlint.engine.findings import RuleHit
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import Default

_Place = tuple[str, int]  # a rule's name, and the start of a line
_MOST_READINGS = 16  # of one file, to find out which defaults its findings rest on


def resting_on_defaults(
    scripts: list[Job], certain: list[RuleHit], find_with: Callable[[frozenset[str]], list[RuleHit]]
) -> list[RuleHit]:
    """`find_with` gives the findings of a reading in which the named defaults are followed."""
    defaults = usual_defaults(scripts)
    if not defaults:
        return []
    known = {_place(hit) for hit in certain}
    new = [
        hit
        for hit in find_with(frozenset(defaults))
        if not hit.is_explained and known.isdisjoint(_places(hit))
    ]

    @cache
    def places_without(names: tuple[str, ...]) -> set[_Place] | None:
        if places_without.cache_info().misses > _MOST_READINGS:
            return None
        return {_place(hit) for hit in find_with(frozenset(defaults).difference(names))}

    def needed_among(names: tuple[str, ...], place: _Place) -> list[str]:
        """Those without which the finding goes away, found by halving."""
        if len(names) < len(defaults) and place in (places_without(names) or ()):
            return []
        if len(names) == 1:
            return [*names]
        middle = len(names) // 2
        return needed_among(names[:middle], place) + needed_among(names[middle:], place)

    needs = ((hit, needed_among(tuple(defaults), _place(hit))) for hit in new)
    return [
        _assuming(hit, [defaults[name] for name in names])
        for hit, names in needs
        if not _is_overridden(hit.job, names)
    ]


def _is_overridden(job: Job, names: list[str]) -> bool:
    """Whether a submit script of the project exports one of these variables."""
    return any(is_exported_by_a_driver(job, name) for name in names)


def _place(hit: RuleHit) -> _Place:
    return _places(hit)[0]


def _places(hit: RuleHit) -> list[_Place]:
    """A known value may move a finding from the place of its use to that of its assignment."""
    lines = (hit.job.sources.line_span(span.start) for span in hit.finding.spans)
    return [(hit.rule.name, line.start) for line in lines]


def _assuming(hit: RuleHit, defaults: list[Default]) -> RuleHit:
    """The edits go, as each would be right for the default alone or take the choice away."""
    finding = hit.finding
    assumption = assumption_about(default.name for default in defaults)
    labels = [(default.value.span, "the default") for default in defaults if len(defaults) < 4]
    lines = {start for _, start in _places(hit)}
    elsewhere = [
        (span, text)
        for span, text in labels
        if span and hit.job.sources.line_span(span.start).start not in lines
    ]
    stated = replace(
        finding,
        assumes=f"{finding.assumes}, and {assumption}" if finding.assumes else assumption,
        related=[*finding.related, *elsewhere],
        remedy=Remedy(finding.remedy.title),
    )
    return hit._replace(finding=stated)
