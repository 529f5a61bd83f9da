"""Other ways to write a job, which neither mend it nor break it.

A spelling takes the files of a case, of which the first is the job, and returns new ones. Where it
might change the meaning, it returns them as they are.
"""

import re
import subprocess
from functools import cache
from pathlib import PurePosixPath

_START = r"(?:srun|mpirun|mpiexec|torchrun|deepspeed|accelerate|python3?|Rscript)"
_TOOL = r"(?:srun|sbatch|mpirun|bash|cat|cp|grep|ln|mkdir|mv|rm|rsync|sed|sort|tar|tee)"
# These mean something else in a function.
_SCOPED = r"\b(?:local|declare|typeset|return|FUNCNAME|ERR)\b"
# These change how later lines are read, and bash reads a compound command whole.
_READING = r"\b(?:alias|shopt)\b"


def _header_and_body(script):
    lines = script.splitlines(keepends=True)
    commands = (number for number, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
    first = next(commands, len(lines))
    return "".join(lines[:first]), "".join(lines[first:])


@cache
def can_be_respelt(script):
    """A bash job with a valid body, in which no directive or ignore comment depends on its line."""
    header, body = _header_and_body(script)
    if not re.match(r"#!.*\bbash\b", header) or "\n#SBATCH" not in header or not body:
        return False
    if "SBATCH" in body or "sbatchlint:" in script or "\r" in script or body.endswith("\\\n"):
        return False
    parsed = subprocess.run(["bash", "-n"], input=script.encode(), capture_output=True)
    return parsed.returncode == 0 and not parsed.stderr


def _of_the_body(change):
    def spelling(files):
        name = next(iter(files))
        header, body = _header_and_body(files[name])
        return {**files, name: header + change(body)}

    return spelling


def _around(template, unless=_READING):
    return _of_the_body(
        lambda body: body if re.search(unless, body) else template.replace("BODY\n", body)
    )


def _of_commands(pattern, new):
    """Changes the lines that surely start a command, and so none that continues another."""

    def change(body):
        lines = body.split("\n")
        for number, line in enumerate(lines):
            if not (number and re.search(r"[\\|&]\s*$", lines[number - 1])):
                lines[number] = re.sub(rf"^(\s*){pattern}", rf"\1{new}", line)
            if "<<" in line or line.count('"') % 2 or line.count("'") % 2 or line.endswith("("):
                break  # What follows may be data.
        return "\n".join(lines)

    return _of_the_body(change)


def _beside_a_copy(files):
    name = next(iter(files))
    path = PurePosixPath(name)
    return {**files, str(path.with_name(f"{path.stem}_v2{path.suffix}")): files[name]}


SPELLINGS = {
    "in a function": _around('whole_job() {\nBODY\n}\nwhole_job "$@"\n', f"{_SCOPED}|{_READING}"),
    "in an arm of case": _around('case "$(uname -m)" in\nx86_64)\nBODY\n;;\nesac\n'),
    "under an unknown if": _around("if ! grep -q finished ~/progress; then\nBODY\nfi\n"),
    "in braces": _around("{\nBODY\n}\n"),
    "after a banner": _around("echo '== starting =='\ndate\nuname -a\nBODY\n"),
    "after a guard": _around("[ -d /tmp ] || exit 1\nBODY\n"),
    "after an unused function": _around('say_when() { date "+%T $*"; }\nBODY\n'),
    "beside a copy": _beside_a_copy,
    "time before launches": _of_commands(rf"(?={_START} )", "time "),
    "tools by path": _of_commands(rf"(?={_TOOL} )", "/usr/bin/"),
    "pip as a module": _of_commands(r"pip(3?) ", r"python\2 -m pip "),
    "unbuffered Python": _of_commands(r"((?:srun )?python3?) (?=[\w/]+\.py\b)", r"\2 -u "),
    "a dot for source": _of_commands("source ", ". "),
    "launches continued": _of_commands(rf"({_START}) (?=\S)", r"\2 \\\n    "),
    "launches explained": _of_commands(rf"(?={_START} )", r"# The main step.\n\1"),
}
