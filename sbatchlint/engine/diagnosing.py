"""Findings, which hold spans, to diagnostics, which hold lines and columns."""

from collections.abc import Iterable
from itertools import groupby

from sbatchlint.checks.kit.rule import Finding
from sbatchlint.core.diagnostic import Diagnostic, Edit, Related
from sbatchlint.core.source import Sources
from sbatchlint.core.text import Span
from sbatchlint.engine.examination import Examination
from sbatchlint.engine.hits import RuleHit


def diagnose(hits: list[RuleHit], examination: Examination) -> dict[Finding, Diagnostic]:
    """One for each place and fault, in order, with those of the linted file first."""
    sources = examination.sources

    def place(hit: RuleHit) -> tuple[bool, str, int]:
        source = sources.at(hit.start)
        return source is not examination.main, source.path, hit.start

    reported = sorted((hit for hit in hits if not hit.is_explained), key=place)
    return {
        hit.finding: _diagnostic(hit, examination)
        for _, at_one_place in groupby(reported, place)
        for hit in _distinct(list(at_one_place))
    }


def _distinct(at_one_place: list[RuleHit]) -> list[RuleHit]:
    """A script that is submitted in several ways may be wrong in several ways, in one word."""
    kept: list[RuleHit] = []
    for hit in sorted(at_one_place, key=lambda hit: -hit.severity.rank):
        if not any(_is_the_same_fault(hit, other) for other in kept):
            kept.append(hit)
    return sorted(kept, key=lambda hit: hit.rule.name)


def _is_the_same_fault(one: RuleHit, other: RuleHit) -> bool:
    if one.rule is other.rule:
        return one.finding.fault == other.finding.fault
    edited = [{span for span, _ in hit.finding.remedy.changes if span} for hit in (one, other)]
    return one.job is not other.job and bool(edited[0] & edited[1])


def _diagnostic(hit: RuleHit, examination: Examination) -> Diagnostic:
    finding, sources, said = hit.finding, examination.sources, examination.redactor().said
    labels = [(finding.at, finding.label), *finding.related]
    (span, label), *others = [(span, text) for span, text in labels if span]
    related = (
        Related(sources.at(other.start).path, *_position(sources, other), said(text))
        for other, text in others
        if other != span
    )
    assumed = ", and ".join(dict.fromkeys(doubt.assumption for doubt in finding.doubts))
    assumption = f" (assuming {assumed})" if assumed else ""
    return Diagnostic(
        sources.at(span.start).path,
        hit.rule.name,
        examination.settings.severity(hit.rule.name) or hit.severity,
        said(finding.message + assumption),
        said(finding.remedy.title),
        *_position(sources, span),
        label=said(label),
        related=tuple(dict.fromkeys(related)),
    )


def edits_of(changes: Iterable[tuple[Span, str]], sources: Sources) -> tuple[Edit, ...]:
    return tuple(Edit(*_position(sources, span), text) for span, text in changes)


def _position(sources: Sources, span: Span) -> tuple[int, int, int, int]:
    source = sources.at(span.start)
    return (*source.position(span.start), *source.position(span.end))
