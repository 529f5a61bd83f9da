from sbatchlint.analysis.neighbours import is_exported_by_a_driver
from sbatchlint.analysis.script.hints import comment_mentions
from sbatchlint.analysis.variables.emptiness import is_missed
from sbatchlint.analysis.variables.flows import emptiness_matters
from sbatchlint.analysis.variables.names import (
    WhyUnset,
    is_a_loops_list,
    is_exported_on_activation,
    is_named_like_its_own,
    is_unused,
    letters_of,
    undefined_variables,
)
from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings
from sbatchlint.checks.kit.scripts import script_rule
from sbatchlint.checks.kit.variable_edits import use_instead
from sbatchlint.core.severity import Severity
from sbatchlint.job.model import Job
from sbatchlint.job.text.notes import may_be_pasted
from sbatchlint.shell.walking.trace import Assigned, UnsetRead

_NOT_EXPORTED = "that the submitting shell does not export it"


@script_rule(
    "env/undefined-variable",
    needs=[needs.WHOLE_SCRIPT, needs.NO_TEMPLATE],
    explained_by=["host/unset-variable", "shell/spaces-in-assignment", "shell/invalid-assignment"],
)
def undefined_variable(job: Job) -> Findings:
    """The variable is empty, so an argument is lost or a path leads somewhere else."""
    if job.request.among("export-file"):
        return
    undefined = [one for one in undefined_variables(job) if not one.read.only_printed]
    never_set = [one.read for one in undefined if one.lack is WhyUnset.NEVER_SET]
    for read, lack, assigned in undefined:
        if not assigned or _comes_from_outside(job, read.name):
            continue
        at_most = Severity.WARNING if emptiness_matters(job, read.name) else Severity.ADVICE
        if lack in (WhyUnset.NEAR_NAME, WhyUnset.RUNS_ON):
            may_be_a_setting = _may_be_a_setting(read.name, assigned)
            yield Finding(
                message=f"the script sets {assigned.name}, but reads {read.name}, which is empty",
                at=read.source.span,
                related=[(assigned.source.first_line().span, "set here")],
                remedy=_rename(job, read.name, lack, assigned),
                at_most=Severity.ADVICE if may_be_a_setting else at_most,
                assumes=_NOT_EXPORTED,
            )
        elif lack is WhyUnset.SET_FOR_A_COMMAND:
            yield Finding(
                message=f"{read.name} is empty here, as it is set only for one command's own use",
                at=read.source.span,
                related=[(assigned.source.first_line().span, "only for the command after it")],
                remedy=Remedy("set it on a line of its own, with quotes if the value has spaces"),
                at_most=at_most,
                assumes=_NOT_EXPORTED,
            )
        else:
            yield Finding(
                message=f"{read.name} is still empty here, as the script sets it only later",
                at=read.source.span,
                related=[(assigned.source.first_line().span, "set here")],
                remedy=Remedy("move the assignment above its first use"),
                at_most=at_most,
                assumes=_NOT_EXPORTED,
            )
    # Names in capitals, or several names, are how a script takes its settings from outside.
    if len(never_set) == 1 and never_set[0].name.islower() and not job.request.among("export"):
        yield from _never_set(job, never_set[0])


def _comes_from_outside(job: Job, name: str) -> bool:
    """Whether a comment shows how to set it, or another script of the project exports it."""
    is_offered = name.isupper() and comment_mentions(job, rf"^#+ *(?:export +)?{name}=")
    is_exported = is_exported_by_a_driver(job, name) or is_exported_on_activation(job, name)
    return bool(is_offered) or is_exported


def _may_be_a_setting(name: str, assigned: Assigned) -> bool:
    """Capitals beside a name in lower case may well come from the submitting shell."""
    return name.isupper() and assigned.name.islower()


def _rename(job: Job, name: str, lack: WhyUnset, assigned: Assigned) -> Remedy:
    """A near name that has uses of its own may be another variable than the one that is lacking."""
    if lack is WhyUnset.RUNS_ON or name == f"{assigned.name}_":
        rest = name.removeprefix(assigned.name)
        return Remedy(
            f"write ${{{assigned.name}}}{rest}, so that the `{rest}` is no part of the name"
        )
    may_be_a_setting = _may_be_a_setting(name, assigned)
    is_spelt_alike = letters_of(name) == letters_of(assigned.name) and not may_be_a_setting
    if is_unused(job, assigned) or is_spelt_alike:
        return use_instead(job, name, assigned.name)
    return Remedy(f"set {name}, or use {assigned.name} if that was meant")


def _is_left_over(job: Job, name: str) -> bool:
    """Whether a program is given what looks like one of the script's own variables."""
    words = (word.value for launch in job.launches for word in launch.argv)
    is_passed = any(note.name == name for word in words for note in word.holes())
    is_explained = comment_mentions(job, rf"\b{name}\b") is not None
    return is_passed and is_named_like_its_own(job, name) and not is_explained


def _never_set(job: Job, read: UnsetRead) -> Findings:
    empties_a_loop = is_a_loops_list(job, read)
    if may_be_pasted(job) or not (empties_a_loop or is_missed(job, read)):
        return
    if _comes_from_outside(job, read.name):
        return
    effect = "this loop has nothing to go through" if empties_a_loop else "it is empty"
    # A job often gets its settings through `--export`, and a submit script through its arguments.
    is_likely_a_fault = empties_a_loop or not job.is_job or _is_left_over(job, read.name)
    yield Finding(
        message=f"the script never sets {read.name}, so {effect}",
        at=read.source.span,
        remedy=Remedy(f"set it, or make a missing value an error: ${{{read.name}:?}}"),
        at_most=Severity.WARNING if is_likely_a_fault else Severity.ADVICE,
        assumes=_NOT_EXPORTED,
    )
