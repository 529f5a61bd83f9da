"""What a job must show before a rule can find anything in it.

Importing a rule takes far longer than running it, so a rule is imported only for a job that shows
its sign. A group's `__init__.py` may have a table `SIGNS`, by the rules' names. A rule that is not
in it always runs. A sign repeats a condition that the rule has itself, and never adds one:
tests/checks/test_signs.py runs every rule on every case without its sign, to see that.
"""

from collections.abc import Callable

from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, SrunCall
from sbatchlint.launch.launcher import Launcher
from sbatchlint.shell.walking.trace import Event
from sbatchlint.slurm.request import Request

Sign = Callable[[Job], object]  # A job shows the sign if the result is true.


def written_somewhere(*parts: str) -> Sign:
    """One of these stands in the script or in a file that it has read, in any case of letters."""
    return lambda job: any(source.mentions(parts) for source in job.sources.files)


def some_event(kind: type[Event]) -> Sign:
    return lambda job: job.events(kind)


def some_request(test: Callable[[Request], object]) -> Sign:
    """The job's own request, or another component of a heterogeneous job."""
    return lambda job: any(map(test, job.components))


def some_srun(test: Callable[[SrunCall], object]) -> Sign:
    return lambda job: any(map(test, job.events(SrunCall)))


def some_launch(test: Callable[[Launch], object]) -> Sign:
    return lambda job: any(map(test, job.launches))


def some_launcher(test: Callable[[Launcher], object]) -> Sign:
    return some_launch(lambda launch: launch.launcher and test(launch.launcher))


def of_some_launch(conclusion: Callable[[Job, Launch], object]) -> Sign:
    return lambda job: any(conclusion(job, launch) for launch in job.launches)
