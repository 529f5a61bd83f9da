"""The data files that ship with the package: rule pages, built-in profiles and tables."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.abc import Traversable

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


def packaged_text(*parts: str) -> str:
    if path := _on_disk(parts):
        with open(path, encoding="utf-8") as file:
            return file.read()
    return _in_the_zipapp(parts).read_text(encoding="utf-8")


def packaged_names(*parts: str) -> list[str]:
    """What a folder holds, in order."""
    if path := _on_disk(parts):
        return sorted(os.listdir(path))
    return sorted(entry.name for entry in _in_the_zipapp(parts).iterdir())


def _on_disk(parts: tuple[str, ...]) -> str | None:
    """None inside the zipapp. In a checkout, the rule pages lie beside the package, in rules/."""
    if os.path.isdir(os.path.join(_PACKAGE, parts[0])):
        return os.path.join(_PACKAGE, *parts)
    if parts[0] == "rule_pages" and os.path.isdir(_PACKAGE):
        return os.path.join(os.path.dirname(_PACKAGE), "rules", *parts[1:])
    return None


def _in_the_zipapp(parts: tuple[str, ...]) -> Traversable:
    from importlib.resources import files  # It takes longer to load than a script to check.

    return files("sbatchlint").joinpath("/".join(parts))
