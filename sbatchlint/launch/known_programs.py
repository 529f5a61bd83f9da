"""The table of common programs, in known_programs.toml, whose first lines explain each key."""

from collections.abc import Sequence
from enum import Enum
from functools import cache
from typing import NamedTuple

from sbatchlint.core.resources import packaged_text
from sbatchlint.core.tables import Table, one_of, parse_toml

_FILE = "known_programs.toml"
_KEYS = (
    "also spreads threads ranks all-threads memory memory-unit memory-per-thread gpu output remote "
    "refuses source"
).split()


class Spreads(Enum):
    """How a program comes to use more than one CPU."""

    THREADS = "threads"
    MPI = "mpi"
    ITSELF = "itself"
    COMMANDS = "commands"
    VARIES = "varies"


class KnownProgram(NamedTuple):
    spreads: Spreads
    threads: tuple[str, ...] = ()
    ranks: tuple[str, ...] = ()
    all_threads: tuple[str, ...] = ()
    memory: tuple[str, ...] = ()
    memory_unit: str | None = None
    memory_per_thread: bool = False
    gpu: tuple[str, ...] = ()
    output: tuple[str, ...] = ()
    remote: tuple[str, ...] = ()
    refuses: tuple[str, ...] = ()


def find_program(command: str, first_arguments: Sequence[str]) -> tuple[str, KnownProgram] | None:
    """The name under which the table has a command, with any subcommand, and its row."""
    table = known_programs()
    subcommand = next((word for word in first_arguments if not word.startswith("-")), "")
    for name in (f"{command} {subcommand}", command):
        if name in table:
            return name, table[name]
    for start, program in _open_ended_names():
        if command.startswith(start):
            return command, program
    return None


@cache
def known_programs() -> dict[str, KnownProgram]:
    rows = parse_toml(packaged_text("launch", _FILE), _FILE)
    programs = {}
    for name, data in rows.items():
        row = Table(data, f"{_FILE}: {name}", _KEYS)
        programs.update(dict.fromkeys((name, *row.strings("also")), _read_row(row)))
    return programs


@cache
def _open_ended_names() -> list[tuple[str, KnownProgram]]:
    return [(name[:-1], row) for name, row in known_programs().items() if name.endswith("*")]


def _read_row(row: Table) -> KnownProgram:
    row.required("source")
    return KnownProgram(
        spreads=row.through("spreads", Spreads, row.required("spreads")),
        threads=row.strings("threads"),
        ranks=row.strings("ranks"),
        all_threads=row.strings("all-threads"),
        memory=row.strings("memory"),
        memory_unit=row.parsed("memory-unit", one_of("B", "M", "G")),
        memory_per_thread=bool(row.get("memory-per-thread", bool)),
        gpu=row.strings("gpu"),
        output=row.strings("output"),
        remote=row.strings("remote"),
        refuses=row.strings("refuses"),
    )
