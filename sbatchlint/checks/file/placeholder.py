import re

from sbatchlint.analysis.neighbours import others_have_a_blank
from sbatchlint.analysis.script.hints import is_an_example, marked_alike, remarks_on
from sbatchlint.checks.file import MOST_LABELS, damage_of
from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.severity import Severity
from sbatchlint.job.model import Job
from sbatchlint.job.text.damage import Damage, DamageKind

_BLANKS_OF_A_TEMPLATE = 3  # Nobody overlooks so many, so they were left for a reader to fill in.
_SAYS_IT_IS_REPLACED = (
    r"(?i)# *(?:is )?(?:overrid+en|overwritten|replaced|filled in|set) by (?!you)"
)


@job_rule("file/placeholder", needs=[needs.NO_TEMPLATE])
def placeholder(job: Job) -> Findings:
    """Slurm or bash takes a manual's blank to the letter."""
    alike: dict[str, list[Damage]] = {}
    for damage in damage_of(job, DamageKind.PLACEHOLDER):
        alike.setdefault(damage.text.chars, []).append(damage)
    if all(_is_harmless(job, blank) for blanks in alike.values() for blank in blanks):
        return
    if _is_a_template(job, set(alike)):
        yield _blanks_of_a_template([blanks[0] for blanks in alike.values()])
        return
    for blank, (first, *others) in alike.items():
        is_harmless = not others and _is_harmless(job, first)
        yield Finding(
            message=f"the placeholder `{blank}` was never filled in",
            at=first.text.span,
            related=[(damage.text.span, "and here") for damage in others[:MOST_LABELS]],
            remedy=Remedy("put your own value here"),
            at_most=Severity.ADVICE if is_harmless else Severity.WARNING,
        )


def _is_a_template(job: Job, blanks: set[str]) -> bool:
    has_many = len(blanks | marked_alike(job, blanks)) >= _BLANKS_OF_A_TEMPLATE
    return has_many or is_an_example(job) or others_have_a_blank(job, blanks)


def _blanks_of_a_template(blanks: list[Damage]) -> Finding:
    """They were left on purpose, so one list of them is enough."""
    first, *others = blanks
    names = ", ".join(f"`{blank.text.chars}`" for blank in blanks)
    noun = "placeholders" if others else "placeholder"
    return Finding(
        message=f"the {noun} {names} must be filled in before this runs",
        at=first.text.span,
        related=[(blank.text.span, "and here") for blank in others],
        remedy=Remedy("put your own value here"),
        at_most=Severity.ADVICE,
    )


def _is_harmless(job: Job, blank: Damage) -> bool:
    """Whether it stands in a value that the job works without, such as the address for mail.

    Authors take that out before they publish a script. With a space in it, sbatch refuses the line.
    """
    if " " in blank.text.chars:
        return False
    if any(re.search(_SAYS_IT_IS_REPLACED, remark.chars) for remark in remarks_on(job, blank.text)):
        return True
    at = blank.text.span
    spans = (option.span for option in job.request.among("mail-user", "comment"))
    return any(at and span and span.start <= at.start < span.end for span in spans)
