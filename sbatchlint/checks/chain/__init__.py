"""chain/: the sbatch lines with which a script submits jobs, and hands values on to them."""

from sbatchlint.analysis.requests import option_lists
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Submission


def concerns(job: Job) -> bool:
    exports = any("export" in option_list.request for option_list in option_lists(job))
    return exports or bool(job.submission or job.events(Submission))
