"""The files under a folder that may hold jobs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator

from sbatchlint.core import limits
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.gitignore import IgnoreFile
from sbatchlint.core.source import decode, encoding_of, read_bytes
from sbatchlint.job.documents import JOB_SUFFIXES, SHELL_SUFFIXES, YAML_SUFFIXES
from sbatchlint.job.embedded import is_python

Ignores = list[tuple[str, IgnoreFile]]  # each with the folder that it applies from
_NEVER = frozenset(
    ".git .hg .ipynb_checkpoints .svn .tox .venv __pycache__ node_modules site-packages".split()
)
# A comment, a mistyped #!, or a template's tag. A bare brace or angle would let in JSON and XML.
_SCRIPT_STARTS = ("#", "!#", "{%", "{{", "{#", "<%")
_EDITORS_COPY = r"(?:~|#|\.(?:save(?:\.[0-9]+)?|bak|orig))$"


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
        nearest_first, below = _seen_from(here, ignores), []
        for entry in entries:
            path, is_folder = entry.path.removeprefix("./"), entry.is_dir(follow_symlinks=False)
            is_ignored = entry.name in _NEVER or _ignored(nearest_first, entry.name, is_folder)
            if is_ignored or excluded(path):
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
    if re.search(_EDITORS_COPY, path):
        return False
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
    try:
        chars, _ = decode(read_bytes(path))
    except SbatchlintError:
        return []
    lines = re.split(r"\r?\n", chars.removeprefix("\ufeff"))
    return [(os.path.abspath(folder), IgnoreFile(lines))]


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
    parent, name = os.path.split(os.path.abspath(folder))
    is_the_root = here == os.path.abspath(folder)
    is_ignored = not is_the_root and _ignored(_seen_from(parent, ignores), name, is_folder=True)
    return [] if is_ignored else ignores


def _seen_from(folder: str, ignores: Ignores) -> list[tuple[str, IgnoreFile]]:
    """The nearest file first, each with the prefix that this folder's entries have for it."""
    paths = ((os.path.relpath(folder, start), file) for start, file in reversed(ignores))
    return [("" if path == "." else f"{path}/", file) for path, file in paths]


def _ignored(nearest_first: list[tuple[str, IgnoreFile]], name: str, is_folder: bool) -> bool:
    for prefix, file in nearest_first:
        verdict = file.verdict(prefix + name + "/" * is_folder)
        if verdict is not None:
            return verdict
    return False
