from sbatchlint.analysis.login_node.paths import Flaw, unusable_paths
from sbatchlint.checks.host.common import NEEDS, place
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.job.model import Job

_ASK = "ask its owner for access, or use another path"
# What is wrong, and what mends it.
_WORDS = {
    Flaw.BARRED: ("is behind a folder that you may not enter", _ASK),
    Flaw.UNREADABLE: ("is not readable by you", _ASK),
    Flaw.UNWRITABLE: ("is not writable by you", _ASK),
    Flaw.NOT_EXECUTABLE: ("is not executable", "give it its run bit, with chmod +x"),
    Flaw.IS_A_FOLDER: ("is a folder", "name a file in it"),
    Flaw.IS_A_FILE: ("is a file", "name a folder"),
}


@job_rule("host/unusable-path", needs=NEEDS)
def unusable_path(job: Job) -> Findings:
    """The path is there, but the job may not use it, or it is of the wrong kind."""
    for unusable in unusable_paths(job):
        wanted = unusable.wanted
        fault, remedy = _WORDS[unusable.flaw]
        yield Finding(
            message=f"the {wanted.use.value} `{wanted.written.shown}` {fault}",
            at=place(job, wanted.written),
            remedy=Remedy(remedy),
            assumes=unusable.assumes,
        )
