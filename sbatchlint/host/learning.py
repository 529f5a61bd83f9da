"""The profile of the cluster that this node belongs to, learnt from Slurm and kept for a day."""

import contextlib
import os
import time
import zlib
from collections.abc import Mapping

from sbatchlint.cluster.loading import parse_profile
from sbatchlint.cluster.profile import Profile
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.version import __version__
from sbatchlint.host import limits
from sbatchlint.host.disk import Disk

_LARGEST = 10_000_000  # bytes
_NO_ANSWER = "# Slurm did not answer."


def learnt_profile(disk: Disk, variables: Mapping[str, str], notes: list[str]) -> Profile | None:
    """`notes` gets a line for each thing that could not be learnt or kept."""
    path = cache_path(variables)
    kept = _kept(disk, path) if path else ""
    if kept == _NO_ANSWER:
        notes.append("the cluster's nodes and limits are unknown: Slurm did not answer just now")
        return None
    with contextlib.suppress(SbatchlintError):  # An absent or damaged file is written again.
        return parse_profile(kept, "cluster")
    left_out, start = list[str](), time.monotonic()
    try:
        chars = _ask_slurm(left_out)
        profile = parse_profile(chars, "cluster")
    except SbatchlintError as error:
        notes.append(f"the cluster's nodes and limits are unknown: {error}")
        if path and time.monotonic() - start >= limits.COMMAND_SECONDS:
            _keep(disk, path, _NO_ANSWER, limits.RETRY_SECONDS)  # The next job need not wait too.
        return None
    notes += (f"the cluster's profile is partial: {what}" for what in left_out)
    seconds = limits.RETRY_SECONDS if left_out else limits.PROFILE_SECONDS
    if path and not _keep(disk, path, chars, seconds):
        notes.append(f"the cluster's profile cannot be kept in {path}, so Slurm is asked each time")
    return profile


def cache_path(variables: Mapping[str, str]) -> str | None:
    """Clusters may share a home folder, so each login node and slurm.conf has a file of its own."""
    home = variables.get("HOME")
    folder = variables.get("XDG_CACHE_HOME") or (home and os.path.join(home, ".cache"))
    if not folder:
        return None
    selectors = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS")
    key = repr([__version__, *(variables.get(name) for name in selectors)])
    name = f"{os.uname().nodename}-{zlib.crc32(key.encode()):08x}.toml"
    return os.path.join(folder, "sbatchlint", name)


def _keep(disk: Disk, path: str, chars: str, seconds: int) -> bool:
    return disk.replace(path, f"# expires {int(time.time()) + seconds}\n{chars}")


def _kept(disk: Disk, path: str) -> str:
    """Nothing once it has expired."""
    first_line, _, chars = (disk.text(path, most=_LARGEST) or "").partition("\n")
    expires = first_line.removeprefix("# expires ")
    return chars if expires.isdecimal() and float(expires) >= time.time() else ""


def _ask_slurm(left_out: list[str]) -> str:
    from sbatchlint.cluster.importing.inventory import Inventory
    from sbatchlint.cluster.importing.writing import to_toml
    from sbatchlint.host.querying import ask_slurm

    inventory = Inventory()
    ask_slurm(inventory, limits.COMMAND_SECONDS, left_out.append)
    return to_toml(inventory)
