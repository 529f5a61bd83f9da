"""A shell's state: its variables and functions, its input and output, and where it stands."""

from abc import ABC, abstractmethod

from sbatchlint.core import limits
from sbatchlint.core.text import EMPTY, HOLE, VARIES_BY_TASK, Arg, Kind, Note, Text, computed, hole
from sbatchlint.shell.reading.tree import Function
from sbatchlint.shell.walking.jumps import Escape, Jump
from sbatchlint.shell.walking.switches import Switch, is_on
from sbatchlint.shell.walking.trace import Assigned, Branch, Guard, Read, ShortRow, Trace, UnsetRead
from sbatchlint.shell.walking.variables import (
    ARGUMENTS,
    NEVER_SET,
    UNKNOWN_ITEMS,
    UNREAD,
    Changes,
    Variable,
    Variables,
    count_of,
    countable,
    scalar,
)

_NUMBERS = frozenset({"$", "!", "?", "BASHPID", "LINENO", "PPID", "SECONDS", "UID", "EUID"})


class State(ABC):
    def __init__(self, trace: Trace, variables: Variables) -> None:
        self.trace = trace
        self.variables = variables
        self.functions: dict[str, Function | None] = {}  # None: its body could not be read
        # Those of the shell that started this one are kept, to notice calls of unexported ones.
        self.parents_functions: dict[str, Function | None] = {}
        self.status: bool | None = True
        self.status_is_tested = False  # as in an `if`, where `set -e` does not apply
        self.guard: Guard | None = None  # the innermost one
        self.branch: Branch | None = None  # the innermost one that a later walk can take
        self.only_prints = False  # The words that are being expanded go to the log.
        self.assigning: Text | None = None  # the assignment that they go into
        self.captured = False  # inside `$(...)`, or before a pipe
        self.input = hole()
        self.input_given = False  # it is a pipe, a file or a here-document, and not the job's own
        self.loop_input: Text | None = None  # the `read` of a `while` loop that shares this input
        self.output: list[Text] | None = None  # None while nothing reads it
        self.unknown_conditions = 0  # how many of them decide whether this point is reached
        self.knows_its_rank = False  # a condition has looked at what tells the tasks apart
        self.background = False
        self.repeated = False  # inside a loop whose turns are not known
        self.jump: Jump | None = None  # the one that is under way
        self.escapes: list[Escape] = []
        self.frames: list[Changes] = []  # what each running function's locals hide

    @property
    def certain(self) -> bool:
        return not self.unknown_conditions

    @property
    def stops_on_failure(self) -> bool:
        """Whether a command that fails here ends the shell, because of `set -e`."""
        return is_on(self.variables, Switch.EXIT_ON_FAILURE) and not self.status_is_tested

    @abstractmethod
    def outside(self, name: str) -> Kind:
        """The kind of a variable that neither the script nor the starting environment set."""

    def items(self, name: str, source: Text) -> list[Arg]:
        variable = self.variables.get(name)
        if variable is None:
            return [Arg(self._never_set(name, source), source, may_split=True)]
        if variable.source or name == ARGUMENTS:
            return list(variable.items or ())
        items = variable.items or ()
        return [item.with_value(_read_at(item.value, name, source)) for item in items]

    def element(self, name: str, index: int | None, source: Text) -> Text:
        if name in _NUMBERS:
            return hole(Kind.NUMBER, source, name if name == "$" else "")
        if name == "#":
            return count_of(self.items(ARGUMENTS, source), source)
        if name.isdigit() and int(name[:9]):
            return self.element(ARGUMENTS, int(name[:9]) - 1, source)
        if index == 0 and not self.variables.get(name):
            return self._never_set(name, source)
        if index is None:
            return hole(source=source)
        items = self.items(name, source)
        if not countable(items if index < 0 else items[: index + 1]):
            return hole(source=source)
        return items[index].value if -len(items) <= index < len(items) else EMPTY

    def value(self, name: str, source: Text = EMPTY) -> Text:
        """The first element. An ordinary variable is spared the tests of `element`."""
        variable = self.variables.get(name)
        if variable and variable.items and name.isidentifier() and name not in _NUMBERS:
            first = variable.items[0]
            if not first.may_split:
                return first.value if variable.source else _read_at(first.value, name, source)
        return self.element(name, 0, source)

    def exported(self, name: str) -> Text | None:
        """A variable as a program finds it; None if nothing that was read provides it."""
        variable = self.variables.get(name)
        if not variable or not variable.items or variable.exported is False:
            return None
        return self.value(name, variable.source or EMPTY) if variable.exported else hole()

    def _never_set(self, name: str, source: Text) -> Text:
        kind = self.outside(name)
        withheld = self.variables.withheld(name)
        if withheld is None or withheld.items is None:
            return hole(kind, source, name)
        kind = Kind.ABSENT if kind is Kind.UNKNOWN else kind
        assignment, exported = withheld.source or source, withheld.exported is not False
        return Text(HOLE, (Note(kind, source, name, withheld=assignment, was_exported=exported),))

    def separators(self) -> str | None:
        variable = self.variables.get("IFS")
        return " \t\n" if not variable or variable.items is None else self.value("IFS").known

    def absolute(self, path: Text) -> Text:
        if path.chars[:1] in ("/", HOLE):
            return path
        folder = self.value("PWD", path)
        return folder + computed("/") + path if len(folder) < 4096 else hole()

    def take_back_events(self, first: int) -> None:
        del self.trace.events[first:]

    def without_links(self, path: Text) -> Text:
        """As `realpath` gives it. Only a shell that can look at the disk knows of any link."""
        return path

    def note_tested(self, value: Text) -> None:
        """Record that a condition or a default looks at this value."""
        self.trace.tested_values.append(value)
        for note in value.holes():
            self.trace.tested.add(note.name)
            self.knows_its_rank |= note.kind in VARIES_BY_TASK

    def note_compared(self, value: Text) -> None:
        """Record that a branch is chosen by comparing this value with another."""
        self.trace.compared_values.add(value)
        self.trace.compared_defaults.update(note.default_of for note in value.holes())

    def note_use(self, name: str, source: Text) -> Variable | None:
        """Record where a variable's value goes, and return the variable."""
        variable = self.variables.get(name)
        set_by = (variable or NEVER_SET).set_by
        self.trace.reads.add(Read(name, source, set_by, self.assigning, self.only_prints))
        return variable

    def note_short_row(self, row: Text, column: int, separators: str) -> None:
        if row and self.certain:
            short = ShortRow(row, column, separators, len(self.trace.events))
            self.trace.short_rows.append(short)

    def note_program(self) -> None:
        """Record that a program gets the exported variables."""
        self.trace.handed_on |= self.variables.in_force(only_exported=True)

    def note_unread_code(self) -> None:
        """Record that code which could not be read may use any variable."""
        self.trace.handed_on |= self.variables.in_force()

    def note_read(self, name: str, source: Text, has_fallback: bool = False) -> None:
        """Record the read of a variable, with more about it if nothing has set it."""
        if self.note_use(name, source) or name in _NUMBERS or not name.isidentifier():
            return
        if self.variables.withheld(name):  # The value's note says that it was not passed on.
            return
        stops = is_on(self.variables, Switch.UNSET_IS_AN_ERROR) and not has_fallback
        switch = self.variables.get(Switch.UNSET_IS_AN_ERROR) if stops else None
        read = UnsetRead(
            name=name,
            source=source,
            kind=self.outside(name),
            has_fallback=has_fallback,
            stopped_by=switch.source if switch else None,
            only_printed=self.only_prints,
            after_unread_code=self.unread,
            certain=self.certain,
        )
        self.trace.unset_reads.append(read)

    def store(self, name: str, items: tuple[Arg, ...], source: Text) -> None:
        old = self.variables.get(name) or NEVER_SET
        too_long = len(items) == 1 and len(items[0].value.chars) > limits.VALUE_CHARACTERS
        if old.opaque or too_long or len(items) > limits.ROWS:
            items = UNKNOWN_ITEMS
        exported = True if self.variables.get(Switch.ALL_EXPORT) else old.exported
        source = source or computed(name)
        kept = old.set_by if old.opaque or len(items) > 1 else ()  # Earlier items may live on.
        set_by = frozenset({source, self.assigning or source, *kept})
        self.variables.put(name, Variable(items, exported, source, old.opaque, set_by))
        self.note_assignment(name)

    def note_assignment(self, name: str) -> None:
        variable = self.variables.get(name)
        if variable and variable.items and variable.source:
            value, exported = variable.items[0].value, bool(variable.exported)
            event = Assigned(name, value, variable.source, exported, self.certain, self.repeated)
            self.trace.events.append(event)

    def assign(self, name: str, value: Text, source: Text) -> None:
        """As in bash, this sets an array's first element and keeps the rest."""
        old = self.variables.get(name)
        self.store(name, scalar(value) + (old.items[1:] if old and old.items else ()), source)

    def forget(self, *names: str) -> None:
        """Give each variable an unknown value."""
        for name in names:
            old = self.variables.get(name) or NEVER_SET
            self.variables.put(name, old._replace(items=UNKNOWN_ITEMS, source=computed(name)))

    def make_local(self, name: str) -> None:
        if self.frames and name not in self.frames[-1]:
            old = self.frames[-1][name] = self.variables.get(name)
            self.variables.put(name, Variable(None, bool(old and old.exported), computed(name)))

    def mark_unread(self) -> None:
        """Record that code has run which could not be read, and may have set any variable."""
        self.note_unread_code()
        self.variables.put(UNREAD, Variable(UNKNOWN_ITEMS, exported=True))

    @property
    def unread(self) -> bool:
        return self.variables.get(UNREAD) is not None

    def print(self, text: Text) -> None:
        if self.output is not None:
            self.trace.expanded(len(text))
            self.output.append(text)


def _read_at(value: Text, name: str, source: Text) -> Text:
    """A value from the environment, marked with the place that reads it."""
    if note := value.symbol:
        return Text(HOLE, (note.read_at(source, name),))
    return computed(value.chars, source, name) if value.known is not None else value
