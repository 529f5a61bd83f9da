"""How a model server's flags are declared, and which of them a written flag stands for."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple


class ServerRole(Enum):
    """What a flag means for the GPUs that a server takes."""

    TENSOR_SIZE = auto()
    PIPELINE_SIZE = auto()
    CONTEXT_SIZE = auto()
    REPLICAS = auto()
    LOCAL_REPLICAS = auto()  # This many of the replicas belong to this server.
    ONE_REPLICA = auto()  # The other replicas are servers of their own.
    SHARED_REPLICAS = auto()  # The replicas divide one replica's GPUs among them.
    NODES = auto()  # This many servers, one on each node, divide the GPUs among them.
    EXECUTOR = auto()  # It names what starts a replica's workers.
    REPLICA_BACKEND = auto()  # It names what starts the replicas.
    USES_RAY = auto()
    HAS_PEERS = auto()  # Servers on other nodes take part.
    CONFIG = auto()
    DEVICE = auto()
    OBSCURES_SIZES = auto()  # With it, the sizes may not tell how many GPUs are used.
    NONE = auto()


class ServerFlag(NamedTuple):
    role: ServerRole
    takes_a_value: bool


@dataclass(frozen=True, kw_only=True)
class Server:
    """Each list holds flags between blanks. A long flag is written without its two dashes."""

    roles: dict[ServerRole, str]
    switches: str
    valued: str

    @cached_property
    def table(self) -> dict[str, ServerFlag]:
        roles = {flag: role for role, names in self.roles.items() for flag in _spelt_out(names)}
        return {
            flag: ServerFlag(roles.get(flag, ServerRole.NONE), takes_a_value)
            for takes_a_value, names in ((False, self.switches), (True, self.valued))
            for flag in _spelt_out(names)
        }

    def find(self, written: str) -> ServerFlag | None:
        """What a flag without its value stands for; None if that is not known."""
        # vLLM takes `_` for `-`, and sets one key of a flag's JSON value with `--flag.key`.
        flag = written.partition(".")[0].replace("_", "-")
        if flag in self.table:
            return self.table[flag]
        if flag.startswith("--no-"):
            negated = self.table.get("--" + flag.removeprefix("--no-"))
            return negated if negated == ServerFlag(ServerRole.NONE, takes_a_value=False) else None
        if not flag.startswith("--"):
            return None
        # argparse takes the start of a name. Which names share that start depends on the release.
        meanings = {meaning for name, meaning in self.table.items() if name.startswith(flag)}
        return meanings.pop() if len(meanings) == 1 else None


def _spelt_out(names: str) -> list[str]:
    return [name if name.startswith("-") else f"--{name}" for name in names.split()]
