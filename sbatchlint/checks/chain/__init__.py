"""chain/: the sbatch lines with which a script submits jobs, and hands values on to them."""

from sbatchlint.analysis.requests import requests_of
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Submission


def concerns(job: Job) -> bool:
    exports = any("export" in asked.request for asked in requests_of(job))
    return exports or bool(job.submission or job.events(Submission))
