"""Follows a job's `module` commands, and says which of the modules that it loads do not exist."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from sbatchlint.core.spelling import nearest
from sbatchlint.host import limits
from sbatchlint.host.disk import Disk
from sbatchlint.host.modules.modulefile import Effects, effects_of
from sbatchlint.host.modules.tree import Modulefile, Tree


class MissingModule(NamedTuple):
    name: str
    versions: list[str]  # These are the full names of the versions that there are.
    similar: str | None  # This is the nearest name, if there is no version of this one.
    needs_first: list[str]  # Loading one of these would bring it into view.


class Session:
    """Where several files may be meant, or a line is conditional, all of them count.

    So the folders are never fewer than the real ones, and a module that is not in them is missing.
    """

    def __init__(self, disk: Disk, variables: Mapping[str, str]) -> None:
        self._disk = disk
        self._variables = variables
        self.changed_variables: set[str] = set()  # The loaded modules set these.
        self._tree = Tree(disk, variables)
        self._read: dict[str, Effects] = {}
        self._loaded: set[Modulefile] = set()
        self._folders = [name for name in variables.get("MODULEPATH", "").split(":") if name]
        self._knows_folders = bool(self._folders) and all(map(os.path.isabs, self._folders))
        self.program_folders: list[str | None] = []  # These were added to PATH. None is unknown.

    @cached_property
    def _inherited(self) -> list[Effects]:
        """What the modules have done that the submitting shell has loaded."""
        names = self._variables.get("LOADEDMODULES", "").split(":")
        paths = self._variables.get("_LMFILES_", "").split(":")
        return [self._effects(file) for file in map(Modulefile, names, paths) if file.name]

    @property
    def inherited_variables(self) -> set[str]:
        return {name for effects in self._inherited for name in effects.changed_variables}

    @property
    def inherited_program_folders(self) -> set[str]:
        return {folder for one in self._inherited for folder in one.program_folders if folder}

    def lose_track(self) -> None:
        """Something has happened that may have changed the modules in any way."""
        self._knows_folders = False
        self.program_folders.append(None)

    def use(self, folder: str | None) -> None:
        if folder is None or not os.path.isabs(folder):
            self._knows_folders = False
        elif folder not in self._folders:
            self._folders.append(folder)

    def purge(self) -> None:
        """Closes the folders of Lmod's hierarchy that the loaded modules have opened."""
        if "LMOD_CMD" not in self._variables:
            return  # Environment Modules counts who else uses a folder, and may keep it.
        effects = [*self._inherited, *map(self._effects, self._loaded)]
        if any(one.may_be_sticky for one in effects):
            return
        closed = {folder for one in effects for folder in one.module_folders}
        self._folders = [folder for folder in self._folders if folder not in closed]
        self._loaded.clear()

    def load(self, name: str) -> MissingModule | None:
        found = self._tree.find(name, self._folders)
        if self._knows_folders and found.is_surely_nothing:
            missing = self._missing(name)
            self.lose_track()  # What it would have brought is not a further fault.
            return missing
        self._take_in(name)
        return None

    def _take_in(self, name: str | None) -> None:
        found = self._tree.find(name, self._folders) if name else None
        if not found or not found.files or not found.is_all:
            self.lose_track()
        for file in found.files if found else ():
            if file in self._loaded:
                continue
            self._loaded.add(file)
            effects = self._effects(file)
            for folder in effects.module_folders:
                self.use(folder)
            self.changed_variables |= effects.changed_variables
            self.program_folders += effects.program_folders
            for needed in effects.loads:
                self._take_in(needed)

    def _effects(self, file: Modulefile) -> Effects:
        if file.path not in self._read:
            within_limit = len(self._read) < limits.MODULEFILES
            chars = self._disk.text(file.path) if within_limit else None
            if chars is None:
                return Effects([None], [None], may_be_sticky=True)
            is_lua = file.path.endswith(".lua")
            unchanged = self._variables.keys() - self.changed_variables
            variables = {name: self._variables[name] for name in unchanged}
            self._read[file.path] = effects_of(chars, is_lua, file.name, variables)
        return self._read[file.path]

    def _missing(self, name: str) -> MissingModule:
        package = re.split("[/@]", name)[0]
        versions = sorted({file.name for file in self._tree.find(package, self._folders).files})
        needs_first = self._gateways_to(name)
        similar = None
        if not versions and not needs_first:
            similar = nearest(package, self._tree.packages(self._folders))
        return MissingModule(name, versions, similar, needs_first)

    def _gateways_to(self, name: str) -> list[str]:
        """The modules, or chains of them, that open a folder of the hierarchy that has this one."""
        gateways = []
        waiting = [("", folder) for folder in self._folders]
        seen = set(self._folders)
        while waiting and len(self._read) < limits.MODULEFILES:
            chain, folder = waiting.pop(0)
            for file in self._files_in(folder):
                opened = set(filter(None, self._effects(file).module_folders))
                if self._tree.find(name, sorted(opened)).files:
                    gateways.append(chain + file.name)
                waiting += [(f"{chain}{file.name} ", inner) for inner in sorted(opened - seen)]
                seen |= opened
        return gateways

    def _files_in(self, folder: str) -> list[Modulefile]:
        packages = self._tree.packages([folder])[: limits.MODULEFILES]
        return [file for name in packages for file in self._tree.find(name, [folder]).files]
