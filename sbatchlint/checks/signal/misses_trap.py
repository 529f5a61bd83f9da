from sbatchlint.analysis.script.signals import early_signal, trap_for
from sbatchlint.checks.kit import edits
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.severity import Severity
from sbatchlint.job.model import Job
from sbatchlint.slurm.getopt import OptionUse


@job_rule("signal/misses-trap")
def misses_trap(job: Job) -> Findings:
    """Without `B:` the signal goes to the steps, so the script's trap never runs."""
    signal = early_signal(job)
    if signal is None or signal.to_batch_shell or not signal.can_be_trapped_and_kills:
        return
    trap = trap_for(job, signal.name)
    if trap and not _also_serves_other_ends(trap.signals, signal.name):
        yield Finding(
            message=f"{signal.name} goes to srun's tasks and not to the script, "
            "so the script's trap never runs",
            at=signal.option.span,
            related=[(trap.word.span, f"waits for {signal.name}")],
            remedy=_send_to_batch_shell(signal.option),
            at_most=Severity.WARNING if signal.has_no_other_use else Severity.ADVICE,
        )


def _also_serves_other_ends(signals: tuple[str, ...], name: str) -> bool:
    """A trap for every way in which a job can end may list the signal only for completeness."""
    return any(other in signals for other in ("TERM", "EXIT") if other != name)


def _send_to_batch_shell(option: OptionUse) -> Remedy:
    value = f"B{option.chars}" if ":" in option.chars else f"B:{option.chars}"
    return Remedy("send it to the script, with B:", [edits.replace(option.value, value)])
