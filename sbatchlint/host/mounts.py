"""The file systems that this node has mounted."""

import os
import re
from typing import NamedTuple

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


class Mounts(NamedTuple):
    table: list[Mount]

    @staticmethod
    def of_this_node() -> "Mounts":
        """The kernel answers this by itself, so it cannot hang."""
        try:
            with open("/proc/self/mounts", "rb") as file:
                rows = [os.fsdecode(line).split(" ") for line in file]
        except OSError:
            return Mounts([])
        return Mounts([Mount(_unescaped(row[1]), row[2]) for row in rows])

    def holding(self, path: str) -> Mount:
        """Of two that are mounted on one folder, the later hides the earlier."""
        above = [mount for mount in reversed(self.table) if lies_in(path, mount.folder)]
        return max(above, key=lambda mount: len(mount.folder), default=Mount("/", ""))


def lies_in(path: str, folder: str) -> bool:
    """Whether the path is that folder, or is below it."""
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _unescaped(folder: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), folder)
