from sbatchlint.analysis.script.signals import EarlySignal, early_signal, may_survive, trap_for
from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.severity import Severity
from sbatchlint.job.model import Job


def _means_to_go_on(job: Job, signal: EarlySignal) -> bool:
    """Whether the job is set up to outlive the signal, and not only to end a little early."""
    is_ready_for_it = "requeue" in job.request or any(x.background for x in job.launches)
    return signal.has_no_other_use and is_ready_for_it


@job_rule("signal/no-trap", needs=[needs.OWN_FILE, needs.WHOLE_SCRIPT, needs.NO_TEMPLATE])
def no_trap(job: Job) -> Findings:
    """A shell dies of a signal that it has no trap for, and the job fails with it."""
    signal = early_signal(job)
    if signal is None or not signal.to_batch_shell or not signal.can_be_trapped_and_kills:
        return
    saves_at_its_end = trap_for(job, "EXIT") is not None  # bash runs that trap as it dies.
    if job.launches and not may_survive(job, signal.name) and not saves_at_its_end:
        yield Finding(
            message=f"the script has no trap for {signal.name}, so it dies of the signal "
            "and the job fails there",
            at=signal.option.span,
            remedy=Remedy(f"add a trap for {signal.name}, or leave out B: to signal srun's tasks"),
            at_most=Severity.WARNING if _means_to_go_on(job, signal) else Severity.ADVICE,
        )
