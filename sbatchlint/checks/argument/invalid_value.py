from sbatchlint.analysis.script.hints import is_an_example
from sbatchlint.checks.argument.common import (
    MISREAD_WORDS,
    complaints,
    listed,
    respell,
    shown,
    span_of,
)
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, launch_rule
from sbatchlint.core.spelling import counted
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.complaints import Fault

_KINDS = {Fault.NOT_AN_INTEGER: "a whole number", Fault.NOT_A_NUMBER: "a number"}


def _is_a_blank(job: Job, value: str) -> bool:
    """In a template, a name in capitals is what `sed` replaces before the job is submitted."""
    return value.isidentifier() and value.isupper() and is_an_example(job)


@launch_rule("argument/invalid-value", explained_by=MISREAD_WORDS)
def invalid_value(job: Job, launch: Launch) -> Findings:
    """The program's parser refuses a value, so the job ends as soon as it starts."""
    program = launch.program.name
    for complaint in complaints(launch, *_KINDS, Fault.NOT_A_CHOICE):
        if _is_a_blank(job, shown(complaint)):
            continue
        expected = _KINDS.get(complaint.fault) or f"one of {listed(complaint.options)}"
        value = f"`{shown(complaint)}`" if shown(complaint) else "an empty word"
        yield Finding(
            message=f"{program} takes {expected} for {complaint.name}, not {value}",
            at=span_of(launch, complaint),
            related=[(complaint.declared, "declared here")],
            remedy=respell(complaint, f"give {expected}"),
        )
    for complaint in complaints(launch, Fault.MISSING_VALUE):
        values = counted(complaint.wanted, "value")
        yield Finding(
            message=f"{program} needs {values} after {complaint.name}",
            at=span_of(launch, complaint),
            related=[(complaint.declared, "declared here")],
            remedy=Remedy(f"give it {values}; one that starts with a dash goes after an ="),
        )
