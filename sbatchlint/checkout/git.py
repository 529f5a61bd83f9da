"""What git's own files say about a checkout. They are read as text, and git is never run."""

from __future__ import annotations

import posixpath

from sbatchlint.checkout.tree import Checkout, EntryKind, upwards
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.gitignore import IgnoreFile
from sbatchlint.core.source import read_text


def is_ignored(checkout: Checkout, name: str) -> bool:
    """Whether git ignores this name, which need not exist, or a folder above it."""
    folders = upwards(name)[1:-1]
    if any(_matches(checkout, folder, is_folder=True) for folder in folders):
        return True
    entry = checkout.entry(name)
    as_file = entry is not EntryKind.FOLDER and _matches(checkout, name, is_folder=False)
    return as_file or (entry is not EntryKind.FILE and _matches(checkout, name, is_folder=True))


def in_submodule(checkout: Checkout, name: str) -> bool:
    paths = checkout.remember("submodules", lambda: _values(checkout, ".gitmodules", "path"))
    submodules = {posixpath.normpath(path) for path in paths}
    return not submodules.isdisjoint(upwards(name))


def is_sparse(checkout: Checkout) -> bool:
    """Whether only a part of the repository's files is on disk."""
    values = checkout.remember(
        "sparse",
        lambda: [
            *_values(checkout, ".git/config", "sparsecheckout"),
            *_values(checkout, ".git/config.worktree", "sparsecheckout"),
        ],
    )
    return "true" in values


def tracks_run_bits(checkout: Checkout) -> bool:
    """Whether the run bits on disk are those that a clone on the cluster gets."""
    values = checkout.remember("file mode", lambda: _values(checkout, ".git/config", "filemode"))
    return values[-1:] == ["true"]


def remote_names(checkout: Checkout) -> list[str]:
    """The names that `git clone` would give to this repository's folder."""
    addresses = checkout.remember("remotes", lambda: _values(checkout, ".git/config", "url"))
    return [clone_name(address) for address in addresses]


def clone_name(address: str) -> str:
    return address.rstrip("/").replace(":", "/").rpartition("/")[2].removesuffix(".git")


def _values(checkout: Checkout, name: str, key: str) -> list[str]:
    """The values of a key in all sections of a file in git's configuration format."""
    entries = (line.partition("=") for line in _text(checkout, name).splitlines())
    return [value.strip('" \t') for left, _, value in entries if left.strip().lower() == key]


def _text(checkout: Checkout, name: str) -> str:
    if checkout.entry(name) is not EntryKind.FILE:
        return ""
    try:
        return read_text(checkout.absolute(name))
    except SbatchlintError:
        return ""


def _matches(checkout: Checkout, name: str, is_folder: bool) -> bool:
    key = ("ignored", name, is_folder)
    return checkout.remember(key, lambda: _ask_ignore_files(checkout, name, is_folder))


def _ask_ignore_files(checkout: Checkout, name: str, is_folder: bool) -> bool:
    """The nearest .gitignore with a line that matches decides."""
    for folder in upwards(name)[1:]:
        below = name.removeprefix(folder).lstrip("/") + ("/" if is_folder else "")
        verdict = _ignore_file(checkout, folder).verdict(below)
        if verdict is not None:
            return verdict
    return False


def _ignore_file(checkout: Checkout, folder: str) -> IgnoreFile:
    def read() -> IgnoreFile:
        text = _text(checkout, posixpath.join(folder, ".gitignore"))
        if not folder:
            text = _text(checkout, ".git/info/exclude") + "\n" + text
        return IgnoreFile(text.split("\n"))

    return checkout.remember(("gitignore", folder), read)
