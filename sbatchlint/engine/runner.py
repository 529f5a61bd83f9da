"""Lints many files, on several cores when that pays, and reports them in a fixed order."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from sbatchlint.checkout.changes import Commit, WatchedCheckout
from sbatchlint.checkout.tree import Checkout, sharing
from sbatchlint.cluster.outside import leaves_the_project
from sbatchlint.core import limits
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.source import decode, encode, read_bytes, require_within
from sbatchlint.engine.discovery import seems_to_hold_jobs, walk, worth_reading
from sbatchlint.engine.fixes.diffs import unified_diff
from sbatchlint.engine.fixes.fixing import fix_text
from sbatchlint.engine.fixes.writing import write_file
from sbatchlint.engine.linter import STDIN, Addition, FileReport, RunMode, lint
from sbatchlint.engine.settings.resolver import Resolver
from sbatchlint.job.documents import holds_jobs
from sbatchlint.job.embedded.holders import is_manual, is_python

_FILES_PER_WORKER = 40  # fewer do not pay for starting one
_MOST_WORKERS = 8  # a login node has many cores, and many users


class Target(NamedTuple):
    path: str
    named: bool = True  # else it is passed over unless it holds a job
    error: str = ""
    stdin: bool = False
    data: bytes | None = None  # The script is in no file: it is from Slurm, or on its way there.
    only_if_affected: bool = False  # It is passed over unless it reads what a commit changes.


def find_targets(
    paths: Iterable[str], resolver: Resolver, discover: bool = False, stdin_name: str | None = None
) -> list[Target]:
    """With `discover`, named files are treated like those found in a folder."""
    targets: dict[str, Target] = {}
    for path in paths:
        if path == "-":
            targets[path] = Target(stdin_name or STDIN, stdin=True)
        elif discover and _is_a_way_out(path):
            continue
        elif os.path.isdir(path):
            for found in walk(path, resolver.excludes):
                if isinstance(found, str):
                    targets.setdefault(os.path.abspath(found), Target(found, named=False))
                else:
                    targets.setdefault(str(found), Target(path, error=str(found)))
        elif not (discover and resolver.excludes(path)):
            targets[os.path.abspath(path)] = Target(path, named=not discover)
    return list(targets.values())


def _is_a_way_out(path: str) -> bool:
    """Whether the path, or a folder on the way to it, is a link out of the project."""
    is_below_here = os.path.abspath(path).startswith(os.path.join(os.getcwd(), ""))
    if is_below_here:
        return leaves_the_project(path, ".")
    return os.path.islink(path) and leaves_the_project(path, os.path.dirname(path))


def read_target(target: Target) -> bytes:
    if target.data is not None:
        return target.data
    if not target.stdin:
        return read_bytes(target.path)
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1) if sys.stdin else b""
    require_within(limits.FILE_BYTES, data)
    return data


def check_target(
    target: Target, resolver: Resolver, mode: RunMode, add: Addition | None = None
) -> FileReport | None:
    """A file that cannot be read is a report with an error. A bad configuration is raised."""
    path = target.path
    if target.error:
        return FileReport(path, was_read=False, errors=[target.error])
    is_wanted = target.named or resolver.reads_manual(path)
    if not is_wanted and not worth_reading(path):
        return None
    try:
        data = read_target(target)
        chars, encoding = decode(data)
    except SbatchlintError as error:
        expected = is_wanted or seems_to_hold_jobs(path)
        return FileReport(path, was_read=False, errors=[f"{path}: {error}"]) if expected else None
    if not (is_wanted or holds_jobs(path, chars)):
        return None
    settings = resolver.settings(path, chars)
    lint_text = partial(lint, path, settings=settings, encoding=encoding, mode=mode, add=add)
    report = _fixed(target, data, lint_text, mode) if mode.write or mode.diff else lint_text(chars)
    report.was_named = target.named
    may_be_passed_over = not target.named and (is_manual(path) or is_python(path))
    return None if may_be_passed_over and not (report.jobs or report.errors) else report


def _fixed(
    target: Target, data: bytes, lint_text: Callable[[str], FileReport], mode: RunMode
) -> FileReport:
    chars, encoding = decode(data)
    mended, report = fix_text(chars, lint_text, mode.unsafe)
    if mode.diff:
        report.diff = unified_diff(target.path, chars, mended)
    elif target.stdin:
        report.new_data = encode(mended, encoding)
    elif mended != chars:
        try:
            if encode(chars, encoding) != data:  # Python would turn its byte order around.
                raise SbatchlintError(f"{target.path}: not written: save it as UTF-8 first")
            write_file(target.path, encode(mended, encoding), expected=data)
        except SbatchlintError as error:
            report = lint_text(chars)
            report.fixable.clear()
            report.errors.append(str(error))
    return report


def run(
    targets: list[Target],
    resolver: Resolver,
    mode: RunMode,
    jobs: int | None = None,
    commit: Commit | None = None,
) -> Iterator[FileReport | None]:
    """One item for each target, in order: None if it holds no job."""
    check = partial(_check_in_run, resolver, mode, commit, {})
    workers = min(jobs or min(_cores(), _MOST_WORKERS), len(targets) // _FILES_PER_WORKER)
    if workers < 2 or any(target.stdin for target in targets):
        return map(check, targets)
    from sbatchlint.engine.workers import map_in_processes

    return map_in_processes(check, targets, workers)


def _check_in_run(
    resolver: Resolver,
    mode: RunMode,
    commit: Commit | None,
    checkouts: dict[str, Checkout],
    target: Target,
) -> FileReport | None:
    """The targets of one process share what has been read of their projects."""
    if checkouts:  # The last file's garbage is quickest to find while it is in the CPU's cache.
        gc.collect(0)
    watched = checkouts.setdefault(commit.root, WatchedCheckout(commit)) if commit else None
    with _collector_paused(), sharing(checkouts):
        if target.only_if_affected and isinstance(watched, WatchedCheckout):
            return _check_if_affected(target, resolver, mode, watched)
        return check_target(target, resolver, mode)


def _check_if_affected(
    target: Target, resolver: Resolver, mode: RunMode, checkout: WatchedCheckout
) -> FileReport | None:
    """It is never fixed, since the commit does not touch it."""
    checkout.has_met_a_change = False
    checkout.note_read(checkout.relative(os.path.realpath(target.path)) or "")
    report = check_target(target, resolver, mode._replace(write=False, diff=False))
    if report and mode.write:
        report.fixable.clear()
    return report if checkout.has_met_a_change else None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Most of a file's objects live until it is done, so a search for garbage would be wasted."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
