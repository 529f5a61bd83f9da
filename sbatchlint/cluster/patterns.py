"""The patterns in a convention's conditions: globs, values and bounds such as `<=16`."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from operator import eq, ge, gt, le, lt

from sbatchlint.core.errors import SbatchlintError
from sbatchlint.slurm import values
from sbatchlint.slurm.request import MEMORY_OPTIONS, TASK_OPTIONS

_COMPARISONS = {"<=": le, ">=": ge, "<": lt, ">": gt, "": eq}
_COUNTS = (
    "nodes", "gpus", "gpus-per-node", "gpus-per-task", "cpus-per-task", "cpus-per-gpu", "mincpus",
    "ntasks-per-core", "array-size", *TASK_OPTIONS,
)  # fmt: skip


def _count(chars: str) -> int:
    return 0 if chars == "0" else values.positive(chars)


# The keys whose values are amounts, each with the grammar of its amount.
AMOUNTS: dict[str, Callable[[str], int]] = {
    **dict.fromkeys(_COUNTS, _count),
    **dict.fromkeys((*MEMORY_OPTIONS, "tmp"), values.megabytes),
    **dict.fromkeys(("time", "time-min"), values.minutes),
}


def is_bound(pattern: str) -> bool:
    return pattern.startswith(("<", ">"))


def checked(key: str, pattern: str) -> str:
    """The pattern, unless it is a bound that cannot be compared with anything."""
    if is_bound(pattern):
        if key not in AMOUNTS:
            raise SbatchlintError("only counts, sizes and times can have a bound")
        AMOUNTS[key](_split(pattern)[1])
    return pattern


def is_amount(key: str, pattern: str) -> bool:
    """Whether the pattern is compared by its value, so that `24:00:00` is `1-0`."""
    try:
        AMOUNTS[key](_split(pattern)[1])
    except (KeyError, ValueError):
        return False
    return True


def amount_matches(key: str, pattern: str, amount: float) -> bool:
    sign, written = _split(pattern)
    return bool(_COMPARISONS[sign](amount, AMOUNTS[key](written)))


def text_matches(key: str, pattern: str, text: str) -> bool:
    if key in ("qos", "account", "mail-type"):  # Slurm takes these names in any case.
        return fnmatchcase(text.lower(), pattern.lower())
    return fnmatchcase(text, pattern)


def _split(pattern: str) -> tuple[str, str]:
    """The sign of a bound, which a plain value lacks, and the amount."""
    amount = re.sub(r"^[<>]=?", "", pattern)
    return pattern.removesuffix(amount), amount.strip()
