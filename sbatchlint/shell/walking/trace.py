"""What a walk leaves behind: the events of a script, in the order in which they happen."""

from collections.abc import Collection
from typing import NamedTuple, TypeAlias

from sbatchlint.core import limits
from sbatchlint.core.text import Arg, Kind, Span, Text, hole
from sbatchlint.shell.reading import tree
from sbatchlint.shell.reading.sharing import SharedStatements

SYSTEM_FOLDERS = frozenset({"/bin", "/usr/bin", "/usr/local/bin"})
SYSTEM_ROOTS = "dev|etc|opt|proc|run|sys|usr|var"  # What lies below these is the machine's own.

# The way into a branch, from the outside in: where each test stands, and the position of the arm.
Turns: TypeAlias = tuple[tuple[Span, int], ...]


class Branch(NamedTuple):
    """An arm of an `if` or a `case` whose outcome is not known; see `arms.py`."""

    turns: Turns
    tested: tuple[Text, ...]  # what the conditions on the way run or look at, but for data files


class Assigned(NamedTuple):
    """A variable gets a value, or is exported with the one that it has."""

    name: str
    value: Text
    source: Text
    exported: bool
    certain: bool
    repeated: bool = False  # It is inside a loop whose turns are not known.


class Read(NamedTuple):
    """A variable is read, whether it is set or not."""

    name: str
    source: Text
    set_by: frozenset[Text]  # the assignments that its value may come from
    into: Text | None  # the assignment whose value it becomes a part of
    only_printed: bool


class Operand(NamedTuple):
    """A variable's value in arithmetic, where that is not a plain number."""

    value: Text
    source: Text


class Entered(NamedTuple):
    """The script changes its working folder."""

    folder: Arg
    certain: bool


class Sourced(NamedTuple):
    """`source`, or an `eval` of text that is not known."""

    argv: list[Arg]
    read: bool
    certain: bool
    path: Text | None = None  # The absolute path of the file. An `eval` has none.


class Waited(NamedTuple):
    """`wait`, which holds the shell until its background commands end."""

    source: Text


class Builtin(NamedTuple):
    """A builtin, cat or a text tool, which the walk carries out without asking the world."""

    argv: list[Arg]
    certain: bool
    folder: Text | None = None  # the working folder, for those that may be given files


class Redirection(NamedTuple):
    """Output is sent to a file. This comes before the events of the command that writes it."""

    path: Arg
    absolute: Text  # the path from the folder that the shell is in
    append: bool
    descriptor: str  # as in `2>`; empty if none is written
    command: Text | None  # the first word of a simple command, as it is written
    certain: bool


class Edited(NamedTuple):
    """`tee` or `sed -i` has written to these files."""

    argv: list[Arg]
    paths: list[Text]  # from the folder that the shell is in


class InputFile(NamedTuple):
    """A simple command gets a file as its standard input. This comes before its own events."""

    path: Text
    absolute: Text
    command: Text  # its first word, as it is written


class PastTheEnd(NamedTuple):
    """`${name[index]}` is read, and the list that the script assigned has no such item."""

    name: str
    position: int
    length: int
    source: Text
    assignment: Text
    certain: bool


class LinePicked(NamedTuple):
    """sed, awk, or head with tail, picks one line by its number."""

    argv: list[Arg]
    number: int
    file: Arg | None  # Without a file, the tool reads its standard input.
    line_count: int | None  # The input has this many lines, if that is known.
    certain: bool
    lacks_key_in: int = 0  # awk looks for the number in this column, and no line has it there.


class Entry(NamedTuple):
    """An item of a list, or a line of a file, that the script asks for by its number."""

    container: str  # the name of the list, or the path of the file
    is_a_line: bool
    position: int  # counted from 0, also for a line
    size: int | None  # how many entries there are, if that is known
    value: Text | None  # None if there is no such entry
    certain: bool


class DataFile(NamedTuple):
    """A file that a text tool or a redirection reads."""

    path: Text
    absolute: Text
    content: Text | None
    position: int  # So many of the job's events come before it.


class ShortRow(NamedTuple):
    """cut, awk or `read` asks a line for a column that is empty, or is not there."""

    row: Text
    column: int  # counted from 1
    separators: str
    position: int  # So many of the job's events come before it.


class UnsetRead(NamedTuple):
    """A variable is read that nothing has set on the way here."""

    name: str
    source: Text
    kind: Kind  # what the world says of it
    has_fallback: bool  # as in `${name:-8}`
    stopped_by: Text | None  # the `set -u` under which this read ends the shell
    only_printed: bool  # Its value only goes to the log, as with `echo`.
    after_unread_code: bool
    certain: bool


class OpenDocument(NamedTuple):
    """A here-document that does not end where it was meant to."""

    document: tree.HereDocument


class ConstantTest(NamedTuple):
    """A test of one word that is never empty, as in `[ $a==$b ]`, so that it always succeeds."""

    word: tree.Word


class OneTurn(NamedTuple):
    """A `for` loop whose list is a single quoted word."""

    word: tree.Word
    value: Text
    loop: tree.For


class Guard(NamedTuple):
    """The test that decides whether a command runs."""

    condition: tree.Node
    succeeded: bool


class GuardedExit(NamedTuple):
    """An `exit` that depends on a test."""

    argv: list[Arg]
    guard: Guard
    certain: bool


class CarriageReturn(NamedTuple):
    """The first one that ends a line of a file which the script sources or starts."""

    source: Text


class UnexportedCall(NamedTuple):
    """A new shell calls a function of the shell that started it, which nothing has exported."""

    word: Arg
    function: tree.Function


class Command(NamedTuple):
    """A simple command, the first time that the walk comes to it."""

    node: tree.Simple
    argv: list[Arg]  # empty for a declaration, such as `export`
    is_function: bool
    events_before: int
    stops_on_failure: bool
    after_unread_code: bool
    certain: bool
    branch: Branch | None

    @property
    def name(self) -> str:
        return self.argv[0].chars if self.argv else ""

    @property
    def tool(self) -> str:
        """The name without a system folder, so "cp" for /bin/cp too."""
        folder, _, name = self.name.rpartition("/")
        return name if folder in SYSTEM_FOLDERS else self.name


class Default(NamedTuple):
    """A value that holds unless another is given; see `defaults.py`."""

    name: str
    value: Text
    kind: Kind  # what the world says of the variable
    by_option: bool  # whether one of the script's own options replaces it


class OutsideEvent:
    """The base of the events that the world adds to a trace."""


Event: TypeAlias = (
    Assigned | Operand | Entered | Sourced | Waited | Builtin | Redirection | Edited | PastTheEnd
    | tree.Break | tree.Unparsed | OpenDocument | ConstantTest | LinePicked | OneTurn | GuardedExit
    | UnexportedCall | CarriageReturn | InputFile | OutsideEvent
)  # fmt: skip


class Outcome(NamedTuple):
    """How a program ends."""

    status: bool | None  # success; None if not known
    output: Text


class LimitError(Exception):
    """The script needs more work than `limits` allows."""


class Trace:
    """Shared by all the shells of one job."""

    def __init__(
        self,
        script_length: int,
        followed: Collection[str] = (),
        statements: SharedStatements | None = None,
    ) -> None:
        self.statements = statements or SharedStatements()  # of the code that the script runs
        self.followed = followed  # the variables that are taken to keep their defaults
        self.defaults: dict[str, Default] = {}  # those that were met and not followed
        self.kept_defaults: set[str] = set()  # those that were met and followed
        self.compared_defaults: set[str] = set()  # those that choose between branches
        self.taken: dict[Span, int] = {}  # the arms that this walk takes, by their tests
        self.tested_values: list[Text] = []
        self.events: list[Event] = []  # in order; the world adds its own
        self.tested: set[str] = set()  # variables that the script is ready to find empty
        self.exported_functions: set[str] = set()  # on any path
        self.unset_reads: list[UnsetRead] = []
        self.reads: set[Read] = set()
        self.compared_values: set[Text] = set()
        self.logged_values: set[Text] = set()
        # The assignments that are in force for a program, or for code that could not be read.
        self.handed_on: set[Text] = set()
        self.entries: list[Entry] = []
        self.data_files: list[DataFile] = []
        self.short_rows: list[ShortRow] = []
        self.last_filtered = hole()  # the input of the latest head or tail
        self.tested_files: list[Text] = []  # files that it is ready to find missing
        self.commands: dict[int, Command] = {}  # by the identity of the node
        self.depth = 0
        self._steps = limits.STEPS + script_length // 4
        self._characters = limits.EXPANDED_CHARACTERS

    def started(self, since: int) -> bool:
        """Whether the world has added an event after the first `since`."""
        return any(isinstance(event, OutsideEvent) for event in self.events[since : since + 200])

    def step(self) -> None:
        self._steps -= 1
        if self._steps < 0:
            raise LimitError("the script runs too many commands to follow")

    def expanded(self, characters: int) -> None:
        self._characters -= characters
        if self._characters < 0:
            raise LimitError("the script expands to too much text to follow")
