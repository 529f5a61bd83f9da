from sbatchlint.analysis.script.hints import is_a_how_to, is_a_shared_piece
from sbatchlint.checks.kit import edits, needs
from sbatchlint.checks.kit.finding import Change, Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.text import Span
from sbatchlint.job.model import Job
from sbatchlint.job.text.first_line import (
    MisplacedShebang,
    MistypedShebang,
    NoShebang,
    impossible_interpreter,
    is_header_switched_off,
    shebang_fault,
)
from sbatchlint.job.text.masking import starts_as_python

_NO_INTERPRETER = "sbatch refuses this script: its first line does not name an interpreter"


@job_rule(
    "file/shebang",
    needs=[needs.OWN_FILE, needs.WHOLE_SCRIPT, needs.NO_TEMPLATE],
    explained_by=["shell/merge-conflict"],
)
def shebang(job: Job) -> Findings:
    """sbatch refuses a script that does not start with `#!` and its interpreter."""
    start = job.script.text[:1].span
    is_for_sbatch = job.header.lines or job.ignored or job.submission
    if not start or not is_for_sbatch or is_header_switched_off(job):
        return
    fault = shebang_fault(job)
    if isinstance(fault, NoShebang) and is_a_shared_piece(job):
        return
    if fault and is_a_how_to(job):
        return
    if path := impossible_interpreter(job):
        meant = f"/{path.chars.strip('/')}" if "/" in path.chars else f"/bin/{path.chars}"
        yield Finding(
            message=f"the job ends at once, as `{path.chars}` is no path of an interpreter",
            at=path.span,
            remedy=Remedy(f"write {meant}", [(path.typed, meant)], safe=True),
        )
    elif isinstance(fault, MisplacedShebang):
        yield Finding(
            message="sbatch refuses this script: something stands before its #!",
            at=fault.shebang.span,
            label="this must be the very start of the file",
            remedy=Remedy("move it to the top", _move_to_the_top(job, fault, start), safe=True),
        )
    elif isinstance(fault, MistypedShebang):
        change = fault.line.typed, fault.meant
        yield Finding(
            message=_NO_INTERPRETER,
            at=fault.line.span,
            remedy=Remedy(f"start it with {fault.meant}", [change], safe=True),
        )
    elif fault and starts_as_python(job.script.text):
        yield Finding(
            message=_NO_INTERPRETER,
            at=fault.first_line.span or start,
            remedy=Remedy("start it with #!/usr/bin/env python3"),
        )
    elif fault:
        change = edits.insert_at(start.start, f"#!/bin/bash{edits.newline(job, start.start)}")
        # Below a first line that is a command, or a garbled #!, the directives would stay unread.
        starts_with_its_header = bool(job.header.lines) and "!" not in fault.first_line.chars[:5]
        yield Finding(
            message=_NO_INTERPRETER,
            at=fault.first_line.span or start,
            remedy=Remedy(
                "start it with #!/bin/bash",
                [] if "#!" in fault.first_line.chars else [change],
                safe=starts_with_its_header and not job.unparsed,
            ),
        )


def _move_to_the_top(job: Job, fault: MisplacedShebang, top: Span) -> list[Change]:
    if fault.on_first_line:
        return [(fault.indent.typed, "")]
    line = fault.shebang.chars + edits.newline(job, top.start)
    return [edits.insert_at(top.start, line), (fault.line.typed, "")]
