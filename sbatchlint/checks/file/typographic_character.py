from sbatchlint.checks.file import MOST_LABELS, damage_of, restored
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.severity import Severity
from sbatchlint.job.damage import Damage, DamageKind
from sbatchlint.job.model import Job


@job_rule("file/typographic-character")
def typographic_character(job: Job) -> Findings:
    """Neither sbatch nor bash takes a typographic dash, quote or space for the plain one."""
    found = damage_of(job, DamageKind.TYPOGRAPHIC)
    if not found:
        return
    refused = list(filter(_is_refused, found))
    first = (refused or found)[0]
    reader = "sbatch" if first.in_header else "the shell"
    others = [(damage.text.span, _name(damage)) for damage in found if damage is not first]
    yield Finding(
        message=f"{reader} {'refuses' if refused else 'misreads'} this: "
        f"it holds a typographic character ({_name(first)})",
        at=first.text.span,
        label=f"not a plain {first.meant.strip() or 'space'}",
        related=others[:MOST_LABELS],
        remedy=Remedy("use plain characters", restored(found), safe=len(refused) == len(found)),
        at_most=Severity.ERROR if refused else Severity.WARNING,
    )


def _is_refused(damage: Damage) -> bool:
    """A quote, or any character in free text, only becomes a part of the directive's value."""
    return damage.in_header and not damage.in_free_text and damage.meant not in ("'", '"')


def _name(damage: Damage) -> str:
    from unicodedata import name  # Few scripts need it, and it is slow to load.

    return name(damage.text.chars).lower()
