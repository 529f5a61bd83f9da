"""The data files that ship with the package: rule pages, built-in profiles and tables."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.abc import Traversable


def packaged_text(*parts: str) -> str:
    return _find(parts).read_text(encoding="utf-8")


def packaged_names(*parts: str) -> list[str]:
    """What a folder holds, in order."""
    return sorted(entry.name for entry in _find(parts).iterdir())


def _find(parts: tuple[str, ...]) -> Traversable:
    """In a checkout, the rule pages lie beside the package, in rules/."""
    package = files("sbatchlint")
    if parts[0] == "rule_pages" and not package.joinpath("rule_pages").is_dir():
        return Path(__file__).parents[2].joinpath("rules", *parts[1:])
    return package.joinpath("/".join(parts))
