"""sbatchlint, a static linter for Slurm job scripts. The names here are its public API."""

from sbatchlint.core.version import __version__

# This file runs before the command line has cleaned `sys.path`, when even `typing` could be a file
# of the user's project. So it imports nothing of the standard library yet.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from sbatchlint.api import lint_paths, lint_text
    from sbatchlint.core.diagnostic import Diagnostic, Edit, Fix, Related
    from sbatchlint.core.errors import SbatchlintError
    from sbatchlint.core.severity import Severity
    from sbatchlint.engine.settings.resolver import Options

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
    **dict.fromkeys(("Diagnostic", "Edit", "Fix", "Related"), "core.diagnostic"),
    **dict.fromkeys(("lint_paths", "lint_text"), "api"),
    "Options": "engine.settings.resolver",
    "SbatchlintError": "core.errors",
    "Severity": "core.severity",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """On first use, so that the command line loads only what it needs."""
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"sbatchlint.{_HOMES[name]}"), name)
