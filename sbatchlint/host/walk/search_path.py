"""PATH and its like, as a shell of the job has them. An entry that is not known is a hole."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from sbatchlint.core.text import Text, computed, hole, join
from sbatchlint.host.disk import Disk, PathState
from sbatchlint.shell.walking.interpreter import Shell


class Search(NamedTuple):
    path: str | None  # This is the first file of that name in a folder that is known.
    is_sure: bool  # No folder that was passed over on the way may have one.


def entries(shell: Shell, variable: str) -> list[str | None]:
    """The absolute folders, with None for each that is not known."""
    value = shell.value(variable)
    return [absolute(shell, entry).known for entry in value.split(":")] if value else []


def absolute(shell: Shell, path: Text) -> Text:
    """For a path whose leading `~` is expanded late: by bash on PATH, or by conda."""
    if path.chars.partition("/")[0] == "~":
        return shell.value("HOME") + path[1:]
    return hole() if path.chars.startswith("~") else shell.absolute(path)


def prepend(shell: Shell, folders: Iterable[str | None]) -> None:
    """Puts folders at the front of PATH."""
    added: list[Text] = [computed(folder) if folder else hole() for folder in folders]
    shell.provide("PATH", join([*added, shell.value("PATH")], ":"))


def search(name: str, folders: list[str | None], disk: Disk) -> Search:
    is_sure = bool(folders)
    for folder in folders:
        path = os.path.join(folder, name) if folder else None
        state = disk.entry(path).state if path else PathState.UNKNOWN
        if state is PathState.FILE:
            return Search(path, is_sure)
        is_sure &= state is not PathState.UNKNOWN
    return Search(None, is_sure)
