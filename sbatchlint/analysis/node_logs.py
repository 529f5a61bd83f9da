"""Whether Slurm will be able to open a job's logs."""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from sbatchlint.analysis.on_node import is_submitted_by_a_script, node_of
from sbatchlint.analysis.requests import log_options
from sbatchlint.host.disk import State
from sbatchlint.host.reach import Reach
from sbatchlint.job.model import Job
from sbatchlint.slurm.getopt import OptionUse

MAKES_LOG_FOLDERS = "23.02"  # From this release on, Slurm makes a log's folder if it can.


class LogFault(Enum):
    NO_FOLDER = auto()
    UNWRITABLE = auto()
    IS_A_FOLDER = auto()


class Log(NamedTuple):
    fault: LogFault
    option: OptionUse | None  # This is None for the default log, slurm-%j.out.
    folder: str  # This is spelt as in the option.
    reach: Reach


def log_faults(job: Job) -> Iterator[Log]:
    node, chosen = node_of(job), job.request.text("chdir")
    if is_submitted_by_a_script(job) or ("chdir" in job.request and not chosen):
        return
    start = os.path.join(node.folder, chosen or "")
    if not node.disk.is_folder(start):
        return
    logs: list[tuple[OptionUse | None, str]] = [(o, o.chars) for o in log_options(job)]
    if "output" not in job.request and not job.request.open:
        logs.append((None, "slurm-%j.out"))
    seen = set()
    for option, pattern in logs:
        name = _with_known_parts(job, pattern)
        folder = os.path.dirname(name) or "."
        if folder not in seen and (found := _fault(job, os.path.join(start, name))):
            seen.add(folder)
            yield Log(found[0], option, folder, found[1])


def _with_known_parts(job: Job, pattern: str) -> str:
    known = {"%u": node_of(job).inherited.get("USER"), "%x": job.request.text("job-name")}
    return re.sub("%.", lambda match: known.get(match[0]) or match[0], pattern)


def _fault(job: Job, path: str) -> tuple[LogFault, Reach] | None:
    node, folder = node_of(job), os.path.dirname(path)
    if node.disk.is_folder(path):
        return _unless_unknown(LogFault.IS_A_FOLDER, node.view.reach(path))
    if node.disk.entry(path).state is State.UNKNOWN:
        return None  # It is a device, such as /dev/null.
    if node.disk.is_absent(folder):
        return _without_its_folder(job, folder)
    entry = node.disk.entry(path if node.disk.is_file(path) else folder)
    if node.knows_environment and entry.state is not State.UNKNOWN and not entry.writable:
        return _unless_unknown(LogFault.UNWRITABLE, node.view.reach(folder))
    return None


def _without_its_folder(job: Job, folder: str) -> tuple[LogFault, Reach] | None:
    node = node_of(job)
    absence = node.view.absence(folder)
    # A folder that is named after a node or an array's index may have been made for each of them.
    is_unknown_name = "%" in absence.name and not re.search("%[0-9]*[jJA]", absence.name)
    if is_unknown_name or job.request.among("dependency", "begin", "hold"):
        return None
    if job.versions[0] < MAKES_LOG_FOLDERS:
        return _unless_unknown(LogFault.NO_FOLDER, absence.reach)
    if node.knows_environment and not node.disk.entry(absence.folder).writable:
        return _unless_unknown(LogFault.UNWRITABLE, absence.reach)
    return None


def _unless_unknown(fault: LogFault, reach: Reach) -> tuple[LogFault, Reach] | None:
    return None if reach is Reach.UNKNOWN else (fault, reach)
