"""Keeps the user's own modules from being imported in place of those that sbatchlint needs.

Python puts the working folder and PYTHONPATH before its own library. PYTHONPATH cannot simply be
dropped, since Spack, EasyBuild and `pip install --target` install there.
"""

import os

_LIBRARY = os.path.dirname(os.__file__)
_FOLDERS_OF_COMPILED_MODULES = ("lib-dynload", "DLLs")
_OUR_INSTALLATION = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


def without_projects(path: list[str]) -> list[str]:
    """The standard library, the folder that holds sbatchlint, and then other installations."""
    compiled = [entry for entry in path if os.path.basename(entry) in _FOLDERS_OF_COMPILED_MODULES]
    installations = filter(_holds_installed_packages, path)
    return list(dict.fromkeys([_LIBRARY, *compiled, _OUR_INSTALLATION, *installations]))


def _holds_installed_packages(folder: str) -> bool:
    """An installer leaves a `.dist-info` beside each package. A project's source has none."""
    if os.path.basename(folder) in ("site-packages", "dist-packages"):
        return True
    try:
        return any(name.endswith(".dist-info") for name in os.listdir(folder))
    except OSError:
        return False
