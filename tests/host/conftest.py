"""A login node whose PATH has stand-ins for Slurm's commands, and none of the real ones."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

# The forms are those of Slurm's src/api/node_info.c, partition_info.c and allocate.c.
ANSWERS = {
    "scontrol show node": "NodeName=g1 CPUTot=32 AvailableFeatures=a100 Gres=gpu:a100:4(S:0-1) "
    "RealMemory=256000 Partitions=gpu\n",
    "scontrol show partition": "PartitionName=gpu Default=YES MaxTime=1-00:00:00 Nodes=g1 "
    "TotalCPUs=32\n",
    "scontrol show config": "AccountingStorageType   = accounting_storage/none\n"
    "ClusterName             = lab\nSLURM_VERSION           = 22.05.8\n",
}
# Each stand-in notes its call. `rules` has lines of shell that may answer in its place.
STAND_IN = """\
#!/bin/sh
desk={desk}
name=${{0##*/}}
echo "$name $*" >> $desk/calls
. $desk/rules
if [ $name != sbatch ]; then
    for last; do :; done
    exec /bin/cat "$desk/$name show $last"
elif [ "$1" = --test-only ]; then
    echo "sbatch: Job 7 to start at 2030-01-31T12:00:00 using 1 processors on nodes g1" >&2
else
    printf '%s\\0' "$@" > $desk/arguments
    /bin/cat /proc/$$/environ > $desk/environment
    /bin/cat > $desk/input
    echo "Submitted batch job 8"
fi
"""


class Node:
    def __init__(self, folder):
        self.home, self.desk = folder / "home", folder / "desk"
        (self.desk / "bin").mkdir(parents=True)
        self.home.mkdir()
        for name, text in (ANSWERS | {"rules": "", "calls": ""}).items():
            (self.desk / name).write_text(text)
        for name in ("sbatch", "scontrol", "sacct"):
            self.write(self.desk / "bin" / name, STAND_IN.format(desk=self.desk), 0o755)
        (self.desk / "bin/python3").symlink_to(shutil.which("true"))
        self.variables = {"PATH": str(self.desk / "bin"), "HOME": str(self.home), "USER": "me"}
        start = f"import sys; sys.path[0] = {str(ROOT)!r}; from sbatchlint.cli import main; main()"
        self.tool = [sys.executable, "-c", start]

    def write(self, name, text="", mode=0o644):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def answers(self, pattern, shell):
        """A call that matches this pattern of `case` runs these commands instead."""
        with (self.desk / "rules").open("a") as rules:
            rules.write(f'case "$name $*" in {pattern}) {shell}; exit;; esac\n')

    def has_run(self, line, state="COMPLETED", minutes=5, folder=None, **fields):
        """Accounting gets a job of ten minutes that was submitted so. The first has the id 8."""
        runs = self.desk / "runs"
        if not runs.exists():
            runs.touch()
            self.answers("sacct*", f"/bin/cat {runs}")
        number = 8 + len(runs.read_text().split("\n")) - 1
        row = {
            "JobID": number, "JobIDRaw": number, "UID": os.getuid(), "User": "me", "JobName": "job",
            "Partition": "gpu", "Account": "", "QOS": "", "State": state, "ExitCode": "0:0",
            "Submit": "2026-01-02T02:54:05", "End": "2026-01-02T03:04:05", "ElapsedRaw": 600,
            "TimelimitRaw": minutes, "ReqTRES": "cpu=1,node=1", "AllocTRES": "cpu=1,node=1",
            "TRESUsageInTot": "", "WorkDir": folder or self.home, "SubmitLine": line,
        }  # fmt: skip
        runs.write_text(runs.read_text() + "\x1f".join(map(str, (row | fields).values())) + "\n")

    def calls(self, start=""):
        lines = (self.desk / "calls").read_text().splitlines()
        return [line for line in lines if line.startswith(start)]

    @property
    def submissions(self):
        return [call for call in self.calls("sbatch") if not call.startswith("sbatch --test-only")]

    def run(self, *arguments, stdin="", **variables):
        return subprocess.run(
            [*self.tool, *map(str, arguments)], cwd=self.home, env=self.variables | variables,
            input=stdin, capture_output=True, text=True, errors="surrogateescape", timeout=120,
        )  # fmt: skip

    def findings(self, *arguments, **variables):
        """The errors and warnings."""
        done = self.run("--format=json", *arguments, **variables)
        assert done.returncode < 2, done.stderr
        return [d for d in json.loads(done.stdout)["diagnostics"] if d["severity"] != "advice"]


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path)
