from sbatchlint.checks.argument.common import (
    MISREAD_WORDS,
    complaints,
    listed,
    respell,
    shown,
    span_of,
)
from sbatchlint.checks.kit.finding import Finding
from sbatchlint.checks.kit.rule import Findings, launch_rule
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.complaints import Fault


@launch_rule("argument/hydra-config", explained_by=MISREAD_WORDS)
def hydra_config(job: Job, launch: Launch) -> Findings:
    """Hydra does not find a file that the command line chooses, so the job ends at once."""
    for complaint in complaints(launch, Fault.UNKNOWN_OPTION, Fault.UNKNOWN_CONFIG):
        kind = "option" if complaint.fault is Fault.UNKNOWN_OPTION else "configuration"
        choices = f"choose one of {listed(complaint.options)}" if complaint.options else "add it"
        yield Finding(
            message=f"Hydra finds no {kind} `{shown(complaint)}` in {complaint.name or '.'}/",
            at=span_of(launch, complaint),
            remedy=respell(complaint, choices),
        )
