"""array/: the tasks of a job array, against the lists, files and outputs that they use."""

from sbatchlint.analysis.arrays import shortfalls
from sbatchlint.checks.kit.signs import Sign
from sbatchlint.job.model import Job


def _falls_short(job: Job) -> bool:
    return not job.script.has_logic and bool(shortfalls(job))


SIGNS: dict[str, Sign] = {"missing-line": _falls_short, "past-the-list": _falls_short}
