from sbatchlint.checks.argument.common import (
    MISREAD_WORDS,
    complaints,
    respell,
    rewrite,
    shown,
    span_of,
)
from sbatchlint.checks.kit import edits, needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, launch_rule
from sbatchlint.core.text import Span
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.complaints import Complaint, Fault


@launch_rule("argument/stray-word", needs=[needs.WHOLE_SCRIPT], explained_by=MISREAD_WORDS)
def stray_word(job: Job, launch: Launch) -> Findings:
    """The program's parser has no place for a word, so the job ends as soon as it starts."""
    program = launch.program.name
    for complaint in complaints(launch, Fault.STRAY_WORD):
        declared = "it needs this flag" if complaint.replacement else "its parser"
        yield Finding(
            message=f"{program} has no use for the word `{shown(complaint)}`",
            at=span_of(launch, complaint),
            related=[(complaint.declared, declared)],
            remedy=respell(complaint, "put its flag before it, or quote it with the word before"),
        )
    for complaint in complaints(launch, Fault.VALUE_FOR_SWITCH):
        yield Finding(
            message=f"{complaint.name} takes no value, so {program} refuses `{shown(complaint)}`",
            at=span_of(launch, complaint),
            related=[(complaint.declared, "a switch")],
            remedy=_without_the_value(job, complaint),
        )


def _without_the_value(job: Job, complaint: Complaint) -> Remedy:
    if shown(complaint).lower() not in ("true", "1", "yes"):
        return Remedy(f"give {complaint.name} alone to turn it on, and leave it out otherwise")
    span, _ = rewrite(complaint, complaint.text, "")
    # The blank or the equals sign before the value goes with it.
    whole = Span(span.start - 1, span.end) if span else None
    is_bare = whole is not None and job.sources.chars(whole)[0] in " ="
    return Remedy(f"give {complaint.name} alone", [(whole, "") if is_bare else edits.CANNOT])
