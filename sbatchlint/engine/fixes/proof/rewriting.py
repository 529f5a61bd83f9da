"""The files after some changes, and the way from their offsets back to the original ones."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import groupby

from sbatchlint.core.source import Source, Sources
from sbatchlint.core.text import Span

Replacement = tuple[Span, str]


def in_order(changes: Iterable[Replacement]) -> list[Replacement]:
    """Of two insertions at one place, whole lines go first."""
    return sorted(changes, key=lambda change: (change[0], not change[1].endswith("\n")))


class Regions:
    """Spans that do not overlap, in order. An empty one is a place between two characters."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.spans = sorted(spans)
        self._ends = [span.end for span in self.spans]

    @classmethod
    def merged(cls, spans: Iterable[Span]) -> Regions:
        joined: list[Span] = []
        for span in sorted(spans):
            if joined and span.start <= joined[-1].end:
                joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
            else:
                joined.append(span)
        return cls(joined)

    def overlap(self, span: Span) -> bool:
        index = bisect_right(self._ends, span.start)
        return index < len(self.spans) and self.spans[index].start < span.end

    def hold(self, span: Span) -> bool:
        """Whether all of the span lies in one of them."""
        index = self.index_at(span.end)
        return index < len(self.spans) and self.spans[index].start <= span.start

    def touch(self, span: Span) -> bool:
        """Whether one overlaps the span, or lies right beside it."""
        return self.overlap(Span(span.start - 1, span.end + 1))

    def index_at(self, offset: int) -> int:
        """Of the first span that does not end before the offset."""
        return bisect_left(self._ends, offset)


class Rewrite:
    """`texts` has the new content of each file that the changes touch, by its path."""

    def __init__(self, sources: Sources, changes: Iterable[Replacement]) -> None:
        self._before = {source.path: source for source in reversed(sources.files)}
        self.texts: dict[str, str] = {}
        self._old: dict[str, Regions] = {}  # all of these count from the start of their file
        self._new: dict[str, Regions] = {}
        changes = in_order(changes)
        self.replaced = Regions(span for span, _ in changes)
        for source, own in groupby(changes, lambda change: sources.at(change[0].start)):
            self._edit(source, own)

    def _edit(self, source: Source, changes: Iterable[Replacement]) -> None:
        pieces, old, new = [], [], []
        position = growth = 0
        for span, text in changes:
            start, end = span.start - source.base, span.end - source.base
            pieces += [source.chars[position:start], text]
            old.append(Span(start, end))
            new.append(Span(start + growth, start + growth + len(text)))
            position, growth = end, growth + len(text) - (end - start)
        self.texts[source.path] = "".join(pieces) + source.chars[position:]
        self._old[source.path], self._new[source.path] = Regions(old), Regions(new)

    def inserted(self, after: Sources) -> Regions:
        """Where the new text lies, in the offsets of the files as they were read again."""
        return Regions(
            Span(source.base + span.start, source.base + span.end)
            for source in after.files
            if source.path in self._new
            for span in self._new[source.path].spans
        )

    def original(self, after: Sources, offset: int) -> int | None:
        """Where a character was before, or where the change starts that wrote it.

        It is None in a file that only the edited script reads.
        """
        source = after.at(offset)
        if source.path not in self._before:
            return None
        base, index = self._before[source.path].base, offset - source.base
        if source.path not in self._new:
            return base + index
        old, new = self._old[source.path].spans, self._new[source.path]
        following = new.index_at(index + 1)
        if following < len(old) and new.spans[following].start <= index:
            return base + old[following].start
        if following == 0:
            return base + index
        return base + old[following - 1].end + index - new.spans[following - 1].end

    def anchor(self, offset: int) -> int:
        """One original offset for all that lie in a change or at its ends."""
        spans, index = self.replaced.spans, self.replaced.index_at(offset)
        return spans[index].start if index < len(spans) and spans[index].start <= offset else offset
