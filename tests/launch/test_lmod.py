"""How `module` and `ml` are read, against the tables in Lmod's own source."""

import re
from pathlib import Path

import pytest

from sbatchlint.launch import software
from sbatchlint.launch.events import SoftwareAction
from tests.launch.test_flag_tables import as_arguments

LMOD = Path("/usr/share/lmod/lmod/libexec")
LOAD, UNLOAD, PURGE = SoftwareAction.LOAD, SoftwareAction.UNLOAD, SoftwareAction.PURGE
# These are Lmod's actions that change the loaded modules, with what we make of each.
CHANGES = {
    "load": [LOAD], "tryAdd": [LOAD], "unload": [UNLOAD], "swap": [UNLOAD, LOAD], "purge": [PURGE],
    "reset": [PURGE], "restore": [PURGE, LOAD], "gd": [PURGE, LOAD],
}  # fmt: skip


def source_of(name):
    if not (LMOD / name).exists():
        pytest.skip("Debian's lmod is not installed")
    return (LMOD / name).read_text()


def actions(command, line):
    return [action for action, _ in software.changes_of(command, as_arguments(line))]


def test_every_abbreviation_of_a_subcommand():
    rows = re.findall(r"cmd = '(.*?)', +min = (\d), action = (\w+)Tbl", source_of("lmod"))
    assert len(rows) > 40
    meanings = {}
    for name, shortest, action in rows:
        for end in range(int(shortest), len(name) + 1):
            meanings.setdefault(name[:end], action)  # Lmod takes the first row that fits.
    assert {word: actions("module", f"{word} gcc") for word in meanings} == {
        word: CHANGES.get(action, []) for word, action in meanings.items()
    }


def test_every_subcommand_of_ml():
    table = re.search(r"(?s)local lmodCmdT = \{(.*?)\}", source_of("ml_cmd"))[1]
    rows = re.findall(r"([\w-]+)(?:'\])? *= *\"([\w-]+)\"", table)
    assert len(rows) > 40
    for word, subcommand in rows:
        expected = actions("module", f"{subcommand} gcc")
        assert actions("ml", f"{word} gcc") == actions("ml", f"gcc {word}") == expected, word


def test_no_option_or_value_is_taken_for_a_module():
    options = re.findall(r"""\[["'](-.+?)["']\] *= *([01])""", source_of("ml_cmd"))
    assert len(options) > 40
    for option, values in options:
        line = f"{option}{' 80' * int(values)} load gcc"
        assert actions("ml", line) == actions("module", line) == [LOAD], option
