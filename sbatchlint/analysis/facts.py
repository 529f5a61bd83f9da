"""Keeps a conclusion about a job, so that it is worked out once for all rules."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from sbatchlint.job.model import Job

P = ParamSpec("P")
T = TypeVar("T")


def fact(work_out: Callable[Concatenate[Job, P], T]) -> Callable[Concatenate[Job, P], T]:
    """For a function of a job, or of a job and one of its launches.

    The result must not hold the job, or only the slow cycle collector could free either.
    """

    @wraps(work_out)
    def remembered(job: Job, /, *parts: P.args, **named: P.kwargs) -> T:
        key = (work_out, *parts, *named.items()) if parts or named else work_out
        if key not in job.facts:
            job.facts[key] = work_out(job, *parts, **named)
        result: T = job.facts[key]
        return result

    return remembered
