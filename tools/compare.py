"""Shows what differs between two revisions on real repositories: findings, fixes, plans, errors.

The exit code is 0 if nothing differs, 1 if something does, and 2 on bad input.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from compare_runs import BadInput, Json, Side, export, knows, results

KINDS = ("new", "lost", "changed", "fix new", "fix lost", "fix changed")
PLACE = ("line", "column", "end_line", "end_column")
# What makes two items of one rule and file the same item, the surest first.
LIKENESS = ((*PLACE, "message", "related"), ("line", "message"), ("message",), ("line",))


class Difference(NamedTuple):
    rule: str  # or "(plans)" or "(errors)"
    repository: str
    path: str
    line: int
    kind: str
    old: str
    new: str


def pairs(old: list[Json], new: list[Json]) -> Iterator[tuple[Json, Json]]:
    """Each item with its twin on the other side, or with {}. Equal twins are left out."""
    for fields in (None, *LIKENESS):
        groups: dict[str, tuple[list[Json], list[Json]]] = defaultdict(lambda: ([], []))
        for side, items in enumerate((old, new)):
            for item in items:
                key = [item.get(name) for name in ("rule", "path", *fields)] if fields else item
                groups[json.dumps(key, sort_keys=True)][side].append(item)
        old, new = [], []
        for before, after in groups.values():
            if fields:
                yield from zip(before, after, strict=False)
            old += before[len(after) :]
            new += after[len(before) :]
    yield from [(one, {}) for one in old] + [({}, one) for one in new]


def leaves(value: Any, name: str = "") -> Json:
    """Nested JSON as one level, with names such as `launches.0.workers`."""
    if not (value and isinstance(value, dict | list)):
        return {name[1:]: value} if name else {}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for part, one in parts for key, leaf in leaves(one, f"{name}.{part}").items()}


def texts(old: Json, new: Json, always: tuple[str, ...]) -> tuple[str, str]:
    """Both sides' values of the fields in `always`, and of those in which twins differ."""
    a, b = leaves(old), leaves(new)
    names = [
        key for key in a | b if key.startswith(always) or (a and b and a.get(key) != b.get(key))
    ]
    before, after = (
        ", ".join(f"{key}={one.get(key)!r}" for key in names) if one else "" for one in (a, b)
    )
    return before, after


def differences(repository: str, old: Json, new: Json) -> Iterator[Difference]:
    def compare(rule: str, at: Json, a: Json, b: Json, *always: str) -> Iterator[Difference]:
        if a != b:
            kind = "changed" if a and b else "lost" if a else "new"
            place = at.get("path", ""), at.get("line", 0)
            yield Difference(rule, repository, *place, kind, *texts(a, b, always))

    for a, b in pairs(old["findings"], new["findings"]):
        at = b or a
        bare = [{key: one[key] for key in one if key != "fix"} for one in (a, b)]
        yield from compare(at["rule"], at, bare[0], bare[1], "severity", "message")
        for one in compare(at["rule"], at, a.get("fix") or {}, b.get("fix") or {}, ""):
            yield one._replace(kind=f"fix {one.kind}")
    for a, b in pairs(old["plans"], new["plans"]):
        yield from compare("(plans)", b or a, a, b, *(() if a and b else ("allocation",)))
    before, after = Counter[str](old["errors"]), Counter[str](new["errors"])
    for kind, errors in (("lost", before - after), ("new", after - before)):
        for error in errors.elements():
            both = (error, "") if kind == "lost" else ("", error)
            yield Difference("(errors)", repository, "", 0, kind, *both)


def table(found: list[Difference]) -> dict[str, dict[str, int]]:
    groups = defaultdict(list)
    for one in found:
        groups[one.rule].append(one)
    return {
        rule: {kind: sum(one.kind == kind for one in group) for kind in KINDS}
        | {"repositories": len({one.repository for one in group})}
        for rule, group in (groups | {"total": found}).items()
    }


def report(found: list[Difference]) -> Iterator[str]:
    rows, columns = table(found), (*KINDS, "repositories")
    width = max(map(len, rows))
    yield "rule".ljust(width) + "".join(f"  {name:>5}" for name in columns)
    for rule, row in rows.items():
        yield rule.ljust(width) + "".join(f"  {row[name]:{max(5, len(name))}}" for name in columns)
    for one in found:
        place = f"{one.repository}/{one.path}:{one.line}" if one.path else one.repository
        yield f"\n{place}: {one.rule}: {one.kind}\n  - {one.old or 'none'}\n  + {one.new or 'none'}"


def repositories(folder: Path, listing: Path | None) -> list[str]:
    if not folder.is_dir():
        raise BadInput(f"{folder} is no folder")
    if listing:
        lines = map(str.strip, listing.read_text(errors="replace").splitlines())
        names = [line for line in lines if line and not line.startswith("#")]
    else:
        names = [str(one.relative_to(folder)) for one in folder.glob("[!.]*/*") if one.is_dir()]
    if missing := [name for name in names if not (folder / name).is_dir()]:
        raise BadInput(f"{folder} lacks {', '.join(missing)}")
    if not names:
        raise BadInput(f"{listing or folder} holds no repository as OWNER/NAME")
    return sorted(set(names))


def selecting(sides: list[Side], rules: list[str]) -> list[Side]:
    """Each side runs those of the rules that it has, so that a new rule can be selected."""
    sides = [one._replace(select=tuple(r for r in rules if knows(one, r))) for one in sides]
    if unknown := set(rules).difference(*(side.select or () for side in sides)):
        raise BadInput(f"neither revision has the rule {', '.join(sorted(unknown))}")
    return sides


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", help="a git revision, or . for the working tree")
    parser.add_argument("new", help="the same")
    parser.add_argument("folder", type=Path, help="holds the repositories as OWNER/NAME")
    parser.add_argument("--list", type=Path, metavar="FILE", help="names the repositories to use")
    parser.add_argument("--select", metavar="RULES", help="rules or groups with commas, or ALL")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    options = parser.parse_args()
    try:
        names = repositories(options.folder, options.list)
        sides = [export(options.old), export(options.new)]
        if options.select:
            sides = selecting(sides, options.select.replace(",", " ").split())
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            folders = [options.folder / name for name in names for _ in sides]
            runs = list(pool.map(results, sides * len(names), folders))
    except (BadInput, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    found: list[Difference] = []
    for name, old, new in zip(names, runs[::2], runs[1::2], strict=True):
        found += differences(name, old, new)
        if not (old["finished"] or new["finished"]):
            print(f"{name}: neither side finished: {new['errors'][-1]}", file=sys.stderr)
    found.sort()
    if options.json:
        print(json.dumps({"rules": table(found), "differences": [one._asdict() for one in found]}))
    else:
        print("\n".join(report(found)).encode(errors="backslashreplace").decode())
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
