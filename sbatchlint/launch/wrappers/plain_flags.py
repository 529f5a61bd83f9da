"""The flags of the plain wrappers, each from the program's own help or source."""

from typing import NamedTuple

from sbatchlint.launch.flags import Syntax


class Wrapper(NamedTuple):
    syntax: Syntax
    subcommands: tuple[str, ...] = ()  # If it has any, only these make it a wrapper.
    operands: int = 0  # So many words stand between its flags and the command.
    folder_flags: tuple[str, ...] = ()  # These give the command another working folder.
    variable_flags: tuple[str, ...] = ()  # These take entries of the form NAME=value.
    unread_flags: tuple[str, ...] = ()  # With these, any variable may be set or missing.
    output_flags: tuple[str, ...] = ()  # These name a file that the wrapper itself writes.


def _getopt(switches: str = "", valued: str = "") -> Syntax:
    return Syntax(switches=switches, valued=valued, abbreviations=True, joined_letters=True)


# The switches on the last line work, though uv's help does not show them.
_UV = Syntax(
    switches="""
        all-extras no-dev only-dev no-default-groups all-groups m module no-editable exact
        no-env-file isolated active no-sync locked frozen s script gui-script all-packages
        no-project no-index U upgrade no-sources reinstall compile-bytecode no-build-isolation
        no-build no-binary require-build-hashes no-require-build-hashes n no-cache refresh
        managed-python no-managed-python no-python-downloads q quiet v verbose system-certs offline
        no-progress no-config h help
        dev native-tls no-active preview
        """,
    valued="""
        extra no-extra group no-group only-group no-editable-package env-file w with with-editable
        with-requirements package python-platform index default-index i index-url extra-index-url f
        find-links index-strategy keyring-provider P upgrade-package upgrade-group resolution
        prerelease prerelease-package fork-strategy exclude-newer exclude-newer-package
        no-sources-package reinstall-package link-mode C config-setting config-settings-package
        no-build-isolation-package no-build-package no-binary-package cache-dir refresh-package p
        python color allow-insecure-host directory project config-file
        """,
    joined_letters=True,
)
_PIXI = Syntax(
    switches="""
        x executable clean-env skip-deps templated n dry-run help v verbose q quiet no-progress
        no-install frozen locked as-is run-post-link-scripts no-symbolic-links no-hard-links
        no-ref-links tls-no-verify use-environment-activation-cache force-activate no-completions
        """,
    valued="""
        e environment m manifest-path w workspace color auth-file concurrent-downloads
        concurrent-solves pinning-strategy pypi-keyring-provider tls-root-certs
        """,
    joined_letters=True,
)
# Nsight Systems 2026.1, for `nsys profile` and `nsys launch`. A build with plugins has --enable.
_NSYS = _getopt(
    switches="h help",
    valued="""
        after-collection-start after-report-ready b backtrace c capture-range capture-range-end
        command-file cpu-core-events cpuctxsw cuda-event-trace cuda-flush-interval cuda-graph-trace
        cuda-memory-usage cuda-trace-all-apis cuda-trace-scope cuda-um-cpu-page-faults
        cuda-um-gpu-page-faults cudabacktrace d duration dask debug-symbols duration-frames e
        env-var event-sample event-sampling-interval event-sampling-multiplex-interval export f
        force-overwrite flush-on-cudaprofilerstop ftrace ftrace-keep-user-config gpu-metrics-devices
        gpu-metrics-frequency gpu-metrics-set gpu-video-devices gpuctxsw hotkey-capture
        ib-net-info-devices ib-net-info-files ib-net-info-output kill mpi-impl n inherit-environment
        nccl-trace nic-metrics o output opengl-gpu-workload os-events osrt-backtrace-stack-size
        osrt-backtrace-threshold osrt-threshold p nvtx-capture python-backtrace
        python-functions-trace python-sampling python-sampling-frequency pytorch resolve-symbols
        run-as s sample samples-per-backtrace sampling-period session-new start-frame-index stats t
        trace trace-fork-before-exec vulkan-gpu-workload w show-output wait x stop-on-exit Y
        start-later y delay session nvtx-domain-include nvtx-domain-exclude enable
        """,
)
# Nsight Compute 2026.1.
_NCU = _getopt(
    switches="""
        h help v version forward-signals call-stack nvtx support-32bit null-stdin list-sets
        list-sections section-folder-restore list-rules list-metrics query-metrics list-chips
        disable-profiler-start-stop quiet verbose disable-extra-suffixes disable-pm-warp-sampling f
        force-overwrite open-in-ui csv print-metric-attribution print-fp print-rule-details
        lockstep-kernel-launch
        """,
    valued="""
        mode p port max-connections config-file config-file-path mps mps-num-clients mps-timeout
        check-exit-code injection-path-32 injection-path-64 preload-library call-stack-type
        target-processes target-processes-filter nvtx-push-pop-scope hostname kill replay-mode
        app-replay-buffer app-replay-match app-replay-mode graph-profiling range-replay-options set
        section-folder section-folder-recursive apply-rules rule import-sass import-source
        source-folders query-metrics-mode query-metrics-collection chips profile-from-start
        cache-control clock-control pipeline-boost-state devices filter-mode kernel-id k kernel-name
        kernel-name-base rename-kernels rename-kernels-export rename-kernels-path c launch-count s
        launch-skip launch-skip-before-match section metrics nvtx-include nvtx-exclude range-filter
        native-include native-exclude python-include python-exclude pm-sampling-interval
        pm-sampling-buffer-size pm-sampling-max-passes warp-samples-per-interval
        warp-sampling-interval warp-sampling-max-passes warp-sampling-buffer-size log-file o export
        i import page print-source resolve-source-file print-details print-metric-name print-units
        print-kernel-base print-metric-instances print-nvtx-rename print-summary communicator
        communicator-tcp-hostname communicator-tcp-port communicator-tcp-num-peers
        communicator-shmem-num-peers lockstep-nvtx-include lockstep-nvtx-exclude
        metric-distribution-groups
        """,
)
# nice also takes its adjustment as a flag, as in `nice -10`.
_NICE = _getopt(" ".join(map(str, range(20))), "n adjustment")
_XVFB_RUN = _getopt(
    switches="a auto-servernum l listen-tcp",
    valued="e error-file f auth-file n server-num p xauth-protocol s server-args w wait",
)
_NUMACTL = _getopt(
    switches="a all b balancing l localalloc s show H hardware",
    valued="i interleave p preferred P preferred-many C physcpubind N cpunodebind m membind",
)
# Its own flag is -p. It hands the others on to the `spawn` command of Expect 5.45.
_UNBUFFER = Syntax(switches="p console noecho nottycopy nottyinit", valued="ignore")
# Poetry 2.5.
_POETRY = _getopt(
    switches="q quiet ansi no-ansi n no-interaction no-plugins no-cache v verbose",
    valued="P project C directory",
)
# PDM 2.29. The last line of each list has the flags that stand before `run`. The value of --venv is
# optional, but PDM takes any next word for it that is no flag.
_PDM = _getopt(
    switches="""
        v verbose q quiet g global l list j json s site-packages recreate
        no-cache I ignore-python n non-interactive
        """,
    valued="""
        p project k skip venv env env-file working-dir
        c config
        """,
)
_CONDA_FLAGS = _getopt(
    switches="h help v verbose q quiet dev s no-capture-output live-stream d detach clean-env",
    valued="n name p prefix cwd r root-prefix relocate-prefix a attach e env label",
)
_CONDA = Wrapper(
    _CONDA_FLAGS,
    subcommands=("run",),
    folder_flags=("cwd",),
    variable_flags=("e", "env"),
    unread_flags=("clean-env",),
)
ENV = _getopt(
    switches="i ignore-environment 0 null v debug block-signal default-signal ignore-signal",
    valued="u unset C chdir S split-string",
)

# A project may give its tasks and entry points any name, also that of a builtin.
WITH_TASKS = frozenset({"pdm", "pipenv", "pixi", "poetry", "uv"})
# These are known to execute their words as a program.
WITHOUT_A_SHELL = frozenset(
    "nice nohup numactl setsid stdbuf taskset time timeout valgrind".split()
)

BY_NAME = {
    "time": Wrapper(
        _getopt("a append p portability q quiet v verbose", "f format o output"),
        output_flags=("o", "output"),
    ),
    "timeout": Wrapper(
        _getopt("preserve-status foreground v verbose", "k kill-after s signal"), operands=1
    ),
    "nohup": Wrapper(Syntax()),
    "setsid": Wrapper(_getopt("c ctty f fork w wait")),
    "nice": Wrapper(_NICE),
    "stdbuf": Wrapper(_getopt(valued="i input o output e error")),
    "unbuffer": Wrapper(_UNBUFFER),
    "taskset": Wrapper(_getopt("a all-tasks c cpu-list p pid"), operands=1),
    "xvfb-run": Wrapper(_XVFB_RUN),
    "numactl": Wrapper(_NUMACTL),
    "uv": Wrapper(_UV, ("run",), folder_flags=("directory",), unread_flags=("env-file",)),
    "poetry": Wrapper(_POETRY, ("run",), folder_flags=("C", "directory")),
    "pdm": Wrapper(
        _PDM,
        subcommands=("run",),
        folder_flags=("working-dir",),
        variable_flags=("env",),
        unread_flags=("env-file",),
    ),
    "pipenv": Wrapper(Syntax(), ("run",)),
    "pixi": Wrapper(_PIXI, ("run",), unread_flags=("clean-env",)),
    **dict.fromkeys(("conda", "mamba", "micromamba"), _CONDA),
    # CSC's containers.
    **dict.fromkeys(("apptainer_wrapper", "singularity_wrapper"), Wrapper(Syntax(), ("exec",))),
    "nsys": Wrapper(
        _NSYS,
        subcommands=("profile", "launch"),
        variable_flags=("e", "env-var"),
        unread_flags=("command-file", "n", "inherit-environment"),
    ),
    "ncu": Wrapper(_NCU),
    # Valgrind 3.19 joins every value to its flag with an equals sign.
    "valgrind": Wrapper(Syntax(lists_switches=False)),
}
