"""Records what a release offers and writes.

    python -m tests.released.record RELEASE PATH/TO/sbatchlint

The program must be that release's own. The folder RELEASE beside this file holds its `project`,
which starts as a copy of the last release's. What this stores there is never edited by hand.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.host.conftest import Node

HERE = Path(__file__).parent
COMMANDS = ["", "check", "plan", "explain", "rules", "profile", "server"]
COMMANDS += ["profile list", "profile show", "profile import"]
JSON_CALLS = [
    "check --isolated --format json jobs/ranks.sbatch jobs/units.sbatch absent.sbatch",
    "check --isolated --format gitlab jobs/units.sbatch",
    "check --isolated --format sarif jobs/ranks.sbatch",
    "plan --isolated --format json jobs/ranks.sbatch",
    "plan --isolated --format json jobs/sweep.sbatch",
    "rules --format json",
]
EXIT_CALLS = [
    "--isolated jobs/commented.sbatch",
    "--isolated jobs/units.sbatch",
    "--isolated --fail-on never jobs/units.sbatch",
    "--isolated --diff jobs/units.sbatch",
    "--isolated --diff jobs/commented.sbatch",
    "--isolated site/slurm.conf",
    "absent.sbatch",
    "--select no/such-rule",
    "--no-such-flag",
    "plan jobs/ranks.sbatch",
    "plan site/slurm.conf",
    "explain launch/idle-gpus",
    "explain no/such-rule",
    "profile list",
    "profile show site/profile.toml",
    "profile show site/site.toml",
    "profile show no-such-site",
    "profile import site/slurm.conf --output site/profile.toml",
    "--isolated --fail-on error jobs/sweep.sbatch",
    "--isolated --fail-on advice jobs/sweep.sbatch",
    "--job 1 jobs/units.sbatch",
]
# These run on a login node whose Slurm commands are stand-ins. Variables come first, as in a shell.
NODE_CALLS = [
    "--here good.sh",
    "--here bad.sh",
    "--submit good.sh",
    "--submit bad.sh",
    *(f"SBATCHLINT_SUBMIT={mode} --submit bad.sh" for mode in ("ask", "stop", "warn", "off")),
    "PATH=/nonexistent --submit good.sh",
    "PATH=/nonexistent SBATCHLINT_SBATCH={bin}/sbatch --submit good.sh",
    "good.sh",
    "SBATCHLINT_PROFILE=no-such-site good.sh",
    "FORCE_COLOR=1 bad.sh",
    "FORCE_COLOR=1 NO_COLOR=1 bad.sh",
]
# For each table of keys: the call that reads it, and a file in which `{}` is one of its keys.
PROFILE_CALL = "profile show keys.toml"
TABLES = {
    "configuration": ("--config keys.toml jobs/units.sbatch", "{} = 0.5"),
    "profile": (PROFILE_CALL, "{} = 0.5\nformat = 1"),
    **{
        f"profile {table}": (PROFILE_CALL, f"format = 1\n[[{table}]]\n{{}} = 0.5")
        for table in ("nodes", "partitions", "qos", "conventions")
    },
}
ENCODINGS = ["utf-8-sig", "latin-1", "utf-16", "utf-16-le", "utf-32"]


def copy_project(release, folder):
    """The stored project, with one of its scripts in each encoding too."""
    shutil.copytree(HERE / release / "project", folder, dirs_exist_ok=True)
    (folder / ".git").mkdir(exist_ok=True)
    script = (folder / "jobs/units.sbatch").read_text(encoding="utf-8")
    for encoding in ENCODINGS:
        (folder / f"jobs/{encoding}.sbatch").write_bytes(script.encode(encoding))
    (folder / "jobs/mixed.sbatch").write_bytes(script.encode() + b"# \xe9\n")


def fields(value, path=""):
    """The dotted name of every field in a JSON value."""
    if isinstance(value, list):
        return {name for item in value for name in fields(item, f"{path}[]")}
    if isinstance(value, dict):
        return {name for key in value for name in fields(value[key], f"{path}.{key}")} | {path}
    return {path}


def flags(usage):
    """The flags in a help text, and each choice that one of them lists."""
    found = set()
    for names, choices in re.findall(r"(?m)^  (-[\w-]+(?:, -[\w-]+)*)(?: \[([\w|-]+)\])?", usage):
        found.update(names.split(", "))
        found.update(f"{names.split(',')[0]}={choice}" for choice in choices.split("|") if choice)
    return found


def outcome_on(node, call):
    """What a user can see of one of NODE_CALLS, whatever the wording of its messages."""
    node.write("good.sh", "#!/bin/bash\n#SBATCH --time=10\necho OK\n")
    node.write("bad.sh", "#!/bin/bash\n#SBATCH --time=10\nif true; then\n")
    words = [word.format(bin=node.desk / "bin") for word in call.split()]
    variables = dict(word.split("=") for word in words if "=" in word)
    done = node.run(*(word for word in words if "=" not in word), **variables)
    return {
        "exit code": done.returncode,
        "jobs submitted": len(node.submissions),
        "shows the fault": "shell/syntax-error" in done.stdout + done.stderr,
        "has colour": "\x1b[" in done.stdout,
    }


def record(release, program, folder):
    def run(call):
        return subprocess.run([program, *call.split()], cwd=folder, capture_output=True, text=True)

    def keys(call, form):
        """The complaint about a key that resembles no other lists them all."""
        (folder / "keys.toml").write_text(form.format("zzzz"))
        return re.search(r"the keys are (.*)", run(call).stderr)[1].split(", ")

    def outcome(call):
        with tempfile.TemporaryDirectory() as empty:  # The project's configuration must not apply.
            node = Node(Path(empty))
            node.tool = [program]
            return outcome_on(node, call)

    run("profile import site/slurm.conf --force --output site/profile.toml")
    (folder / "baseline.json").unlink(missing_ok=True)
    run("--update-baseline")
    for name in ("site/profile.toml", "baseline.json"):
        shutil.copy(folder / name, HERE / release / "project" / name)
    python = Path(program).with_name("python")
    names = json.loads(subprocess.check_output([python, "-I", HERE / "python_names.py"]))
    return {
        "python": list(names),
        "signatures": names,
        "flags": {command: sorted(flags(run(f"{command} --help").stdout)) for command in COMMANDS},
        "exit codes": {call: run(call).returncode for call in EXIT_CALLS},
        "rules": [rule["name"] for rule in json.loads(run("rules --format json").stdout)["rules"]],
        "fields": {call: sorted(fields(json.loads(run(call).stdout))) for call in JSON_CALLS},
        "keys": {table: keys(*TABLES[table]) for table in TABLES},
        "on a login node": {call: outcome(call) for call in NODE_CALLS},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        copy_project(sys.argv[1], Path(name))
        surface = record(*sys.argv[1:], Path(name))
    (HERE / sys.argv[1] / "surface.json").write_text(json.dumps(surface, indent=1) + "\n")
