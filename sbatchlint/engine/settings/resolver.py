"""What decides how one file is linted: the configuration file, under the caller's own options."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sbatchlint.checks.kit import rulebook
from sbatchlint.checks.kit.rule import Rule
from sbatchlint.cluster.loading import load_profile
from sbatchlint.cluster.profile import Profile
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.severity import Severity
from sbatchlint.engine.settings.configuration import Config, read_config
from sbatchlint.engine.settings.path_patterns import from_the_working_folder, matches
from sbatchlint.engine.settings.selection import Selection
from sbatchlint.job.embedded.holders import is_manual
from sbatchlint.job.model import Job
from sbatchlint.slurm.getopt import Dialect
from sbatchlint.slurm.versions import versions_for

if TYPE_CHECKING:
    from sbatchlint.engine.hits import RuleHit
    from sbatchlint.host.node import LoginNode

PROFILE_VARIABLE = "SBATCHLINT_PROFILE"
_FILE_NAMES = ("sbatchlint.toml", ".sbatchlint.toml", "pyproject.toml")


@dataclass(frozen=True)
class Options:
    """What the caller asks for. Each field is the command-line flag of the same name."""

    select: tuple[str, ...] = ()
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    profile: str | None = None
    slurm_version: str | None = None
    sbatch_args: str = ""
    config: str | None = None
    isolated: bool = False
    exclude: tuple[str, ...] = ()
    manuals: bool = False


class Settings(NamedTuple):
    select: tuple[str, ...] = ()
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    severities: Mapping[str, Severity] = {}
    profile: "Profile | None" = None
    dialect: Dialect = Dialect()
    sbatch_args: tuple[str, ...] = ()
    # On a login node, on_node.py sets these. The second drops the findings that the node disproves.
    node: "LoginNode | None" = None
    without_disproved: "Callable[[Job, list[RuleHit]], list[RuleHit]]" = lambda job, reported: (
        reported
    )

    @property
    def selection(self) -> Selection:
        return Selection(self.select, self.extend_select, self.ignore)

    def enables(self, rule: Rule) -> bool:
        return self.selection.enables(rule.name, rule.on_by_default)

    def severity(self, name: str) -> Severity | None:
        """A rule's own setting wins over its group's, and that over the one for all."""
        selectors = (name, name.partition("/")[0], rulebook.ALL)
        return next(filter(None, map(self.severities.get, selectors)), None)


def _profile_named_in(script: str) -> str | None:
    """The NAME of `# sbatchlint: profile=NAME`, which counts only above the first command."""
    if "sbatchlint:" not in script:
        return None
    for line in map(str.strip, script.lstrip("\ufeff").splitlines()):
        if line and not line.startswith("#"):
            break
        if named := re.match(r"#+\s*sbatchlint:\s*profile\s*[=\[]\s*([^\s\]]+)", line):
            return named[1].strip("\"'")
    return None


def _words(sbatch_args: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(sbatch_args))
    except ValueError as error:
        raise SbatchlintError(f"--sbatch-args: {str(error).lower()}") from error


class Resolver:
    """Finds each file's settings, and reads every configuration and profile once."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._select, self._extend, self._ignore = (
            tuple(map(rulebook.check_selector, selectors))
            for selectors in (options.select, options.extend_select, options.ignore)
        )
        self._exclude = tuple(map(from_the_working_folder, options.exclude))
        versions_for(options.slurm_version)
        self._sbatch_args = _words(options.sbatch_args) if options.sbatch_args else ()
        self._configs: dict[str, Config] = {}
        self._profiles: dict[tuple[str, str], Profile] = {}
        self._fixed = Config() if options.isolated else None
        if options.config:
            self._fixed = read_config(options.config) or Config()
        if options.profile:
            self._profile(options.profile, "")

    def config(self, folder: str) -> Config:
        """The nearest one, from this folder upward."""
        if self._fixed:
            return self._fixed
        folder = os.path.abspath(folder)
        if folder not in self._configs:
            paths = (os.path.join(folder, name) for name in _FILE_NAMES)
            found = next(filter(None, (read_config(p) for p in paths if os.path.isfile(p))), None)
            parent = os.path.dirname(folder)
            self._configs[folder] = found or (Config() if parent == folder else self.config(parent))
        return self._configs[folder]

    def excludes(self, path: str) -> bool:
        config = self.config(os.path.dirname(path))
        return matches(self._exclude, "", path) or matches(config.exclude, config.folder, path)

    def reads_manual(self, path: str) -> bool:
        """Whether this is a manual that is to be linted although nobody named it."""
        if not is_manual(path):
            return False
        return self.options.manuals or self.config(os.path.dirname(path)).manuals

    def settings(self, path: str, chars: str = "") -> Settings:
        """`chars` is the file's text, which may name its profile in a comment."""
        config, options = self.config(os.path.dirname(path)), self.options
        by_path = [
            name
            for key, name in config.path_profiles.items()
            if matches([key], config.folder, path)
        ]
        choices = (
            (options.profile, ""),
            (_profile_named_in(chars), os.path.dirname(path) or "."),
            (by_path[-1] if by_path else config.profile, config.folder),
            (os.environ.get(PROFILE_VARIABLE), ""),
        )
        profile = next((self._profile(name, folder) for name, folder in choices if name), None)
        version = (
            options.slurm_version
            or config.slurm_version
            or (profile.slurm_version if profile else None)
        )
        ignored = [
            s
            for key, rules in config.path_ignores.items()
            if matches([key], config.folder, path)
            for s in rules
        ]
        return Settings(
            self._select or config.select,
            self._extend + (() if self._select else config.extend_select),
            (*self._ignore, *(() if self._select else config.ignore), *ignored),
            config.severities,
            profile,
            Dialect(versions_for(version), profile.plugin_options if profile else ()),
            self._sbatch_args,
        )

    def _profile(self, name: str, folder: str) -> "Profile | None":
        if name == "none":
            return None
        if (name, folder) not in self._profiles:
            self._profiles[name, folder] = load_profile(name, folder)
        return self._profiles[name, folder]
