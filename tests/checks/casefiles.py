"""Reads the files in cases/. Run as a module, it rewrites their `=>` lines; review that diff.

    === RULES | TITLE | FLAGS    the rules that must fire, in order, or `clean`; FLAGS, if any,
                                 are fields of `Options`, as --name=value
    ...                          the script; `#!/bin/bash` is put first unless it has its own
    --- PATH                     another file. If it comes first, it is the one to lint
    => ...                       what sbatchlint says and marks, and the lines that its fix changes

`<U+000D>` and its like stand for that character.
"""

import contextlib
import os
import re
import shlex
import sys
import tempfile
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from sbatchlint import Options, lint_paths
from sbatchlint.engine.fixes.fixing import apply_edits

FOLDER = Path(__file__).parent / "cases"


def with_characters(text):
    return re.sub(r"<U\+([0-9A-F]{4})>", lambda match: chr(int(match[1], 16)), text)


def options_from(flags):
    pairs = (flag[2:].partition("=") for flag in shlex.split(flags))
    values = {
        name.replace("-", "_"): (value,) if "select" in name else value for name, _, value in pairs
    }
    return Options(isolated=True, **values)


class Case(NamedTuple):
    heading: str
    lines: list[str]
    said: list[str]

    @property
    def title(self):
        return self.heading.split(" | ")[1]

    @property
    def rules(self):
        return [rule for rule in self.heading.split(" | ")[0].split() if rule != "clean"]

    @property
    def options(self):
        return options_from("".join(self.heading.split(" | ")[2:]))

    @property
    def serious_rules(self):
        """Those that give an error or a warning."""
        levels = re.findall(r"(?m)^=> (\w+)", "\n".join(self.said))
        pairs = zip(self.rules, levels, strict=True)
        return sorted({rule for rule, level in pairs if level != "advice"})

    @property
    def files(self):
        """Their texts by their names. The first is the one to lint."""
        script, *rest = re.split(r"(?m)^--- (.*)\n", with_characters("\n".join([*self.lines, ""])))
        files = dict(zip(rest[::2], rest[1::2], strict=True))
        if script:
            files = {
                "job.sbatch": script if "#!" in script[:40] else f"#!/bin/bash\n{script}",
                **files,
            }
        return files

    def write(self):
        return write_files(self.files)


def write_files(files):
    """Into the working folder. Returns the name of the file to lint."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
    return next(iter(files))


def read_cases(path):
    text = path.read_text(encoding="utf-8")
    for block in re.split(r"(?m)^=== ", text)[1:]:
        heading, *lines = block.rstrip("\n").split("\n")
        said = [line for line in lines if line.startswith("=> ")]
        yield Case(heading, [line for line in lines if not line.startswith("=> ")], said)


def all_cases():
    return [case for path in sorted(FOLDER.glob("*.cases")) for case in read_cases(path)]


def _range(place):
    end = (
        place.end_column if place.end_line == place.line else f"{place.end_line}:{place.end_column}"
    )
    return f"{place.line}:{place.column}-{end}"


def _changed_lines(old, new):
    """By their numbers: `-` is removed, `+` is added, and `~` takes the place of another."""
    before, after = (re.findall(r".*\n|.+", text) for text in (old, new))
    for kind, a, a_end, b, b_end in SequenceMatcher(None, before, after).get_opcodes():
        removed, added = range(a, a_end), range(b, b_end) if kind != "equal" else ()
        if kind != "equal" and len(removed) > len(added):
            yield from (f"{number + 1} - {before[number]}" for number in removed)
        for number in added:
            end = "" if after[number].endswith("\n") else " (with no line end)"
            yield f"{number + 1} {'~' if removed else '+'} {after[number]}{end}"


def transcript(diagnostics):
    lines = []
    for found in diagnostics:
        where = "" if found.path == "job.sbatch" else f"{found.path}:"
        label = f" [{found.label}]" if found.label else ""
        labels = "".join(f" [{_range(x)} {x.message}".rstrip() + "]" for x in found.related)
        lines.append(f"=> {found.severity} {where}{_range(found)} {found.message}{label}{labels}")
        kind = "help" if not found.fix else "safe fix" if found.fix.safe else "fix"
        lines.append(f"=>   {kind}: {found.help}")
        if found.fix:
            old = Path(found.path).read_bytes().decode()
            changed = _changed_lines(old, apply_edits(old, found.fix.edits))
            lines += [f"=>   {line}".rstrip() for line in changed]
    return lines


@contextlib.contextmanager
def scratch_folder():
    back = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(back)


def rewrite(path):
    blocks = []
    for case in read_cases(path):
        with scratch_folder():
            said = transcript(lint_paths([case.write()], case.options))
        blocks.append("\n".join([f"=== {case.heading}", *case.lines, *said, ""]))
    path.write_text("\n".join(blocks), encoding="utf-8")


if __name__ == "__main__":
    for case_file in map(Path, sys.argv[1:]) if sys.argv[1:] else FOLDER.glob("*.cases"):
        rewrite(case_file)
