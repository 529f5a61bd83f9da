"""file/: what is wrong with the text itself."""

from sbatchlint.analysis.hints import is_a_how_to, is_a_shared_piece, is_an_example, marked_alike
from sbatchlint.checks.kit import edits, needs
from sbatchlint.checks.kit.finding import Change, Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core import limits
from sbatchlint.core.severity import Severity
from sbatchlint.core.text import Span
from sbatchlint.job.damage import Damage, DamageKind
from sbatchlint.job.first_line import (
    MisplacedShebang,
    MistypedShebang,
    NoShebang,
    is_header_switched_off,
    shebang_fault,
)
from sbatchlint.job.masking import starts_as_python
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import CarriageReturn

_MOST_LABELS = 5
_BLANKS_OF_A_TEMPLATE = 3  # Nobody overlooks so many, so they were left for a reader to fill in.
_NO_INTERPRETER = "sbatch refuses this script: its first line does not name an interpreter"


def _damage(job: Job, kind: DamageKind) -> list[Damage]:
    return [damage for damage in job.script.damage if damage.kind is kind]


def _restored(found: list[Damage]) -> list[Change]:
    return [(damage.text.typed, damage.meant) for damage in found]


@job_rule("file/encoding")
def encoding(job: Job) -> Findings:
    """sbatch looks for `#!` in a file's first two bytes, and refuses it otherwise."""
    start = job.script.text[:2].span
    name = job.sources.at(start.start).encoding[:6] if start and not job.wrapped else ""
    if name in ("utf-16", "utf-32"):
        yield Finding(
            message=f"sbatch refuses this file: it is saved as {name.upper()}",
            at=start,
            remedy=Remedy(f"save it as UTF-8, for instance with `iconv -f {name} -t utf-8`"),
        )
    elif found := _damage(job, DamageKind.BYTE_ORDER_MARK):
        yield Finding(
            message="sbatch refuses this file: a byte-order mark stands before its #!",
            at=found[0].text.span,
            label="an invisible character",
            remedy=Remedy("remove the byte-order mark", _restored(found), safe=True),
        )


@job_rule("file/line-endings", needs=[needs.OWN_FILE, needs.FOR_SLURM])
def line_endings(job: Job) -> Findings:
    """sbatch refuses a script with Windows line ends."""
    if found := _damage(job, DamageKind.CARRIAGE_RETURN):
        yield Finding(
            message="sbatch refuses this file: its lines end in carriage returns, as on Windows",
            at=found[0].text.span,
            label="the first of them",
            remedy=Remedy("use Unix line ends", _restored(found), safe=True),
        )
    for (first,) in job.events(CarriageReturn):
        if first.typed:  # One that a command has computed is no line end of a file.
            yield Finding(
                message="bash takes the carriage returns of this file for a part of its commands",
                at=first.span,
                label="the first of them",
                remedy=Remedy("save this file with Unix line ends, for instance with dos2unix"),
                at_most=Severity.WARNING,
            )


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
    if isinstance(fault, MisplacedShebang):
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


@job_rule("file/typographic-character")
def typographic_character(job: Job) -> Findings:
    """Neither sbatch nor bash takes a typographic dash, quote or space for the plain one."""
    found = _damage(job, DamageKind.TYPOGRAPHIC)
    if not found:
        return
    refused = list(filter(_is_refused, found))
    first = (refused or found)[0]
    reader = "sbatch" if first.in_header else "the shell"
    others = [(damage.text.span, _name(damage)) for damage in found if damage is not first]
    yield Finding(
        message=f"{reader} {'refuses' if refused else 'misreads'} this: "
        f"it holds a typographic character ({_name(first)})",
        at=first.text.span,
        label=f"not a plain {first.meant.strip() or 'space'}",
        related=others[:_MOST_LABELS],
        remedy=Remedy("use plain characters", _restored(found), safe=len(refused) == len(found)),
        at_most=Severity.ERROR if refused else Severity.WARNING,
    )


def _is_refused(damage: Damage) -> bool:
    """A quote, or any character in free text, only becomes a part of the directive's value."""
    return damage.in_header and not damage.in_free_text and damage.meant not in ("'", '"')


def _name(damage: Damage) -> str:
    from unicodedata import name  # Few scripts need it, and it is slow to load.

    return name(damage.text.chars).lower()


@job_rule("file/placeholder", needs=[needs.NO_TEMPLATE])
def placeholder(job: Job) -> Findings:
    """Slurm or bash takes a manual's blank to the letter."""
    alike: dict[str, list[Damage]] = {}
    for damage in _damage(job, DamageKind.PLACEHOLDER):
        alike.setdefault(damage.text.chars, []).append(damage)
    if all(_is_harmless(job, blank) for blanks in alike.values() for blank in blanks):
        return
    if _is_a_template(job, set(alike)):
        yield _blanks_of_a_template([blanks[0] for blanks in alike.values()])
        return
    for blank, (first, *others) in alike.items():
        is_harmless = not others and _is_harmless(job, first)
        yield Finding(
            message=f"the placeholder `{blank}` was never filled in",
            at=first.text.span,
            related=[(damage.text.span, "and here") for damage in others[:_MOST_LABELS]],
            remedy=Remedy("put your own value here"),
            at_most=Severity.ADVICE if is_harmless else Severity.WARNING,
        )


def _is_a_template(job: Job, blanks: set[str]) -> bool:
    from sbatchlint.analysis.customs import others_have_a_blank  # Few jobs have one.

    has_many = len(blanks | marked_alike(job, blanks)) >= _BLANKS_OF_A_TEMPLATE
    return has_many or is_an_example(job) or others_have_a_blank(job, blanks)


def _blanks_of_a_template(blanks: list[Damage]) -> Finding:
    """They were left on purpose, so one list of them is enough."""
    first, *others = blanks
    names = ", ".join(f"`{blank.text.chars}`" for blank in blanks)
    noun = "placeholders" if others else "placeholder"
    return Finding(
        message=f"the {noun} {names} must be filled in before this runs",
        at=first.text.span,
        related=[(blank.text.span, "and here") for blank in others],
        remedy=Remedy("put your own value here"),
        at_most=Severity.ADVICE,
    )


def _is_harmless(job: Job, blank: Damage) -> bool:
    """Whether it stands in a value that the job works without, such as the address for mail.

    Authors take that out before they publish a script. With a space in it, sbatch refuses the line.
    """
    if " " in blank.text.chars:
        return False
    at = blank.text.span
    spans = (option.span for option in job.request.among("mail-user", "comment"))
    return any(at and span and span.start <= at.start < span.end for span in spans)


@job_rule("file/not-checked")
def not_checked(job: Job) -> Findings:
    """A fault in the part that was left out would reach the cluster unseen."""
    if name := job.context.files.first_left_out:
        yield Finding(
            message=f"this job uses more than {limits.INCLUDED_FILES} files, "
            f"so `{name}` and further ones were not read",
            at=None,
            remedy=Remedy("lint the scripts that it starts on their own"),
        )
    for limit in job.context.limits_reached:
        yield Finding(
            message=limit.what,
            at=limit.at,
            label="checking stopped here",
            remedy=Remedy("check the rest on its own, or use a job array"),
        )
