from sbatchlint.checks.kit import edits
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.job.model import Job


@job_rule("env/activation-not-sourced")
def activation_not_sourced(job: Job) -> Findings:
    """The file runs in a shell of its own, so the job goes on without the environment."""
    for command in job.trace.commands.values():
        by_a_shell = command.name in ("bash", "sh") and len(command.argv) > 1
        if not command.argv or not command.argv[by_a_shell].chars.endswith("/bin/activate"):
            continue
        first = command.argv[0]
        if first.may_split and not first.written.chars.endswith("activate"):
            continue  # An unknown start of the value may be `source`.
        change = (
            edits.replace(first.written, "source") if by_a_shell else edits.before(first, "source ")
        )
        yield Finding(
            message="this file is run and not sourced, so it activates nothing for the job",
            at=command.argv[by_a_shell].span,
            remedy=Remedy("read it with `source`", [change]),
        )
