"""How jobs have fared, from `sacct`."""

import hashlib
import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sbatchlint.core.errors import SbatchlintError
from sbatchlint.host import limits
from sbatchlint.host.commands import output_of
from sbatchlint.host.disk import Disk
from sbatchlint.host.learning import cache_path
from sbatchlint.host.sbatch.command_line import SbatchCommandLine, read_command_line

_SEPARATOR = "\x1f"
# The one that may hold the separator comes last.
_FIELDS = (
    "JobID JobIDRaw UID User JobName Partition Account QOS State ExitCode Submit End "
    "ElapsedRaw TimelimitRaw ReqTRES AllocTRES TRESUsageInTot WorkDir SubmitLine"
).split()
_MEGABYTES = {"": 2**-20, "K": 2**-10, "M": 1, "G": 2**10, "T": 2**20}
_LARGEST = 20_000_000  # bytes of kept runs

Row = dict[str, str]  # The keys are sacct's.


class Run(NamedTuple):
    """One job, or one task of an array. None is not known."""

    number: str  # such as 1234 or 1234_7
    work: str  # This is the same for each run of a script with the same arguments and folder.
    partition: str
    state: str
    day: str  # on which it ended
    seconds: int
    minutes_asked: int | None
    asked: dict[str, int]  # in all: cpu, node, gres/gpu, gres/gpu:TYPE, and mem in MB
    cpus_given: int | None  # With whole nodes, these are more than it asked for.
    megabytes_used: int | None  # by the step that took most


def rows(*selection: str) -> list[Row]:
    """Those of jobs, each followed by those of its steps."""
    form = ("--noheader", "--noconvert", "--parsable2", f"--delimiter={_SEPARATOR}")
    command = ("sacct", *selection, *form, f"--format={','.join(_FIELDS)}")
    return rows_in(output_of(command, limits.COMMAND_SECONDS))


def rows_in(printed: str) -> list[Row]:
    cells = (line.split(_SEPARATOR, len(_FIELDS) - 1) for line in printed.split("\n"))
    return [dict(zip(_FIELDS, row, strict=True)) for row in cells if len(row) == len(_FIELDS)]


def runs_in(found: list[Row]) -> list[Run]:
    used: dict[str, int] = {}
    for row in found:
        number = row["JobID"].partition(".")[0]
        used[number] = max(used.get(number, 0), amounts(row["TRESUsageInTot"]).get("mem", 0))
    return [_run(row, used[row["JobID"]]) for row in found if "." not in row["JobID"]]


def _run(row: Row, megabytes: int) -> Run:
    line = submitted_by(row["SubmitLine"])
    return Run(
        number=row["JobID"],
        work=work_of(line, row["WorkDir"]) if line and line.script else "",
        partition=row["Partition"],
        state=row["State"].partition(" ")[0],  # It may be "CANCELLED by 1000".
        day=row["End"].partition("T")[0],
        seconds=_number(row["ElapsedRaw"]) or 0,
        minutes_asked=_number(row["TimelimitRaw"]),
        asked=amounts(row["ReqTRES"]),
        cpus_given=amounts(row["AllocTRES"]).get("cpu"),
        megabytes_used=megabytes or None,
    )


def _number(chars: str) -> int | None:
    return int(chars) if re.fullmatch(r"[0-9]{1,12}", chars) else None


def amounts(resources: str) -> dict[str, int]:
    """Of a list such as `cpu=4,mem=16G`. Memory is in MB, and in bytes where it has no unit."""
    found = re.findall(r"(?:^|,)([\w/:.-]+)=([0-9]{1,18}(?:\.[0-9]+)?)([KMGT]?)(?=,|$)", resources)
    return {
        name: round(float(number) * (_MEGABYTES[unit] if name == "mem" else 1))
        for name, number, unit in found
    }


def submitted_by(submit_line: str) -> SbatchCommandLine | None:
    """Slurm joins the words with blanks, so one that held a blank comes back as two."""
    program, *words = submit_line.partition(" --wrap")[0].split() or [""]
    return read_command_line(words) if os.path.basename(program) == "sbatch" else None


def work_of(line: SbatchCommandLine, folder: str) -> str:
    """A digest, since the arguments may hold a secret. A name or an `--export` counts as one."""
    script = os.path.normpath(os.path.join(folder, line.script or ""))
    words = " ".join(
        [folder, script, *line.arguments, line.exported or "", line.name or ""]
    ).split()
    return hashlib.sha256(os.fsencode("\0".join(words))).hexdigest()[:16]


def recent_runs(disk: Disk, variables: Mapping[str, str]) -> list[Run]:
    """The user's own that have ended, the oldest first. A burst of submissions shares one query."""
    profile = cache_path(variables)
    path = profile and profile.removesuffix(".toml") + "-runs.json"
    try:
        expires, kept = json.loads((path and disk.text(path, most=_LARGEST)) or "")
        if 0 < expires - time.time() <= limits.RUNS_SECONDS:
            return [Run(*run) for run in kept]
    except (ValueError, TypeError):
        pass  # It is absent or damaged, and is written again.

    def keep(runs: Sequence[Run]) -> None:
        if path:
            disk.replace(path, json.dumps([time.time() + limits.RUNS_SECONDS, runs]))

    keep([])  # Nobody else asks while this query is under way, or after it has failed.
    try:
        found = rows(f"--user={os.getuid()}", f"--starttime=now-{limits.RUNS_DAYS}days")
    except SbatchlintError:
        return []
    ended = [run for run in runs_in(found) if run.work and run.day[:1].isdigit()]
    keep(ended)
    return ended
