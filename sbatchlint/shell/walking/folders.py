"""The builtins that change the working folder."""

import re

from sbatchlint.core.text import HOLE, Arg, Text, computed, hole, join
from sbatchlint.shell.walking.state import State
from sbatchlint.shell.walking.trace import Entered
from sbatchlint.shell.walking.utilities import NEWLINE
from sbatchlint.shell.walking.variables import Variable, scalar

_STACK = "?folders"  # The folders that `popd` returns to are kept as a list, the nearest first.


def cd(shell: State, argv: list[Arg]) -> bool:
    folders = [word for word in argv[1:] if word.chars not in ("-P", "-L", "--")]
    source = argv[0].written
    folder = hole(source=source)
    if folders and folders[0].chars == "-":
        earlier = shell.variables.get("OLDPWD")
        folder = earlier.items[0].value if earlier and earlier.items else folder
    elif folders and not _may_be_on_cdpath(shell, folders[0]):
        # `$(cd folder && pwd)` only spells a path out.
        if shell.output is None and not shell.captured:
            shell.trace.events.append(Entered(folders[0], shell.certain))
        folder = _tidied(_as_asked(shell, argv, shell.absolute(folders[0].value)))
    _enter(shell, folder, source)
    return True


def pushd(shell: State, argv: list[Arg]) -> bool:
    source = argv[0].written
    if len(argv) != 2 or re.fullmatch(r"[-+][0-9n]+", argv[1].chars):  # It reorders the stack.
        return _lose_track(shell, source)
    stack = shell.variables.get(_STACK)
    earlier = stack.items if stack and stack.items else ()
    shell.variables.put(_STACK, Variable(scalar(shell.value("PWD", source)) + earlier))
    return cd(shell, argv)


def popd(shell: State, argv: list[Arg]) -> bool:
    source, stack = argv[0].written, shell.variables.get(_STACK)
    if len(argv) > 1 or not stack or not stack.items or stack.items[0].may_split:
        return _lose_track(shell, source)
    shell.variables.put(_STACK, Variable(stack.items[1:]))
    _enter(shell, stack.items[0].value, source)
    return True


def pwd(shell: State, argv: list[Arg]) -> bool:
    shell.print(_as_asked(shell, argv, shell.value("PWD", argv[0].written)) + NEWLINE)
    return True


def _as_asked(shell: State, argv: list[Arg], folder: Text) -> Text:
    return shell.without_links(folder) if any(word.chars == "-P" for word in argv) else folder


def _tidied(folder: Text) -> Text:
    """As `cd` puts it into PWD. A ".." stays after a part that is not known."""
    first, *parts = folder.split("/")
    kept = [first]
    for part in (part for part in parts if part.chars not in ("", ".")):
        if part.chars != ".." or HOLE in kept[-1].chars or kept[-1].chars == "..":
            kept.append(part)
        elif len(kept) > 1:
            kept.pop()
    is_unchanged = len(kept) == 1 + len(parts)
    return folder if is_unchanged else join(kept, "/") or computed("/")


def _may_be_on_cdpath(shell: State, folder: Arg) -> bool:
    is_searched_for = folder.chars.partition("/")[0] not in ("", ".", "..")
    has_a_cdpath = shell.variables.get("CDPATH") and shell.value("CDPATH").chars not in ("", ".")
    return is_searched_for and bool(has_a_cdpath)


def _lose_track(shell: State, source: Text) -> bool:
    shell.forget(_STACK)
    _enter(shell, hole(source=source), source)
    return True


def _enter(shell: State, folder: Text, source: Text) -> None:
    shell.variables.put("OLDPWD", Variable(scalar(shell.value("PWD", source)), source=source))
    shell.variables.put("PWD", Variable(scalar(folder), exported=True, source=source))
