"""The lines of a project's submit scripts and READMEs that call sbatch.

They are read as text, not walked, since any program or sentence may hold one.
"""

import posixpath
import re
from itertools import islice
from typing import NamedTuple

from sbatchlint.checkout.tree import Checkout, EntryKind, upwards
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.source import read_text

MOST_FILES = 200  # of one folder that are searched
LARGEST_FILE = 200_000  # bytes
_LONGEST_LINE = 10_000
_MOST_CALLS = 3  # that are read on one line
_MAY_SUBMIT = r"(?i).*\.(?:sh|bash)|readme.*|makefile|[^.]*(?:submit|launch|sweep)[^.]*(?:\.py)?"
# A word, in which quotes and substitutions may hold blanks.
_WORD = r"""(?:\$\((?:[^()]|\([^()]*(?:\([^()]*\)[^()]*)*\))*\)|"[^"]*"|'[^']*'|\S)+"""


class SbatchLine(NamedTuple):
    words: tuple[str, ...]  # after `sbatch`
    variables: frozenset[str]  # those that the line, or its file, exports
    is_example: bool  # It stands in prose or in a comment, so it shows only one way to submit.


def lines_naming(checkout: Checkout, script: str) -> list[SbatchLine]:
    """From the script's own folder and those above it. Each line ends before the script's name."""
    name = posixpath.basename(script)
    lines = (
        line
        for folder in upwards(posixpath.dirname(script))
        for line in _by_script(checkout, folder).get(name, ())
    )
    return list(lines)


def sbatch_lines(chars: str, is_prose: bool) -> list[SbatchLine]:
    if "sbatch" not in chars:
        return []
    exported = frozenset(re.findall(r"export(?<!\wexport)\s+(\w+)", chars))
    found = []
    for line in chars.replace("\\\n", " ").split("\n"):
        if "sbatch" not in line or len(line) >= _LONGEST_LINE:
            continue
        # A sentence may speak of sbatch before it shows the command.
        calls = re.finditer(r"(?<![\w.-])sbatch[ \t]", line)
        for call in islice(calls, _MOST_CALLS):
            words = tuple(re.findall(_WORD, line[call.end() :]))
            assigned = re.findall(r"(?<![\w-])(\w+)=", line)
            is_example = is_prose or "#" in line[: call.start()]
            found.append(SbatchLine(words, exported.union(assigned), is_example))
    return found


def _by_script(checkout: Checkout, folder: str) -> dict[str, list[SbatchLine]]:
    return checkout.remember(("sbatch lines", folder), lambda: _index(checkout, folder))


def _index(checkout: Checkout, folder: str) -> dict[str, list[SbatchLine]]:
    """Each line is filed under every word of it that may be a script's name."""
    index: dict[str, list[SbatchLine]] = {}
    names = list(filter(re.compile(_MAY_SUBMIT).fullmatch, checkout.names(folder)))
    for name in names[:MOST_FILES]:
        chars = _read(checkout, posixpath.join(folder, name))
        for line in sbatch_lines(chars, is_prose=name.lower().startswith("readme")):
            for position, word in enumerate(line.words):
                script = posixpath.basename(word.lstrip("\"'").rstrip("\"'`).;,:"))
                index.setdefault(script, []).append(line._replace(words=line.words[:position]))
    return index


def _read(checkout: Checkout, name: str) -> str:
    if checkout.entry(name) is not EntryKind.FILE:
        return ""
    try:
        return read_text(checkout.absolute(name), most=LARGEST_FILE)
    except SbatchlintError:
        return ""
