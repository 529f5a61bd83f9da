"""Measures recall: breaks real job scripts in one place each, and counts those that are caught.

    python tools/break_scripts.py LIST    # a file that names one job script on each line

Which scripts get which break is decided from their text alone, never by sbatchlint's model.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from sbatchlint import Options, Severity, lint_text

LAUNCHER = r"torchrun|torch\.distributed\.(?:run|launch)|accelerate(?: |\.commands\.)launch"
SRUN_OPTION = r'(?:--jobid \S+|-\S+|"?\$\{?\w*(?:ARGS|RESUME)\w*(?:\[@\])?\}?"?)'
RANK = r"(?:node|machine)[_-]rank[ =]"


def code(script):
    return re.sub(r"(?m)^\s*#.*", "", script)


def header_number(script, pattern):
    found = re.findall(rf"(?m)^#SBATCH +(?:{pattern})([0-9]+)\b", script)
    return int(found[-1]) if found else 0


def nodes(script):
    return header_number(script, r"--nodes[= ]|-N ?")


def gpus(script):
    return header_number(script, r"--gres[= ]gpu:(?:[a-z]\w+:)?|--gpus-per-node[= ]")


def launches(script):
    return re.search(LAUNCHER, code(script))


def last(pattern, replacement, script):
    """The script with the last match outside a comment replaced; None if there is none."""
    matches = [m for m in re.finditer(pattern, script, re.M) if not in_comment(script, m.start())]
    if not matches:
        return None
    match = matches[-1]
    new = replacement(match) if callable(replacement) else match.expand(replacement)
    return script[: match.start()] + new + script[match.end() :]


def in_comment(script, position):
    line = script[script.rfind("\n", 0, position) + 1 : position + 7]
    return line.lstrip().startswith("#") and not line.startswith("#SBATCH")


def drop_srun(script):
    if launches(script) and nodes(script) > 1:
        return last(rf"\bsrun(?:(?:\s|\\\n)+{SRUN_OPTION})*(?:\s|\\\n)+", "", script)
    return None


def expand_rank_early(script):
    if not launches(script) or nodes(script) < 2 or "c10d" in code(script):
        return None
    unescaped = last(rf"({RANK})\\(\$\{{?SLURM_(?:PROCID|NODEID))", r"\1\2", script)
    return unescaped or last(
        rf"-c '([^'\"]*{RANK}\$SLURM_(?:PROCID|NODEID)[^'\"]*)'", r'-c "\1"', script
    )


def more_tasks(script):
    if launches(script) and re.search(r"\bsrun\b", code(script)):
        return last(r"^(#SBATCH +--ntasks-per-node[= ])1\b", r"\g<1>4", script)
    return None


def scaled_workers(factor):
    def change(script):
        if not launches(script) or gpus(script) < 2:
            return None
        pattern = rf"((?:\bGPUS_PER_NODE=|nproc[_-]per[_-]node[ =])){gpus(script)}\b"
        return last(pattern, lambda m: f"{m[1]}{int(gpus(script) * factor)}", script)

    return change


def more_launcher_nodes(script):
    if launches(script) and nodes(script):
        return last(
            rf"(\bNNODES=|--nnodes[ =]){nodes(script)}\b",
            lambda m: f"{m[1]}{nodes(script) + 1}",
            script,
        )
    return None


def local_address(script):
    if (
        launches(script)
        and nodes(script) > 1
        and re.search(r"(?:addr|endpoint|ip)[ =]\"?\$\{?MASTER_ADDR", code(script))
    ):
        return last(r"^(\s*(?:export )?MASTER_ADDR=)[$`].*", r"\1localhost", script)
    return None


def drop_memory_unit(script):
    return last(r"^(#SBATCH +--mem(?:-per-cpu)?[= ](?:[1-9]|[12][0-9]|3[0-2]))GB?\b", r"\1", script)


BREAKS = {
    "drop srun": drop_srun,
    "expand the node rank in the batch shell": expand_rank_early,
    "4 tasks per node for a launcher": more_tasks,
    "twice the workers": scaled_workers(2),
    "half the workers": scaled_workers(0.5),
    "one more node for the launcher": more_launcher_nodes,
    "localhost as the address": local_address,
    "memory without its unit": drop_memory_unit,
}


def faults(script, path):
    found = lint_text(script, path, Options(isolated=True, ignore=("file/placeholder",)))
    return [diagnostic for diagnostic in found if diagnostic.severity is not Severity.ADVICE]


def main(listing):
    made, caught = Counter(), Counter()
    for path in Path(listing).read_text().splitlines():
        script = Path(path).read_text(errors="replace")
        if faults(script, path):
            continue
        for name, change in BREAKS.items():
            if broken := change(script):
                made[name] += 1
                if faults(broken, path):
                    caught[name] += 1
                else:
                    print(f"missed ({name}): {path}", file=sys.stderr)
    for name in BREAKS:
        print(f"{caught[name]:4} of {made[name]:4}  {name}")
    print(f"{caught.total():4} of {made.total():4}  in all: {caught.total() / made.total():.1%}")


if __name__ == "__main__":
    main(sys.argv[1])
