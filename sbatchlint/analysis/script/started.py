"""The tools that a job starts, by the names that a site's conventions know them by."""

from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.core.text import HOLE, Span
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, SrunCall, Submission
from sbatchlint.launch.mpi import MpiCall
from sbatchlint.shell.walking.trace import Sourced

_ONLY_INFORM = ("h", "help", "V", "version")


class StartedTool(NamedTuple):
    name: str  # It has no folder.
    span: Span | None
    certain: bool


class StartedTools(NamedTuple):
    tools: list[StartedTool]
    are_all: bool  # Nothing that was not read, or whose name is unknown, may start another.


@fact
def started_tools(job: Job) -> StartedTools:
    tools = [tool for launch in job.events(Launch) for tool in _tools_of(launch)]
    calls: list[SrunCall | MpiCall] = [*job.events(SrunCall)]
    calls += (call for call in job.events(MpiCall) if not call.flags.get(*_ONLY_INFORM))
    for call in calls:
        tools.append(StartedTool(call.step.starter, call.step.word.span, call.certain))
    for one in job.events(Submission):
        tools.append(StartedTool(one.submitter.value, one.word.span, one.certain))
    known = [tool for tool in tools if HOLE not in tool.name]
    is_unread = job.fragment or job.unparsed or not all(one.read for one in job.events(Sourced))
    return StartedTools(known, are_all=len(known) == len(tools) and not is_unread)


def _tools_of(launch: Launch) -> Iterator[StartedTool]:
    """The program, and all by way of which it is started."""
    words = [launch.start, *launch.argv[:1]]
    places = {word.chars.rpartition("/")[2]: word.span for word in words}
    names = (*places, launch.name, launch.program.name, launch.invocation.tool, *launch.wrappers)
    for name in filter(None, dict.fromkeys(names)):
        yield StartedTool(name, places.get(name) or words[-1].span, launch.certain)
