from sbatchlint.checks.argument.common import MISREAD_WORDS, complaints, listed, respell, span_of
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, launch_rule
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.complaints import Fault


@launch_rule("argument/unknown-flag", explained_by=MISREAD_WORDS)
def unknown_flag(job: Job, launch: Launch) -> Findings:
    """The program's parser refuses the command line, so the job ends as soon as it starts."""
    program = launch.program.name
    for complaint in complaints(launch, Fault.UNKNOWN_FLAG):
        declared = "the nearest flag" if complaint.replacement else "its parser"
        yield Finding(
            message=f"{program} has no flag {complaint.name}",
            at=span_of(launch, complaint),
            related=[(complaint.declared, declared)],
            remedy=respell(complaint, "remove it, or declare it in the program"),
        )
    for complaint in complaints(launch, Fault.AMBIGUOUS_FLAG):
        yield Finding(
            message=f"{program} refuses {complaint.name}, "
            f"which is short for several flags: {listed(complaint.options)}",
            at=span_of(launch, complaint),
            related=[(complaint.declared, "one of them")],
            remedy=Remedy("write the flag in full"),
        )
    for complaint in complaints(launch, Fault.UNKNOWN_COMMAND):
        declared = "the nearest subcommand" if complaint.replacement else "its parser"
        yield Finding(
            message=f"{program} has no subcommand `{complaint.name}`",
            at=span_of(launch, complaint),
            related=[(complaint.declared, declared)],
            remedy=respell(complaint, f"write one of {listed(complaint.options)}"),
        )
