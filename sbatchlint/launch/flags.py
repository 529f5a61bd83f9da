"""The flags of a launcher or wrapper, and how they are read up to the program that it starts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sbatchlint.core.text import EMPTY, HOLE, Arg, Kind, Span, Text, computed, hole
from sbatchlint.slurm.allocation import product


class FlagValue(NamedTuple):
    """One of a launcher's values, and the flag or variable that sets it."""

    flag: str
    value: Text
    words: tuple[Arg, ...] = ()  # These are the words that give it; a default has none.

    @property
    def span(self) -> Span | None:
        if not self.words:
            return None
        first, last = self.words[0].span, self.words[-1].span
        close = first and last and 0 <= last.start - first.end < 40
        return first.to(last) if first and last and close else first

    @property
    def number(self) -> int | None:
        return self.value.number

    @property
    def is_on_the_line(self) -> bool:
        """Whether a flag gives it, and not a variable, a file or a default."""
        return bool(self.words) and self.words[0].chars.startswith("-")


def default(flag: str, chars: str | None) -> FlagValue:
    """What holds without the flag; `chars` is None if that is not known."""
    return FlagValue(flag, hole() if chars is None else computed(chars))


UNKNOWN = default("", None)


def product_of(sizes: list[FlagValue]) -> FlagValue | None:
    """The product of the sizes that are given. Its `flag` spells them all out."""
    if not sizes:
        return None
    spelt = " and ".join(f"{size.flag} {size.value.shown}" for size in sizes)
    largest = max(sizes, key=lambda size: size.number or 0)
    total = product(*(size.number for size in sizes))
    if total and len(sizes) == 1:
        return largest._replace(flag=spelt)
    return FlagValue(spelt, computed(str(total)) if total else hole(), largest.words)


@dataclass(eq=False, repr=False)
class Flags:
    every: list[FlagValue]  # Each name has no leading dashes, and `-` for `_`.
    rest: list[Arg]  # The program and its arguments; one unknown word if they cannot be found.
    open: bool = False  # An unknown word or flag may change any default.
    unlisted: list[Arg] = field(default_factory=list)  # These flags are not in the table.

    def get(self, *names: str) -> FlagValue | None:
        return next((setting for setting in reversed(self.every) if setting.flag in names), None)

    def __contains__(self, name: object) -> bool:
        return any(setting.flag == name for setting in self.every)

    def late(self, *names: str) -> tuple[Arg, ...]:
        """Those of these flags that stand after the program's name, and not before it."""
        absent = [name for name in names if name not in self and not self.open]
        return tuple(w for w in self.rest[1:] if w.chars[:2] == "--" and flag_name(w) in absent)


def flag_name(word: Arg) -> str:
    return word.chars.partition("=")[0].lstrip("-").replace("_", "-")


@dataclass(kw_only=True, eq=False, repr=False)
class Syntax:
    """A command's table of flags. Each list holds names without their dashes, between blanks."""

    switches: str = ""  # These take no value.
    valued: str = ""
    pairs: str = ""  # These take two values, or one of the form NAME=value.
    any_separator: bool = False  # `--a_b` is the same as `--a-b`.
    abbreviations: bool = False  # The start of a long name will do, as with argparse.
    joined_letters: bool = False  # `-ab4` is the same as `-a -b 4`.
    lists_switches: bool = True  # If not, any flag that is not listed is a switch.

    @cached_property
    def table(self) -> dict[str, int]:
        """How many values each flag takes."""
        lists = (self.switches, self.valued, self.pairs)
        return {name: count for count, names in enumerate(lists) for name in names.split()}

    def find(self, flag: str) -> str | None:
        """The name in the table for a flag as it is written, without its value."""
        name = flag.lstrip("-").replace("_", "-") if self.any_separator else flag.lstrip("-")
        if name in self.table:
            return name
        if not (self.abbreviations and flag.startswith("--")):
            return None
        longer = [known for known in self.table if known.startswith(name)]
        return longer[0] if len(longer) == 1 else None

    def read(self, words: list[Arg], skip_unknown: bool = True) -> Flags:
        """With `skip_unknown`, an unknown word before a program is taken to hold more flags."""
        flags, position = Flags([], []), 0
        while position < len(words):
            word, following = words[position], words[position + 1 :]
            if word.vanishes or (skip_unknown and _holds_flags(word, following)):
                flags.open |= not word.vanishes
                position += 1
            elif not _is_flag(word):
                flags.open |= _may_be_words(word)  # "$@" may hold both flags and the program.
                flags.rest = following if word.chars == "--" else words[position:]
                break
            elif found := self._read_flag(word, following, flags):
                flags.every += found
                position += len(found[-1].words)
            else:
                flags.rest = [Arg(hole(source=word.written), word.written, may_split=True)]
                break
        return flags

    def _read_flag(self, word: Arg, following: list[Arg], flags: Flags) -> list[FlagValue]:
        """What one word sets; nothing if it is not known where the flag's values end."""
        if name := self.find(word.chars.partition("=")[0]):
            return [_take(name, self.table[name], word, following)]
        if letters := list(self._letters(word, following)):
            return letters
        name = flag_name(word)
        if not self.lists_switches and HOLE not in name:
            return [_take(name, 0, word, following)]
        flags.open = True
        if HOLE not in name:
            flags.unlisted.append(word)
        count = _values_of_unlisted(word, following)
        return [] if count is None else [_take(word.chars, count, word, following)]

    def _letters(self, word: Arg, following: list[Arg]) -> Iterator[FlagValue]:
        letters = word.chars[1:]
        switches = next((i for i, c in enumerate(letters) if self.table.get(c) != 0), len(letters))
        last = letters[switches : switches + 1]
        if not self.joined_letters or (last and last not in self.table):
            return
        for letter in letters[:switches]:
            yield FlagValue(letter, EMPTY, (word,))
        if attached := word.value[switches + 2 :]:
            yield FlagValue(last, attached, (word,))
        elif last:
            yield _take(last, 1, word, following)


def _take(name: str, count: int, word: Arg, following: list[Arg]) -> FlagValue:
    """A flag with `count` values. Of a pair, the second is the value."""
    name = name.replace("_", "-")
    written, equals, _ = word.chars.partition("=")
    if equals:
        return FlagValue(name, word.value[len(written) + 1 :], (word,))
    if count == 2 and following and "=" in following[0].chars:
        count = 1
    values = following[:count]
    return FlagValue(name, values[-1].value if values else EMPTY, (word, *values))


def _values_of_unlisted(word: Arg, following: list[Arg]) -> int | None:
    """None if the next word may be the flag's value as well as the program."""
    if "=" in word.chars or not following or _is_flag(following[0]) or following[0].chars == "--":
        return 0
    return 1 if following[0].value.number is not None else None


def _is_flag(word: Arg) -> bool:
    return word.chars.startswith("-") and word.chars not in ("-", "--")


def _may_be_words(word: Arg) -> bool:
    return word.may_split and word.chars == HOLE and word.value.has(Kind.UNKNOWN)


def _holds_flags(word: Arg, following: list[Arg]) -> bool:
    """An unknown word is taken as flags if a program follows it, else as the program."""
    if not (_may_be_words(word) and following):
        return False
    has_script = any(later.chars.endswith((".py", ".sh")) for later in following)
    return has_script or not following[0].chars.startswith(("-", HOLE))


def option_values(words: list[Arg], *names: str) -> FlagValue | None:
    """The last of these flags anywhere among a program's own arguments."""
    for position in range(len(words) - 1, -1, -1):
        word = words[position]
        if word.chars.startswith("-") and flag_name(word) in names:
            found = _take("", 1, word, words[position + 1 : position + 2])
            return found._replace(flag=word.chars.partition("=")[0])
    return None
