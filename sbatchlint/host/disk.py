"""Looks at the login node's files without hanging on a file system that does not answer.

A system call on a hung mount cannot be interrupted, so each is made by a thread that can be left
behind. Nothing more is then asked of that mount.
"""

import os
import re
import stat
import threading
import time
from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import cached_property, partial
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO, NamedTuple, TypeVar

from sbatchlint.host import limits

T = TypeVar("T")
NO_SUCH_FILE = -1  # in place of a size
_FILES_AT_ONCE = 50
_MOST_HUNG_MOUNTS = 3  # After so many, the node itself is taken to be unwell.
_HEAD_BYTES = 512
_TAIL_BYTES = 66_000  # The end record of a zip archive may be followed by a comment of 64 KiB.
# A file system of one of these types is served over the network, to the compute nodes too.
_SHARED_TYPES = frozenset({
    "nfs", "nfs4", "lustre", "gpfs", "beegfs", "ceph", "wekafs", "panfs", "dvs", "pvfs2", "cifs",
    "smb3", "afs", "fuse.glusterfs", "fuse.ceph-fuse", "fuse.daos", "fuse.quobyte",
})  # fmt: skip


class Mount(NamedTuple):
    folder: str
    type: str

    @property
    def is_shared(self) -> bool:
        # Where the system itself comes over the network, each kind of node has an image of its own.
        return self.type in _SHARED_TYPES and self.folder != "/"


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


class FileEnds(NamedTuple):
    size: int
    head: bytes
    tail: bytes


class LastLines(NamedTuple):
    chars: str
    written_at: float


class Disk:
    """Every path is absolute. `notes` gets a line for each file system that does not answer."""

    def __init__(self, notes: list[str], seconds: float | None = limits.DISK_SECONDS) -> None:
        self._notes = notes
        self._seconds = seconds
        self._hung: list[str] = []
        self._entries: dict[str, DiskEntry] = {}
        self._names: dict[str, list[str] | None] = {}
        self._seconds_for_sizes = limits.SHEET_SECONDS
        self._worker: _Worker | None = None

    @cached_property
    def mounts(self) -> list[Mount]:
        """The kernel answers this by itself, so it cannot hang."""
        try:
            with open("/proc/self/mounts", "rb") as file:
                rows = [os.fsdecode(line).split(" ") for line in file]
        except OSError:
            return []
        return [Mount(_unescaped(row[1]), row[2]) for row in rows]

    def mount_of(self, path: str) -> Mount:
        """Of two that are mounted on one folder, the later hides the earlier."""
        above = [mount for mount in reversed(self.mounts) if lies_in(path, mount.folder)]
        return max(above, key=lambda mount: len(mount.folder), default=Mount("/", ""))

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

    def parsed(self, path: str, parse: Callable[[BinaryIO], T]) -> T | None:
        """What `parse` makes of an open file. It has to bound its own reading."""
        return self._ask(path, partial(_parsed, parse)) if self.is_file(path) else None

    def text(self, path: str, most: int = limits.FILE_BYTES) -> str | None:
        """None if it is not a file that can be read, or is too large."""
        data = self.parsed(path, lambda file: file.read(most + 1))
        return None if data is None or len(data) > most else os.fsdecode(data)

    def last_lines(self, path: str, most: int, owner: int) -> LastLines | None:
        """The whole ones in the last `most` bytes of a file, if it belongs to this user."""
        return self.parsed(path, partial(_last_lines, most, owner))

    def ends(self, path: str) -> FileEnds | None:
        """None if it is not a file that can be read, or if it may have been moved to tape."""
        return self._ask(path, _ends) if self.is_file(path) else None

    def sizes(self, paths: list[str]) -> dict[str, int]:
        """Of many files at once. A folder is left out, and so is all that is not known in time."""
        found: dict[str, int] = {}
        for start in range(0, len(paths), _FILES_AT_ONCE):
            if self._seconds_for_sizes <= 0:
                note = "the disk is slow, so not every file of a sample sheet was looked for"
                self._notes += [note] if note not in self._notes else []
                break
            some, began = paths[start : start + _FILES_AT_ONCE], time.monotonic()
            found |= self._ask(some[0], partial(_sizes, some)) or {}
            self._seconds_for_sizes -= time.monotonic() - began
        return found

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
        mount = self.mount_of(path).folder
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


def lies_in(path: str, folder: str) -> bool:
    """Whether the path is that folder, or is below it."""
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def listed_paths(variables: Mapping[str, str], *names: str) -> list[str]:
    """The entries of variables that are lists like PATH."""
    return [path for name in names for path in variables.get(name, "").split(":") if path]


def _unescaped(folder: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), folder)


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


def _sizes(paths: list[str], _: str) -> dict[str, int]:
    sizes = {}
    for path in paths:
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            sizes[path] = NO_SUCH_FILE
        except (OSError, ValueError):
            continue
        else:
            sizes |= {path: status.st_size} if stat.S_ISREG(status.st_mode) else {}
    return sizes


def _names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _parsed(parse: Callable[[BinaryIO], T], path: str) -> T | None:
    """A pipe or a terminal may have taken the file's place since it was looked at."""
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY), "rb") as file:
        return parse(file) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else None


def _last_lines(most: int, owner: int, file: BinaryIO) -> LastLines | None:
    status = os.fstat(file.fileno())
    if status.st_uid != owner:
        return None
    start = file.seek(max(0, status.st_size - most))
    chars = os.fsdecode(file.read(most))
    # A progress bar ends its lines with a carriage return alone.
    return LastLines(re.sub(r"^[^\r\n]*", "", chars) if start else chars, status.st_mtime)


def _ends(path: str) -> FileEnds | None:
    status = os.stat(path)
    if status.st_size > _TAIL_BYTES and status.st_blocks * 512 < status.st_size // 100:
        return None  # Hardly any of it is on the disk, and reading may call it back.
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
        file.seek(max(0, status.st_size - _TAIL_BYTES))
        return FileEnds(status.st_size, head, file.read(_TAIL_BYTES))


def _replace(path: str, chars: str) -> bool:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    draft = f"{path}.{os.getpid()}"
    with open(draft, "w", encoding="utf-8") as file:
        file.write(chars)
    os.replace(draft, path)
    return True
