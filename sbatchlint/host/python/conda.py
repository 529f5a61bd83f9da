"""Finds a conda, mamba or micromamba environment by its name."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sbatchlint.host.disk import Disk

_RC_NAMES = (".condarc", "condarc", ".mambarc")
_RC_FOLDERS = ("/etc/conda", "/var/lib/conda", "~/.config/conda", "~/.conda", "~/.mamba", "~")


class Lookup(NamedTuple):
    """With no `folder`, the environment is missing if `is_sure`, and unknown otherwise."""

    folder: str | None
    is_sure: bool
    others: list[str]  # These are the names of the environments that there are.


def root_of(path: str) -> str:
    """The installation that holds a file such as bin/conda or etc/profile.d/conda.sh."""
    folder = os.path.dirname(path)
    if folder.endswith("/etc/profile.d"):
        return folder.removesuffix("/etc/profile.d")
    return os.path.dirname(folder)


def inherited_roots(variables: Mapping[str, str]) -> list[str]:
    """The installations that the submitting shell has set up."""
    roots = [variables.get("MAMBA_ROOT_PREFIX"), variables.get("CONDA_ROOT")]
    if program := variables.get("CONDA_EXE"):
        roots.append(root_of(program))
    return [root for root in roots if root]


def find_environment(
    name: str, roots: list[str], disk: Disk, variables: Mapping[str, str]
) -> Lookup:
    """`roots` are the installations of which the job may be using one."""
    if name in ("base", "root"):
        only_root = roots[0] if len(set(roots)) == 1 else None
        return Lookup(only_root, is_sure=False, others=[])
    places = list(dict.fromkeys(_places(roots, disk, variables)))
    is_sure = bool(roots) and None not in places
    folders = list(_registered(disk, variables))
    for place in filter(None, places):
        names = disk.names(place)
        is_sure &= names is not None
        folders += [os.path.join(place, entry) for entry in names or () if entry[0] != "."]
    named = {disk.real_path(folder) for folder in folders if os.path.basename(folder) == name}
    if named:
        is_clear = is_sure and len(named) == 1
        return Lookup(named.pop() if is_clear else None, is_sure=False, others=[])
    return Lookup(None, is_sure, sorted({os.path.basename(folder) for folder in folders}))


def _places(roots: list[str], disk: Disk, variables: Mapping[str, str]) -> Iterator[str | None]:
    """The folders that hold named environments. None is one that is not known."""
    stated = [
        place
        for name in ("CONDA_ENVS_PATH", "CONDA_ENVS_DIRS", "MAMBA_ENVS_DIRS")
        for place in variables.get(name, "").split(":")
        if place
    ]
    for place in (*stated, *(f"{root}/envs" for root in roots), "~/.conda/envs"):
        yield _expanded(place, variables)
    for path in _settings_files(roots, disk, variables):
        for configured in _configured_places(disk.text(path)):
            yield configured and _expanded(configured, variables)


def _settings_files(roots: list[str], disk: Disk, variables: Mapping[str, str]) -> Iterable[str]:
    paths = [variables.get("CONDARC", ""), variables.get("MAMBARC", "")]
    others = [variables.get("CONDA_PREFIX"), "$XDG_CONFIG_HOME/conda"]
    for written in filter(None, (*_RC_FOLDERS, *roots, *others)):
        if folder := _expanded(written, variables):
            paths += [f"{folder}/{name}" for name in _RC_NAMES]
            paths += [f"{folder}/condarc.d/{n}" for n in disk.names(f"{folder}/condarc.d") or ()]
    return [path for path in paths if path and not disk.is_absent(path)]


def _configured_places(settings: str | None) -> list[str | None]:
    if settings is None:
        return [None]
    if "envs_" not in settings:
        return []
    import yaml

    try:
        data = yaml.safe_load(settings)
        return [str(place) for key in ("envs_dirs", "envs_path") for place in data.get(key) or ()]
    except (yaml.YAMLError, AttributeError, TypeError):
        return [None]


def _registered(disk: Disk, variables: Mapping[str, str]) -> list[str]:
    """conda notes each environment that it makes, wherever that is."""
    listing = disk.text(f"{variables.get('HOME', '')}/.conda/environments.txt") or ""
    return [line for line in listing.splitlines() if line.startswith("/") and disk.is_folder(line)]


def _expanded(path: str, variables: Mapping[str, str]) -> str | None:
    from string import Template

    if path == "~" or path.startswith("~/"):
        path = "${HOME}" + path[1:]
    expanded = Template(path).safe_substitute(variables)
    return expanded if expanded.startswith("/") and "$" not in expanded else None
