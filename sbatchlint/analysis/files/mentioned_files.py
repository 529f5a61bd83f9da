"""Arguments and inputs that name a file of a kind that people write by hand, such as code.

Nothing says what a command does with such an argument. So that the file is absent is no fault by
itself, as it is for those of needed_files.py: the project must also hold the file that was meant.
"""

from collections.abc import Iterator

from sbatchlint.analysis.files.needed_files import needed_files
from sbatchlint.checkout import limits
from sbatchlint.checkout.location import ScriptLocation
from sbatchlint.checkout.needs import Need, Role
from sbatchlint.checkout.routes import Route, absolute
from sbatchlint.core.text import Text
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.walking.trace import InputFile

_WRITTEN_BY_HAND = tuple(
    """
    .c .cc .cpp .cu .f .f90 .do .ipynb .jl .m .nf .pl .py .r .rmd .sh .smk snakefile
    .cfg .conf .in .ini .inp .mdp .namelist .nml .toml .yaml .yml
    """.split()
)
_COMPILERS = frozenset("g++ gcc gfortran icc ifort mpicc mpicxx mpif90 nvcc".split())
_COPIERS = frozenset({"cp", "rsync"})
# A flag with one of these in its name may be followed by a file that is written, or passed over.
_IN_OTHER_FLAGS = "out save dump write export log dest name exclude include ignore".split()


def unfound_mentions(job: Job, location: ScriptLocation) -> dict[Route, Need]:
    """The first mention of each path that the job does not need, and the project does not have."""
    mentions = list(_mentions(job)) if job.is_job else []
    if not mentions:
        return {}
    files = job.context.files
    seen = {files.route(need.path) for need in needed_files(job)}
    # A file that is found by chance must not change what is known of the job's folders.
    trial = location.copy()
    unfound: dict[Route, Need] = {}
    for mention in mentions:
        route = files.route(mention.path)
        is_new = route not in seen and len(unfound) < limits.MISSING_FILES
        seen.add(route)
        if is_new and not trial.find(route, mention.path):
            unfound[route] = mention
    return unfound


def _mentions(job: Job) -> Iterator[Need]:
    given: InputFile | None = None
    for position, event in enumerate(job.trace.events):
        if isinstance(event, InputFile):
            given = event
        elif isinstance(event, Launch) and not event.container:
            # A program may look for the file in a folder of its own, but a tool does not.
            role = Role.CONFIG if event.works and event.name != "perl" else Role.INPUT
            for written in _files_among(_arguments(event)):
                yield _mention(event, position, role, written, absolute(written, event.folder))
            is_the_first_work = job.launches[:1] == [event]  # Earlier work may write its input.
            if given and given.command is event.start.written and is_the_first_work:
                for written in _files_among([given.path]):
                    yield _mention(event, position, Role.INPUT, written, given.absolute)


def _mention(launch: Launch, position: int, role: Role, written: Text, path: Text) -> Need:
    return Need(
        role=role,
        reader=launch.program.name,
        written=written,
        path=path,
        takes_default=False,
        in_container=False,
        certain=launch.certain,
        position=position,
    )


def _arguments(launch: Launch) -> list[Text]:
    """Those that may name a file that the command reads."""
    program = launch.program
    words = [word.value for word in program.argv[1:]]
    if program.name in _COPIERS:
        return words[:-1]
    if program.may_start_anything:  # The others may run their commands in another folder.
        return words if program.name in ("nextflow", "snakemake") else []
    return words if launch.works or program.name in (*_COMPILERS, "perl") else []


def _files_among(words: list[Text]) -> Iterator[Text]:
    before = ""
    for word in words:
        if word.chars.lower().endswith(_WRITTEN_BY_HAND):
            flag, value = before, word
            if word.chars.startswith("--"):
                flag = word.chars.partition("=")[0]
                value = word[len(flag) + 1 :]
            if _is_one_path(value) and not _may_name_an_output(flag):
                yield value
        before = word.chars


def _is_one_path(word: Text) -> bool:
    """Rather than a flag, an address, a setting, a pattern or a list."""
    return word.chars[:1] not in ("", "-") and set(word.chars).isdisjoint("=:,*?[{@ \t\n")


def _may_name_an_output(flag: str) -> bool:
    flag = flag.lower()
    has_such_a_name = flag in ("-o", "-po") or any(part in flag for part in _IN_OTHER_FLAGS)
    return flag.startswith("-") and has_such_a_name
