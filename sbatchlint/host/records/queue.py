"""The pending and running jobs, read with a bounded load on the controller."""

import contextlib
import os
import re
import time
from collections.abc import Sequence

from sbatchlint.core.errors import SbatchlintError
from sbatchlint.host import limits
from sbatchlint.host.commands import output_of
from sbatchlint.host.records import accounting
from sbatchlint.host.records.recorded import Record
from sbatchlint.host.records.status import owner_of
from sbatchlint.host.records.stored import StoredJob, records_in, script_in_the_controller

_REFUSAL = r"(?i)invalid user id|permission"  # Slurm 22.05 says the first.
_IDS_IN_A_QUERY = 1_000
_FAILURES_TO_GIVE_UP = 3  # A controller that is in trouble is not asked again and again.


class JobQueue:
    """One call lists the jobs, and one more for each gives its script."""

    def __init__(self, partitions: Sequence[str], users: Sequence[str], notes: list[str]) -> None:
        shown = output_of(("scontrol", "--all", "show", "job"), limits.QUEUE_SECONDS)
        self._records: dict[str, Record] = {}
        for record in records_in(shown):
            if _is_wanted(record, partitions, users):
                self._records.setdefault(record.get("ArrayJobId") or record["JobId"], record)
        self.numbers = sorted(self._records, key=int)[: limits.QUEUE_JOBS]
        if left_out := len(self._records) - len(self.numbers):
            notes.append(f"{left_out} later jobs are left out; choose a --partition or a --user")
        self._may_read_others = True
        self._last_call = 0.0
        self._failures: list[SbatchlintError] = []  # since the last answer
        self._add_submit_lines()

    def _add_submit_lines(self) -> None:
        """scontrol shows the command line only from Slurm 25.11."""
        ids = {self._records[number]["JobId"]: self._records[number] for number in self.numbers}
        with contextlib.suppress(SbatchlintError):
            for start in range(0, len(ids), _IDS_IN_A_QUERY):
                some = ",".join([*ids][start : start + _IDS_IN_A_QUERY])
                for row in accounting.rows("--allocations", "--jobs", some):
                    ids.get(row["JobIDRaw"], {}).setdefault("SubmitLine", row["SubmitLine"])

    def job(self, number: str) -> StoredJob | None:
        """None if it has ended meanwhile, or if its script is not for this user to read."""
        record = self._records[number]
        is_own = owner_of(record)[1] == os.getuid()
        if not (is_own or self._may_read_others):
            return None
        if len(self._failures) >= _FAILURES_TO_GIVE_UP:
            raise self._failures[-1]
        time.sleep(max(0, self._last_call + 1 / limits.QUEUE_CALLS - time.monotonic()))
        self._last_call = time.monotonic()
        try:
            script = script_in_the_controller(record["JobId"])
        except SbatchlintError as error:
            if re.search(_REFUSAL, str(error)):
                # Only an operator may read another user's script, so one refusal stands for all.
                self._may_read_others = False
            elif "invalid job id" not in str(error).lower():
                self._failures.append(error)
                raise
            return None
        self._failures.clear()
        return StoredJob(number, record, None, script)


def _is_wanted(record: Record, partitions: Sequence[str], users: Sequence[str]) -> bool:
    is_in_the_queue = record.get("JobState") in ("PENDING", "RUNNING")
    has_a_script = record.get("BatchFlag", "0") != "0" and record.get("HetJobOffset", "0") == "0"
    has_an_id = (record.get("ArrayJobId") or record.get("JobId", "")).isdecimal()
    is_there = not partitions or set(partitions) & set(record.get("Partition", "").split(","))
    is_theirs = not users or set(users) & set(map(str, owner_of(record)))
    return bool(is_in_the_queue and has_a_script and has_an_id and is_there and is_theirs)
