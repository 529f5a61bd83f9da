"""What everyday tools do with files, read from their command lines."""

import re
from typing import NamedTuple

from sbatchlint.checkout.git import clone_name
from sbatchlint.core.text import Text, computed

_VALUED_IN_CLONE = ("-b", "--branch", "--depth", "-c", "--config", "-o", "--origin", "-j", "--jobs")
_COPIERS = ("cp", "rsync", "scp", "mv", "ln")
_BUILDERS = ("make", "cmake", "ninja", "dvc")
_UNPACKERS = {"tar": ("-C", "--directory"), "unzip": ("-d",), "7z": ()}


class Clone(NamedTuple):
    repository: str  # Its name, without the address.
    folder: Text


def command_name(words: list[Text]) -> str:
    return words[0].chars.rpartition("/")[2]


def cloned(words: list[Text]) -> Clone | None:
    """What `git clone` makes."""
    if command_name(words) != "git" or [word.chars for word in words[1:2]] != ["clone"]:
        return None
    operands = _operands(words[2:], _VALUED_IN_CLONE)
    if not operands:
        return None
    name = clone_name(operands[0].chars)
    return Clone(name, operands[1] if operands[1:] else computed(name))


def filled_folder(words: list[Text]) -> Text | None:
    """The folder into which a command puts files whose names it does not give."""
    name, here = command_name(words), computed(".")
    if name in _UNPACKERS:
        return value_of(words, _UNPACKERS[name]) or here
    if name in _BUILDERS:
        return here
    if name == "git" and any(word.chars in ("checkout", "switch", "apply") for word in words):
        return here
    operands = _operands(words[1:], ()) if name in _COPIERS else []
    if any(_names_many(source) for source in operands[:-1]):
        return operands[-1]
    return None


def value_of(words: list[Text], flags: tuple[str, ...]) -> Text | None:
    """The value of the first of these flags, whether it follows a blank or an equals sign."""
    for position, word in enumerate(words):
        flag, equals, _ = word.chars.partition("=")
        if flag in flags and equals:
            return word[len(flag) + 1 :]
        if flag in flags and words[position + 1 :]:
            return words[position + 1]
    return None


def _names_many(source: Text) -> bool:
    """Whether a path stands for files that it does not name, as `folder/` and `*.py` do."""
    last = source.after_last("/")
    return last.known is None or last.chars in ("", ".") or bool(re.search(r"[*?]", last.chars))


def _operands(words: list[Text], valued: tuple[str, ...]) -> list[Text]:
    earlier = ["", *(word.chars for word in words)]
    return [
        word
        for before, word in zip(earlier, words, strict=False)
        if before not in valued and not word.chars.startswith("-")
    ]
