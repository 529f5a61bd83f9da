"""sbatchlint, a static linter for Slurm job scripts. The names here are its public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from sbatchlint.version import __version__

if TYPE_CHECKING:
    from sbatchlint.api import lint_paths, lint_text
    from sbatchlint.diagnostic import Diagnostic, Edit, Fix, Related
    from sbatchlint.errors import SbatchlintError
    from sbatchlint.settings import Options
    from sbatchlint.severity import Severity

__all__ = [
    "Diagnostic",
    "Edit",
    "Fix",
    "Options",
    "Related",
    "SbatchlintError",
    "Severity",
    "__version__",
    "lint_paths",
    "lint_text",
]

_HOMES = {
    **dict.fromkeys(("Diagnostic", "Edit", "Fix", "Related"), "diagnostic"),
    **dict.fromkeys(("lint_paths", "lint_text"), "api"),
    "Options": "settings",
    "SbatchlintError": "errors",
    "Severity": "severity",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """On first use, so that the command line loads only what it needs."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"sbatchlint.{_HOMES[name]}"), name)
