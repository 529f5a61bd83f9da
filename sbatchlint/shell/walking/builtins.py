"""The commands that act on the shell itself. Each returns its status: None if not known."""

import re
from collections.abc import Callable

from sbatchlint.core.text import EMPTY, HOLE, Arg, Kind, computed, hole, join
from sbatchlint.shell.walking import conditions, folders
from sbatchlint.shell.walking.arithmetic import calculate
from sbatchlint.shell.walking.conditions import Truth
from sbatchlint.shell.walking.input_builtins import mapfile, read, split_options
from sbatchlint.shell.walking.jumps import EXIT, RETURN, Flow, Jump
from sbatchlint.shell.walking.switches import Switch, apply_switches
from sbatchlint.shell.walking.trace import GuardedExit, Sourced, Waited
from sbatchlint.shell.walking.utilities import NEWLINE, printf
from sbatchlint.shell.walking.variables import ARGUMENTS, Variable, countable
from sbatchlint.shell.walking.walker import Walker


def _unset(shell: Walker, argv: list[Arg]) -> Truth:
    options, names = split_options(argv, "")
    for name in names:
        if "f" in options:
            shell.functions.pop(name.chars, None)
        elif name.chars.isidentifier():
            shell.variables.put(name.chars, Variable(None, source=argv[0].written))
        else:
            shell.forget(name.chars.partition("[")[0])
    return True


def _set(shell: Walker, argv: list[Arg]) -> Truth:
    if not argv[1:]:  # It prints every variable, for whatever reads that.
        shell.note_unread_code()
    rest = apply_switches(shell.variables, argv[1:])
    if rest:
        arguments = rest[1:] if rest[0].chars == "--" else rest
        shell.variables.put(ARGUMENTS, Variable(tuple(arguments)))
    return True


def _shopt(shell: Walker, argv: list[Arg]) -> Truth:
    options, names = split_options(argv, "")
    if any(name.chars == "lastpipe" for name in names) and ("s" in options or "u" in options):
        shell.variables.put(Switch.LAST_PIPE, Variable(()) if "s" in options else None)
    return None


def _shift(shell: Walker, argv: list[Arg]) -> Truth:
    items = shell.items(ARGUMENTS, EMPTY)
    count = argv[1].value.number if len(argv) > 1 else 1
    if count is None or not countable(items[:count]):
        shell.forget(ARGUMENTS)
        return None
    if not 0 <= count <= len(items):
        return False
    shell.variables.put(ARGUMENTS, Variable(tuple(items[count:])))
    return True


def _source(shell: Walker, argv: list[Arg]) -> Truth:
    if len(argv) < 2:
        return False
    software = shell.only_sets_up_software(argv)
    activates_an_environment = software and "activate" in argv[1].chars
    code = None if activates_an_environment else shell.read_file(argv[1].value)
    path = shell.absolute(argv[1].value)
    shell.trace.events.append(Sourced(argv, code is not None, shell.certain, path))
    if code is None:
        shell.note_unread_code()
        if not software:
            shell.mark_unread()
        return None
    has_unknown_lines = re.search(rf"(?m)^[ \t]*{HOLE}", code.chars)  # The job has written them.
    if has_unknown_lines:
        shell.note_unread_code()
        shell.mark_unread()
    shell.include(code, argv[1].value, argv[2:])
    return shell.status


def _forget_empty_variables(shell: Walker) -> None:
    """A script declares them as `name=""`, and has an option parser's output fill them in."""
    for name, variable in shell.variables.snapshot().items():
        if variable and variable.items and not any(item.chars for item in variable.items):
            shell.forget(name)


def _eval(shell: Walker, argv: list[Arg]) -> Truth:
    code = join([argument.value for argument in argv[1:]], " ")
    if code.first_word().has(Kind.UNKNOWN):
        shell.trace.events.append(Sourced(argv, False, shell.certain))
        shell.note_unread_code()
        if shell.only_sets_up_software(argv):
            return None
        shell.mark_unread()
        _forget_empty_variables(shell)
    shell.run_code(code)
    return shell.status


def _exit_or_return(shell: Walker, argv: list[Arg]) -> Truth:
    shell.jump = EXIT if argv[0].chars == "exit" else RETURN
    if shell.jump == EXIT and shell.guard:
        shell.trace.events.append(GuardedExit(argv, shell.guard, shell.certain))
    if len(argv) == 1:
        return shell.status
    code = argv[1].value.number
    return None if code is None else code % 256 == 0


def _break_or_continue(shell: Walker, argv: list[Arg]) -> Truth:
    loops = argv[1].value.number if len(argv) > 1 else None
    shell.jump = Jump(Flow.BREAK if argv[0].chars == "break" else Flow.CONTINUE, loops or 1)
    return True


def _getopts(shell: Walker, argv: list[Arg]) -> Truth:
    shell.forget("OPTARG", "OPTIND", *(argument.chars for argument in argv[2:3]))
    return None


def _let(shell: Walker, argv: list[Arg]) -> Truth:
    results = [calculate(shell, a.value, a.written).number for a in argv[1:]]
    return None if not results or results[-1] is None else bool(results[-1])


def _test(shell: Walker, argv: list[Arg]) -> Truth:
    if argv[0].chars == "test":
        return conditions.test(shell, argv[1:])
    return conditions.test(shell, argv[1:-1]) if argv[-1].chars == "]" else None


def _printf(shell: Walker, argv: list[Arg]) -> Truth:
    assigns = len(argv) > 2 and argv[1].chars == "-v"
    text = printf(argv[3 if assigns else 1 :])
    text = hole(source=argv[0].written) if text is None else text
    if assigns:
        shell.assign(argv[2].chars, text, argv[0].written)
    else:
        shell.print(text)
    return True


def _wait(shell: Walker, argv: list[Arg]) -> Truth:
    shell.trace.events.append(Waited(argv[0].written))
    return None


def _exec(shell: Walker, argv: list[Arg]) -> Truth:
    _, rest = split_options(argv, "a")
    if rest:
        shell.execute(rest, functions=False)
        shell.jump = EXIT
    return shell.status


def _command(shell: Walker, argv: list[Arg]) -> Truth:
    options, rest = split_options(argv, "")
    if "v" in options or "V" in options or not rest:
        return _which(shell, [argv[0], *rest])
    shell.execute(rest, functions=False)
    return shell.status


def _which(shell: Walker, argv: list[Arg]) -> Truth:
    """The folder is not known, but the program's name is."""
    found = hole(Kind.WORD) + computed("/") + argv[-1].value if len(argv) == 2 else hole()
    shell.print(found + NEWLINE)
    return None


def _only_a_status(status: Truth) -> Callable[[Walker, list[Arg]], Truth]:
    return lambda shell, argv: status


BUILTINS: dict[str, Callable[[Walker, list[Arg]], Truth]] = {
    ".": _source, "source": _source, "eval": _eval, "exec": _exec,
    "command": _command, "builtin": _command, "which": _which,
    "[": _test, "test": _test, "let": _let,
    "cd": folders.cd, "pushd": folders.pushd, "popd": folders.popd, "pwd": folders.pwd,
    "exit": _exit_or_return, "return": _exit_or_return,
    "break": _break_or_continue, "continue": _break_or_continue,
    "read": read, "mapfile": mapfile, "readarray": mapfile, "getopts": _getopts,
    "printf": _printf, "set": _set, "shift": _shift, "unset": _unset, "wait": _wait,
    "shopt": _shopt,
    ":": _only_a_status(True), "true": _only_a_status(True), "false": _only_a_status(False),
    **dict.fromkeys(("alias", "disown", "hash", "trap", "umask"), _only_a_status(None)),
}  # fmt: skip
