"""A program with no parser, which takes its words by their place: `sys.argv[2]`."""

from sbatchlint.programs.complaints import Complaint, Fault
from sbatchlint.programs.python.values import WORD_BY_INDEX
from sbatchlint.programs.runs import ProgramRun


def lacking_words(run: ProgramRun) -> list[Complaint]:
    """The highest index past the command line's end that the program is sure to come to."""
    reads = [call for call in run.reading.calls if call.name == WORD_BY_INDEX]
    if not reads or not run.reads_its_words or any(word.may_split for word in run.words):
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
