from sbatchlint.analysis.script.syntax import conflict_marker
from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings
from sbatchlint.checks.kit.scripts import script_rule
from sbatchlint.job.model import Job


@script_rule("shell/merge-conflict", needs=[needs.WHOLE_SCRIPT])
def merge_conflict(job: Job) -> Findings:
    """Bash cannot read git's conflict markers, and sbatch reads no directive below one."""
    if marker := conflict_marker(job):
        yield Finding(
            message="this script cannot run: it holds a merge conflict that was never resolved",
            at=marker.span,
            remedy=Remedy("keep one of the two versions, and take out git's three marker lines"),
        )
