"""Lines that look like directives, and that sbatch passes over without a word."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sbatchlint.slurm.getopt import Dialect, parse_options
from sbatchlint.slurm.header import Header, scan_words
from sbatchlint.spelling import nearest
from sbatchlint.text import Text

_CANDIDATE = r"(?m)^([ \t]*)(#*[ \t]*[A-Za-z]{4,8}:?)[ \t]+(?=-).*"


class Ignored(NamedTuple):
    cause: str  # "late", "indented", "misspelt" or "disabled"
    line: Text
    marker: Text  # up to the end of what should read #SBATCH


def ignored_directives(
    script: Text, header: Header, comments: Collection[int], dialect: Dialect
) -> Iterator[Ignored]:
    """`comments` says where real comments start, as a here-document may hold another job."""
    disabled = []
    for match in re.finditer(_CANDIDATE, script.chars):
        indent, marker = match[1], match[2]
        word, late = marker.strip("# \t:"), match.start() > header.end
        if (late and match.start(2) not in comments) or not _looks_like_sbatch(word, marker):
            continue
        line = script[match.start() : match.end()]
        found = Ignored("misspelt", line, line[: len(indent + marker)])
        if marker == "#SBATCH" and not (late or indent):
            continue
        parsed = parse_options(
            scan_words(line[len(found.marker) :], []), "sbatch", dialect, "header"
        )
        if marker == "#SBATCH":
            effective = header.components[0].given
            if not parsed.given or any(
                o.name not in effective or effective[o.name].chars != o.chars for o in parsed.given
            ):
                yield found._replace(cause="late" if late else "indented")
        elif parsed.given and not parsed.rest and not parsed.mistakes and not late:
            if re.fullmatch(r"#[A-Za-z]+:?|SBATCH", marker):
                yield found
            elif word == "SBATCH":
                disabled.append(found._replace(cause="disabled"))
    if not header.components[0].all and not header.lines:
        yield from disabled


def _looks_like_sbatch(word: str, marker: str) -> bool:
    if word.upper() == "SBATCH":
        return "#" in marker or word == "SBATCH"
    switched_off = "SBATCH" in word.upper()  # such as #xSBATCH
    return not switched_off and word.isupper() and nearest(word, ["SBATCH"], 0.8) is not None
