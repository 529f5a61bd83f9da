"""The files under a folder that may hold jobs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from sbatchlint.core import limits
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.source import decode, encoding_of, read_bytes
from sbatchlint.job.documents import JOB_SUFFIXES, SHELL_SUFFIXES, YAML_SUFFIXES
from sbatchlint.job.embedded import is_python

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Ignores = list[tuple[str, "GitIgnoreSpec"]]  # each with the folder that it applies from
_NEVER = frozenset(
    ".git .hg .ipynb_checkpoints .svn .tox .venv __pycache__ node_modules site-packages".split()
)
_SCRIPT_STARTS = ("#", "!", "{", "<")  # a comment, a mistyped #!, or a template's tag


def walk(folder: str, excluded: Callable[[str], bool]) -> Iterator[str | SbatchlintError]:
    """In a fixed order, without following links to folders."""
    pending = [(folder, _inherited(folder))]
    while pending:
        here, ignores = pending.pop()
        try:
            entries = sorted(os.scandir(here), key=lambda entry: entry.name)
        except OSError as error:
            yield SbatchlintError(f"{here}: {str(error.strerror).lower()}")
            continue
        ignores = ignores + _read(here, ".gitignore")
        below = []
        for entry in entries:
            path, is_folder = entry.path.removeprefix("./"), entry.is_dir(follow_symlinks=False)
            if entry.name in _NEVER or _ignored(ignores, path, is_folder) or excluded(path):
                continue
            if is_folder:
                below.append((path, ignores))
            elif os.path.isfile(path):
                yield path
        pending += reversed(below)


def worth_reading(path: str) -> bool:
    """A quick look, so that data files are not read whole."""
    if path.lower().endswith(JOB_SUFFIXES):
        return True
    try:
        if os.path.getsize(path) > limits.FILE_BYTES:
            return False
        if path.lower().endswith(SHELL_SUFFIXES + YAML_SUFFIXES) or is_python(path):
            return True
        with open(path, "rb") as file:
            start = file.read(256)
    except OSError:
        return False
    first = start.decode(encoding_of(start), "ignore").lstrip("\ufeff \t\r\n")
    return first.startswith(_SCRIPT_STARTS)


def _read(folder: str, name: str) -> Ignores:
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return []
    from pathspec import GitIgnoreSpec

    def valid(line: str) -> bool:
        try:
            return GitIgnoreSpec.from_lines([line]) is not None
        except (ValueError, re.error):
            return False  # git passes over such a line too

    try:
        chars, _ = decode(read_bytes(path))
    except SbatchlintError:
        return []
    lines = re.split(r"\r?\n", chars.removeprefix("\ufeff"))
    return [(os.path.abspath(folder), GitIgnoreSpec.from_lines(filter(valid, lines)))]


def _inherited(folder: str) -> Ignores:
    """From the folders above, if this one lies in a repository and is not itself ignored."""
    ignores: Ignores = []
    here = os.path.abspath(folder)
    while not os.path.exists(os.path.join(here, ".git")):
        here, below = os.path.dirname(here), here
        if here == below:
            return []
        ignores = _read(here, ".gitignore") + ignores
    ignores = _read(here, ".git/info/exclude") + ignores
    return [] if _ignored(ignores, folder, is_folder=True) else ignores


def _ignored(ignores: Ignores, path: str, is_folder: bool) -> bool:
    for folder, spec in reversed(ignores):
        relative = os.path.relpath(path, folder)
        verdict = None if relative == "." else spec.check_file(relative + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
