"""The syntax tree. `source` is the text that a node was read from."""

# Annotations are not postponed here: a NamedTuple compiles each one that is a string, which
# would double the time that importing this file takes.

import re
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from sbatchlint.core.text import HOLE, Arg, Text

# Unless it is quoted, text with one of these may become something else, or several words.
_SPECIAL = frozenset("*?[{~ \t\n" + HOLE)


class ParseError(Exception):
    """Text that bash would refuse. `advice` says how to mend it."""

    def __init__(self, reason: str, position: int, advice: str = "close it") -> None:
        super().__init__(reason)
        self.position = position
        self.advice = advice


class TooComplexError(ParseError):
    """Text that goes past one of our limits. Bash may well accept it."""


class Literal(NamedTuple):
    text: Text
    quoted: bool


class Parameter(NamedTuple):
    """`$name`, or `${<prefix>name[<subscript>]<operator><operand>}`."""

    name: str
    source: Text
    quoted: bool
    prefix: str = ""
    subscript: "Word | None" = None
    operator: str = ""
    operand: "Word | None" = None
    replacement: "Word | None" = None  # of `${a/b/c}`; the length of `${a:b:c}`

    @property
    def has_fallback(self) -> bool:
        """Whether it says what happens if the variable is missing: `:-`, `:=`, `:+` or `:?`."""
        return self.operator.endswith(("-", "=", "+", "?"))

    @property
    def is_every_argument(self) -> bool:
        return self.name in ("@", "*")

    @property
    def selector(self) -> str:
        """The `@` or `*` by which it stands for a whole list, and else nothing."""
        if self.is_every_argument:
            return self.name
        subscript = self.subscript.source.chars if self.subscript else ""
        return subscript if subscript in ("@", "*") else ""


class Substitution(NamedTuple):
    body: "Node"
    source: Text
    quoted: bool
    process: bool = False  # `<(...)` or `>(...)`


class Arithmetic(NamedTuple):
    expression: "Word"
    source: Text
    quoted: bool


Part: TypeAlias = Literal | Parameter | Substitution | Arithmetic


class Word(NamedTuple):
    parts: tuple[Part, ...]
    source: Text
    # The one argument that it always expands to. This is a short cut: without it, `parts` decide.
    constant: Arg | None = None


def quoted_word(text: Text) -> Word:
    """A word that expands to exactly this text."""
    return Word((Literal(text, quoted=True),), text, constant=Arg(text, text))


def is_inert(chars: str) -> bool:
    """Whether text stays one word, and as it is, even without quotes."""
    return _SPECIAL.isdisjoint(chars)


class Assignment(NamedTuple):
    name: str
    subscript: Word | None
    append: bool
    value: Word | list[Word]  # a list for an array
    source: Text


class MarkerFault(Enum):
    """Why a line that looks like the end of a here-document is not."""

    INDENTED = auto()
    TEXT_AFTER = auto()
    CONTINUED = auto()  # A backslash joins it to the line above.


class MissedMarker(NamedTuple):
    fault: MarkerFault
    source: Text  # the line, or the backslash above it


class HereDocument:
    """Its body lies after the line that opens it, so it is filled in later."""

    def __init__(self, delimiter: Word, strip_tabs: bool) -> None:
        self.delimiter = delimiter
        self.strip_tabs = strip_tabs
        self.marker = re.sub(r"""["'\\]""", "", delimiter.source.chars)
        self.expands = self.marker == delimiter.source.chars  # No part of the marker is quoted.
        self.body = Word((), delimiter.source)
        self.closed = True
        self.missed: MissedMarker | None = None


class Redirect(NamedTuple):
    descriptor: str
    operator: str
    target: Word | HereDocument

    @property
    def replaces_input(self) -> bool:
        return self.operator.startswith("<") and self.descriptor in ("", "0")

    @property
    def replaces_output(self) -> bool:
        return not self.operator.startswith("<") and self.descriptor in ("", "1")

    @property
    def appends(self) -> bool:
        return self.operator.endswith(">>")


class BreakCause(Enum):
    SPACE = auto()  # a blank after the backslash
    COMMENT = auto()
    EMPTY_LINE = auto()
    NO_BACKSLASH = auto()


class Break(NamedTuple):
    """A command that was meant to go on past a line end, and does not."""

    cause: BreakCause
    source: Text  # what cuts it short
    rest: Text  # the start of what was meant to follow


class Simple(NamedTuple):
    words: list[Word | Assignment]
    redirects: list[Redirect]
    breaks: list[Break]


class Redirected(NamedTuple):
    body: "Node"
    redirects: list[Redirect]


class Pipeline(NamedTuple):
    commands: list["Node"]


class Negation(NamedTuple):
    body: "Node"


class Connector(Enum):
    AND = "&&"
    OR = "||"


class Chain(NamedTuple):
    """Commands joined by `&&` and `||`."""

    first: "Node"
    rest: list[tuple[Connector, "Node"]]


class Block(NamedTuple):
    statements: list["Node"]


class Subshell(NamedTuple):
    body: "Node"
    background: bool = False


class If(NamedTuple):
    condition: "Node"
    then: "Node"
    otherwise: "Node"


class For(NamedTuple):
    name: str
    words: list[Word] | None  # None: not known, as for `select`
    body: "Node"


class While(NamedTuple):
    """Also `until`, and the C-style `for`, whose last expression is `step`."""

    condition: "Node"
    body: "Node"
    step: "Node"


class ArmEnd(Enum):
    """What a `case` does after the body of an arm."""

    STOP = ";;"
    FALL_THROUGH = ";&"
    TEST_NEXT = ";;&"


class Arm(NamedTuple):
    patterns: list[Word]
    body: "Node"
    end: ArmEnd = ArmEnd.STOP


class Case(NamedTuple):
    subject: Word
    arms: list[Arm]


class Function(NamedTuple):
    name: str
    body: "Node"
    source: Text  # the whole definition

    @property
    def wraps_a_program(self) -> bool:
        """One that uses its own name, as in `command python`, stands in for a real program."""
        words = self.source.words()[2:]
        return self.name in {word.chars.strip("\"'").rpartition("/")[2] for word in words}


class Test(NamedTuple):
    """`[[ ... ]]`"""

    words: list[Word]


class Calculation(NamedTuple):
    """`(( ... ))`"""

    expression: Word


class SyntaxFault(NamedTuple):
    """A syntax error, by its likely cause."""

    cause: str
    source: Text
    advice: str


class Unparsed(NamedTuple):
    source: Text
    reason: str
    refusal: SyntaxFault | None = None  # None unless bash is sure to refuse it too


Node: TypeAlias = (
    Simple | Redirected | Pipeline | Negation | Chain | Block | Subshell | If | For | While | Case
    | Function | Test | Calculation | Unparsed
)  # fmt: skip

NOTHING = Block([])
