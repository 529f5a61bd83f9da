from sbatchlint.analysis.script_commands import calls_of
from sbatchlint.checks.file import damage_of, restored
from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.severity import Severity
from sbatchlint.job.damage import DamageKind
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import CarriageReturn


@job_rule("file/line-endings", needs=[needs.OWN_FILE, needs.FOR_SLURM])
def line_endings(job: Job) -> Findings:
    """sbatch refuses a script with Windows line ends."""
    if found := damage_of(job, DamageKind.CARRIAGE_RETURN):
        yield Finding(
            message="sbatch refuses this file: its lines end in carriage returns, as on Windows",
            at=found[0].text.span,
            label="the first of them",
            remedy=Remedy("use Unix line ends", restored(found), safe=True),
        )
    converts_them = calls_of(job, "dos2unix", "fromdos") or "\\r" in job.script.text.chars
    for (first,) in [] if converts_them else job.events(CarriageReturn):
        if first.typed:  # One that a command has computed is no line end of a file.
            yield Finding(
                message="bash takes the carriage returns of this file for a part of its commands",
                at=first.span,
                label="the first of them",
                remedy=Remedy("save this file with Unix line ends, for instance with dos2unix"),
                at_most=Severity.WARNING,
            )
