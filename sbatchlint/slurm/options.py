"""The options of sbatch, srun and salloc, as src/common/slurm_opt.c has them in each release."""

from collections.abc import Iterable
from enum import Enum
from functools import cache
from typing import NamedTuple

from sbatchlint.slurm.versions import SUPPORTED, Versions

# Name, short form, argument, commands (sBatch, sRun, sAlloc), and releases if not all.
_TABLE = """
accel-bind           .  required  R
account              A  required  BRA
acctg-freq           .  required  BRA
array                a  required  B
async                .  none      R    26.05..
autocomplete         .  required  BRA  23.02..
batch                .  required  B
bb                   .  required  BRA
bbf                  .  required  BRA
bcast                .  optional  R
bcast-exclude        .  required  R
begin                b  required  BRA
bell                 .  none      A
chdir                D  required  BRA
cluster              .  required  BRA
cluster-constraint   .  required  BRA
clusters             M  required  BRA
comment              .  required  BRA
compress             .  optional  R
consolidate-segments .  none      BRA  25.11..
constraint           C  required  BRA
container            .  required  BRA
container-id         .  required  BRA  23.02..
container-type       .  required  BRA  26.05..
context              .  required  BRA
contiguous           .  none      BRA
core-spec            S  required  BRA
cores-per-socket     .  required  BRA
cpu-bind             .  required  R
cpu-freq             .  required  BRA
cpu_bind             .  required  R
cpus-per-gpu         .  required  BRA
cpus-per-task        c  required  BRA
deadline             .  required  BRA
debugger-test        .  none      R
delay-boot           .  required  BRA
dependency           d  required  BRA
disable-status       X  none      R
distribution         m  required  BRA
epilog               .  required  R
error                e  required  BR
exact                .  none      R
exclude              x  required  BRA
exclusive            .  optional  BRA
export               .  required  BR
export-file          .  required  B
external             .  none      B    25.05..
external-launcher    .  none      R    23.11..23.11
external-launcher    .  optional  R    24.05..
extra                .  required  BRA  23.02..
extra-node-info      B  required  BRA
get-user-env         .  none      B    25.05..
get-user-env         .  optional  B    24.11..24.11
get-user-env         .  optional  BA   ..24.05
gid                  .  required  B    23.02..
gid                  .  required  BRA  ..22.05
gpu-bind             .  required  BRA
gpu-freq             .  required  BRA
gpus                 G  required  BRA
gpus-per-node        .  required  BRA
gpus-per-socket      .  required  BRA
gpus-per-task        .  required  BRA
gres                 .  required  BRA
gres-flags           .  required  BRA
help                 h  none      BRA
het-group            .  required  R
hint                 .  required  BRA
hold                 H  none      BRA
ignore-pbs           .  none      B
ignore-signals       .  required  R    26.05..
immediate            I  optional  RA
input                i  required  BR
interactive          .  none      R
job-name             J  required  BRA
jobid                .  required  R
kill-command         K  optional  A
kill-on-bad-exit     K  optional  R
kill-on-invalid-dep  .  required  B
label                l  none      R
licenses             L  required  BRA
mail-type            .  required  BRA
mail-user            .  required  BRA
mcs-label            .  required  BRA
mem                  .  required  BRA
mem-bind             .  required  BRA
mem-per-cpu          .  required  BRA
mem-per-gpu          .  required  BRA
mem-update           .  required  BRA  26.05..
mincpus              .  required  BRA
mpi                  .  required  R
msg-timeout          .  required  R
multi-prog           .  none      R
network              .  required  BRA
nice                 .  optional  BRA
no-allocate          Z  none      R
no-bell              .  none      A
no-kill              k  optional  BRA
no-requeue           .  none      B
no-shell             .  none      A
nodefile             F  required  BRA
nodelist             w  required  BRA
nodes                N  required  BRA
ntasks               n  required  BRA
ntasks-per-core      .  required  BRA
ntasks-per-gpu       .  required  BRA
ntasks-per-node      .  required  BRA
ntasks-per-socket    .  required  BRA
ntasks-per-tres      .  required  BRA
oom-kill-step        .  optional  BRA  24.11..
open-mode            .  required  BR
output               o  required  BR
overcommit           O  none      BRA
overlap              .  optional  R
oversubscribe        s  none      BRA
pack-group           .  required  R
parsable             .  none      B    ..25.11
parsable             .  none      BR   26.05..
partition            p  required  BRA
power                .  required  BRA  ..23.11
prefer               .  required  BRA
preserve-env         E  none      R
priority             .  required  BRA
profile              .  required  BRA
prolog               .  required  R
propagate            .  optional  BR
pty                  .  none      R    ..22.05
pty                  .  optional  R    23.02..
qos                  q  required  BRA
quiet                Q  none      BRA
quit-on-interrupt    .  none      R
reboot               .  none      BRA
relative             r  required  R
requeue              .  none      B    ..25.05
requeue              .  optional  B    25.11..
reservation          .  required  BRA
resources            .  required  BRA  25.11..
resv-ports           .  optional  BRA  24.05..
resv-ports           .  optional  R    ..23.11
segment              .  required  BRA  24.05..
send-libs            .  optional  R
signal               .  required  BRA
slurmd-debug         .  required  R
sockets-per-node     .  required  BRA
spread-job           .  none      BRA
spread-segments      .  none      BRA  25.11..
stepmgr              .  none      BRA  24.05..
switches             .  required  BRA
task-epilog          .  required  R
task-prolog          .  required  R
tasks-per-node       .  required  BRA
test-only            .  none      BR
thread-spec          .  required  BRA
threads              T  required  R
threads-per-core     .  required  BRA
time                 t  required  BRA
time-min             .  required  BRA
tmp                  .  required  BRA
treewidth            .  required  R    23.11..
tres-bind            .  required  BRA  23.11..
tres-per-task        .  required  BRA  23.02..
uid                  .  required  B    23.02..
uid                  .  required  BRA  ..22.05
unbuffered           u  none      R
usage                .  none      BRA
use-min-nodes        .  none      BRA
verbose              v  none      BRA
version              V  none      BRA
wait                 W  none      B
wait                 W  required  R
wait-all-nodes       .  required  BA
wait-for-children    .  none      R    25.05..
wckey                .  required  BRA
whole                .  none      R
wrap                 .  required  B
x11                  .  optional  RA
"""

# Options of widespread plugins. `name=` takes an argument, `name[=]` may, and `name` does not.
PLUGIN_OPTIONS = (
    # pyxis
    "container-image=", "container-mounts=", "container-workdir=", "container-name=",
    "container-save=", "container-env=", "container-unshare=", "container-mount-home",
    "no-container-mount-home", "container-remap-root", "no-container-remap-root",
    "container-entrypoint", "no-container-entrypoint", "container-entrypoint-log",
    "container-writable", "container-readonly",
    # Shifter
    "image=", "volume=", "module=",
    # CSCS's uenv and container engine
    "uenv=", "uenv-file=", "uenv-passthrough=", "view=", "environment=",
    # Energy and profiling
    "ear=", "ear-policy=", "ear-verbose=", "ear-mpi-dist=", "disable-perfparanoid",
    "disable-turbomode",
    # SageMaker HyperPod, X11, mpibind, the GPU's compute mode, and kinds of quota
    "auto-resume=", "x11[=]", "mpibind[=]", "gpu_cmode=", "quotatype=",
)  # fmt: skip

ALIASES = {
    "tasks-per-node": "ntasks-per-node",
    "cluster": "clusters",
    "cpu_bind": "cpu-bind",
    "pack-group": "het-group",
}

# What people write from memory, or from another scheduler or an old release.
MISREMEMBERED = {
    "cores": "cpus-per-task", "cpu": "cpus-per-task", "cpus": "cpus-per-task",
    "ncpus": "cpus-per-task", "email": "mail-user", "mail": "mail-user", "gpu": "gpus",
    "ngpus": "gpus", "memory": "mem", "name": "job-name", "node": "nodes", "nnodes": "nodes",
    "ntask": "ntasks", "queue": "partition", "share": "oversubscribe", "walltime": "time",
    "workdir": "chdir", "time-limit": "time", "timelimit": "time",
}  # fmt: skip

_LETTERS = {"sbatch": "B", "srun": "R", "salloc": "A"}


class Arity(Enum):
    """Whether an option takes a value."""

    REQUIRED = "required"
    OPTIONAL = "optional"
    NONE = "none"


class Option(NamedTuple):
    name: str
    short: str
    argument: Arity
    commands: str
    versions: Versions


@cache
def all_options() -> tuple[Option, ...]:
    options = []
    for row in _TABLE.strip().split("\n"):
        name, short, argument, commands, *releases = row.split()
        first, _, last = "".join(releases).partition("..")
        versions = tuple(v for v in SUPPORTED if first <= v <= (last or v))
        options.append(Option(name, short.strip("."), Arity(argument), commands, versions))
    return tuple(options)


@cache
def options_of(command: str, versions: Versions) -> dict[str, Option]:
    """By long name and by `-x`. Where releases differ, the more lenient form counts."""
    found: dict[str, Option] = {}
    for option in all_options():
        if _LETTERS[command] in option.commands and set(option.versions) & set(versions):
            for key in filter(None, (option.name, option.short and f"-{option.short}")):
                if key not in found or option.argument is Arity.OPTIONAL:
                    found[key] = option
    return found


def plugin_options(extra: Iterable[str] = ()) -> dict[str, Option]:
    options = {}
    for entry in (*PLUGIN_OPTIONS, *extra):
        kind = "optional" if entry.endswith("[=]") else "required" if "=" in entry else "none"
        name = entry.lstrip("-").rstrip("[=]")
        options[name] = Option(name, "", Arity(kind), "BRA", SUPPORTED)
    return options
