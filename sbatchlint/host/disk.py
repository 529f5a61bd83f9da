"""Looks at the login node's files without hanging on a file system that does not answer.

A system call on a hung mount cannot be interrupted, so each is made by a thread that can be left
behind. Nothing more is then asked of that mount.
"""

import os
import stat
import threading
from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from sbatchlint.host import limits
from sbatchlint.host.mounts import Mounts

T = TypeVar("T")
_MOST_HUNG_MOUNTS = 3  # After so many, the node itself is taken to be unwell.


class PathState(Enum):
    FILE = auto()
    FOLDER = auto()
    ABSENT = auto()
    BARRED = auto()  # A folder on the way to it may not be entered.
    UNKNOWN = auto()  # It is a device or a pipe, or the file system did not answer.


class DiskEntry(NamedTuple):
    state: PathState
    readable: bool = False
    writable: bool = False
    runnable: bool = False  # For a folder, this means that it may be entered.


class Disk:
    """Every path is absolute. `notes` gets a line for each file system that does not answer."""

    def __init__(self, notes: list[str], seconds: float | None = limits.DISK_SECONDS) -> None:
        self._notes = notes
        self._seconds = seconds
        self._hung: list[str] = []
        self._entries: dict[str, DiskEntry] = {}
        self._names: dict[str, list[str] | None] = {}
        self._worker: _Worker | None = None

    @cached_property
    def mounts(self) -> Mounts:
        return Mounts.of_this_node()

    def entry(self, path: str) -> DiskEntry:
        if path not in self._entries:
            self._entries[path] = self._ask(path, _entry) or DiskEntry(PathState.UNKNOWN)
        return self._entries[path]

    def is_file(self, path: str) -> bool:
        return self.entry(path).state is PathState.FILE

    def is_folder(self, path: str) -> bool:
        return self.entry(path).state is PathState.FOLDER

    def is_absent(self, path: str) -> bool:
        return self.entry(path).state is PathState.ABSENT

    def names(self, folder: str) -> list[str] | None:
        """What a folder holds, which is nothing if it is absent. None is not known."""
        if folder not in self._names:
            self._names[folder] = self._ask(folder, _names)
        return self._names[folder]

    def text(self, path: str, most: int = limits.FILE_BYTES) -> str | None:
        """None if it is not a file that can be read, or is too large."""
        return self._ask(path, lambda name: _text(name, most)) if self.is_file(path) else None

    def real_path(self, path: str) -> str:
        return self._ask(path, os.path.realpath) or path

    def replace(self, path: str, chars: str) -> bool:
        """Writes a file whole or not at all, and returns whether it did."""
        self._entries.pop(path, None)
        return bool(self._ask(path, lambda name: _replace(name, chars)))

    def _ask(self, path: str, look: Callable[[str], T]) -> T | None:
        if self._is_on_a_hung_mount(path):
            return None
        self._worker = self._worker or _Worker()
        try:
            answer: T | None = self._worker.call(lambda: look(path), self._seconds)
        except Empty:
            self._worker = None
            self._give_up_on(path)
            return None
        return answer

    def _is_on_a_hung_mount(self, path: str) -> bool:
        if len(self._hung) >= _MOST_HUNG_MOUNTS:
            return True
        return any(f"{path}/".startswith(f"{hung}/") for hung in self._hung)

    def _give_up_on(self, path: str) -> None:
        mount = self.mounts.holding(path).folder
        # On the root file system, it is a link that leads to the hung one.
        hung = path if mount == "/" else mount
        self._hung.append(hung)
        self._notes.append(
            f"{hung} did not answer within {self._seconds:g} s, so what it holds is unknown"
        )


class _Worker:
    """A thread that makes one call at a time. A call that fails gives None."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], Any]] = SimpleQueue()
        self._answers: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def call(self, function: Callable[[], Any], seconds: float | None) -> Any:
        """Raises Empty if the time runs out."""
        self._calls.put(function)
        return self._answers.get(timeout=seconds)

    def _serve(self) -> None:
        while True:
            function = self._calls.get()
            try:
                self._answers.put(function())
            except (OSError, ValueError):
                self._answers.put(None)


def _entry(path: str) -> DiskEntry:
    try:
        mode = os.stat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return DiskEntry(PathState.ABSENT)
    except PermissionError:
        return DiskEntry(PathState.BARRED)
    if not stat.S_ISDIR(mode) and not stat.S_ISREG(mode):
        return DiskEntry(PathState.UNKNOWN)
    return DiskEntry(
        state=PathState.FOLDER if stat.S_ISDIR(mode) else PathState.FILE,
        readable=os.access(path, os.R_OK),
        writable=os.access(path, os.W_OK),
        runnable=os.access(path, os.X_OK),
    )


def _names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _text(path: str, most: int) -> str | None:
    with open(path, "rb") as file:
        data = file.read(most + 1)
    return os.fsdecode(data) if len(data) <= most else None


def _replace(path: str, chars: str) -> bool:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    draft = f"{path}.{os.getpid()}"
    with open(draft, "w", encoding="utf-8") as file:
        file.write(chars)
    os.replace(draft, path)
    return True
