"""mpirun and mpiexec (Open MPI, MPICH, Intel MPI) and horovodrun: one copy for each rank."""

import re
from dataclasses import dataclass, replace

from sbatchlint.core.text import Arg, Kind, Text, hole
from sbatchlint.launch.flags import Flags, FlagValue
from sbatchlint.launch.mpi_flags import HOROVODRUN, MPIRUN
from sbatchlint.launch.shell_only import note_shell_only
from sbatchlint.launch.srun import run_tasks
from sbatchlint.launch.world import JobWorld, assignments
from sbatchlint.shell.walking.interpreter import Shell
from sbatchlint.shell.walking.trace import OutsideEvent
from sbatchlint.slurm.allocation import Allocation, product, share
from sbatchlint.slurm.request import Request
from sbatchlint.slurm.step import Step

_TOTAL = ("n", "np", "c", "num-proc")
_PER_NODE = ("N", "npernode", "ppn", "perhost", "grr")
# These give it hosts of their own, in place of the job's.
_HOSTS = (
    "H", "host", "hosts", "hostlist", "hostfile", "machinefile", "machine", "machines",
    "machinelist", "default-hostfile", "f", "rankfile", "rf", "rankmap", "app", "configfile",
    "host-discovery-script", "config-file", "nolocal", "skip-launch-node", "hosts-group",
)  # fmt: skip
# With these, the ranks of a node depend on its hardware.
_BY_HARDWARE = ("npersocket", "cpus-per-proc", "cpus-per-rank", "use-hwthread-cpus", "cpu-list")
# These parameters of Open MPI, and variables of MPICH and Intel MPI, do what such flags do.
_PLACING_SETTING = (
    r"(?:(?:OMPI|PRTE)_MCA_)?(?:rmaps(?!.*(?:oversubscribe|display|verbose)).*"
    r"|[op]rte_(?:default_hostfile|default_dash_host|rankfile|set_default_slots))"
    r"|(?:I_MPI_)?HYDRA_HOST(?:_FILE|S_GROUP)|I_MPI_PERHOST"
)
# These flags and settings choose the CPUs of a rank, or change what Open MPI chooses by itself.
_BINDING = ("bind-to-socket", "cpu-set", "oversubscribe", "am", "tune", "rank-by")
_BINDING_SETTING = r"(?:(?:OMPI|PRTE)_MCA_)?(?:hwloc_.*|rmaps_.*oversubscribe)"
_RANKS = ("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK")


@dataclass(eq=False, repr=False)
class MpiCall(OutsideEvent):
    """An MPI launcher's line, whatever it starts."""

    step: Step
    flags: Flags
    has_a_binding_setting: bool
    certain: bool

    @property
    def binds_to_one_core(self) -> bool:
        """Whether Open MPI would keep each rank to one core. It does so unasked for one or two."""
        has_other_wishes = self.has_a_binding_setting or self.flags.get(*_BINDING)
        if has_other_wishes or not self.uses_the_jobs_slots:
            return False
        if binding := self.flags.get("bind-to", "bindto"):
            mapping = self.flags.get("map-by", "mapby")
            may_widen = mapping and "pe=" in (mapping.value.known or "pe=").lower()
            return binding.value.chars == "core" and not may_widen
        return self.step.tasks in (1, 2) and not self.has_a_mapping and not self.per_node

    @property
    def total(self) -> FlagValue | None:
        return self.flags.get(*_TOTAL)

    @property
    def per_node(self) -> FlagValue | None:
        return self.flags.get(*_PER_NODE)

    @property
    def has_a_mapping(self) -> bool:
        return _mapping(self.flags) is not None or "pernode" in self.flags

    @property
    def uses_the_jobs_slots(self) -> bool:
        """Whether it is known to take its hosts and their slots from Slurm."""
        is_mpirun = self.step.starter != "horovodrun"
        return is_mpirun and not self.flags.open and not self.flags.get(*_HOSTS, *_BY_HARDWARE)


def mpirun(world: JobWorld, shell: Shell, argv: list[Arg]) -> Text:
    name = argv[0].chars.rpartition("/")[2]
    flags = (HOROVODRUN if name == "horovodrun" else MPIRUN).read(argv[1:])
    flags.open |= _has_a_setting(shell, flags, _PLACING_SETTING)
    total = flags.get(*_TOTAL)
    step = Step(name, argv[0], Request(), total=total.words[-1] if total else None)
    has_several_programs = any(word.chars == ":" for word in flags.rest)
    if not flags.open and not has_several_programs:
        step = _laid_out(step, flags, world.allocation)
    sets_binding = _has_a_setting(shell, flags, _BINDING_SETTING)
    shell.trace.events.append(MpiCall(step, flags, sets_binding, shell.certain))
    if name != "horovodrun" and not flags.open:  # horovodrun joins its words for a shell.
        note_shell_only(world, shell, name, flags.rest)
    inside = replace(
        world.within(argv[0]),
        step=step,
        outer_step=world.step,
        code=None,
        unknown_conditions=world.unknown_conditions if world.step else shell.unknown_conditions,
    )
    return run_tasks(inside.process(shell, _variables(step, flags)), step, flags.rest)


def _has_a_setting(shell: Shell, flags: Flags, pattern: str) -> bool:
    pairs = (flag.words for flag in flags.every if flag.flag.endswith("mca"))
    parameters = [words[1].chars for words in pairs if len(words) > 1]
    matches = re.compile(pattern).fullmatch
    variables = filter(matches, shell.variables.names())
    return any(map(matches, parameters)) or any(map(shell.exported, variables))


def _variables(step: Step, flags: Flags) -> dict[str, Text]:
    variables = {}
    for setting in flags.every:
        if setting.flag in ("genv", "env") and len(setting.words) == 3:
            variables[setting.words[1].chars] = setting.value
        elif setting.flag in ("genv", "env", "x", "set-env"):
            variables |= assignments([setting.value])
    if flags.get("wdir", "wd", "gwdir"):
        variables["PWD"] = hole()
    rank = hole(Kind.NODE_RANK if step.tasks_per_node == 1 else Kind.TASK_RANK)
    return {
        **variables,
        **dict.fromkeys(_RANKS, rank),
        # These describe the launcher's own helper on each node, not the rank.
        **dict.fromkeys(("SLURM_NODEID", "SLURM_PROCID", "SLURM_LOCALID"), hole(Kind.NUMBER)),
        **dict.fromkeys(("SLURMD_NODENAME", "HOSTNAME"), hole(Kind.WORD)),
    }


def _laid_out(step: Step, flags: Flags, allocation: Allocation) -> Step:
    total = flags.get(*_TOTAL)
    asked = total.number if total and (total.number or 0) > 0 else None
    step = step._replace(tasks=asked, gpus_per_node=allocation.gpus_per_node)
    if flags.get(*_HOSTS):
        return step
    # Without a list of hosts, horovodrun stays on this node.
    nodes = 1 if step.starter == "horovodrun" else allocation.nodes
    room, by_default = _capacity(flags, allocation)
    tasks = step.tasks if total else by_default
    if nodes == 1:
        per_node = tasks
    elif tasks and nodes and _takes_turns(flags):
        nodes, per_node = min(nodes, tasks), share(tasks, nodes)
    elif tasks and nodes and room and tasks <= nodes * room:
        nodes, per_node = share(tasks, room), min(tasks, room)
    elif _pattern_per_node(flags):
        per_node = room
    else:
        nodes = per_node = None
    return step._replace(
        nodes=nodes,
        tasks=tasks,
        tasks_per_node=per_node,
        even=not (tasks and nodes and per_node) or tasks == nodes * per_node,
        host=hole(Kind.THIS_HOST if nodes and nodes > 1 else Kind.WORD),
    )


def _mapping(flags: Flags) -> str | None:
    """The policy of --map-by or --ppr, in the words of the first."""
    if pattern := flags.get("ppr"):
        return f"ppr:{pattern.value.chars}".lower()
    mapping = flags.get("map-by", "mapby")
    return mapping.value.chars.lower() if mapping else None


def _takes_turns(flags: Flags) -> bool:
    """Whether consecutive ranks go to different nodes."""
    by_flag = flags.get("bynode", "rr") or (_mapping(flags) or "").partition(":")[0] == "node"
    return bool(by_flag) and not _pattern_per_node(flags)


def _pattern_per_node(flags: Flags) -> int | None:
    if count := flags.get(*_PER_NODE):
        return count.number
    match = re.fullmatch(r"ppr:([0-9]{1,6}):node(?::.*)?", _mapping(flags) or "")
    if match:
        return int(match[1])
    return 1 if "pernode" in flags else None


def _capacity(flags: Flags, allocation: Allocation) -> tuple[int | None, int | None]:
    """The ranks that fill a node, and the job. By default, each of Slurm's tasks is a slot."""
    if _mapping(flags) is not None or flags.get(*_PER_NODE, *_BY_HARDWARE, "pernode"):
        room = _pattern_per_node(flags)
        return room, product(allocation.nodes, room)
    if allocation.one_task_assumed:
        return None, None
    return allocation.tasks_per_node if allocation.even_tasks else None, allocation.tasks
