"""Finds modules by name in the folders of MODULEPATH."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sbatchlint.host.disk import Disk, State

_RC_FILES = (".modulerc.lua", ".modulerc", ".version")
_SYMBOLS = ("default", "latest", "loaded")  # These stand for whichever version there is.
_DEEPEST = 3  # levels of folders below a module's name


class Modulefile(NamedTuple):
    name: str  # This is the full name, such as gcc/12.2.
    path: str


class Found(NamedTuple):
    """The files that a name may stand for. If `is_all` is false, it may stand for others."""

    files: list[Modulefile]
    is_all: bool

    @property
    def is_surely_nothing(self) -> bool:
        return self.is_all and not self.files


class Tree:
    def __init__(self, disk: Disk, variables: Mapping[str, str]) -> None:
        self._disk = disk
        self._variables = variables

    def find(self, name: str, folders: list[str]) -> Found:
        name = name.removesuffix(".lua").rstrip("/")
        if re.search(r"[\s*?~+]$|[*?=~]|^[./]|@.*[:,]", name):
            return Found([], is_all=False)  # It is a path, a pattern, a range or a variant.
        parts = [part for part in re.split("[/@]", name) if part]
        if len(parts) > 1 and parts[-1] in _SYMBOLS:
            parts.pop()
        files: list[Modulefile] = []
        is_all = bool(parts)
        for folder in folders if parts else ():
            found = self._below(folder, "", parts)
            files += found.files
            is_all &= found.is_all
        if is_all and not files and self._may_be_an_alias(parts, folders):
            return Found([], is_all=False)
        return Found(files, is_all)

    def packages(self, folders: list[str]) -> list[str]:
        """The names, without their versions."""
        entries = (entry for folder in folders for entry in self._disk.names(folder) or ())
        return sorted({entry.removesuffix(".lua") for entry in entries if _is_shown(entry)})

    def _below(self, folder: str, above: str, parts: list[str]) -> Found:
        entries = self._disk.names(folder)
        if entries is None:
            return Found([], is_all=False)
        files: list[Modulefile] = []
        is_all = True
        for entry in entries:
            path, name = os.path.join(folder, entry), above + entry.removesuffix(".lua")
            if not self._matches(entry, parts[0], is_version=bool(above) and len(parts) == 1):
                continue
            state = self._disk.entry(path).state
            if state in (State.UNKNOWN, State.BARRED):
                is_all = False
            elif len(parts) == 1:
                files += self._files_in(path, name, _DEEPEST)
                is_all &= state is not State.FOLDER or self._disk.names(path) is not None
            elif state is State.FOLDER:
                found = self._below(path, f"{name}/", parts[1:])
                files += found.files
                is_all &= found.is_all
        return Found(files, is_all)

    def _matches(self, entry: str, wanted: str, is_version: bool) -> bool:
        entry = entry.removesuffix(".lua")
        if self._variables.get("MODULES_ICASE") == "always":
            entry, wanted = entry.lower(), wanted.lower()
        if entry == wanted:
            return True
        # Both systems take gcc/12 for gcc/12.2, but not for gcc/120.
        return is_version and bool(re.match(rf"{re.escape(wanted)}(?:[^0-9]|$)", entry))

    def _files_in(self, path: str, name: str, depth: int) -> Iterator[Modulefile]:
        if self._disk.is_file(path):
            yield Modulefile(name, path)
        elif depth:
            for entry in filter(_is_shown, self._disk.names(path) or ()):
                inner = f"{name}/{entry.removesuffix('.lua')}"
                yield from self._files_in(os.path.join(path, entry), inner, depth - 1)

    def _may_be_an_alias(self, parts: list[str], folders: list[str]) -> bool:
        """Whether a file that can define aliases has the name, or could not be read."""
        for path in self._rc_files(parts, folders):
            if self._disk.is_absent(path):
                continue
            chars = self._disk.text(path)
            if chars is None:
                return True
            definitions = re.findall(r"module[-_](?:alias|version|virtual)(.*)", chars)
            if any(_may_define(definition, parts) for definition in definitions):
                return True
        return False

    def _rc_files(self, parts: list[str], folders: list[str]) -> Iterator[str]:
        for folder in folders:
            for depth in range(len(parts)):
                place = os.path.join(folder, *parts[:depth])
                present = set(self._disk.names(place) or ()).intersection(_RC_FILES)
                yield from (os.path.join(place, name) for name in present)
        for path in self._general_rc_files():
            inner = self._disk.names(path) if self._disk.is_folder(path) else None
            yield from [path] if inner is None else (os.path.join(path, name) for name in inner)

    def _general_rc_files(self) -> list[str]:
        variables = self._variables
        named = ("LMOD_MODULERC", "LMOD_MODULERCFILE", "MODULERCFILE")
        paths = [path for name in named for path in variables.get(name, "").split(":") if path]
        if home := variables.get("HOME"):
            paths += [f"{home}/.modulerc", f"{home}/.modulerc.lua"]
        if system := variables.get("MODULESHOME"):
            paths += [f"{system}/etc/rc", f"{system}/../etc/rc", f"{system}/../etc/rc.lua"]
        return [*paths, "/etc/environment-modules/rc"]


def _is_shown(entry: str) -> bool:
    return not entry.startswith((".", "#", "__")) and not entry.endswith(("~", "#"))


def _may_define(definition: str, parts: list[str]) -> bool:
    """An alias is written in full, and a further name for a version is written alone."""
    if "$" in definition or ".." in definition:
        return True  # It is computed.
    name = "/".join(parts)
    words = [word.lstrip("./") for word in re.findall(r"""[^\s"'(),{}]+""", definition)]
    return any(word in (name, parts[-1]) or word.startswith(f"{name}/") for word in words)
