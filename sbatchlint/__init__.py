"""sbatchlint, a static linter for Slurm job scripts. The names here are its public API."""

from sbatchlint.api import lint_paths, lint_text
from sbatchlint.diagnostic import Diagnostic, Edit, Fix, Related, Severity
from sbatchlint.errors import SbatchlintError
from sbatchlint.settings import Options
from sbatchlint.version import __version__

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
