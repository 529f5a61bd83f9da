"""The common terms in which every launcher describes itself, and what one use of it starts."""

from enum import Enum, auto
from typing import NamedTuple

from sbatchlint.core.text import Arg
from sbatchlint.launch.flags import UNKNOWN, Flags, FlagValue, Syntax
from sbatchlint.slurm.values import ANY_NODES, NodeRange

EVERY_GPU = "gpu"  # the worker count that means one for each visible GPU


class Backend(Enum):
    """How the copies of a launcher on several nodes find each other."""

    STATIC = "static"  # Each is told the first node's address and its own rank.
    C10D = "c10d"  # They meet at one endpoint, which hands out the ranks.
    STANDALONE = "standalone"  # Each keeps to its own node.


class Abilities(NamedTuple):
    """What holds for a launcher however it is called."""

    has_torchrun_flags: bool = False  # A fix can then set up a c10d rendezvous.
    prefers_underscores: bool = False  # Some of its releases read only `--flag_name`.
    counts_all_nodes: bool = False  # Its worker count is the total, not the count on each node.
    needs_one_task: bool = False  # It refuses several tasks on a node.
    copies_collide: bool = False  # Copies that share a node's GPUs cannot all run to the end.
    reads_hostfile: bool = False  # It learns of other nodes from a --hostfile.
    counts_nodes_by_ranks: bool = False  # It learns of other nodes from the total of ranks.
    takes_device_names: bool = False  # Its worker count may be a word, such as auto or gpu.
    finds_a_free_port: bool = False  # On one node, it does so if its port is taken.
    saves_a_configuration: bool = False  # It reads one from the home folder, which is not known.


class Objection(Enum):
    """Why a launcher stops before it starts any worker."""

    COUNT_WITH_FILTER = auto()  # It is given both a count and a list of GPUs.
    NO_HOSTFILE = auto()  # It is told of several nodes, but not which.
    ONE_PROCESS = auto()  # It is told to use several GPUs, and to start one process.
    TWO_MODES = auto()  # It is given two ways to distribute the work.


class LauncherRefusal(NamedTuple):
    objection: Objection
    flag: FlagValue
    other: FlagValue = UNKNOWN  # the flag with which it clashes


class Launcher(NamedTuple):
    """One use of a program that starts workers on its node, and of which each node needs a copy."""

    name: str
    word: Arg  # the last word of its name; flags can go after it
    abilities: Abilities
    workers: FlagValue  # a number, or EVERY_GPU
    nodes: FlagValue = UNKNOWN  # a number, or a range such as 2:4
    backend: Backend | None = None
    rank: FlagValue = UNKNOWN
    address: FlagValue = UNKNOWN
    port: FlagValue = UNKNOWN
    run_id: FlagValue = UNKNOWN
    backend_flag: FlagValue = UNKNOWN
    unused_address: FlagValue | None = None  # given, but not read by this back end
    may_start_remote_workers: bool = False  # It may reach other nodes, and so need no srun.
    remote_start_flag: FlagValue | None = None  # With this setting, it is sure to reach them.
    devices: FlagValue | None = None  # This list of GPUs takes the place of CUDA_VISIBLE_DEVICES.
    drops_devices: FlagValue | None = None  # This flag makes it ignore CUDA_VISIBLE_DEVICES.
    passes_local_rank: bool = False  # It puts --local_rank before the program's own arguments.
    workers_may_spread: bool = False  # The program's settings may give a worker several GPUs.
    # With these, and a rank and an address, a copy on each node works. None means not known.
    flags_to_spread: tuple[str, ...] | None = ()
    refusal: LauncherRefusal | None = None
    syntax: Syntax = Syntax()
    flags: Flags = Flags([], [], open=True)
    uses_gpus: bool = True
    late_flags: tuple[Arg, ...] = ()  # its own flags, written after the program's name

    @property
    def node_range(self) -> NodeRange:
        numbers = [part.number for part in self.nodes.value.split(":")]
        fewest, most = numbers[0], numbers[-1]
        return NodeRange(fewest, most) if fewest and most else ANY_NODES

    @property
    def meets_others(self) -> bool:
        """Whether its copies are known to look for each other across nodes."""
        return self.backend in (Backend.STATIC, Backend.C10D)

    def spelt(self, flag: str) -> str:
        """A long flag in the spelling that all of its releases read."""
        return "--" + flag[2:].replace("-", "_") if self.abilities.prefers_underscores else flag
