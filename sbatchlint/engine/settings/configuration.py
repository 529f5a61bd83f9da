"""A configuration file: sbatchlint.toml, or our table in pyproject.toml."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from sbatchlint.checks.kit.rulebook import check_selector
from sbatchlint.cluster.loading import built_in_names
from sbatchlint.cluster.outside import unquoted_if_outside
from sbatchlint.core.severity import Severity
from sbatchlint.core.source import read_text
from sbatchlint.core.tables import Table, one_of, parse_toml
from sbatchlint.engine.settings import site
from sbatchlint.slurm.versions import versions_for

FAIL_LEVELS = ("error", "warning", "advice", "never")
_KEYS = (
    "select", "extend-select", "ignore", "severities", "per-path-ignores", "per-file-ignores",
    "profile", "per-path-profiles", "exclude", "fail-on", "slurm-version", "baseline",
    "manuals",
)  # fmt: skip


class Config(NamedTuple):
    folder: str = ""  # its paths start here
    select: tuple[str, ...] = ()
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    severities: Mapping[str, Severity] = {}
    path_ignores: Mapping[str, tuple[str, ...]] = {}
    profile: str | None = None
    path_profiles: Mapping[str, str] = {}
    exclude: tuple[str, ...] = ()
    fail_on: str | None = None
    slurm_version: str | None = None
    baseline: str | None = None
    manuals: bool = False


def read_config(path: str) -> Config | None:
    """None for a pyproject.toml that has no table of ours."""
    with unquoted_if_outside(path, os.path.dirname(path), "--config"):
        chars = read_text(path)
        if os.path.basename(path) != "pyproject.toml":
            return _config(parse_toml(chars, path), path)
        if "tool.sbatchlint" not in chars:  # A fault in a file that is not for us is no error.
            return None
        data = Table(parse_toml(chars, path), path, None).table("tool").get("sbatchlint", dict)
        return None if data is None else _config(data, path)


def read_site_config() -> Config | None:
    """The site's file lies above no project, so its patterns start at the root."""
    if (path := site.site_path()) is None:
        return None
    data = site.site_data(path)
    config = _config(data, path, site.SITE_KEYS)
    for read in (site.site_mode, site.site_log):  # So any run tells of a mistake in these.
        read(data, path)

    def located(name: str) -> str:
        is_a_file = name not in ("", "none", *built_in_names())
        return os.path.join(config.folder, os.path.expanduser(name)) if is_a_file else name

    return config._replace(
        folder=os.sep,
        profile=config.profile and located(config.profile),
        path_profiles={pattern: located(name) for pattern, name in config.path_profiles.items()},
    )


def _config(data: dict[str, Any], path: str, more_keys: tuple[str, ...] = ()) -> Config:
    table, folder = Table(data, path, _KEYS + more_keys), os.path.dirname(os.path.abspath(path))
    severities, profiles = table.table("severities"), table.table("per-path-profiles")
    ignores = [table.table(key) for key in ("per-path-ignores", "per-file-ignores")]
    level = one_of(*(severity.value for severity in Severity))
    table.parsed("slurm-version", versions_for)
    baseline = table.get("baseline", str)
    return Config(
        folder,
        select=table.strings("select", check_selector),
        extend_select=table.strings("extend-select", check_selector),
        ignore=table.strings("ignore", check_selector),
        severities={
            severities.through(key, check_selector, key): Severity(severities.parsed(key, level))
            for key in severities.data
        },
        path_ignores={key: t.strings(key, check_selector) for t in ignores for key in t.data},
        profile=table.get("profile", str),
        path_profiles={key: profiles.required(key) for key in profiles.data},
        exclude=table.strings("exclude"),
        fail_on=table.parsed("fail-on", one_of(*FAIL_LEVELS)),
        slurm_version=table.get("slurm-version", str),
        baseline=baseline and os.path.join(folder, baseline),
        manuals=bool(table.get("manuals", bool)),
    )
