"""Finds any of many strings in a text, in a time that does not depend on how many they are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

SHORTEST = 6


class Phrases:
    """Those that are shorter than `SHORTEST` are left out."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = {phrase for phrase in phrases if len(phrase) >= SHORTEST}
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by the phrases' first characters
        for phrase in self._phrases:
            self._lengths[phrase[:SHORTEST]].add(len(phrase))

    def ranges_in(self, chars: str) -> Iterator[tuple[int, int]]:
        for start in range(len(chars) if self._phrases else 0):
            for length in self._lengths.get(chars[start : start + SHORTEST], ()):
                if start + length <= len(chars) and chars[start : start + length] in self._phrases:
                    yield start, start + length
