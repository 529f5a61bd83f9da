"""What is wrong with the start of a script, which must be `#!` and an interpreter."""

import re
from typing import NamedTuple

from sbatchlint.core.text import HOLE, Text
from sbatchlint.job.model import Job
from sbatchlint.job.text.damage import DamageKind
from sbatchlint.slurm.ignored import WhyIgnored

_INTERPRETER = r"#![ \t]*(/?(?:usr/(?:local/)?)?bin/(?:(?:ba|da|k|z|t?c)?sh|env)/?|bash|sh)(?!\S)"


class MisplacedShebang(NamedTuple):
    shebang: Text
    indent: Text
    line: Text  # with its indent and its line end
    on_first_line: bool


class MistypedShebang(NamedTuple):
    line: Text
    meant: str


class NoShebang(NamedTuple):
    first_line: Text


def shebang_fault(job: Job) -> MisplacedShebang | MistypedShebang | NoShebang | None:
    text = job.script.text
    for damage in job.script.damage:
        if damage.kind is DamageKind.MISTYPED_SHEBANG:
            return MistypedShebang(damage.text, damage.meant)
    if text.chars.startswith(("#!", HOLE)):
        return None
    if later := re.search(r"(?m)^[ \t]*(#! ?/.*)\n?", text.chars[: job.header.end]):
        return MisplacedShebang(
            shebang=text[later.start(1) : later.end(1)],
            indent=text[later.start() : later.start(1)],
            line=text[later.start() : later.end()],
            on_first_line=later.start() == 0,
        )
    return NoShebang(text.first_line())


def impossible_interpreter(job: Job) -> Text | None:
    """A system's shell without the slash before its path, or with one after it."""
    match = re.match(_INTERPRETER, job.script.text.chars)
    if match is None or (match[1].startswith("/") and not match[1].endswith("/")):
        return None
    return job.script.text[match.start(1) : match.end(1)]


def is_header_switched_off(job: Job) -> bool:
    """Whether the #! and every directive were made comments, as for a script that srun starts."""
    has_only_disabled = bool(job.ignored) and all(
        line.cause is WhyIgnored.DISABLED for line in job.ignored
    )
    is_for_sbatch = job.submission is not None or job.header.lines
    fault = shebang_fault(job)
    lacks_a_shebang = isinstance(fault, MistypedShebang) and fault.line.chars.startswith("#")
    return has_only_disabled and lacks_a_shebang and not is_for_sbatch
