"""The options of `set` and `shopt` that change what a script does."""

from enum import Enum

from sbatchlint.core.text import Arg
from sbatchlint.shell.walking.variables import Variable, Variables


class Switch(str, Enum):
    """Each is kept as a variable with a name that bash cannot use, so that it branches like one."""

    ALL_EXPORT = "?allexport"
    EXIT_ON_FAILURE = "?errexit"
    UNSET_IS_AN_ERROR = "?nounset"
    LAST_PIPE = "?lastpipe"  # This one is of `shopt`.


_BY_LETTER = {"a": Switch.ALL_EXPORT, "e": Switch.EXIT_ON_FAILURE, "u": Switch.UNSET_IS_AN_ERROR}


def is_on(variables: Variables, switch: Switch) -> bool:
    """Whether the switch is on whichever path led here."""
    variable = variables.get(switch)
    return variable is not None and variable.items == ()


def apply_switches(variables: Variables, words: list[Arg]) -> list[Arg]:
    """Carry out the flags, such as `-eu` or `+o errexit`, and return the words after them."""
    while words and (flags := words[0].chars).startswith(("-", "+")) and flags[1:].isalpha():
        long_name = words[1].chars if flags.endswith("o") and len(words) > 1 else ""
        for letter, switch in _BY_LETTER.items():
            if letter in flags or switch == f"?{long_name}":
                on = Variable((), source=words[0].written)
                variables.put(switch, on if flags.startswith("-") else None)
        words = words[2:] if long_name else words[1:]
    return words
