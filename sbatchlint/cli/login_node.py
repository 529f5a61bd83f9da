"""`--here`, `--job` and `--queue`, as `check` and `plan` have them."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from sbatchlint.analysis.plan import make_plan
from sbatchlint.core.diagnostic import JobStatus
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.engine.examination import Examination
from sbatchlint.engine.linter import FileReport, RunMode
from sbatchlint.engine.login_node import LoginNodeResolver
from sbatchlint.engine.runner import Target, check_target
from sbatchlint.engine.settings.resolver import Options
from sbatchlint.host.node import LoginNode, Submitted
from sbatchlint.host.records.queue import JobQueue
from sbatchlint.host.records.status import has_failed, log_end, status_of, with_log
from sbatchlint.host.records.stored import StoredJob, require_a_job_id, stored_job


class StoredJobs:
    """Each is fetched when its turn comes, and has a folder and options of its own."""

    def __init__(self, options: Options, node: LoginNode, numbers: Sequence[str]) -> None:
        for number in numbers:
            require_a_job_id(number)
        self.numbers = list(dict.fromkeys(numbers))
        self._options, self._node = options, node
        self._fetch: Callable[[str], StoredJob | None] = stored_job

    def take_the_queue(self, partitions: Sequence[str], users: Sequence[str]) -> None:
        queue = JobQueue(partitions, users, self._node.notes)
        self.numbers, self._fetch = queue.numbers, queue.job

    def script_of(self, number: str) -> tuple[Target, LoginNodeResolver]:
        stored = stored_job(number)
        if isinstance(stored.script, SbatchlintError):
            raise stored.script
        return _target(stored), self._resolver(stored)

    def reports(self, mode: RunMode) -> Iterator[FileReport | None]:
        left_out = 0
        for number in self.numbers:
            try:
                stored = self._fetch(number)
            except SbatchlintError as error:
                yield FileReport(f"<job {number}>", was_read=False, errors=[str(error)])
                continue
            left_out += stored is None
            yield stored and self._report(stored, mode)
        if left_out:
            self._node.notes.append(
                f"{left_out} left out: they have ended, or are not yours to read"
            )

    def _resolver(self, stored: StoredJob) -> LoginNodeResolver:
        folder = stored.record.get("WorkDir") or self._node.folder
        node = self._node.for_a_past_job(folder, Submitted(stored.arguments, is_past=True))
        options = replace(self._options, sbatch_args=shlex.join(stored.options))
        return LoginNodeResolver(options, node)

    def _report(self, stored: StoredJob, mode: RunMode) -> FileReport:
        report, status = self._checked(stored, mode)
        wants_a_log = isinstance(stored.script, SbatchlintError) and has_failed(stored.record)
        if wants_a_log and (script := stored.script_on_disk(self._node.disk)):
            # It may still be another file, so it serves only to find the log and to star it.
            _, told = self._checked(stored._replace(script=script), mode)
            status = told._replace(idle_gpu_hours=None, script_line=None, script_code=None)
        report.status = status
        return report

    def _checked(self, stored: StoredJob, mode: RunMode) -> tuple[FileReport, JobStatus]:
        """Unless the script is checked in full, its secrets are unknown and its log is left out."""
        target, resolver, status = _target(stored), self._resolver(stored), _status(stored)

        def add_status(report: FileReport, examination: Examination) -> None:
            report.status = _with_what_the_script_tells(status, stored, examination, resolver.node)

        report = check_target(target, resolver, mode, add_status)
        assert report is not None  # Only a file that was not named can be passed over.
        return report, report.status or status


def _status(stored: StoredJob) -> JobStatus:
    index = stored.record.get("ArrayTaskId", "")
    task = int(index) if stored.tasks and index.isdecimal() else None
    status = status_of(stored.number, stored.record, stored.run)
    return status._replace(task=task, tasks=stored.tasks)


def _target(stored: StoredJob) -> Target:
    path, script = f"<job {stored.number}>", stored.script
    if isinstance(script, SbatchlintError):
        return Target(path, error=str(script))
    return Target(path, data=os.fsencode(script))


def _with_what_the_script_tells(
    status: JobStatus, stored: StoredJob, examination: Examination, node: LoginNode
) -> JobStatus:
    """That is its idle GPUs, where its log is, and which of the log's words are its secrets."""
    job = next((job for job in examination.usual_scripts if job.is_job), None)
    if job and job.allocation.gpus_per_node:
        idle = make_plan(job, examination.redactor()).idle_gpu_hours
        status = status._replace(idle_gpu_hours=idle)
    pattern = (job.request.text("error") or job.request.text("output")) if job else None
    if log := log_end(stored.record, pattern, node.disk):
        examination.sources.add("<sbatch>", stored.as_submitted)  # It may hold secrets too.
        redact = examination.redactor()
        status = with_log(status, log, redact)
        if status.script_line and status.script_line <= examination.main.chars.count("\n") + 1:
            code = redact.line(examination.main, status.script_line)
            return status._replace(script_code=code.strip())
    return status._replace(script_line=None)
