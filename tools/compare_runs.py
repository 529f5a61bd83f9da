"""Runs one revision's own sbatchlint on a repository, and keeps what a commit said."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sbatchlint-compare"
SECONDS = 600
# The tree goes before the installed package, and its code finds the rule pages beside itself.
# Under `python -I`, nothing is imported from PYTHONPATH or from the repository that is linted.
START = "import sys; sys.path.insert(0, sys.argv.pop(1)); from sbatchlint.cli import main; main()"
Json = dict[str, Any]


class BadInput(Exception):
    pass


class Side(NamedTuple):
    tree: Path
    commit: str | None  # None for the working tree
    select: tuple[str, ...] | None = None  # None for the default rules


def git(*words: str, problem: str) -> bytes:
    done = subprocess.run(["git", "-C", ROOT, *words], capture_output=True)
    if done.returncode:
        raise BadInput(f"{problem}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def export(revision: str) -> Side:
    if revision == ".":
        return Side(ROOT, None)
    name, unknown = f"{revision}^{{commit}}", f"{revision} is no revision of this repository"
    commit = git("rev-parse", "--verify", "--end-of-options", name, problem=unknown).decode()[:-1]
    tree = CACHE.resolve() / commit / "tree"
    if not tree.is_dir():
        archive = git("archive", commit, "sbatchlint", "rules", problem=f"cannot export {revision}")
        tree.parent.mkdir(parents=True, exist_ok=True)
        partial = tempfile.mkdtemp(dir=tree.parent)
        subprocess.run(["tar", "-xC", partial], input=archive, check=True)
        os.rename(partial, tree)
    return Side(tree, commit)


def run(side: Side, folder: Path, *words: str) -> tuple[Json, list[str]]:
    """A command's JSON, and its complaints. A crash gives no JSON, and one complaint."""
    command = [sys.executable, "-I", "-c", START, str(side.tree), words[0]]
    try:
        done = subprocess.run(
            [*command, "--isolated", "--format=json", *words[1:]],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if "SBATCHLINT" not in name},
            input="",
            capture_output=True,
            errors="replace",
            timeout=SECONDS,
        )
    except subprocess.TimeoutExpired:
        return {}, [f"{words[0]} did not finish in {SECONDS} seconds"]
    lines = done.stderr.replace(str(side.tree), "").splitlines()
    try:
        return json.loads(done.stdout), lines if done.returncode == 2 else []
    except ValueError:
        return {}, [f"{words[0]} crashed with exit code {done.returncode}: {''.join(lines[-1:])}"]


def knows(side: Side, rule: str) -> bool:
    return bool(run(side, side.tree, "check", f"--select={rule}", "-")[0])


def lint(side: Side, folder: Path) -> Json:
    select = [f"--select={rule}" for rule in side.select or ()]
    checked, complaints = run(side, folder, "check", "--jobs=1", *select)
    errors = [one.replace(str(side.tree), "") for one in checked.get("errors", complaints)]
    paths = [file["path"] for file in checked.get("files", ()) if file["jobs"]]
    planned, complaints = run(side, folder, "plan", "--", *paths) if paths else ({}, [])
    return {
        "findings": [] if side.select == () else checked.get("diagnostics", []),
        "plans": planned.get("jobs", []),
        "errors": errors + complaints,
        "finished": bool(checked and (planned or not paths)),
    }


def stamp(folder: Path) -> str:
    """It changes with any file of the repository."""
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {".git"})
        for name in sorted(names):
            status = os.lstat(os.path.join(parent, name))
            files.append((parent, name, status.st_size, status.st_mtime_ns))
    return repr(files)


def results(side: Side, folder: Path) -> Json:
    if side.commit is None:
        return lint(side, folder)
    key = repr((Path(__file__).read_text(), sys.version, side.select, stamp(folder.resolve())))
    path = side.tree.with_name(f"{hashlib.sha256(key.encode()).hexdigest()}.json")
    try:
        found: Json = json.loads(path.read_text())
    except (OSError, ValueError):
        found = lint(side, folder)
        if found["finished"]:  # A crash may be the machine's fault, so it is tried again.
            path.write_text(json.dumps(found))
    return found
