"""How many GPUs a model server takes.

vLLM works that out in vllm/config/parallel.py and in create_engine_config of
vllm/engine/arg_utils.py, and SGLang in sglang/srt/entrypoints/engine.py.
"""

from sbatchlint.core.text import HOLE, Arg, computed, hole
from sbatchlint.launch.flags import FlagValue, default, product_of
from sbatchlint.launch.program import Program
from sbatchlint.launch.servers.server import Server, ServerRole
from sbatchlint.launch.servers.settings import (
    REPLICA_SIZES,
    ReadFile,
    ServerSettings,
    read_settings,
)

_LOCAL_EXECUTORS = ("mp", "uni")
_SIZE = "--tensor-parallel-size"


def with_needs(program: Program, server: Server, words: list[Arg], read_file: ReadFile) -> Program:
    """`words` are those after the server's name and subcommand."""
    # An unknown first word is the model, though it may hold flags as well.
    has_unknown_model = bool(words) and words[0].chars == HOLE and not words[0].vanishes
    settings = read_settings(server, words[1:] if has_unknown_model else words, read_file)
    uses_gpus = not _is_other_than(settings, ServerRole.DEVICE, "cuda", "auto")
    # The settings are settled if the sizes among them say exactly how many GPUs it takes.
    is_settled = (
        settings.is_complete and uses_gpus and ServerRole.OBSCURES_SIZES not in settings.given
    )
    is_open = not is_settled or (has_unknown_model and words[0].may_split)
    return program._replace(
        needs_gpus=_gpus(settings, is_settled),
        spans_nodes=is_open or _may_use_ray(settings) or ServerRole.HAS_PEERS in settings.given,
        open=is_open,
    )


def _gpus(settings: ServerSettings, is_settled: bool) -> FlagValue:
    """If the settings are not settled, these are the fewest that it may need."""
    given = settings.given
    executor = given.get(ServerRole.EXECUTOR)
    if executor and executor.value.chars not in (*_LOCAL_EXECUTORS, "ray"):
        return default(_SIZE, None)  # With an external launcher, each process is one worker.
    sizes = [given[role] for role in REPLICA_SIZES if role in given]
    if is_settled and (replicas := _replicas(settings)):
        sizes.append(replicas)
    total = product_of(sizes) or default(_SIZE, "1")
    nodes = given.get(ServerRole.NODES)
    if nodes is None or nodes.number == 1:
        return total
    # The nodes divide all replicas among them, so a count of some replicas is of no use.
    counts_all_replicas = is_settled and not given.keys() & {
        ServerRole.LOCAL_REPLICAS,
        ServerRole.ONE_REPLICA,
    }
    return _share_of_a_node(total, nodes) if counts_all_replicas else default(_SIZE, None)


def _replicas(settings: ServerSettings) -> FlagValue | None:
    """The flag that says how many replicas this server starts, here or through Ray."""
    given = settings.given
    if ServerRole.ONE_REPLICA in given or ServerRole.SHARED_REPLICAS in given:
        return None
    if ServerRole.LOCAL_REPLICAS in given and not _is_other_than(
        settings, ServerRole.REPLICA_BACKEND, "mp"
    ):
        return given[ServerRole.LOCAL_REPLICAS]
    return given.get(ServerRole.REPLICAS)


def _share_of_a_node(total: FlagValue, nodes: FlagValue) -> FlagValue:
    spelt = f"{total.flag} and {nodes.flag} {nodes.value.shown}"
    if not (total.number and nodes.number) or total.number % nodes.number:
        return FlagValue(spelt, hole(), total.words)
    return FlagValue(spelt, computed(str(total.number // nodes.number)), total.words)


def _may_use_ray(settings: ServerSettings) -> bool:
    return (
        ServerRole.USES_RAY in settings.given
        or _is_other_than(settings, ServerRole.EXECUTOR, *_LOCAL_EXECUTORS)
        or _is_other_than(settings, ServerRole.REPLICA_BACKEND, "mp")
    )


def _is_other_than(settings: ServerSettings, role: ServerRole, *values: str) -> bool:
    """Whether a flag of this role is given, with none of these values."""
    return role in settings.given and settings.given[role].value.chars not in values
