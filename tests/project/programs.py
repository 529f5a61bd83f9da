"""Gives a program's command line to sbatchlint, and to the program itself."""

import contextlib
import io
import shlex
import sys
import types
import warnings

import pytest

from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.core.text import HOLE, Arg, computed
from sbatchlint.programs.complaints import Fault
from sbatchlint.programs.imports import PythonProgram
from sbatchlint.programs.python.resolving import ProgramSettings
from sbatchlint.programs.runs import ProgramRun, read_program

# With these faults the program runs, though not as its author meant.
NOT_REFUSED = (Fault.FALSE_IS_TRUE, Fault.FALSE_IS_A_WORD)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", errors="surrogateescape")


def invocation(folder, words):
    """Of fit.py. `$?` is one unknown word, and `$*` any number of them."""
    program = PythonProgram.script(ProjectPath.root_of(folder) / "fit.py")
    reading = read_program(program)
    args = []
    for word in shlex.split(words) if isinstance(words, str) else words:
        text = computed(word.replace("$?", HOLE).replace("$*", HOLE))
        args.append(Arg(text, text, may_split="$*" in word))
    return ProgramRun(reading, program, args)


def faults(folder, words):
    run = invocation(folder, words)
    return [complaint.fault for complaint in run.complaints()]


def refusals(folder, words):
    return [fault for fault in faults(folder, words) if fault not in NOT_REFUSED]


def known_settings(run):
    """The values that sbatchlint is sure the program gets, by their dotted names."""

    def flat(settings, prefix):
        for key, entry in settings.entries.items():
            if isinstance(entry.value, ProgramSettings):
                yield from flat(entry.value, f"{prefix}{key}.")
            elif entry.is_known and not key.startswith("<") and key != "help":
                yield prefix + key, entry.value

    parsed = [run.resolver.resolve(parse).value for parse in run.reading.inputs[-1:]]
    return {
        k: v for found in parsed if isinstance(found, ProgramSettings) for k, v in flat(found, "")
    }


def really_run(code, words):
    """Run one of the tests' own programs. Returns its `seen` variable, or None if it refuses."""
    module = types.ModuleType("__main__")
    module.seen = {}
    with contextlib.ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setattr(sys, "argv", ["fit.py", *words])
        patch.setitem(sys.modules, "__main__", module)
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        try:
            exec(compile(code, "fit.py", "exec"), module.__dict__)
        except SystemExit as end:
            return None if end.code else module.seen
    return module.seen
