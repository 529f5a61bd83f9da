from sbatchlint.analysis.neighbours import may_get_an_array_at_submission
from sbatchlint.checks.kit import edits, needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.severity import Severity
from sbatchlint.core.text import Kind
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import UnsetRead
from sbatchlint.slurm.environment import NEEDS_OPTION

# A fresh login has none of these, but scripts extend them as if it had.
_LIBRARY_PATHS = frozenset({"CPATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH"})
_SET_BY_MANY_LOGINS = "LD_LIBRARY_PATH"
_OFTEN_UNSET = _LIBRARY_PATHS | {"CLASSPATH", "LD_PRELOAD", "PERL5LIB", "PYTHONPATH"}


@job_rule(
    "env/unbound-variable",
    needs=[needs.WHOLE_SCRIPT, needs.FOR_SLURM],
    explained_by=["env/misspelt-slurm-variable", "env/unset-slurm-variable"],
)
def unbound_variable(job: Job) -> Findings:
    """Under `set -u`, the first read of an unset variable ends the job."""
    for read in job.trace.unset_reads:
        is_reached_unset = read.certain and not read.after_unread_code
        if read.stopped_by and is_reached_unset and _is_likely_unset(job, read):
            yield Finding(
                message=f"`set -u` ends the job here, as {read.name} is not set",
                at=read.source.span,
                related=[(read.stopped_by.span, "makes that an error")],
                remedy=_give_a_value(read),
                at_most=Severity.ADVICE if read.name == _SET_BY_MANY_LOGINS else Severity.WARNING,
                assumes=_assumption(read.name),
            )
            return


def _is_likely_unset(job: Job, read: UnsetRead) -> bool:
    """Most modules add to the paths of libraries, and few to those of a language."""
    if read.name in NEEDS_OPTION and read.kind is Kind.ABSENT:
        is_prepared = read.name in job.trace.tested or _gets_its_array(job, read.name)
        return not is_prepared and bool(job.request.all)
    modules_may_set_it = read.name in _LIBRARY_PATHS and bool(job.modules)
    return read.name in _OFTEN_UNSET and not modules_may_set_it


def _gets_its_array(job: Job, name: str) -> bool:
    return NEEDS_OPTION[name] == "array" and may_get_an_array_at_submission(job)


def _give_a_value(read: UnsetRead) -> Remedy:
    name = read.name
    if name in NEEDS_OPTION:
        return Remedy(f"add --{NEEDS_OPTION[name]} to the header, or give the variable a default")
    is_plain = read.source.chars in (f"${name}", f"${{{name}}}")
    change = edits.replace(read.source, f"${{{name}:-}}") if is_plain else edits.CANNOT
    return Remedy(f"write ${{{name}:-}}", [change])


def _assumption(name: str) -> str:
    if name in NEEDS_OPTION:
        return f"that --{NEEDS_OPTION[name]} is not given on the command line"
    return "that neither a module nor the submitting shell sets it"
