from sbatchlint.checks.argument.common import MISREAD_WORDS, complaints, rewrite, shown, span_of
from sbatchlint.checks.kit import edits
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, launch_rule
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.complaints import Complaint, Fault


@launch_rule("argument/false-is-true", explained_by=MISREAD_WORDS)
def false_is_true(job: Job, launch: Launch) -> Findings:
    """The job runs to its end with a setting on that its author turned off."""
    for complaint in complaints(launch, Fault.FALSE_IS_TRUE):
        yield Finding(
            message=f"`{complaint.name} {shown(complaint)}` turns it on in {launch.program.name}",
            at=span_of(launch, complaint),
            related=[(complaint.declared, "type=bool is true for every word that is not empty")],
            remedy=_empty_word(complaint),
        )
    for complaint in complaints(launch, Fault.FALSE_IS_A_WORD):
        yield Finding(
            message=f"`{complaint.name} {shown(complaint)}` turns it on in {launch.program.name}",
            at=span_of(launch, complaint),
            related=[(complaint.declared, "absl takes a switch's value only after an =")],
            remedy=Remedy(f"write {complaint.name}=false"),
        )


def _empty_word(complaint: Complaint) -> Remedy:
    span, _ = rewrite(complaint, complaint.text, "")
    is_unquoted = (
        complaint.word is not None and complaint.word.written.chars == complaint.word.chars
    )
    title = "give an empty word, which is the only one that is false"
    return Remedy(title, [(span, "''") if is_unquoted else edits.CANNOT])
