"""What a script's author says about it, in its comments and by its name."""

import posixpath
import re
from collections.abc import Iterable

from sbatchlint.core.text import Text
from sbatchlint.job.model import Job

_EXAMPLE_PATH = (
    r"(?i)example|templ|tutorial|exercise|skeleton|(?:^|/)(?:doc|sample|demo|workshop)s?[/.]"
)
_IN_BRACKETS = r"(?<![\w<\[])(?:<[A-Za-z][\w /-]*\w>|\[[A-Za-z][\w /-]*\w\])"
_RETIRED_PATH = (
    r"(?i)(?:^|[/_.-])(?:archived?|backups?|deprecated|legacy|obsolete|old|unused)(?:/|\.\w+$)"
    r"|(?:^|[/_])(?:fixtures|testdata)/"
)
_NAME_OF_A_PIECE = r"(?i)(?<![a-z])(?:headers?|common|preamble|prefix|snippet|inc)(?![a-z])"
_SENTENCE_ON_SUBMITTING = r"[A-Z][a-z]* [^$|;&]*\bsbatch\b"
_TEACHES = r"(?i)(?:^|[-_])(?:examples|guides?|tutorials?|workshops?|exercises|docs?)(?:$|[-_])"


def comment_mentions(job: Job, pattern: str) -> Text | None:
    """A comment that matches this regular expression, such as a line on how to submit."""
    return next((comment for comment in job.comments if re.search(pattern, comment.chars)), None)


def is_an_example(job: Job) -> bool:
    """Whether its path in the project, or the repository's name, marks it as a script to copy."""
    location = job.context.files.location
    if location is None:
        return False
    script, checkout = location.script, location.script.checkout
    repository = posixpath.basename(checkout.root) if checkout.is_repository else ""
    return bool(re.search(_EXAMPLE_PATH, script.relative) or re.search(_TEACHES, repository))


def is_retired(job: Job) -> bool:
    """Whether its path marks it as kept for the record, or for a test to compare with."""
    location = job.context.files.location
    if location is None or job.context.node:
        return False
    return bool(re.search(_RETIRED_PATH, location.script.relative))


def remarks_on(job: Job, code: Text) -> list[Text]:
    """The comments on the line of this code, and on the line above it."""
    span = code.span
    if span is None:
        return []
    line = job.sources.line_span(span.start)
    return [
        comment
        for comment in job.comments
        if comment.span and line.start - 1 <= comment.span.end <= line.end
    ]


def is_a_trial(job: Job) -> bool:
    """Whether its name, its partition or its QoS marks the job as one for trying things out."""
    names = job.request.among("partition", "qos", "job-name")
    return any(re.search(r"dev|debug|test", option.chars) for option in names)


def is_a_shared_piece(job: Job) -> bool:
    """Whether its name says that other scripts put this file into their jobs."""
    name = posixpath.basename(job.sources.files[0].path)
    return job.submission is None and bool(re.search(_NAME_OF_A_PIECE, name))


def is_a_how_to(job: Job) -> bool:
    """Whether prose, which is neither bash nor a comment, tells the reader how to submit it."""
    prose = (statement.source.first_line().chars for statement in job.unparsed)
    return job.submission is None and any(re.match(_SENTENCE_ON_SUBMITTING, line) for line in prose)


def marked_alike(job: Job, blanks: Iterable[str]) -> set[str]:
    """The words of the code that are in the same brackets as one of these sure placeholders."""
    starts = {blank[0] for blank in blanks}
    code = re.sub(r"(?m)(?<!\S)#.*", "", job.script.text.chars)
    return {word for word in re.findall(_IN_BRACKETS, code) if word[0] in starts}
