"""The patterns by which settings name paths."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cache

from sbatchlint.core.errors import SbatchlintError


@cache
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        # git has no meaning for a leading `./`, which can only mean the pattern's own folder.
        anchored = (re.sub(r"^(!?)(?:\./+)+", r"\1/", pattern) for pattern in patterns)
        return GitIgnoreSpec.from_lines(anchored).match_file
    except (ValueError, re.error) as error:
        listed = ", ".join(map(repr, patterns))
        raise SbatchlintError(f"not a valid path pattern, in {listed}: {error}") from error


def matches(patterns: Iterable[str], folder: str, path: str) -> bool:
    """Patterns are written as in .gitignore, relative to `folder`."""
    if not (patterns := tuple(patterns)):
        return False
    relative = os.path.relpath(path, folder or ".") + ("/" if os.path.isdir(path) else "")
    return not relative.startswith("../") and _matcher(patterns)(relative)


def from_the_working_folder(pattern: str) -> str:
    """A shell completes `--exclude` to a whole path, such as $PWD/old."""
    return pattern.removeprefix(os.getcwd()) if pattern.startswith(os.getcwd() + "/") else pattern
