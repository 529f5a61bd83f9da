"""What a job asks of installed libraries, against their code in the version that is installed."""

from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.files.changes import FileSystem
from sbatchlint.analysis.files.presence import Lack, Provenance, word
from sbatchlint.analysis.files.python_programs import line_of
from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.analysis.login_node.packages import known_imports, plain_folders, python_uses
from sbatchlint.analysis.login_node.proof import Claim, doubts_about
from sbatchlint.checkout.needs import OnFailure, Role
from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.core.doubt import Doubt, Weight
from sbatchlint.core.text import Span, Text
from sbatchlint.host import limits
from sbatchlint.host.python.layout import searched_sites
from sbatchlint.host.python.libraries import InstalledLibraries, source_in, sources_along
from sbatchlint.host.python.library_code import LibraryModules, console_script
from sbatchlint.host.python.library_names import AbsentName, absent_name, may_be_provided
from sbatchlint.host.python.packages import importable_names, names_in
from sbatchlint.host.python.requirements import UnmetRequirement, unmet_requirement
from sbatchlint.host.walk.record import Interpreter
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.programs.complaints import Complaint, Fault
from sbatchlint.programs.imports import Import, PythonProgram
from sbatchlint.programs.libraries import libraries_for
from sbatchlint.programs.python.reading import ProgramWalk, Reading, reading_of
from sbatchlint.programs.python.survey import survey
from sbatchlint.programs.runs import ProgramRun, read_program

# With one of these, other packages may add to a command's parser.
_LOADS_PLUGINS = ("entry_points", "pluggy", "stevedore")


class Start(NamedTuple):
    """A start of Python. Without a `program` of the project, it starts a library's `entry`."""

    position: int
    word: Text
    prefix: str
    libraries: InstalledLibraries
    program: PythonProgram | None = None
    entry: Import | None = None
    function: str = ""  # A command calls this, where `python -m` runs the module.


class LibraryFailure(NamedTuple):
    start: Start
    cause: AbsentName | UnmetRequirement
    library: str  # with its version
    line: Span | None  # the project's import
    doubts: list[Doubt]


class RefusedFlags(NamedTuple):
    complaints: list[Complaint]
    library: str
    doubts: list[Doubt]


def failing_imports(job: Job) -> Iterator[LibraryFailure]:
    """The first of each start, since Python ends there."""
    for start in _starts(job):
        for statement, importer in _sure_imports(job, start):
            if cause := _cause(start, statement):
                package = statement.package if isinstance(cause, AbsentName) else cause.library
                name = cause.name if isinstance(cause, AbsentName) else cause.made.statement.package
                assumption = f"that no other code provides {name} as the program starts"
                doubts = _doubts(job, start, [package, name], assumption)
                line = line_of(importer, statement.line) if importer else None
                yield LibraryFailure(start, cause, start.libraries.called(package), line, doubts)
                break


def refused_flags(job: Job, launch: Launch) -> RefusedFlags | None:
    """Those that the parser of an installed command, or of an installed module, does not have."""
    words = launch.program.argv
    if not any(one.chars.startswith("-") for one in words[1:]):
        return None
    start = next((one for one in _starts(job) if _is_of(job, one, launch)), None)
    modules = _modules(start) if start else None
    if start is None or start.entry is None or modules is None:
        return None
    key = "library reading", start.entry, start.function
    reading = modules.program.file.remember(key, lambda: _read(modules))
    found = ProgramRun(reading, modules.program, words[1:]).complaints() if reading else []
    unknown = [complaint for complaint in found if complaint.fault is Fault.UNKNOWN_FLAG]
    if not unknown:
        return None
    package = start.entry.package
    doubts = _doubts(job, start, [package], "that no other package adds the flag")
    return RefusedFlags(unknown, start.libraries.called(package), doubts)


def _is_of(job: Job, start: Start, launch: Launch) -> bool:
    """A module's start comes just before its launch. A launcher's own flags are not judged."""
    if start.function:
        return job.trace.events[start.position] is launch and launch.launcher is None
    return launch in job.trace.events[start.position + 1 : start.position + 2]


def _read(modules: LibraryModules) -> Reading | None:
    surveyed = survey(modules)
    if not surveyed.complete or surveyed.mentions(*_LOADS_PLUGINS):
        return None
    return reading_of(ProgramWalk(modules, surveyed, libraries_for(surveyed)))


def _modules(start: Start) -> LibraryModules | None:
    entry = start.entry
    file = _entry_file(start)
    if entry is None or file is None:
        return None
    code = f"from {entry.module} import {entry.names[0]}\n{start.function}()" if entry.names else ""
    return LibraryModules(file, entry, limits.COMMAND_MODULES, code)


def _entry_file(start: Start) -> ProjectPath | None:
    site = start.libraries.site_of(start.entry.package) if start.entry else None
    files = sources_along(site, start.entry.module) if site and start.entry else []
    if not start.entry or len(files) != start.entry.module.count(".") + 1:
        return None
    runs_a_package = not start.function and files[-1].name == "__init__.py"
    return source_in(files[-1].parent, "__main__") if runs_a_package else files[-1]


def _cause(start: Start, statement: Import) -> AbsentName | UnmetRequirement | None:
    libraries, main = start.libraries, None if start.function else _entry_file(start)
    cause = unmet_requirement(libraries, statement, main) or absent_name(libraries, statement)
    if isinstance(cause, AbsentName) and start.program:
        own_code = read_program(start.program).survey
        return cause if own_code.complete and not may_be_provided(own_code, cause) else None
    return cause


def _sure_imports(job: Job, start: Start) -> list[tuple[Import, ProjectPath | None]]:
    if start.program is None:
        return [(start.entry, None)] if start.entry else []
    known = known_imports(job, start.program, start.prefix, start.libraries.installed)
    return [(one.statement, one.importer) for one in known if one.is_sure]


def _doubts(job: Job, start: Start, names: list[str], assumption: str) -> list[Doubt]:
    """There is always one, since a library is read only in part."""
    node, signs = login_node_of(job), "|".join(map(word, names))
    places = [node.disk.real_path(start.prefix)]
    lack = Lack(FileSystem.LOGIN_NODE, Provenance.INSTALLED, start.position, places, signs, signs)
    earlier = (one for one in job.trace.commands.values() if one.events_before <= start.position)
    words = (word.chars + word.written.chars for one in earlier for word in one.argv)
    may_be_patched = any("site-packages/" in word for word in words)
    claim = Claim(
        name=names[-1],
        lack=lack,
        on_failure=record_of(job).on_failure.get(start.position, OnFailure.GOES_ON),
        is_vital=True,
        reach=node.view.reach(start.prefix),
        doubts=[Doubt(assumption, Weight.STRONG if may_be_patched else Weight.SLIGHT)],
    )
    return doubts_about(job, claim)


@fact
def _starts(job: Job) -> list[Start]:
    starts = []
    for position, use, python in python_uses(job):
        folders = plain_folders(job, use, python)
        is_settled = folders and not python.synced_by  # A sync may bring other versions.
        libraries = _libraries(job, python, folders) if is_settled else None
        is_installed = use.program is None and use.role is Role.MODULE
        if libraries and (use.program or is_installed):
            entry = Import(use.written.chars) if is_installed else None
            starts.append(
                Start(position, use.written, python.prefix, libraries, use.program, entry)
            )
    for position, (path, python) in record_of(job).commands.items():
        launch = job.trace.events[position]
        assert isinstance(launch, Launch)
        script = console_script(path, login_node_of(job).disk) if launch.certain else None
        if script is None:
            continue
        if libraries := _libraries(job, python._replace(prefix=script.prefix), python.folders):
            start = Start(position, launch.argv[0].value, script.prefix, libraries)
            starts.append(start._replace(entry=script.statement, function=script.function))
    return starts


def _libraries(job: Job, python: Interpreter, folders: list[str]) -> InstalledLibraries | None:
    return _libraries_in(job, python.prefix, tuple(python.variables.items()), tuple(folders))


@fact
def _libraries_in(
    job: Job, prefix: str, variables: tuple[tuple[str, str], ...], folders: tuple[str, ...]
) -> InstalledLibraries | None:
    disk = login_node_of(job).disk
    installed, beside = importable_names(prefix, disk, dict(variables)), names_in(folders, disk)
    if installed is None or beside is None or "sitecustomize" in beside:
        return None
    sites = searched_sites(prefix, disk, dict(variables))
    roots = [ProjectPath.root_of(site, job.sources) for site in sites if disk.is_folder(site)]
    return InstalledLibraries(roots, installed, beside, disk)
