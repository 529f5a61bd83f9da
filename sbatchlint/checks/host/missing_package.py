from sbatchlint.analysis.files.python_programs import line_of
from sbatchlint.analysis.login_node.answers import record_of
from sbatchlint.analysis.login_node.packages import missing_packages
from sbatchlint.analysis.login_node.proof import doubts_about
from sbatchlint.checks.host.common import NEEDS, place, shown
from sbatchlint.checks.kit.rule import Finding, Findings, Remedy, job_rule
from sbatchlint.core.spelling import first_few
from sbatchlint.job.model import Job


@job_rule("host/missing-package", needs=NEEDS, explained_by=["project/import-path"])
def missing_package(job: Job) -> Findings:
    """Python ends with an ImportError as soon as the program starts."""
    for missing, claim in missing_packages(job):
        environment = shown(job, missing.prefix)
        yield Finding(
            message=f"{missing.program.shown} needs {first_few(missing.names, 8)}, "
            f"which the environment {environment} does not have",
            at=place(job, missing.program),
            related=[(missing.first_import, "imported here")],
            remedy=Remedy(f"install what it needs in {environment}, or activate another one"),
            doubts=doubts_about(job, claim),
        )
    if record_of(job).interpreters or record_of(job).commands:
        yield from _in_libraries(job)


def _in_libraries(job: Job) -> Findings:
    from sbatchlint.analysis.login_node.libraries import failing_imports
    from sbatchlint.host.python.library_names import AbsentName

    for start, cause, library, line, doubts in failing_imports(job):
        environment = shown(job, start.prefix)
        related = [(line, "imported here")]
        if isinstance(cause, AbsentName):
            dotted = f"{cause.module}.{cause.name}"
            wanted = dotted if cause.is_a_module else f"{cause.name} from {cause.module}"
            problem = f"{wanted}, which {library} in {environment} does not have"
            remedy = "install a version that has it, or change the import"
        else:
            importer, statement = cause.made.importer, cause.made.statement
            problem = (
                f"{library}, which imports {statement.package}, "
                f"and the environment {environment} does not have that"
            )
            remedy = f"install {cause.distribution} in {environment}"
            related.append((line_of(importer, statement.line), "the library's own import"))
        yield Finding(
            message=f"{start.word.shown} needs {problem}",
            at=place(job, start.word),
            related=related,
            remedy=Remedy(remedy),
            doubts=doubts,
        )
