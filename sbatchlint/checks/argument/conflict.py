from sbatchlint.checks.argument.common import MISREAD_WORDS, complaints, listed, span_of
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, launch_rule
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.complaints import Fault


@launch_rule("argument/conflict", explained_by=MISREAD_WORDS)
def conflict(job: Job, launch: Launch) -> Findings:
    """The program's parser refuses two flags together, so the job ends as soon as it starts."""
    for complaint in complaints(launch, Fault.CONFLICT):
        yield Finding(
            message=f"{launch.program.name} refuses {complaint.name} "
            f"together with {listed(complaint.options)}",
            at=span_of(launch, complaint),
            related=[(complaint.declared, "in a mutually exclusive group")],
            remedy=Remedy("give only one of them"),
        )
