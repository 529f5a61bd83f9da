"""Fuzzes one reader with atheris: python tools/fuzz.py TARGET [libFuzzer's options]

It starts from the project's own cases. The first input to crash at each place is saved in the
current folder, and the run goes on. An input that takes 20 seconds is saved, and ends it.

`program` and `hydra` give a command line straight to the readers of Python and of Hydra. `project`
lints a whole job with its files, which is many times slower, and `sheet` an array with its sample
sheets. All four write the files of each input to a temporary folder, so they are quickest with
TMPDIR=/dev/shm.
"""

from __future__ import annotations

import importlib
import pkgutil
import re
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sbatchlint"]):
    import sbatchlint
    from sbatchlint.analysis import plan
    from sbatchlint.analysis.files.python_programs import python_starts
    from sbatchlint.checkout.paths import ProjectPath
    from sbatchlint.cluster.importing.inventory import Inventory
    from sbatchlint.cluster.importing.writing import to_toml
    from sbatchlint.cluster.loading import parse_profile
    from sbatchlint.core.errors import SbatchlintError
    from sbatchlint.core.secrets import without_secrets
    from sbatchlint.core.source import Sources, decode
    from sbatchlint.core.text import HOLE, Arg
    from sbatchlint.engine.examination import examine
    from sbatchlint.engine.findings import findings_of
    from sbatchlint.engine.linter import STDIN, FileReport, lint
    from sbatchlint.engine.settings.resolver import Options, Resolver
    from sbatchlint.host.modules.reply import read_reply
    from sbatchlint.host.records.accounting import rows_in, runs_in
    from sbatchlint.host.records.recorded import differing_options
    from sbatchlint.host.records.status import LogEnd, status_of, with_log
    from sbatchlint.host.records.stored import record_in, record_of
    from sbatchlint.programs import failing_imports
    from sbatchlint.programs.broken_code import broken_line
    from sbatchlint.programs.imports import PythonProgram
    from sbatchlint.programs.program_facts import read_facts
    from sbatchlint.programs.runs import ProgramRun, read_program
    from sbatchlint.report import terminal
    from sbatchlint.report.status import draw
    from sbatchlint.shell.reading.parser import parse

    # The readers load only when a job needs them, which would be too late to instrument them.
    for module in pkgutil.walk_packages(sbatchlint.__path__, "sbatchlint."):
        if module.name.startswith(("sbatchlint.checkout", "sbatchlint.programs", "sbatchlint.job")):
            importlib.import_module(module.name)

ROOT = Path(__file__).parent.parent
SETTINGS = Resolver(Options(isolated=True)).settings(STDIN)
ON_A_CLUSTER = Resolver(Options(isolated=True, profile="jean-zay")).settings(STDIN)
SAVED_OUTPUT = [
    "ClusterName=c\nNodeName=g[01-04] CPUs=8 RealMemory=900 Gres=gpu:a100:4 Feature=a,b\n"
    "PartitionName=gpu Nodes=g[01-04] Default=YES MaxTime=1-00:00:00 OverSubscribe=EXCLUSIVE\n",
    "NodeName=g1 CoresPerSocket=4\n   CPUTot=8\n   AvailableFeatures=a\n   Gres=gpu:2(S:0)\n\n",
    "NODELIST  CPUS  MEMORY  AVAIL_FEATURES  GRES\ng[1-2]    8+    900     a,b             gpu:4\n",
    "Name|MaxWall|MaxTRES|MaxTRESPU\nshort|02:00:00|gres/gpu=4|cpu=8\n",
    "/modules:\ncuda/12.1(default)\ngcc/\n",
]
MODULE_REPLIES = [
    "PATH=/opt/gcc/bin:/bin;\nexport PATH;\nunset CC;\nalias ll=ls\\ -l;\nf () { echo 1; \n};\n",
    "A=a\\ b; export A;\nsource /opt/setvars.sh\ntest 0 = 1;\n",
]
SACCT_ROWS = (
    "3_1|4|1000|ada|fit|gpu|lab|normal|TIMEOUT|0:15|2026-01-02T02:54:05|2026-01-02T03:04:05|600|10|"
    "cpu=1,gres/gpu=1,mem=1024M|cpu=1||/work|sbatch -a 1-2 --export=A=1 fit.sh north\n"
    "3_1.batch|4.batch|||batch||lab||FAILED|127:0||2026-01-02T03:04:05|600||||mem=1.5G||\n"
)
JOB_LOG = "epoch 1\rKeyError: 'token=abc'\n/spool/job1/slurm_script: line 3: x: command not found\n"
JOB_RECORD = (
    "JobId=7 ArrayTaskId=2 JobName=a\n   Account=x QOS=normal TimeLimit=1-00:00:00\n"
    "   Partition=gpu NumNodes=2-2 NumTasks=8 CPUs/Task=4 NtasksPerN:B:S:C=4:0:*:*\n"
    "   MinMemoryNode=8G Features=a100\n   WorkDir=/a b\n   TresPerNode=gres/gpu:a100:4\n"
)
MANUAL_SUFFIXES = (".md", ".rst", ".py")
FILE_HEADING = r"(?m)^--- (.*)\n"


def _raise(rule: object, error: Exception) -> None:
    raise error


def _check(chars: str, path: str = STDIN) -> None:
    settings = ON_A_CLUSTER if len(chars) % 4 == 0 else SETTINGS
    jobs = examine(path, chars, settings).jobs
    findings_of(jobs, settings, _raise, lambda _: jobs)  # Here a fault keeps its traceback.
    for job in jobs:
        plan.make_plan(job, str)
    errors = lint(path, chars, settings).errors
    assert not errors, errors


def header(chars: str) -> None:
    _check("#!/bin/bash\n" + "".join(f"#SBATCH {x}\n" for x in chars.split("\n")) + "srun ./a\n")


def parser(chars: str) -> None:
    parse(Sources().add("fuzz", chars).text)


def importer(chars: str) -> None:
    inventory = Inventory()
    inventory.read(chars)
    parse_profile(to_toml(inventory), "fuzz")


@contextmanager
def _laid_out(chars: str, suffixes: str = "py|yaml") -> Iterator[tuple[str, str]]:
    """What stands before the first file of a case, and a folder that holds the files."""
    start, *rest = re.split(FILE_HEADING, chars)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in zip(rest[::2], rest[1::2], strict=True):
            # A name that the fuzzer made up must not lead out of the folder.
            if re.fullmatch(rf"(?:\w{{1,20}}/){{0,4}}\w{{1,20}}\.(?:{suffixes})", name, re.ASCII):
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_text(text, errors="replace")
        yield start, folder


def project(chars: str) -> None:
    """A job and the files of its project."""
    with _laid_out(chars) as (script, folder):
        _check(script, f"{folder}/job.sbatch")


def sheet(chars: str) -> None:
    """An array job, and then its sample sheets."""
    with _laid_out(chars, suffixes="txt|csv|tsv") as (script, folder):
        _check(script, f"{folder}/job.sbatch")


def program(chars: str) -> None:
    """A program's name and its arguments, one on each line, and then the files of its project."""
    with _laid_out(chars) as (command, folder):
        sources = Sources()
        lines = sources.add("fuzz", command).text.lines()
        root = ProjectPath.root_of(folder, sources)
        if not lines or not (root / lines[0].chars).is_file:
            return
        source = PythonProgram.script(root / lines[0].chars)
        words = [Arg(line, line, may_split=line.chars.endswith(HOLE)) for line in lines[1:]]
        run = ProgramRun(read_program(source), source, words, lambda path: root / path.chars)
        read_facts(run).completions()
        broken_line(source.file)
        failing_imports.out_of_reach(source)
        failing_imports.hidden(source)


def _programs_of(case: str) -> Iterator[str]:
    """An input of `program` for each Python program that a case starts."""
    with _laid_out(case) as (script, folder):
        for job in examine(f"{folder}/job.sbatch", script, SETTINGS).jobs:
            for start in python_starts(job):
                words = [word.chars for word in start.launch.program.argv[1:]]
                yield "\n".join([start.program.file.relative, *words, case.removeprefix(script)])


def manual(chars: str) -> None:
    for suffix in MANUAL_SUFFIXES:
        _check(chars, f"/nonexistent/guide{suffix}")


def modules(chars: str) -> None:
    read_reply(chars, "", {"HOME": "/home/a"})


def record(chars: str) -> None:
    differing_options(record_in(chars), "#!/bin/bash\n#SBATCH --mem=1G --gres=gpu:1\n", [])


def accounting(chars: str) -> None:
    """What sacct prints, with `|` for its separator."""
    found = rows_in(chars.replace("|", "\x1f"))
    for row, run in zip(found, runs_in(found), strict=False):
        status_of(row["JobID"], record_of(row), run)


def log(chars: str) -> None:
    """A job's record, an empty line, and its log."""
    shown, _, text = chars.partition("\n\n")
    status = with_log(status_of("1", record_in(shown), None), LogEnd("log", text), without_secrets)
    report = FileReport("<job 1>")
    report.status = status
    terminal.plain(draw(report, None))


TARGETS = {
    "header": header,
    "parser": parser,
    "interpreter": _check,
    "importer": importer,
    "project": project,
    "sheet": sheet,
    "program": program,
    "hydra": program,
    "manual": manual,
    "modules": modules,
    "record": record,
    "accounting": accounting,
    "log": log,
}


def seeds(target: str) -> list[str]:
    sys.path.insert(0, str(ROOT))
    from tests.checks.casefiles import all_cases, with_characters

    scripts = ["\n".join(["#!/bin/bash", *case.lines, ""]) for case in all_cases()]
    if target == "header":
        return ["\n".join(re.findall(r"^#SBATCH (.*)", x, re.MULTILINE)) for x in scripts]
    if target == "manual":
        scripts += [page.read_text() for page in sorted(ROOT.glob("rules/gpu/*.md"))]
        return [x for x in scripts if re.search(r"```|\.\. code|submitit|\"\"\"", x)]
    if target == "sheet":
        return [with_characters(x) for x in scripts if re.search(r"(?s)--array.*\n--- ", x)]
    with_programs = [x for x in scripts if re.search(r"(?m)^--- .*\.py$", x)]
    if target == "project":
        return with_programs
    if target in ("program", "hydra"):
        cases = [x for x in with_programs if ("hydra" in x) == (target == "hydra")]
        return [seed for case in cases for seed in _programs_of(case)]
    samples = {"importer": SAVED_OUTPUT, "modules": MODULE_REPLIES, "record": [JOB_RECORD]}
    samples |= {"accounting": [SACCT_ROWS], "log": [f"{JOB_RECORD.strip()}\n\n{JOB_LOG}"]}
    return samples.get(target, scripts)


def main() -> None:
    if not sys.argv[1:] or sys.argv[1] not in TARGETS:
        sys.exit(f"usage: fuzz.py {'|'.join(TARGETS)} [-max_total_time=600]")
    target = TARGETS[sys.argv[1]]

    seen: set[str] = set()

    def one(data: bytes) -> None:
        try:
            target(decode(data)[0])
        except SbatchlintError:
            pass
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            name = f"crash-{Path(frame.filename).stem}-{frame.lineno}"
            if name not in seen:
                seen.add(name)
                Path(name).write_bytes(data)
                print(f"FINDING {name}: {error!r}", file=sys.stderr)

    with tempfile.TemporaryDirectory() as folder:
        for number, seed in enumerate(seeds(sys.argv[1])):
            Path(folder, str(number)).write_text(seed)
        atheris.Setup(
            [sys.argv[0], folder, "-timeout=20", "-max_len=1500", "-len_control=0", *sys.argv[2:]],
            one,
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
