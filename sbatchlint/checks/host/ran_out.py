from sbatchlint.analysis.login_node.last_runs import out_of_memory, timed_out
from sbatchlint.checks.host.common import NEEDS, at_option
from sbatchlint.checks.kit.rule import Finding, Findings, Remedy, job_rule
from sbatchlint.core.doubt import Doubt
from sbatchlint.job.model import Job
from sbatchlint.slurm.request import MEMORY_OPTIONS
from sbatchlint.slurm.values import clock, size


@job_rule("host/ran-out", needs=NEEDS)
def ran_out(job: Job) -> Findings:
    """The same work ran out of time or memory last time, and has no more of it now."""
    if run := timed_out(job):
        state, options = f"time after {clock(run.minutes_asked or 0)}", ["time"]
    elif run := out_of_memory(job):
        state, options = f"memory with {size(run.asked['mem'])}", [*MEMORY_OPTIONS]
    else:
        return
    option = job.request.first(*options)
    yield Finding(
        message=f"the last run, job {run.number} on {run.day}, ran out of {state}, "
        "and this one asks for no more",
        at=at_option(job, *options),
        remedy=Remedy(f"raise --{option.name if option else options[0]}, or split the work"),
        doubts=[Doubt("that its work is still the same")],
    )
