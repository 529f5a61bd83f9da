"""Our tables of flags against programs that have no parser to import. None starts anything."""

import gzip
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from sbatchlint.launch.mpi_flags import MPIRUN
from sbatchlint.launch.wrappers.containers import CONTAINER_FLAGS
from sbatchlint.launch.wrappers.plain_flags import BY_NAME

MPICH = os.environ.get("SBATCHLINT_MPICH")
OPEN_MPI_MANUAL = Path("/usr/share/man/man1/mpirun.openmpi.1.gz")
# Each pattern finds a flag's letter, its long name, and the sign that it takes a value.
COBRA = r"(?m)^ +(?:-(\w), )?--([\w-]+)( \w)?"
CLAP = r"(?m)^ {2,6}(?:-(\w), )?--([\w-]+)( <)?"
CLI11 = r"(?m)^ {2,10}(?:-(\w), +)?--([\w-]+)( [A-Z]{3})?"
GNU = r"(?m)^ +(?:-(\w), +)?--([\w-]+)(=)?"
BOOST = r"(?m)^  (?:-(\w) \[ )?--([\w-]+)(?: \])?( arg)?"
ARGPARSE = r"(?m)^  (?:-(\w)(?: [A-Z_]+)?, )?--([\w-]+)( \[?[A-Z]{3})?"
NSYS = r"(?m)^\t(?:-(\w), )?--([\w-]+\w)(=|$)"


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    return done.stdout + done.stderr


def installed(name):
    """SBATCHLINT_TOOLS lists folders that are searched before PATH."""
    folders = os.pathsep.join([os.environ.get("SBATCHLINT_TOOLS", ""), os.environ["PATH"]])
    return shutil.which(name, path=folders) or pytest.skip(
        f"{name} is in neither SBATCHLINT_TOOLS nor PATH; see docs/testing.md"
    )


def flags_in_help(pattern, shown):
    return {
        name: int(bool(value))
        for letter, long, value in re.findall(pattern, shown)
        for name in filter(None, (letter, long))
    }


def differences(table, theirs):
    return {flag for flag, count in theirs.items() if table.get(flag) != count}


@pytest.mark.parametrize("runtime", ["apptainer", "singularity"])
@pytest.mark.parametrize("action", ["exec", "run"])
def test_a_container_runtimes_help(runtime, action):
    theirs = flags_in_help(
        COBRA, output_of(installed(runtime), action, "--help").split("Options:")[1]
    )
    assert len(theirs) > 50
    assert differences(CONTAINER_FLAGS.table, theirs) == set()


@pytest.mark.parametrize(
    ("command", "pattern"),
    [
        ("ncu", BOOST),
        ("uv run", CLAP),
        ("pixi run", CLAP),
        ("micromamba run", CLI11),
        ("pdm run", ARGPARSE),
        ("time", GNU),
        ("timeout", GNU),
        ("setsid", GNU),
        ("nice", GNU),
        ("stdbuf", GNU),
        ("taskset", GNU),
    ],
)
def test_a_wrappers_help(command, pattern):
    name, *subcommand = command.split()
    theirs = flags_in_help(pattern, output_of(installed(name), *subcommand, "--help"))
    assert len(theirs) > 3
    assert differences(BY_NAME[name].syntax.table, theirs) <= {"h", "help", "V", "version"}


@pytest.mark.parametrize("subcommand", ["profile", "launch"])
def test_nsys_help(subcommand):
    theirs = flags_in_help(NSYS, output_of(installed("nsys"), subcommand, "--help"))
    assert len(theirs) > 30
    # The help omits the command that the first two take, and shows the optional topic of -h.
    expected = {"after-collection-start", "after-report-ready", "h", "help"}
    assert differences(BY_NAME["nsys"].syntax.table, theirs) == expected & set(theirs)


def test_poetrys_help():
    theirs = flags_in_help(GNU, output_of(installed("poetry"), "help", "run"))
    assert len(theirs) > 10
    assert differences(BY_NAME["poetry"].syntax.table, theirs) == {"h", "help", "V", "version"}


def test_valgrind_takes_no_value_as_a_word_of_its_own():
    shown = output_of(installed("valgrind"), "--help")
    after_the_names = re.findall(r"(?m)^    (?:-\w )?--[\w-]+(=|  | \S)", shown)
    assert len(after_the_names) > 50
    assert set(after_the_names) == {"=", "  "}
    assert not BY_NAME["valgrind"].syntax.lists_switches


def flags_in_hydras_help(shown):
    """For the process manager of MPICH and Intel MPI. It shows the values of only some flags."""
    return {
        flag.lstrip("-"): values.count("{")
        for flags, values in re.findall(r"(?m)^ +(-\S+)((?: \{.*?\})*)", shown)
        for flag in flags.split("/")
    }


def test_mpiruns_table_agrees_with_open_mpis_manual():
    if not OPEN_MPI_MANUAL.exists():
        pytest.skip("the manual of Debian's openmpi-bin is not installed")
    manual = re.sub(r"\\f[BIRP]", "", gzip.decompress(OPEN_MPI_MANUAL.read_bytes()).decode())
    theirs = {
        flag: heading.count("<")
        for heading in re.findall(r"(?m)^\.TP\n\.B (-.*)", manual)
        for flag in re.findall(r"(?<![\w<])-[\w-]+", heading)
    }
    differences = {
        flag.lstrip("-") for flag in theirs if MPIRUN.table.get(flag.lstrip("-")) != theirs[flag]
    }
    # The first four take a value in other launchers or releases. The manual omits the last one's.
    assert len(theirs) > 100
    assert differences == {"d", "s", "dvm", "display-topo", "launch-agent"}


def test_mpiruns_table_agrees_with_open_mpi_5s_parser():
    mpirun = Path(installed("prterun")).with_name("mpirun")
    # mpirun has no list in its help. It shares most flags with prterun, which has one.
    listed = (mpirun.parent.parent / "share/prte/help-prterun.txt").read_text()
    names = set(re.findall(r"(?m)^\[(\w[\w-]+)\]$", listed)) | set(MPIRUN.table)
    counts = {name: values_in_open_mpi_5(mpirun, name) for name in names if len(name) > 1}
    theirs = {name: count for name, count in counts.items() if count is not None}
    assert len(theirs) > 80
    # The first two are switches in release 4, and the last is only the start of a flag.
    assert differences(MPIRUN.table, theirs) == {"dvm", "display-topo", "stream"}


def values_in_open_mpi_5(mpirun, name):
    """The parser stops at the first flag that it lacks and that is no value. Nothing is started."""
    probes = ["--probe-0", "--probe-1", "--probe-2"]
    shown = output_of(mpirun, f"--{name}", *probes)
    if "requires passing two values" in shown:
        return 2
    stopped_at = re.search(r"Option: +--probe-(\d)", shown)
    return int(stopped_at[1]) if stopped_at else None


def test_mpiruns_table_agrees_with_mpichs_help():
    if not MPICH:
        pytest.skip("needs SBATCHLINT_MPICH; see docs/testing.md")
    theirs = flags_in_hydras_help(output_of(f"{MPICH}/bin/mpiexec.hydra", "-help"))
    assert len(theirs) > 40
    assert set(theirs) <= set(MPIRUN.table)
    assert all(MPIRUN.table[flag] == count for flag, count in theirs.items() if count)


def test_mpiruns_table_agrees_with_intels_help():
    mpiexec = Path(installed("impi_info")).with_name("mpiexec.hydra")
    theirs = flags_in_hydras_help(output_of(mpiexec, "-help"))
    assert len(theirs) > 40
    assert set(theirs) - set(MPIRUN.table) == {"s"}  # It is a switch in Open MPI.
    assert all(MPIRUN.table[flag] == count for flag, count in theirs.items() if count)
