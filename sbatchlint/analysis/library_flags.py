"""What a program's parser refuses, with the flags of the transformers and TRL that the job has."""

from functools import partial

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.files.changes import FileSystem, changes
from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.host.python.distributions import InstalledCopy, installed_copies
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.launch.file_use import FileUse
from sbatchlint.programs.complaints import Complaint, Fault
from sbatchlint.programs.failing_imports import changes_the_path
from sbatchlint.programs.parsers.library_flags import LibraryVerdict
from sbatchlint.programs.parsers.library_source import LibrarySource
from sbatchlint.programs.parsers.releases import Releases, newest, version_of
from sbatchlint.programs.pins import is_forked, names_a_fork, pin_of
from sbatchlint.programs.python.limits import FILE_CHARACTERS


@fact
def library_verdict(job: Job, launch: Launch) -> LibraryVerdict | None:
    """It has only the complaints that the project's own code does not show."""
    facts = launch.program.facts
    judge = facts.with_libraries
    verdict = judge(partial(_releases, job, launch)) if judge else None
    if verdict is None:
        return None
    known = [(one.fault, one.name, one.word) for one in facts.complaints]
    further = (one for one in verdict.complaints if (one.fault, one.name, one.word) not in known)
    return verdict._replace(complaints=[_with_basis(one, verdict.releases) for one in further])


def _with_basis(complaint: Complaint, releases: list[Releases]) -> Complaint:
    basis = " and ".join(f"{one.name}, {one.basis}" for one in releases if one.basis)
    pinned = [one.name for one in releases if one.version and not one.source]
    unpinned = [f"{one.package} {newest(one.package)}" for one in releases if not one.basis]
    assumes = f"that the job runs with {' and '.join(pinned)}" if pinned else ""
    if unpinned and complaint.fault is Fault.UNKNOWN_FLAG and not complaint.replacement:
        assumes = f"that it is no flag of a fork, or of a release after {' or '.join(unpinned)}"
    return complaint._replace(basis=basis, assumes=assumes)


def _releases(job: Job, launch: Launch, package: str) -> Releases | None:
    """The installed one decides, else the project's pin, else any. None if it may be a fork."""
    position, use = _start_of(job, launch)
    files = FileSystem.LOGIN_NODE if job.context.node else FileSystem.CHECKOUT
    before = [change for change in changes(job, files) if change.position <= position]
    installs = [change.words for change in before if change.installs]
    copies = _installed(job, position, package) if job.context.node and not installs else []
    program = use.program.file if use and use.program else None
    if copies:
        is_the_one = len(copies) == 1 and not (program and _may_put_another_first(program, package))
        return _of_a_copy(job, package, copies[0]) if is_the_one else None
    is_on_the_path = use and use.python_path and package in use.python_path.chars.lower()
    is_fetched = any(names_a_fork(change.words, package) for change in before)
    if is_on_the_path or is_fetched or (program and is_forked(program, package)):
        return None
    has_its_own = launch.container or any(package in words for words in installs)
    pin = pin_of(program, package) if program and not has_its_own else None
    if pin is None:
        return Releases(package)
    version = version_of(pin.version)
    return Releases(package, version, f"which {pin.file} pins") if version else None


def _may_put_another_first(program: ProjectPath, package: str) -> bool:
    """The project's own copy, or that of another environment."""
    names_an_environment = "site-packages" in (program.peek() or "")
    return changes_the_path(program) and (names_an_environment or is_forked(program, package))


def _start_of(job: Job, launch: Launch) -> tuple[int, FileUse | None]:
    """The event at which Python opens the launch's program, with its position."""
    for position in reversed(range(job.position(launch))):
        use = job.trace.events[position]
        if isinstance(use, FileUse) and use.reader == "python":
            return position, use
    return 0, None


def _installed(job: Job, position: int, package: str) -> list[InstalledCopy]:
    python = record_of(job).interpreters.get(position)
    if python is None:
        return []
    disk = login_node_of(job).disk
    return installed_copies(package, python.prefix, python.folders, python.variables, disk)


@fact
def _of_a_copy(job: Job, package: str, copy: InstalledCopy) -> Releases:
    disk = login_node_of(job).disk
    source = LibrarySource(lambda path: disk.text(f"{copy.folder}/{path}", FILE_CHARACTERS))
    return Releases(package, version_of(copy.version), "which is installed", source)
