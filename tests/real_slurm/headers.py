"""Generates headers, in every spelling, with values that are good and values that are not."""

from hypothesis import strategies as st

COUNT = ["1", "2", "3", "4"], ["0", "-1", "1.5", "two", "2k", "02", "+2", ""]
MEMORY = (
    ["0", "500", "2G", "3gb", "1500M", "2048K"],
    ["1.5G", "4GiB", "4 G", "1,000", "G", "4B", "-1"],
)
GPUS = ["1", "2", "4", "a100:2", "a100:1"], ["0", "1.5", "a100", "gpu:a100:1", "a100:", "1,", ""]
OPTIONS = {
    ("--nodes", "-N", "--nodes"): (
        ["1", "2", "3", "1-2", "2-3"],
        ["3-2", "two", "1,2", "1,", "1-", "2.0"],
    ),
    ("--ntasks", "-n"): (["1", "2", "3", "4", "6", "8"], COUNT[1]),
    ("--ntasks-per-node", "--tasks-per-node", "--tasks", "--ntasks-per-n"): COUNT,
    ("--cpus-per-task", "-c", "--cpus-per-t"): COUNT,
    ("--gres",): (
        ["gpu:1", "gpu:2", "gpu:4", "gpu", "gpu:a100:2", "gpu:a100", "gpu:0", "none"],
        ["4", "gpus:2", "GPU:1", "gpu=2", "gpu:2:a100", "gpu:", "gpu:1.5", "gpu::1", "gpu:1,", ""],
    ),
    ("--gpus-per-node", "--gpus-per-n"): GPUS,
    ("--gpus", "-G"): GPUS,
    ("--gpus-per-task",): (["1", "2"], ["0", "1.5"]),
    ("--ntasks-per-gpu",): (["1", "2"], ["0"]),
    ("--cpus-per-gpu",): (["1", "2"], ["0"]),
    ("--mem",): MEMORY,
    ("--mem-per-cpu", "--mem-per-c"): (MEMORY[0][1:], MEMORY[1]),
    ("--mem-per-gpu",): (MEMORY[0][1:], MEMORY[1]),
    ("--time", "-t"): (
        ["90", "2:00", "1-12", "0:90:00", "01:30:00", "1-00:00:01", "1-2:3", "2-", "0:30"],
        ["2h", "1.5", "1:00:00:00", "1:", ":30", "1-2-3", "1:2-3"],
    ),
    ("--time-min",): (["1", "50"], ["1h"]),
    ("--job-name", "-J", "--job"): (
        ["fit", '"two words"', "'a b'", "a#b", r"a\ b", 'a"b"c'],
        ["two words", "it's"],
    ),
    ("--constraint", "-C"): (
        ["a100", "fast", '"a100|v100"', "a100&fast", "[a100|v100]", "(a100|v100)&fast"],
        ["(a100", "a100||v100", "a100*x", "&a100", "[[a100]]", '"a100 fast"'],
    ),
    ("--array", "-a"): (
        ["0-3", "1,3,5", "0-9:3", "1-4%2", "[0-2]"],
        ["3-1", "1..3", "a", "1-", "1-4:0"],
    ),
    ("--dependency", "-d"): (
        ["singleton", "afterany:9999999", "after:9999999+5"],
        ["afterok", "afterok:x", "done:1"],
    ),
    ("--signal",): (["USR1", "B:USR1@120", "10@5", "SIGTERM"], ["USR3", "USR1@x", "B:"]),
    ("--mail-type",): (
        ["END", "end,FAIL", "ALL", "END,SOON", "TIME_LIMIT_90"],
        ["SOON", "END, FAIL"],
    ),
    ("--output", "-o", "--out"): (["%j.out", "%x_%A_%a.log"], ["a b"]),
    ("--partition", "-p", "--part"): (["gpu"], ["gpu gpu"]),
    ("--hint",): (["nomultithread", "compute_bound"], ["fast"]),
    ("--begin",): (
        ["now+1hour", "16:00", "tomorrow", "2031-01-02T03:04"],
        ["soon", "now+1fortnight"],
    ),
    ("--exclude", "-x"): (["127.0.0.5", "127.0.0.[4-5]"], ["127.0.0.[5-4]", "127.0.0.[4"]),
    ("--open-mode",): (["append", "truncate"], ["write"]),
    ("--distribution", "-m"): (["block", "cyclic:block", "*:cyclic"], ["round"]),
}
WHOLE = (
    ["--exclusive", "--requeue", "--no-requeue", "--exclusive=user", "--no-kill"],
    [
        "--exclusive user",
        "--node=2",
        "--gpu=1",
        "--cpus=2",
        "--nodes = 1",
        "-N=2",
        "--mem_per_cpu=1G",
        "--requeue=1",
        "--nodes",
        "-time=5",
        "--label",
        "nodes=2",
        "--cpu-per-task=2",
    ],
)
SIZES = list(OPTIONS)[:10]


@st.composite
def option(draw, names, slips):
    good, bad = OPTIONS[names] if names else WHOLE
    value = draw(st.sampled_from(bad if slips and draw(st.integers(0, 11)) == 11 else good))
    if not names:
        return value
    name = draw(st.sampled_from(names))
    joints = ["=", "=", " "] if name.startswith("--") else [" ", ""]
    return (
        name
        + ("=" if not value and name.startswith("--") else draw(st.sampled_from(joints)))
        + value
    )


@st.composite
def headers(draw, slips=True):
    names = draw(st.lists(st.sampled_from(SIZES), max_size=4, unique=True))
    names += draw(
        st.lists(st.sampled_from([*list(OPTIONS)[10:], None, None]), min_size=1, max_size=3)
    )
    header = "#!/bin/bash"
    for position, name in enumerate(draw(st.permutations(names))):
        joints = ["\n#SBATCH ", "\n#SBATCH ", "  # a remark\n\n# more\n#SBATCH\t"]
        header += draw(st.sampled_from([*joints, " "] if position else joints[:1]))
        header += draw(option(name, slips))
    return header + "\n"
