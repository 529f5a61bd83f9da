"""What a rule may need before it can judge a job. The engine skips the rule otherwise."""

from collections.abc import Callable
from typing import NamedTuple

from sbatchlint.job.model import Job


class Prerequisite(NamedTuple):
    is_met: Callable[[Job], bool]
    # Whether a run with more settings could meet it. A comment for the rule is then not stale.
    is_left_open: Callable[[Job], bool] = lambda job: False


PROFILE = Prerequisite(
    is_met=lambda job: job.profile is not None, is_left_open=lambda job: job.profile is None
)
# With a template's `if`, two directives that disagree may never reach the same script.
NO_TEMPLATE_LOGIC = Prerequisite(lambda job: not job.script.has_logic)
NO_TEMPLATE = Prerequisite(lambda job: not job.script.template)
WHOLE_SCRIPT = Prerequisite(lambda job: not job.fragment)
# For a rule about all runs of a job, or all tasks of an array, since each may take another branch.
EVERY_BRANCH = Prerequisite(lambda job: not job.context.scenario.branch)
OWN_FILE = Prerequisite(lambda job: not job.wrapped)
# A header of #PBS lines alone is most likely for PBS itself, though sbatch would read it.
FOR_SLURM = Prerequisite(lambda job: bool(job.header.lines) or "#PBS" not in job.script.text.chars)
# The rule works without a profile, but finds more with one.
PROFILE_HELPS = Prerequisite(is_met=lambda job: True, is_left_open=PROFILE.is_left_open)


def slurm_before(release: str) -> Prerequisite:
    return Prerequisite(
        is_met=lambda job: job.versions[-1] < release,
        is_left_open=lambda job: len(job.versions) > 1,
    )
