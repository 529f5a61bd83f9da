"""project/: a job against the files of the checkout that holds it."""

import posixpath
import re

from sbatchlint.analysis.files.missing_files import missing_files, without_run_bit
from sbatchlint.analysis.files.other_folders import doubt_about_the_folder
from sbatchlint.analysis.files.other_versions import if_replaced
from sbatchlint.analysis.files.python_programs import (
    PythonStart,
    has_known_import_path,
    line_of,
    python_starts,
)
from sbatchlint.analysis.files.python_slips import first_slips
from sbatchlint.analysis.login_node.software import python_version
from sbatchlint.analysis.script.commands import copies_files
from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.checks.kit import absences, edits
from sbatchlint.checks.kit.needs import EVERY_BRANCH, WHOLE_SCRIPT
from sbatchlint.checks.kit.rule import (
    Change,
    Finding,
    Findings,
    Remedy,
    for_each,
    job_rule,
    script_rule,
)
from sbatchlint.core.doubt import Doubt, Weight
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.broken_code import broken_in_python_3, broken_line
from sbatchlint.programs.entry_points import only_defines
from sbatchlint.programs.facts import SlipKind
from sbatchlint.programs.failing_imports import first_relative_import, hidden, out_of_reach, removed

program_rule = for_each(python_starts)


@script_rule("project/missing-file", needs=[WHOLE_SCRIPT, EVERY_BRANCH])
def missing_file(job: Job) -> Findings:
    """The job waits for its turn, and then stops at once with "No such file or directory"."""
    for absence in missing_files(job):
        if not absence.is_elsewhere:
            yield absences.finding(job, absence, "which the project does not have")
    for start in python_starts(job):
        if (failing := removed(start.program)) and has_known_import_path(job, start):
            importer, gone = failing.importer, failing.package.relative
            yield Finding(
                message=f"{importer.relative} imports {gone}, which this commit removes",
                at=start.name.span,
                related=[(line_of(importer, failing.statement.line), "this import fails")],
                remedy=Remedy(f"change the import, or keep {gone}"),
                doubts=[Doubt("that no package of that name is installed")],
            )


@script_rule("project/wrong-folder", needs=[WHOLE_SCRIPT, EVERY_BRANCH])
def wrong_folder(job: Job) -> Findings:
    """The file is in the project, but the job looks for it in another folder, and stops."""
    for absence in missing_files(job):
        if absence.meant and absence.is_elsewhere:
            file = absence.meant.path
            found = absences.finding(job, absence, f"but {file.name} is in {file.parent.as_folder}")
            if doubt := doubt_about_the_folder(job, absence):
                # The job may work as it stands, and a fix would then break it.
                found.doubts = [Doubt(doubt, Weight.FAIR), *absence.doubts]
                found.remedy = Remedy(found.remedy.title)
            yield found


@job_rule("project/not-executable", needs=[WHOLE_SCRIPT])
def not_executable(job: Job) -> Findings:
    """A file without its run bit cannot be started directly: "Permission denied"."""
    for need, file in without_run_bit(job):
        yield Finding(
            message=f"{need.reader} cannot start {file.name}, as that is not executable",
            at=need.written.span,
            remedy=Remedy(f"run `chmod +x {file.relative}`, and commit that"),
            doubts=[Doubt("that the copy on the cluster has the same permissions")],
        )


@job_rule("project/syntax-error")
def syntax_error(job: Job) -> Findings:
    """Python compiles a whole file before it runs any of it, and stops at the error."""
    for start in python_starts(job):
        yield from _if_broken(job, start, start.program.file)
    for start, slip, span, _ in first_slips(job, SlipKind.BROKEN_MODULE):
        for found in _if_broken(job, start, start.program.file.at(slip.module)):
            found.related = [*found.related, (span, "it is imported here")]
            yield found


def _if_broken(job: Job, start: PythonStart, file: ProjectPath) -> Findings:
    if broken := broken_line(file) or broken_in_python_3(file, python_version(job, start.program)):
        mend = f"mend line {broken.number} of {file.relative}"
        yield Finding(
            message=f"Python cannot compile {file.relative}: {broken.reason}",
            at=start.name.span,
            related=[(line_of(file, broken.number), "the error is here")],
            remedy=Remedy("save it as UTF-8" if broken.is_the_encoding else mend),
            doubts=if_replaced(job, start.launch, [file.path]),
        )


@program_rule("project/hidden-package")
def hidden_package(job: Job, start: PythonStart) -> Findings:
    """A script's folder comes first on Python's path, so a neighbour hides an installed package."""
    if failing := hidden(start.program):
        neighbour = failing.package.relative
        yield Finding(
            message=(
                f"starting {start.program.file.relative} by its path lets {neighbour}"
                f" hide the installed package {failing.statement.package}"
            ),
            at=start.name.span,
            related=[(line_of(failing.importer, failing.statement.line), "this import fails")],
            remedy=Remedy(f"start it as a module with -m, or rename {neighbour}"),
            doubts=[Doubt("that Python runs without -P")],
        )


@program_rule("project/relative-import")
def relative_import(job: Job, start: PythonStart) -> Findings:
    """A file that is started by its path is in no package, so its relative imports fail."""
    file = start.program.file
    if not start.is_module and (statement := first_relative_import(file)):
        yield Finding(
            message=f"{file.relative} has a relative import, so it cannot be started by its path",
            at=start.name.span,
            related=[(line_of(file, statement.line), "this import fails")],
            remedy=Remedy("start it as a module with -m, or make the import absolute"),
        )


@program_rule("project/no-entry-point", explained_by=["project/relative-import"])
def no_entry_point(job: Job, start: PythonStart) -> Findings:
    """Python defines the file's functions and ends, so the job succeeds without doing its work."""
    file, launch = start.program.file, start.launch
    # With an input, `python -i` may call the functions.
    if launch.input_given:
        return
    copies = filter(copies_files, job.events(Launch))
    is_replaced = any(copy.argv[-1].chars.endswith(file.name) for copy in copies)
    if only_defines(start.program) and not is_replaced:
        yield Finding(
            message=f"{file.relative} only defines functions, so it ends without doing anything",
            at=start.name.span,
            remedy=Remedy("start the program that calls them, or have the file call its main one"),
        )


@program_rule("project/import-path", needs=[WHOLE_SCRIPT])
def import_path(job: Job, start: PythonStart) -> Findings:
    """Python searches a script's own folder, not the working folder: "ModuleNotFoundError"."""
    if has_known_import_path(job, start) and (failing := out_of_reach(start.program)):
        if job.context.node and _is_installed(job, start, failing.statement.package):
            return
        home = failing.package.parent
        yield Finding(
            message=(
                f"{failing.importer.relative} imports {failing.statement.package},"
                f" which is in {home.as_folder} and not on Python's path"
            ),
            at=start.name.span,
            related=[(line_of(failing.importer, failing.statement.line), "this import fails")],
            remedy=_extend_the_path(job, start, home),
            doubts=[Doubt("that PYTHONPATH is not set where the job is submitted")],
        )


def _is_installed(job: Job, start: PythonStart, package: str) -> bool:
    from sbatchlint.analysis.login_node.packages import is_installed_for

    return is_installed_for(job, start.launch, package)


def _extend_the_path(job: Job, start: PythonStart, home: ProjectPath) -> Remedy:
    folder = start.program.folder
    if folder is None:
        return Remedy(f"add {home.as_folder} to PYTHONPATH")
    way = posixpath.relpath(home.path, folder.path)
    entry = "$PWD" if way == "." else f"$PWD/{way}"
    command = f'export PYTHONPATH="{entry}${{PYTHONPATH:+:$PYTHONPATH}}"'
    return Remedy(f"put `{command}` before it", [_line_before(job, start.launch, command)])


def _line_before(job: Job, launch: Launch, command: str) -> Change:
    """Only above a line that starts with this command, and runs it in the shell's own folder."""
    span = launch.start.span
    changes_folder = launch.step and (launch.code or "chdir" in launch.step.request)
    if span is None or changes_folder:
        return edits.CANNOT
    source = job.sources.at(span.start)
    number, column = source.position(span.start)
    indent = source.line(number)[: column - 1]
    continues_a_line = number > 1 and re.search(r"(?:\\|&&|\|)\s*$", source.line(number - 1))
    if indent.strip() or continues_a_line:
        return edits.CANNOT
    return edits.insert_at(span.start, command + edits.newline(job, span.start) + indent)
