"""A program with no parser, which takes its words by their place: `sys.argv[2]`."""

import re

from sbatchlint.core.text import Arg
from sbatchlint.programs.complaints import Complaint, Fault
from sbatchlint.programs.python.values import WORD_BY_INDEX
from sbatchlint.programs.runs import ProgramRun

_SEVERAL = r"(?i)arg|opt|flag|extra|param|list|s\}?$"


def lacking_words(run: ProgramRun) -> list[Complaint]:
    """The highest index past the command line's end that the program is sure to come to."""
    reads = [call for call in run.reading.calls if call.name == WORD_BY_INDEX]
    if not reads or not run.reads_its_words or _may_be_more(run.words):
        return []
    failing = {
        index: read
        for read in reversed(reads)
        if isinstance(index := read.positional[0], int)
        and index > len(run.words)
        and run.is_sure(read)
    }
    if not failing:
        return []
    wanted = max(failing)
    declared = run.span(failing[wanted].place)
    return [Complaint(Fault.TOO_FEW_WORDS, f"sys.argv[{wanted}]", wanted=wanted, declared=declared)]


def _may_be_more(words: list[Arg]) -> bool:
    """A script that hands on `$1 $2` takes them one by one. A lone `$1` may hold them all."""
    unquoted = [word for word in words if word.may_split]
    return len(unquoted) == 1 or not all(map(_is_one_argument, unquoted))


def _is_one_argument(word: Arg) -> bool:
    """Whether it is one of the script's own arguments, under no name such as `options`."""
    note = word.value.symbol
    if note is None or note.source is None or re.search(_SEVERAL, word.written.chars):
        return False
    return re.fullmatch(r"\$\{?[0-9]+\}?", note.source.chars) is not None
