"""The lines of a .gitignore file, asked quickly about many paths."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class IgnoreFile:
    def __init__(self, lines: Iterable[str]) -> None:
        patterns = (line for line in lines if line and not line.startswith("#"))
        self._patterns = [(line, _fixed_part(line)) for line in patterns]

    def verdict(self, path: str) -> bool | None:
        """Whether a path from this file's folder is ignored. None if no line speaks of it.

        A folder's path ends with a slash.
        """
        # Compiling a line is slow, so only those are tried whose fixed part is in the path.
        lines = tuple([line for line, part in self._patterns if part in path])
        return _compile(lines).check_file(path).include if lines else None


def _fixed_part(line: str) -> str:
    """The longest stretch without a wildcard, before the first bracket or escape."""
    start = re.split(r"[\[\\]", line, maxsplit=1)[0]
    stretches: list[str] = re.split(r"[*?/!\s]", start)
    return max(stretches, key=len)


@lru_cache(maxsize=256)
def _compile(lines: tuple[str, ...]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    valid = []
    for line in lines:
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            continue  # Git passes over a line that is not a valid pattern, too.
        valid.append(line)
    return GitIgnoreSpec.from_lines(valid)
