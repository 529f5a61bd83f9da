"""Typographic dashes, quotes and spaces, where the plain character was meant."""

import re
from collections.abc import Iterator

from sbatchlint.job.masking import Replacement, code_of, directives

_TYPOGRAPHIC = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
    **dict.fromkeys("\u2018\u2019", "'"),
    **dict.fromkeys("\u201c\u201d\u201e", '"'),
    **dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " "),
    **dict.fromkeys("\u200b\u2060\ufeff", ""),
}
_FREE_TEXT = r"[ \t](?:--(?:output|error|input|chdir|job-name|comment)[= ]|-[oeiDJ] ?)"


def typographic_characters(chars: str) -> Iterator[Replacement]:
    any_of_them = re.compile(f"[{''.join(_TYPOGRAPHIC)}]")
    if not any_of_them.search(chars):
        return
    for offset, code in (*directives(chars), (0, code_of(chars))):
        for match in any_of_them.finditer(code):
            meant = _meant(code, match.start())
            if meant is not None:
                yield offset + match.start(), offset + match.end(), meant


def ends_in_free_text(line: str) -> bool:
    """Whether a directive ends inside a value, such as a log's name, that may hold anything."""
    return line.startswith("#SBATCH") and bool(re.search(rf"{_FREE_TEXT}[^ \t]+\Z", line))


def _meant(code: str, position: int) -> str | None:
    """None if the character stands inside a name, where it may be meant as it is."""
    plain = _TYPOGRAPHIC[code[position]]
    if plain == "-":
        return _meant_by_a_dash(code, position)
    is_blank = plain in (" ", "")
    if is_blank and code.startswith("#SBATCH") and ends_in_free_text(code[:position]):
        name_goes_on = re.match(r"[^\s#\u2010-\u2015-]", code[position + 1 :])
        return None if name_goes_on else plain
    return plain


def _meant_by_a_dash(code: str, position: int) -> str | None:
    word_so_far = code[max(0, position - 30) : position].rpartition(" ")[2]
    first = word_so_far[:1]
    is_inside_a_flag = _TYPOGRAPHIC.get(first, first) == "-" and "=" not in word_so_far
    if is_inside_a_flag:
        return "-"
    if word_so_far[-1:].strip():
        return None
    # Word processors make one dash of two.
    starts_a_long_flag = re.match(r"[A-Za-z]{2}", code[position + 1 : position + 3])
    return "--" if starts_a_long_flag and not _has_one_dash_style(code, position) else "-"


def _has_one_dash_style(code: str, position: int) -> bool:
    """Whether the command on this line writes its long flags with one dash, as find does."""
    start = code.rfind("\n", 0, position) + 1
    line = code[max(start, position - 300) : position + 300].partition("\n")[0]
    has_such_a_flag = re.search(r" -[a-z]{4}", line) is not None
    return has_such_a_flag and " --" not in line and not code.startswith("#SBATCH")
