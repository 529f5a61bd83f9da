"""A job's processes over time: which ones never end, and what waits for them."""

import re
from typing import NamedTuple

from sbatchlint.analysis.distributed.ray import ray_trainer
from sbatchlint.analysis.resources.shares import cpus_of_job
from sbatchlint.analysis.script.commands import calls_of, is_at_the_top
from sbatchlint.commands.invocation import invocation_of
from sbatchlint.core.text import Arg, Text
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch, SrunCall
from sbatchlint.shell.reading import tree
from sbatchlint.shell.walking.trace import Command, Sourced
from sbatchlint.slurm.allocation import product
from sbatchlint.slurm.step import Step

_WRAPPERS_THAT_RETURN = ("timeout", "setsid")
_STOPPERS = ("disown", "kill", "killall", "pkill", "scancel")
_SETTINGS = (".cfg", ".conf", ".py")  # Such a file may tell Redis or Gunicorn to detach.


class BlockedStep(NamedTuple):
    step: Step
    holders: list[Launch]  # These servers have what it needs.


class EndlessWait(NamedTuple):
    wait: Command
    name: str  # of what it waits for
    endless: Arg  # the first word of that
    work: Launch  # This ends, and the job does not.


def never_ends(launch: Launch) -> bool:
    """Whether it serves until something stops it."""
    signature, words = launch.invocation.signature, [word.chars for word in launch.argv]
    if not signature.serves or any(one in _WRAPPERS_THAT_RETURN for one in launch.wrappers):
        return False
    flags = {word.partition("=")[0] for word in words}
    has_settings = any(word.endswith(_SETTINGS) for word in words[1:])
    return flags.isdisjoint(("-h", "--help", "--version", *signature.ends)) and not has_settings


def endless_monitors(job: Job) -> list[Command]:
    monitors = calls_of(job, "tail", "watch", "nvidia-smi")
    return [monitor for monitor in monitors if monitor.certain and _repeats(monitor)]


def _repeats(command: Command) -> bool:
    words = [word.chars for word in command.argv[1:]]
    if any(word.may_split for word in command.argv):
        return False
    if command.tool == "tail":
        # Following /dev/null is the usual way to keep a job alive on purpose.
        is_meant = any(word.startswith(("--pid", "/dev/")) for word in words)
        follows = r"-[fF]|--follow|-[0-9]+f"  # the last is the old form, as in `tail -100f`
        flags = invocation_of(command.argv).flags
        return not is_meant and any(re.fullmatch(follows, flag) for flag in flags)
    if command.tool == "watch":
        return not any(re.fullmatch(r"-[a-z]*[egqhv][a-z0-9]*|--.*", word) for word in words)
    has_a_count = any(word.startswith(("-c", "--count", "-h", "--help")) for word in words)
    repeats = any(re.fullmatch(r"[dp]mon|-l(?:ms)?|--loop(?:-ms)?(?:=.*)?", w) for w in words)
    return repeats and not has_a_count and "nvlink" not in words  # There, `-l` names a link.


def _may_be_stopped(job: Job, start: int, end: int) -> bool:
    """Whether anything between these events may end a process, or let the shell forget it."""
    events = job.trace.events[start:end]
    stops = any(start <= call.events_before <= end for call in calls_of(job, *_STOPPERS))
    launches = (event for event in events if isinstance(event, Launch))
    is_told_to = any(w.chars in ("stop", "shutdown") for one in launches for w in one.argv)
    runs_unread_code = any(isinstance(event, Sourced) and not event.read for event in events)
    return stops or is_told_to or runs_unread_code or bool(job.unparsed)


def blocked_step(job: Job) -> BlockedStep | None:
    """The first step that finds no room beside the steps that never end."""
    if len(job.components) > 1:
        return None  # The nodes of a heterogeneous job are not worked out.
    last_of = {id(launch.step): launch for launch in job.launches}
    holders: list[Launch] = []
    for position, event in enumerate(job.trace.events):
        if isinstance(event, Launch) and event.works and not event.background:
            # A client of Dask may shut its cluster down.
            holders = [one for one in holders if not one.name.startswith("dask")]
        if not (isinstance(event, SrunCall) and event.certain) or _overlaps(event.step):
            continue
        if holders and _may_be_stopped(job, job.position(holders[0]), position):
            holders = []
        if holders and _lacks_room(job, event.step, [one.step for one in holders if one.step]):
            return BlockedStep(event.step, holders)
        launch = last_of.get(id(event.step))
        if launch and launch.certain and event.background and never_ends(launch):
            holders.append(launch)
    return None


def _overlaps(step: Step) -> bool:
    return step.request.open or bool(step.request.among("overlap", "jobid", "immediate"))


def _takes_whole_nodes(step: Step) -> bool:
    """Unless an option says otherwise, a step takes all of the job's CPUs on its nodes."""
    return not step.request.among("exact", "exclusive", "cpus-per-task")


def _lacks_room(job: Job, step: Step, held: list[Step]) -> bool:
    in_the_way = [one for one in held if _takes_whole_nodes(one) or _takes_whole_nodes(step)]
    if any(_is_the_same_node(step, one) for one in in_the_way):
        return True
    # Steps that take only a part may all be on the same nodes.
    apart = sum(one.nodes or 1 for one in in_the_way if _takes_whole_nodes(one))
    taken = max([apart, *(one.nodes or 1 for one in in_the_way)])
    nodes = job.allocation.nodes or (1 if job.allocation.tasks == 1 else None)
    if nodes and taken and (step.nodes or 1) > nodes - taken:
        return True
    asked = (product(one.tasks, one.request.number("cpus-per-task")) for one in (step, *held))
    cpus = None if job.whole_nodes else cpus_of_job(job)
    return cpus is not None and sum(count or 0 for count in asked) > cpus


def _is_the_same_node(one: Step, other: Step) -> bool:
    first, second = (step.request.given.get("nodelist") for step in (one, other))
    if not (first and second and first.value and second.value):
        return False
    return first.value.same(second.value)


def endless_wait(job: Job) -> EndlessWait | None:
    """A `wait` for all of the shell's children, one of which outlives the job's work."""
    waits = (call for call in calls_of(job, "wait") if call.certain and not call.argv[1:])
    for wait in (call for call in waits if is_at_the_top(job, call)):
        work = [one for one in job.launches if job.position(one) < wait.events_before]
        servers = [one for one in work if one.certain and never_ends(one)]
        # Beside a server, any other program may be its gateway or its user interface.
        trainers = [one for one in work if one.launcher or ray_trainer(job, one)]
        started: list[tuple[int, Launch | Command, list[Launch]]]
        started = [(job.position(one), one, trainers) for one in servers]
        others = [] if servers else work
        started += [(one.events_before, one, others) for one in endless_monitors(job)]
        for position, endless, ending in started:
            word = endless.argv[0]
            is_a_child = position < wait.events_before and word.written in _in_the_background(job)
            ends = [one for one in ending if job.position(one) >= position]
            if is_a_child and ends and not _may_be_stopped(job, position, wait.events_before):
                return EndlessWait(wait, endless.name, word, ends[-1])
    return None


def _in_the_background(job: Job) -> list[Text]:
    """The words of the script's own lines that end in `&`."""
    lines = (one for one in job.tree.statements if isinstance(one, tree.Subshell))
    commands = (one.body for one in lines if one.background and isinstance(one.body, tree.Simple))
    return [word.source for command in commands for word in command.words]
