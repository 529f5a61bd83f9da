"""file/: what is wrong with the text itself."""

from sbatchlint.checks.kit.finding import Change
from sbatchlint.job.model import Job
from sbatchlint.job.text.damage import Damage, DamageKind

MOST_LABELS = 5


def damage_of(job: Job, kind: DamageKind) -> list[Damage]:
    return [damage for damage in job.script.damage if damage.kind is kind]


def restored(found: list[Damage]) -> list[Change]:
    return [(damage.text.typed, damage.meant) for damage in found]
