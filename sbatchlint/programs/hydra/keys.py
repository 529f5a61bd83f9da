"""Applies overrides to the keys of a composed configuration, and turns it into settings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sbatchlint.core.spelling import nearest
from sbatchlint.core.text import Text
from sbatchlint.programs.complaints import Complaint, Fault, Place
from sbatchlint.programs.hydra.composition import MISSING
from sbatchlint.programs.hydra.overrides import Override, Verb
from sbatchlint.programs.python.resolving import ProgramSettings, Resolved, ValueOrigin
from sbatchlint.programs.python.values import UNKNOWN
from sbatchlint.programs.yaml_tree import Node, scalar

_MOST_INTERPOLATIONS = 10  # of one value that stands for another


class HydraConfig:
    def __init__(self, root: Node) -> None:
        self.root = root
        self._given: dict[str, Text] = {}  # the values that the command line has set

    def find(self, key: str) -> tuple[Node, list[str]]:
        """The deepest node on the way to a key, and the parts of the key that lie beyond it."""
        node, parts = self.root, key.split(".")
        while parts and node.entries is not None and parts[0] in node.entries:
            node = node.entries[parts.pop(0)]
        return node, parts

    def apply(self, override: Override) -> Complaint | None:
        node, beyond = self.find(override.key)
        complaint = Complaint(Fault.UNKNOWN_KEY, override.key, override.word, override.key_text)
        if beyond and node.entries is None:
            # What lies inside a list, a null or an interpolation is not followed.
            self._set(override.key.split(".")[: -len(beyond)], Node(UNKNOWN))
            return None
        if beyond and override.verb in (Verb.CHANGE, Verb.DELETE):
            meant = self._meant(override.key, node, beyond)
            place = self.find(meant)[0].place if meant else node.place
            replacement = override.verb.value + meant if meant else None
            return complaint._replace(place=place, replacement=replacement)
        if not beyond and override.verb is Verb.ADD and _holds_value(node) and override.option:
            fault = Fault.KEY_EXISTS
            return complaint._replace(fault=fault, place=node.place, replacement=override.key)
        self._store(override, node.place if not beyond else None)
        return None

    def _store(self, override: Override, place: Place | None) -> None:
        value = override.value
        is_plain = value is not None and re.fullmatch(r"[\w./-]+", value.chars)
        is_set = value is not None and is_plain and override.verb is not Verb.DELETE
        self._set(
            override.key.split("."),
            Node(scalar(value.chars) if value and is_set else UNKNOWN, place),
        )
        if value is not None:
            self._given[override.key] = value

    def _set(self, parts: list[str], new: Node) -> None:
        def inside(node: Node, rest: list[str]) -> Node:
            if not rest:
                return new
            entries = node.entries or {}
            child = inside(entries.get(rest[0], Node({})), rest[1:])
            return Node({**entries, rest[0]: child}, node.place)

        self.root = inside(self.root, parts)

    def _meant(self, key: str, section: Node, beyond: list[str]) -> str | None:
        """The one key that ends like this one, or else a misspelt name in the same section."""
        ending = "." + key.rpartition(".")[2]
        elsewhere = [other for other in self.paths() if f".{other}".endswith(ending)]
        if len(elsewhere) == 1:
            return elsewhere[0]
        near = nearest(beyond[0], section.entries or {}, cutoff=0.8)
        found = key.split(".")[: -len(beyond)]
        meant = ".".join([*found, near or "", *beyond[1:]])
        return meant if near and not self.find(meant)[1] else None

    def paths(self, node: Node | None = None, prefix: str = "") -> Iterator[str]:
        for key, child in ((node or self.root).entries or {}).items():
            if prefix or key != "hydra":
                yield prefix + key
                yield from self.paths(child, f"{prefix}{key}.")

    def settings(self) -> ProgramSettings:
        return self._section(self.root, "")

    def _section(self, node: Node, prefix: str) -> ProgramSettings:
        entries = (node.entries or {}).items()
        return ProgramSettings(
            {k: self._setting(child, prefix + k) for k, child in entries}, whole=True
        )

    def _setting(self, node: Node, key: str) -> Resolved:
        if node.entries is not None:
            return Resolved(self._section(node, f"{key}."))
        for _ in range(_MOST_INTERPOLATIONS):
            target = isinstance(node.value, str) and re.fullmatch(r"\$\{(\w[\w.]*)\}", node.value)
            if not target or self.find(target[1])[1]:
                break
            key, node = target[1], self.find(target[1])[0]
        text = self._given.get(key)
        origin = ValueOrigin(key, text, None if text else node.place, prefix=f"{key}=")
        return Resolved(plain_value(node), origin)


def _holds_value(node: Node) -> bool:
    return isinstance(plain_value(node), str | int)


def plain_value(node: Node) -> object:
    """A scalar or a list of them. It is UNKNOWN if it is missing or interpolated."""
    if isinstance(node.value, list):
        items = [plain_value(item) for item in node.value]
        return UNKNOWN if UNKNOWN in items else items
    is_open = isinstance(node.value, str) and ("${" in node.value or node.value == MISSING)
    return UNKNOWN if is_open or node.entries is not None else node.value
