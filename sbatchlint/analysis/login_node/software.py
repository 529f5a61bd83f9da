"""The modules, environments and programs that a job will not find, each with what that assumes."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from sbatchlint.analysis.login_node.answers import login_node_of, record_of
from sbatchlint.analysis.login_node.proof import Lack, Provenance, assumption, word
from sbatchlint.host.walk.record import AbsentEnvironment, AbsentProgram, OnFailure, UnloadedModule
from sbatchlint.job.model import Job

Absent = TypeVar("Absent", UnloadedModule, AbsentEnvironment, AbsentProgram)


def missing_modules(job: Job) -> Iterator[tuple[UnloadedModule, str]]:
    home = login_node_of(job).inherited.get("HOME", "")
    for module in record_of(job).modules:
        assumes = ""
        if not module.refusal.holds_on_any_node:
            assumes = "that the modulefile refuses on a compute node too"
        elif module.own_variable:
            assumes = f"that the job's own {module.own_variable} makes no difference to it"
        places = [*module.folders, f"{home}/.modulerc"]
        yield from _unless_doubtful(job, module, module.on_failure, places, assumes)


def missing_environments(job: Job) -> Iterator[tuple[AbsentEnvironment, str]]:
    for absent in record_of(job).environments:
        lookup = absent.lookup
        assumes = "that no setting leads conda to it" if lookup.elsewhere else ""
        yield from _unless_doubtful(job, absent, absent.on_failure, lookup.consulted, assumes)


def missing_programs(job: Job) -> Iterator[tuple[AbsentProgram, str]]:
    """The first use of each."""
    first_uses: dict[str, AbsentProgram] = {}
    for program in record_of(job).programs:
        first_uses.setdefault(program.word.chars, program)
    assumes = "that the compute nodes have no programs that this one lacks"
    for name, program in first_uses.items():
        places = (f"{folder}/{name}" for folder in program.folders)
        yield from _unless_doubtful(job, program, OnFailure.GOES_ON, places, assumes)


def _unless_doubtful(
    job: Job, absent: Absent, on_failure: OnFailure, places: Iterable[str], assumes: str
) -> Iterator[tuple[Absent, str]]:
    name = next(filter(None, absent.word.chars.strip("./~").split("/")), absent.word.chars)
    real_places = [*map(login_node_of(job).disk.real_path, places)]
    lack = Lack(Provenance.INSTALLED, absent.position, on_failure, real_places, word(name))
    if (
        assumed := assumption(job, lack._replace(assumes=assumes, name=absent.word.chars))
    ) is not None:
        yield absent, assumed
