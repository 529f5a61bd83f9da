"""The flags of the MPI launchers.

A script does not say whose mpirun it calls, so one table holds the flags of all. A flag that takes
a value in one and none in another, such as -d, -s, -trace or --display-topo, is left out. So is one
whose value is optional, such as -check_mpi.
"""

from sbatchlint.launch.flags import Syntax

# Open MPI 4: mpirun(1), and orte/mca/schizo/ompi/schizo_ompi.c in open-mpi/ompi.
_OPEN_MPI_4 = Syntax(
    switches="""
        h help V version v verbose q quiet allow-run-as-root bind-to-core bind-to-socket bycore
        bynode byslot continuous debug debug-daemons debug-daemons-file debug-devel
        disable-recovery display-allocation display-devel-allocation display-devel-map
        display-diffable-map display-map do-not-launch do-not-resolve enable-recovery
        get-stack-traces index-argv-by-rank leave-session-attached merge-stderr-to-stdout nolocal
        nooversubscribe noprefix novm output-proctable oversubscribe pernode preload-binary
        report-bindings report-child-jobs-separately report-state-on-timeout
        set-cwd-to-session-dir show-progress tag-output terminate timestamp-output tv
        use-hwthread-cpus use-regexp xml
        """,
    valued="""
        c n np N H host hostfile machinefile default-hostfile am app bind-to cartofile cf cpu-list
        cpu-set cpus-per-proc cpus-per-rank debugger hnp launch-agent map-by max-restarts
        max-vm-size npernode npersocket ompi-server output-filename path personality ppr prefix
        preload-files rank-by rankfile rf report-events report-pid report-uri stdin timeout tune wd
        wdir x xml-file xterm
        """,
    pairs="mca gmca",
)
# What Open MPI 5 adds: src/mca/schizo/ompi/schizo_ompi.c in openpmix/prrte.
_OPEN_MPI_5 = Syntax(
    switches="""
        parseable parsable display-comm display-comm-finalize hetero-nodes uniform-nodes
        no-aggregate-help no-app-prefix stop-in-app stop-in-init stop-on-exec fwd-environment soft
        """,
    valued="""
        app-pmix-prefix arch bindto display file forward-signals gpu-support
        initial-errhandler mapby memory-alloc-kinds output output-directory pset rankby rtos
        runtime-options set-env spawn-timeout stream-buffering tmpdir unset-env with-ft
        """,
    pairs="prtemca pmixmca omca gomca prepend-env append-env",
)
# MPICH: src/pm/hydra/mpiexec/options.c in pmodels/mpich.
_MPICH = Syntax(
    switches="""
        genvnone genvall envnone envall profile prepend-rank l enable-x disable-x info
        disable-auto-cleanup enable-auto-cleanup disable-hostname-propagation
        enable-hostname-propagation hybrid-hosts pmi-port print-all-exitcodes skip-launch-node
        """,
    valued="""
        genvlist envlist f machine machines machinelist hosts hostlist rankmap ppn output-from
        prepend-pattern outfile-pattern errfile-pattern outfile errfile configfile launcher
        launcher-exec bootstrap bootstrap-exec rmk topolib binding membind demux g gpus-per-proc
        gpu-subdevs-per-proc iface localhost nameserver order-nodes usize
        """,
    pairs="genv env",
)
# What Intel MPI adds to MPICH. It is closed source; these are from its manual, and from the help
# and the table of options in mpiexec.hydra of release 2021.19.
_INTEL = Syntax(
    switches="""
        aps mps dac envuser genvuser gdb ilp64 noconf prepend-timestamp print-rank-map prot rr
        silent-abort trace-collectives trace-imbalance trace_imbalance trace-pt2pt
        """,
    valued="""
        bootstrap-exec-args cpu-bind envexcl genvexcl gdb-args gpath grr gtool gtoolfile gumask
        gwdir hosts-group perhost tree-width umask
        """,
)
_EVERY = (_OPEN_MPI_4, _OPEN_MPI_5, _MPICH, _INTEL)
MPIRUN = Syntax(
    switches=" ".join(one.switches for one in _EVERY),
    valued=" ".join(one.valued for one in _EVERY),
    pairs=" ".join(one.pairs for one in _EVERY),
)


# horovod/runner/launch.py in horovod/horovod.
HOROVODRUN = Syntax(
    switches="""
        h help v version cb check-build disable-cache verbose hierarchical-allreduce
        no-hierarchical-allreduce hierarchical-allgather no-hierarchical-allgather autotune
        no-autotune timeline-mark-cycles no-timeline-mark-cycles stall-check no-stall-check
        mpi-threads-disable no-mpi-threads-disable tcp log-with-timestamp log-without-timestamp
        prefix-timestamp prefix-output-with-timestamp log-hide-timestamp no-log-hide-timestamp gloo
        mpi jsrun torus-allreduce no-torus-allreduce
        """,
    valued="""
        np num-proc start-timeout network-interface network-interfaces output-filename config-file
        p ssh-port i ssh-identity-file fusion-threshold-mb cycle-time-ms cache-capacity
        autotune-log-file autotune-warmup-samples autotune-steps-per-sample
        autotune-bayes-opt-max-samples autotune-gaussian-process-noise min-np min-num-proc max-np
        max-num-proc slots-per-host elastic-timeout reset-limit timeline-filename
        stall-check-warning-time-seconds stall-check-shutdown-time-seconds mpi-args binding-args
        num-nccl-streams thread-affinity gloo-timeout-seconds log-level H hosts hostfile
        host-discovery-script
        """,
    pairs="blacklist-cooldown-range",
    abbreviations=True,
)
