"""Whether a place in a job is rewritten by the project before the job is submitted."""

import re
from collections.abc import Iterable

from sbatchlint.analysis.facts import fact
from sbatchlint.checkout.rewriters import replaced_words
from sbatchlint.core.text import Span
from sbatchlint.job.model import Job


def is_filled_in_later(job: Job, spans: Iterable[Span]) -> bool:
    """Whether the line of one of these places holds a word that another script replaces."""
    main = job.sources.files[0]
    own = (span for span in spans if job.sources.at(span.start) is main)
    lines = (job.sources.chars(job.sources.line_span(span.start)) for span in own)
    return any(_holds(line, word) for line in lines for word in _blanks(job))


@fact
def _blanks(job: Job) -> set[str]:
    """A job that is being submitted, or that a script writes, is filled in already."""
    location = job.context.files.location
    if location is None or job.submission or job.context.node or not job.is_job:
        return set()
    return replaced_words(location.script)


def _holds(line: str, word: str) -> bool:
    if word not in line:
        return False
    # A word in lower case, or a single letter, may be in a longer word by chance.
    is_telling = word == "$" or (len(word) > 2 and not word.islower())
    return is_telling or bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", line))
