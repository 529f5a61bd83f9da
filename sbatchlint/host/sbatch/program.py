"""Finds the real sbatch, and the environment that it would have had without sbatchlint."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping

from sbatchlint.host.disk import Disk
from sbatchlint.host.sbatch import reentry

SBATCH_VARIABLE = "SBATCHLINT_SBATCH"


def callers_environment() -> dict[str, str]:
    """A job inherits this, so it must be free of what has been added on the way to us.

    In the C locale, Python sets LC_CTYPE for itself. The kernel still has what it was given.
    """
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = [os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0")]
        variables = {name: value for name, _, value in entries if name}
    except OSError:
        variables = dict(os.environ)
    if "SHELLOPTS" in variables:  # A wrapper's `bash -p` adds this, and the job would obey it.
        variables["SHELLOPTS"] = variables["SHELLOPTS"].replace(":privileged", "")
    return _without_the_bundlers(variables) if getattr(sys, "frozen", False) else variables


def _without_the_bundlers(variables: dict[str, str]) -> dict[str, str]:
    """PyInstaller points LD_LIBRARY_PATH at its own libraries, and keeps the former value."""
    kept = {name: value for name, value in variables.items() if not name.startswith("_PYI_")}
    kept.pop("LD_LIBRARY_PATH", None)
    if "LD_LIBRARY_PATH_ORIG" in kept:
        kept["LD_LIBRARY_PATH"] = kept.pop("LD_LIBRARY_PATH_ORIG")
    return kept


def find_sbatch(disk: Disk, variables: Mapping[str, str]) -> str | None:
    """The first that is not known to lead back to sbatchlint.

    It is marked as called, so that the next is taken if it leads back all the same. Where there is
    no next, it gets one more call: a site's wrapper may be the only way to Slurm, and call itself.
    """
    called = list(reentry.called_already().values())
    for earlier_calls in (0, 1):
        for path in _candidates(disk, variables):
            if called.count(disk.real_path(path)) + _plainly_calls_us(disk, path) == earlier_calls:
                reentry.mark_as_called(path)
                return path
    return None


def _candidates(disk: Disk, variables: Mapping[str, str]) -> Iterator[str]:
    if stated := variables.get(SBATCH_VARIABLE):
        yield os.path.abspath(stated if os.sep in stated else shutil.which(stated) or stated)
    for folder in os.get_exec_path(variables):
        path = os.path.abspath(os.path.join(folder, "sbatch"))
        if disk.is_file(path) and disk.entry(path).runnable:
            yield path


def _plainly_calls_us(disk: Disk, path: str) -> bool:
    """Such a wrapper has most likely just run, and whatever else it does should be done once."""
    chars = disk.text(path, most=20_000) or ""
    return bool(re.search(r"(?m)^[^#\n]*(?i:sbatchlint)[^#\n]*\s--submit\b", chars))
