"""What the small text tools print, for the uses that job scripts make of them.

Each takes its arguments and standard input, and returns None for a use that is not modelled.
"""

import posixpath
import re
from collections.abc import Callable

from sbatchlint.core import limits
from sbatchlint.core.text import EMPTY, HOLE, Arg, Kind, Text, computed, hole, join, substitute
from sbatchlint.shell.reading.escapes import unescape

Utility = Callable[[list[Arg], Text], Text | None]
NEWLINE = computed("\n")


def lines(texts: list[Text]) -> Text:
    return join(texts, "\n") + NEWLINE if texts else EMPTY


def _spelt(arguments: list[Arg]) -> str:
    return " ".join(argument.chars for argument in arguments)


def _echo(arguments: list[Arg], _: Text) -> Text | None:
    flags = ""
    while arguments and re.fullmatch(r"-[neE]+", arguments[0].chars):
        flags, arguments = flags + arguments[0].chars, arguments[1:]
    text = join([argument.value for argument in arguments], " ")
    return (unescape(text) if "e" in flags else text) + (EMPTY if "n" in flags else NEWLINE)


def printf(arguments: list[Arg], _: Text = EMPTY) -> Text | None:
    if not arguments or any(a.may_split for a in arguments) or arguments[0].value.known is None:
        return None
    template, values = unescape(arguments[0].value), [a.value for a in arguments[:0:-1]]
    fields = list(re.finditer(r"%(0[0-9])?(.?)", template.chars))
    if len(template) * len(arguments) > limits.VALUE_CHARACTERS:
        return None
    pieces = []
    while True:
        position = 0
        for field in fields:
            if field[0] == "%%":
                value = computed("%")
            elif values:
                value = values.pop()
            else:
                value = EMPTY
            if field[2] == "d" and re.fullmatch(r"0|[1-9][0-9]{0,17}", value.chars):
                value = computed(value.chars.zfill(int(field[1] or 0)), value)
            elif field[0] not in ("%s", "%%"):
                return None
            pieces += [template[position : field.start()], value]
            position = field.end()
        pieces.append(template[position:])
        if not values or all(field[0] == "%%" for field in fields):
            return join(pieces)


def _tr(arguments: list[Arg], text: Text) -> Text | None:
    """Only separators, quotes and line ends, of which the name of a node has none."""
    sets = [unescape(argument.value).chars for argument in arguments]
    if len(sets) != 2 or text.has(Kind.UNKNOWN, Kind.NODE_LIST, Kind.COUNT_LIST, Kind.WORD):
        return None
    if sets[0] == "-d":
        old, new = _CLASSES.get(sets[1], sets[1]), ""
    elif len(sets[1]) == 1 and sets[1].isascii():
        old, new = sets
    else:
        return None
    if not old or not set(old) <= set(" \t\r\n\v\f,;:|\"'"):
        return None
    places = re.finditer(f"[{re.escape(old)}]", text.chars)
    return substitute(text, ((*place.span(), new) for place in places))


def _wc(arguments: list[Arg], text: Text) -> Text | None:
    counts = {"-l": text.chars.count("\n"), "-w": len(text.words())}
    if _spelt(arguments) not in counts or text.has(Kind.UNKNOWN, Kind.UNSET, Kind.ABSENT):
        return None
    return computed(f"{counts[_spelt(arguments)]}\n")


def _seq(arguments: list[Arg], _: Text) -> Text | None:
    numbers = [n for argument in arguments if (n := argument.value.number) is not None]
    if len(numbers) != len(arguments) or not 1 <= len(numbers) <= 3:
        return None
    first = numbers[0] if len(numbers) > 1 else 1
    step = numbers[1] if len(numbers) == 3 else 1
    sequence = range(first, numbers[-1] + (1 if step > 0 else -1), step or 1)
    if not step or len(sequence) > limits.WORDS:
        return None
    return computed("".join(f"{number}\n" for number in sequence))


def _expr(arguments: list[Arg], _: Text) -> Text | None:
    match = re.fullmatch(r"([0-9]{1,9}) ([-+*/%]) ([1-9][0-9]{0,8})", _spelt(arguments))
    if not match or len(arguments) != 3:
        calculates = len(arguments) > 2 and ":" not in _spelt(arguments)
        return hole(Kind.NUMBER) + NEWLINE if calculates else None
    a, b = int(match[1]), int(match[3])
    results = {"+": a + b, "-": a - b, "*": a * b, "/": a // b, "%": a % b}
    return computed(f"{results[match[2]]}\n")


def _path(arguments: list[Arg]) -> Text | None:
    paths = [a.value for a in arguments if a.chars not in ("--", "-f", "-e", "-m", "-s")]
    return paths[0] if len(paths) == 1 else None


def _dirname(arguments: list[Arg], _: Text) -> Text | None:
    path = _path(arguments)
    if path is None:
        return None
    if path.symbol and path.symbol.kind in _SPOOL:
        return hole(Kind.SPOOL_FOLDER, path.symbol.source) + NEWLINE
    folder, name = posixpath.split(path.chars.rstrip("/"))
    if HOLE in name or name in ("", ".."):  # Dots may be what is left of `cd "$unknown/.."`.
        return None
    return (path[: len(folder)] or computed(".")) + NEWLINE


def _basename(arguments: list[Arg], _: Text) -> Text | None:
    path = _path(arguments)
    name = path.after_last("/") if path else None
    return name + NEWLINE if name and name.known not in (None, "..") else None


def _realpath(arguments: list[Arg], _: Text) -> Text | None:
    """A typed path may lead through a link, so only one such as the script's own is known."""
    path = _path(arguments)
    anchored = path and path[:1].has(*_SPOOL, Kind.SUBMIT_DIR)
    own = path and path.known and path.chars[0] == "/" and path[:1].typed is None
    return path + NEWLINE if path and (anchored or own) else None


def _readlink(arguments: list[Arg], text: Text) -> Text | None:
    """Without one of these flags, it prints what the link holds."""
    gives_a_whole_path = any(argument.chars in ("-f", "-e", "-m") for argument in arguments)
    return _realpath(arguments, text) if gives_a_whole_path else None


def _unchanged_hosts(arguments: list[Arg], text: Text) -> Text | None:
    """`sort` and `uniq` of the job's nodes give each node once, which is all that matters."""
    hosts = [line.symbol for line in text.lines()]
    distinct = {host.number for host in hosts if host and host.kind is Kind.HOST}
    return text if len(distinct) == len(hosts) and _spelt(arguments) in ("", "-u") else None


_SPOOL = (Kind.SPOOL, Kind.SPOOL_FOLDER)
_CLASSES = {"[:space:]": " \t\r\n\v\f", "[:blank:]": " \t"}
UTILITIES: dict[str, Utility] = {
    "basename": _basename, "dirname": _dirname, "echo": _echo, "expr": _expr, "printf": printf,
    "readlink": _readlink, "realpath": _realpath, "seq": _seq, "sort": _unchanged_hosts,
    "tr": _tr, "uniq": _unchanged_hosts, "wc": _wc,
}  # fmt: skip
