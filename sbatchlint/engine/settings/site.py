"""The site file: where it is, and the two keys that only it has.

`--submit` needs those keys even when the check is off or broken, so this file imports no rule.
"""

import os
import sys
from typing import Any

from sbatchlint.core.source import read_text
from sbatchlint.core.tables import Table, one_of, parse_toml

SITE_VARIABLE = "SBATCHLINT_SITE"
SITE_KEYS = ("mode", "log")
SYSLOG = "syslog"  # in place of a log's path
_FILE_NAME = "sbatchlint-site.toml"
_MODES = ("ask", "stop", "warn", "off")


def site_path() -> str | None:
    """The one that is named, or else one in the folder of the archive or of the virtualenv."""
    if named := os.environ.get(SITE_VARIABLE):
        return named
    is_archive = getattr(sys, "frozen", False)
    folder = os.path.dirname(os.path.realpath(sys.executable)) if is_archive else sys.prefix
    path = os.path.join(folder, _FILE_NAME)
    return path if os.path.lexists(path) else None


def site_data(path: str) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def site_mode(data: dict[str, Any], path: str) -> str | None:
    return Table(data, path, None).parsed("mode", one_of(*_MODES))


def site_log(data: dict[str, Any], path: str) -> str | None:
    log = Table(data, path, None).get("log", str)
    if not log or log == SYSLOG:
        return log
    return os.path.join(os.path.dirname(os.path.abspath(path)), os.path.expanduser(log))
