"""The text tools that write to files which their words name: `tee`, and `sed -i`."""

import re
from itertools import pairwise

from sbatchlint.core.text import Arg, Text, hole
from sbatchlint.shell.walking.trace import Edited
from sbatchlint.shell.walking.walker import Walker

_SWITCHES = "-[Enrsuz]*"  # Those of sed may come before a flag in one word, as in -Ei.
_IN_PLACE = rf"{_SWITCHES}i|--in-place"
_GIVES_THE_SCRIPT = rf"{_SWITCHES}[ef]|--expression|--file"


def tee(shell: Walker, argv: list[Arg]) -> None:
    append = any(word.chars in ("-a", "--append") for word in argv)
    operands = (word for word in argv[1:] if not word.chars.startswith(("-", "/dev/")))
    files = [word.value for word in operands if not word.written.chars.startswith(">(")]
    _write(shell, argv, files, shell.input, append)
    shell.print(shell.input)
    shell.status = None


def sed(shell: Walker, argv: list[Arg]) -> None:
    if not any(re.match(_IN_PLACE, word.chars) for word in argv):
        return
    operands = [
        word.value
        for before, word in pairwise(argv)
        if not word.chars.startswith("-") and not re.fullmatch(_GIVES_THE_SCRIPT, before.chars)
    ]
    script_has_a_flag = any(re.match(_GIVES_THE_SCRIPT, word.chars) for word in argv)
    _write(shell, argv, operands if script_has_a_flag else operands[1:], hole(), append=False)


def _write(shell: Walker, argv: list[Arg], files: list[Text], content: Text, append: bool) -> None:
    for file in files:
        shell.write_file(file, content, append)
    if files:
        shell.trace.events.append(Edited(argv, [*map(shell.absolute, files)]))
