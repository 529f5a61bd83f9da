"""Jobs as Slurm has stored them: in the controller while that holds them, else in accounting."""

import os
import re
from collections import Counter
from typing import NamedTuple

from sbatchlint.core.errors import SbatchlintError
from sbatchlint.host import limits
from sbatchlint.host.commands import output_of
from sbatchlint.host.disk import Disk
from sbatchlint.host.records import accounting
from sbatchlint.host.records.accounting import Row, Run
from sbatchlint.host.records.recorded import Record, differing_options
from sbatchlint.host.records.status import has_failed, owner_of, time_of
from sbatchlint.host.sbatch.command_line import SbatchCommandLine

_WHOLE_LINES = ("Command", "SubmitLine", "WorkDir", "StdErr", "StdIn", "StdOut", "Comment")
# sacct's name for a field, and scontrol's.
_NAMES = {
    "JobIDRaw": "JobId", "JobName": "JobName", "Partition": "Partition", "State": "JobState",
    "TimelimitRaw": "TimeLimit", "WorkDir": "WorkDir", "SubmitLine": "SubmitLine",
    "ExitCode": "ExitCode", "Submit": "SubmitTime", "End": "EndTime", "Account": "Account",
    "QOS": "QOS",
}  # fmt: skip


class StoredJob(NamedTuple):
    number: str
    record: Record
    run: Run | None  # Only accounting knows what it has used.
    script: str | SbatchlintError  # or why that cannot be had
    tasks: dict[str, int] | None = None  # Of a whole array, how many have come to each state.

    @property
    def as_submitted(self) -> str:
        """The command line, as far as Slurm shows it."""
        return f"{self.record.get('SubmitLine', '')}\n{self.record.get('Command', '')}"

    def script_on_disk(self, disk: Disk) -> str | None:
        """What its command line wraps, or the file that it names unless that has been edited."""
        line, (_, user_id) = self._command_line, owner_of(self.record)
        if line is None or user_id is None:
            return None
        if line.script is None:
            wrapped = self.record["SubmitLine"].partition(" --wrap")[2]
            return line._replace(wrapped=wrapped[1:]).wrapped_script if wrapped else None
        path = os.path.join(self.record.get("WorkDir", "/"), line.script)
        file = disk.last_lines(path, limits.FILE_BYTES, user_id)
        submitted = time_of(self.record, "SubmitTime")  # It is in whole seconds.
        return file.chars if file and submitted and int(file.written_at) <= submitted else None

    @property
    def options(self) -> list[str]:
        """With these on sbatch's command line, the script makes this job."""
        line = self._command_line
        given = line.options if line else []
        script = self.script if isinstance(self.script, str) else ""
        return [*given, *differing_options(self.record, script, given)]

    @property
    def arguments(self) -> list[str] | None:
        """The script's own. None is not known."""
        if line := self._command_line:
            return line.arguments
        script, *words = self.record.get("Command", "").split() or [""]
        is_a_whole_path = os.path.basename(script) == self.record.get("JobName")
        is_a_whole_path |= bool(re.search(r"\.\w+$", script))
        # Some releases leave the arguments out, so it tells nothing if there are none.
        return words if words and is_a_whole_path else None

    @property
    def _command_line(self) -> SbatchCommandLine | None:
        """A line that had a quoted blank cannot be trusted."""
        line = accounting.submitted_by(self.record.get("SubmitLine", ""))
        if line is None or line.has_mistakes or line.is_heterogeneous:
            return None
        # The rest of a quoted value would be taken for the script, and the script for its argument.
        names_a_file = not line.arguments or re.search(r"[./]", line.script or "")
        # If it names another script than the record does, such a blank has shifted its words.
        command = self.record.get("Command", "")
        is_shifted = command.startswith("/") and os.path.basename(line.script or "") not in command
        return line if names_a_file and not is_shifted else None


def require_a_job_id(number: str) -> None:
    if not re.fullmatch(r"[0-9]{1,10}(?:[_+][0-9]{1,10})?", number):
        raise SbatchlintError(f"--job: {number!r} is not a job ID, such as 1234 or 1234_7")


def stored_job(number: str) -> StoredJob:
    """One task stands for a whole array: the first that has failed, if any has."""
    records, rows = _records_and_rows(number)
    known: dict[str, Record] = {}  # by JobId. The controller's word wins.
    for record in (*(record_of(row) for row in rows if "." not in row["JobID"]), *records):
        known[record["JobId"]] = known.get(record["JobId"], {}) | record
    of_the_array = (record for record in known.values() if record.get("ArrayJobId") == number)
    tasks = sorted(filter(_is_a_started_task, of_the_array), key=lambda t: int(t["ArrayTaskId"]))
    first = known[records[0]["JobId"]] if records else next(iter(known.values()))
    chosen = next(filter(has_failed, tasks), first)
    names = (row["JobID"] for row in rows if row["JobIDRaw"] == chosen["JobId"])
    run = {run.number: run for run in accounting.runs_in(rows)}.get(next(names, ""))
    states = Counter(task.get("JobState", "").partition(" ")[0] for task in tasks)
    script = _script(number, records[0] if records else {})
    return StoredJob(number, chosen, run, script, dict(states) or None)


def _is_a_started_task(record: Record) -> bool:
    """Those that have not started may share one record."""
    has_one_index = re.fullmatch(r"[0-9]{1,10}", record.get("ArrayTaskId", ""))
    return bool(has_one_index) and record.get("JobState") != "PENDING"


def _records_and_rows(number: str) -> tuple[list[Record], list[Row]]:
    """What the controller, and what accounting, has of a job."""
    reasons: list[SbatchlintError] = []
    records, rows = list[Record](), list[Row]()
    try:
        records = records_in(_ask("scontrol", "show", "job", number))
    except SbatchlintError as error:
        reasons.append(error)
    is_one_job = records and records[0].get("ArrayJobId") != number
    try:
        rows = accounting.rows("--jobs", records[0]["JobId"] if is_one_job else number)
    except SbatchlintError as error:
        reasons.append(error)
    if not records and all("." in row["JobID"] for row in rows):
        said = "; ".join(map(str, reasons)) + ("" if reasons[1:] else "; sacct does not know it")
        raise SbatchlintError(f"job {number} cannot be read: {said}")
    return records, rows


def _script(number: str, record: Record) -> str | SbatchlintError:
    reasons: list[str] = []
    for source in (script_in_the_controller, _script_in_accounting)[not record :]:
        try:
            return source(record.get("JobId", number))
        except SbatchlintError as error:
            reasons.append(str(error))
    return SbatchlintError(f"job {number} cannot be read: {'; '.join(reasons)}")


def _ask(*command: str) -> str:
    return output_of(command, limits.COMMAND_SECONDS)


def records_in(shown: str) -> list[Record]:
    """Those in the output of `scontrol show job`. An array or a heterogeneous job has several."""
    records = map(record_in, re.split(r"\n\s*\n(?=JobId=)", shown))
    return [record for record in records if "JobId" in record]


def record_in(shown: str) -> Record:
    record: Record = {}
    for line in map(str.strip, shown.split("\n")):
        key, _, value = line.partition("=")
        line, named, name = line.partition(" JobName=")  # It ends its line, and may hold anything.
        pairs = [(key, value)] if key in _WHOLE_LINES else re.findall(r"([^\s=]+)=(\S*)", line)
        record = dict(pairs) | ({"JobName": name} if named else {}) | record
    return record


def record_of(row: Row) -> Record:
    array, _, task = row["JobID"].partition("_")
    of_a_task = {"ArrayJobId": array, "ArrayTaskId": task} if task.isdecimal() else {}
    user = {"UserId": f"{row['User']}({row['UID']})"}
    return {ours: row[theirs] for theirs, ours in _NAMES.items()} | user | of_a_task


def script_in_the_controller(number: str) -> str:
    command = ("scontrol", "write", "batch_script", number, "-")
    return output_of(command, limits.COMMAND_SECONDS, needs_output=True)  # A refusal ends with 0.


def _script_in_accounting(number: str) -> str:
    printed = _ask("sacct", "--jobs", number, "--batch-script")
    scripts = re.split(r"(?m)^Batch Script for \S+\n-{20,}\n", printed)
    script = next((one for one in scripts if one.strip() not in ("", "NONE")), None)
    if script is None:
        raise SbatchlintError(
            "sacct has no script for it; Slurm keeps one with AccountingStoreFlags=job_script"
        )
    return script
