"""The flags of each row of signatures.toml against the program's own help. None does any work."""

import re

import pytest
import tomllib

from sbatchlint.core.resources import packaged_text
from tests.launch.test_help_tables import installed, output_of

ROWS = tomllib.loads(packaged_text("commands", "signatures.toml"))
LISTS = "threads ranks all-threads memory gpu output remote refuses ends".split()
# The commands that show a row's flags, where that is not its name and --help.
HELP = {
    "head": ["head --help", "tail --help"],
    "diff": ["diff --help"],
    "awk": ["gawk --help"],
    "tar -x": ["tar --help"],
    "unzip": ["unzip -hh"],
    "pip": ["pip3 install --help"],
    "git": ["git -h"],
    "git checkout": ["git -h"],
    "git clone": ["git -h", "git clone -h"],
    "perl": ["perl -h"],
    "bwa": ["bwa mem"],
    "bwa mem": ["bwa mem"],
    "bwa index": ["bwa index"],
    "blastn": ["blastn -help"],
    "diamond": ["diamond help"],
    "hmmsearch": ["hmmsearch -h"],
    "samtools": ["samtools view --help"],
    "samtools index": ["samtools index", "samtools flagstat"],
    "bcftools": ["bcftools view --help"],
    "salmon": ["salmon quant --help-reads"],
    "kallisto": ["kallisto quant"],
    "raxmlHPC-PTHREADS*": ["raxmlHPC-PTHREADS -h"],
    "gmx grompp": ["gmx grompp -h"],
    "gmx mdrun": ["gmx mdrun -h"],
    "gmx_mpi mdrun": ["gmx_mpi mdrun -h"],
    "lmp": ["lmp -h"],
    "plink": ["plink1.9 --help"],
    "java": ["java -X"],
    "zstd": ["zstd -H"],
    "zstd -d": ["zstd -H"],
    "gunicorn": ["gunicorn --help", "tensorboard --help"],
    "ray --block": ["ray start --help"],
    "dask worker": ["dask worker --help", "dask scheduler --help"],
}
# Flags that the help leaves out, and the program takes.
UNLISTED = {
    "jq": "-j",
    "STAR": "--limitGenomeGenerateRAM --outFileNamePrefix",  # It lists them without dashes.
    "hmmsearch": "--mpi",  # only in a build with MPI
    "mafft": "--mpi",
    "iqtree2": "-mem -nt",
    "parallel": "--jobs --max-procs --sshlogin --sshloginfile -P",
    "pigz -d": "--uncompress",
    "zstd": "--threads -t",
    "zstd -d": "--list -t",
    "gunicorn": "--daemonize",  # Redis takes any of its settings as a flag.
}


def switches_of(row):
    return set(row.get("switches", "").split())


def valued_flags_of(row):
    return {flag for flags in row.get("flags", {}).values() for flag in flags.split()}


def flags_of(name):
    """Those that the row itself states, also in the names of its modes."""
    row = ROWS[name]
    modes = (word for one in (name, *row.get("also", ())) for word in one.split()[1:])
    listed = {spelling.split()[0] for key in LISTS for spelling in row.get(key, ())}
    return switches_of(row) | valued_flags_of(row) | listed | {m for m in modes if m[0] == "-"}


def help_of(name):
    plain = " ".join(word for word in name.split() if not word.startswith("-"))
    commands = [command.split() for command in HELP.get(name, [f"{plain} --help"])]
    return "\n".join(output_of(installed(program), *words) for program, *words in commands)


def flags_in(shown):
    """A usage line joins letters, as in `[-Cpq]`."""
    joined = {f"-{letter}" for group in re.findall(r"\[-(\w+)\]", shown) for letter in group}
    return joined | set(re.findall(r"(?<![\w-])--?[\w@][\w-]*", shown))


def shown_with_a_value(flag, shown):
    """Most helps show a value after the long name that heads a flag's line."""
    for names, value in re.findall(r"(?m)^ *((?:-[\w-]+, +)*--[\w-]+)(=| <|)", shown):
        if flag in re.split(r", +", names):
            return bool(value)
    return False


@pytest.mark.parametrize("name", [name for name in ROWS if flags_of(name)])
def test_a_rows_flags_are_the_programs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Some write a log even then.
    settings = tmp_path / "slurm.conf"  # sbcast reads this before its flags.
    settings.write_text("ClusterName=none\nSlurmctldHost=localhost\n")
    monkeypatch.setenv("SLURM_CONF", str(settings))
    shown = help_of(name)
    assert flags_of(name) - flags_in(shown) <= set(UNLISTED.get(name, "").split())
    assert not {flag for flag in switches_of(ROWS[name]) if shown_with_a_value(flag, shown)}
