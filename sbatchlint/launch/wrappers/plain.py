"""Commands that start another command once, and leave it as it is."""

import re

from sbatchlint.core.text import HOLE, Arg, Text, computed, hole
from sbatchlint.launch.flags import Flags, FlagValue
from sbatchlint.launch.program import Program, ProgramKind
from sbatchlint.launch.shell_only import note_shell_only
from sbatchlint.launch.world import JobWorld, assignments, start
from sbatchlint.launch.wrappers.plain_flags import (
    BY_NAME,
    ENV,
    WITH_TASKS,
    WITHOUT_A_SHELL,
    Wrapper,
)
from sbatchlint.shell.walking.commands import is_carried_out
from sbatchlint.shell.walking.interpreter import Shell


def wrapper(world: JobWorld, shell: Shell, argv: list[Arg]) -> Text:
    name = argv[0].chars.rpartition("/")[2]
    known = BY_NAME[name]
    flags, title = known.syntax.read(argv[1:]), name
    if known.subcommands:
        subcommand = flags.rest[0].chars if flags.rest else ""
        if subcommand not in known.subcommands:
            may_run_anything = HOLE in subcommand or (name, subcommand) == ("nsys", "nvprof")
            kind = ProgramKind.UNKNOWN if may_run_anything else ProgramKind.TOOL
            return world.record(shell, argv, Program(kind, argv))
        later = known.syntax.read(flags.rest[1:])
        flags, title = Flags(flags.every + later.every, later.rest), f"{name} {subcommand}"
    may_miscount_operands = known.operands and flags.unlisted
    has_lost_a_value = name == "nsys" and any(map(_lacks_its_value, flags.every))
    if may_miscount_operands or has_lost_a_value:
        return world.record(shell, argv, Program(ProgramKind.UNKNOWN, argv))
    command = flags.rest[known.operands :]
    if name == "uv":
        command = [*_interpreter_of_uv(argv[0], flags), *command]
    if name in WITH_TASKS and command and is_carried_out(command[0].chars):  # as in `pixi run test`
        return world.record(shell, argv, Program(ProgramKind.UNKNOWN, argv))
    if name in WITHOUT_A_SHELL and not flags.open:
        note_shell_only(world, shell, name, command)
    if output := flags.get(*known.output_flags):
        world.write(shell, output.value, hole(), append=False)
    process = world.within(argv[0], title).process(shell, _variables(known, flags))
    if flags.get(*known.unread_flags):
        process.mark_unread()
    return start(process, command)


def _lacks_its_value(option: FlagValue) -> bool:
    """Whether an option has taken the next option, or the program, for its value."""
    return len(option.words) > 1 and bool(re.fullmatch(r"--.*|python[0-9.]*", option.value.chars))


def _interpreter_of_uv(word: Arg, flags: Flags) -> list[Arg]:
    """The words that `uv run` puts before a module or a script."""
    if not flags.rest:
        return []
    if flags.get("m", "module"):
        added = ["python", "-m"]
    elif flags.get("s", "script") or flags.rest[0].chars.endswith(".py"):
        added = ["python"]
    else:
        added = []
    return [Arg(computed(chars, word.written), word.written) for chars in added]


def _variables(known: Wrapper, flags: Flags) -> dict[str, Text]:
    given = [flag.value for flag in flags.every if flag.flag in known.variable_flags]
    variables = assignments([entry for value in given for entry in _entries(value)])
    return variables | ({"PWD": hole()} if flags.get(*known.folder_flags) else {})


def _entries(value: Text) -> list[Text]:
    """Commas divide the entries. One that may lie inside a value leaves all values unknown."""
    entries = value.split(",")
    if all("=" in entry.chars for entry in entries):
        return entries
    return [computed(entry.chars.partition("=")[0] + "=") + hole() for entry in entries]


def env(world: JobWorld, shell: Shell, argv: list[Arg]) -> Text:
    flags = ENV.read(argv[1:])
    if flags.unlisted or flags.get("S", "split-string"):
        return world.record(shell, argv, Program(ProgramKind.UNKNOWN, argv))
    first = next((i for i, word in enumerate(flags.rest) if "=" not in word.chars), len(flags.rest))
    if first == len(flags.rest):
        return hole()
    unset = (flag.value.chars for flag in flags.every if flag.flag in ("u", "unset"))
    variables: dict[str, Text | None] = dict.fromkeys(unset)
    if flags.get("C", "chdir"):
        variables["PWD"] = hole()
    passes = (lambda name: name == "PWD") if flags.get("i", "ignore-environment") else None
    process = world.within(argv[0], "env").process(shell, variables, passes)
    for word in flags.rest[:first]:
        for name, value in assignments([word.value]).items():
            is_written_here = word.written.chars.lstrip("\"'").startswith(f"{name}=")
            process.provide(name, value, word.written if is_written_here else word.value)
    if flags.open:
        process.mark_unread()
    else:
        note_shell_only(world, shell, "env", flags.rest[first:])
    return start(process, flags.rest[first:])
