"""An environment's installed libraries: where their code is, and what their metadata says."""

import re
from collections.abc import Iterator
from functools import cached_property

from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.host import limits
from sbatchlint.host.disk import Disk
from sbatchlint.host.python.distributions import Distribution, distributions_in, plain_name
from sbatchlint.programs.python.modules import STANDARD_LIBRARY

# One with a marker is for an extra, or for some platforms only.
_PLAIN_REQUIREMENT = r"(?m)^Requires-Dist: *([\w.-]+)[^;\n]*$"


class InstalledLibraries:
    """`installed` are its top-level names. Those `hidden` are found before any library's."""

    def __init__(
        self, sites: list[ProjectPath], installed: set[str], hidden: set[str], disk: Disk
    ) -> None:
        self.installed = installed
        self.importable = installed | hidden
        self._sites = sites
        self._hidden = hidden
        self._disk = disk
        self._requirements: dict[Distribution, list[str]] = {}

    def site_of(self, package: str) -> ProjectPath | None:
        """The one folder that holds it as Python source. A namespace package has none."""
        if package in self._hidden or package in STANDARD_LIBRARY:
            return None
        holders = [site for site in self._sites if forms_of(site, package)]
        return holders[0] if len(holders) == 1 and source_in(holders[0], package) else None

    def first_files(self) -> Iterator[str]:
        """The text of the file that Python runs first, for each package that has one."""
        for site in self._sites:
            for name in site.names():
                if name.removesuffix(".py").isidentifier():
                    file = name if name.endswith(".py") else f"{name}/__init__.py"
                    yield (site / file).peek() or ""

    def distribution_of(self, package: str) -> Distribution | None:
        """None if no metadata claims it, or if it is not known which does."""
        if named := self._distributions.get(plain_name(package)):
            return named[0] if len(named) == 1 else None
        owners = [one for one, packages in self._named_otherwise.items() if package in packages]
        return owners[0] if len(owners) == 1 else None

    def called(self, package: str) -> str:
        """For a message: with its version, if that is known."""
        found = self.distribution_of(package)
        return f"{found.name.replace('_', '-')} {found.version}" if found else package

    def unmet(self, package: str) -> list[str]:
        """What its distribution requires, and no metadata shows to be installed."""
        found = self.distribution_of(package)
        return [name for name in self._required_by(found) if self._is_unmet(name)] if found else []

    def is_incomplete(self, package: str) -> bool:
        """Whether a requirement is unmet: one of its own, or one of its requirements'."""
        found = [first] if (first := self.distribution_of(package)) else []
        for distribution in found:  # The list grows meanwhile.
            for name in self._required_by(distribution):
                if self._is_unmet(name):
                    return True
                further = self._distributions.get(plain_name(name), ())
                found += [one for one in further if one not in found]
        return False

    def _is_unmet(self, name: str) -> bool:
        plain = plain_name(name)
        return plain not in self._distributions and plain.replace("-", "_") not in self.importable

    def _required_by(self, distribution: Distribution) -> list[str]:
        if distribution not in self._requirements:
            header = self._metadata(distribution, "METADATA").partition("\n\n")[0]
            self._requirements[distribution] = re.findall(_PLAIN_REQUIREMENT, header)
        return self._requirements[distribution]

    def _metadata(self, distribution: Distribution, name: str) -> str:
        text = self._disk.text(f"{distribution.folder}/{name}", limits.METADATA_BYTES)
        return (text or "").replace("\r\n", "\n")

    @cached_property
    def _distributions(self) -> dict[str, list[Distribution]]:
        found: dict[str, list[Distribution]] = {}
        for one in distributions_in((site.path for site in self._sites), self._disk):
            found.setdefault(plain_name(one.name), []).append(one)
        return found

    @cached_property
    def _named_otherwise(self) -> dict[Distribution, set[str]]:
        """The packages of each distribution that has none of its own name, such as PyYAML."""
        taken = {plain_name(e.removesuffix(".py")) for site in self._sites for e in site.names()}
        others = (
            o for name, same in self._distributions.items() if name not in taken for o in same
        )
        return {one: set(re.findall(r"(?m)^\w+", self._listing(one))) for one in others}

    def _listing(self, one: Distribution) -> str:
        return self._metadata(one, "top_level.txt") or self._metadata(one, "RECORD")


def forms_of(folder: ProjectPath, name: str) -> list[str]:
    """The entries that may be a module of this name, in any form. A stub is none."""
    entries = (entry for entry in folder.names() if entry.partition(".")[0] == name)
    return [entry for entry in entries if entry == name or entry.endswith((".py", ".pyc", ".so"))]


def source_in(folder: ProjectPath, name: str) -> ProjectPath | None:
    """The Python file that this module runs. None if it is compiled, or is a plain folder."""
    forms = forms_of(folder, name)
    if forms == [name] and forms_of(folder / name, "__init__") == ["__init__.py"]:
        file = folder / name / "__init__.py"
    elif forms == [f"{name}.py"]:
        file = folder / forms[0]
    else:
        return None
    return file if file.is_file else None


def sources_along(site: ProjectPath, module: str) -> list[ProjectPath]:
    """The file of each part of a dotted name, as far as they are Python source."""
    files: list[ProjectPath] = []
    for part in module.split("."):
        is_in_a_package = not files or files[-1].name == "__init__.py"
        file = source_in(files[-1].parent if files else site, part) if is_in_a_package else None
        if file is None:
            break
        files.append(file)
    return files
