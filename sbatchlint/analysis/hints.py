"""What a script's author says about it, in its comments and by its name."""

import posixpath
import re

from sbatchlint.core.text import Text
from sbatchlint.job.model import Job

_EXAMPLE_PATH = r"(?i)example|templ|tutorial|exercise|skeleton|(?:^|/)(?:docs?|samples?|demos?)/"
_NAME_OF_A_PIECE = r"(?i)(?<![a-z])(?:headers?|common|preamble|prefix|snippet|inc)(?![a-z])"
_TEACHES = r"(?i)(?:^|[-_])(?:examples|guides?|tutorials?|workshops?|docs?)(?:$|[-_])"


def comment_mentions(job: Job, pattern: str) -> Text | None:
    """A comment that matches this regular expression, such as a line on how to submit."""
    return next((comment for comment in job.comments if re.search(pattern, comment.chars)), None)


def is_an_example(job: Job) -> bool:
    """Whether its path in the project, or the repository's name, marks it as a script to copy."""
    whereabouts = job.context.files.whereabouts
    if whereabouts is None:
        return False
    script, checkout = whereabouts.script, whereabouts.script.checkout
    repository = posixpath.basename(checkout.root) if checkout.is_repository else ""
    return bool(re.search(_EXAMPLE_PATH, script.relative) or re.search(_TEACHES, repository))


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
