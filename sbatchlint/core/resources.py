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
    return packaged(*parts).read_text(encoding="utf-8")


def packaged_names(*parts: str) -> list[str]:
    """What a folder holds, in order."""
    if path := _on_disk(parts):
        return sorted(os.listdir(path))
    return sorted(entry.name for entry in packaged(*parts).iterdir())


def _on_disk(parts: tuple[str, ...]) -> str | None:
    """None inside the zipapp."""
    if os.path.isdir(os.path.join(_PACKAGE, parts[0])):
        return os.path.join(_PACKAGE, *parts)
    is_a_checkout = os.path.isdir(_PACKAGE) and parts[0] == "rule_pages"
    return os.path.join(os.path.dirname(_PACKAGE), "rules", *parts[1:]) if is_a_checkout else None


def packaged(*parts: str) -> Traversable:
    from importlib.resources import files  # It takes longer to load than a script to check.

    return files("sbatchlint").joinpath("/".join(parts))
