"""The flags of an installed transformers or TRL, and our verdicts beside the real parser's."""

import json
import os
import random
import shlex
import subprocess
from pathlib import Path

import pytest

from sbatchlint.programs.parsers.library_source import LibrarySource
from tests.host.conftest import Node

TARGETS = [Path(one) for one in os.environ.get("SBATCHLINT_TRANSFORMERS", "").split(":") if one]
TORCH = os.environ.get("SBATCHLINT_TORCH")
TRAINER = """\
from transformers import HfArgumentParser, Trainer, TrainingArguments
parser = HfArgumentParser(TrainingArguments)
Trainer(args=parser.parse_args_into_dataclasses()[0]).train()
"""
PROGRAMS = {
    "trainer.py": TRAINER,
    "own.py": """\
from dataclasses import dataclass
import transformers
@dataclass
class Options(transformers.Seq2SeqTrainingArguments):
    optim: str = "mine"
    max_length: int = 3
    use_cache: bool = True
parser = transformers.HfArgumentParser(Options)
parser.parse_args_into_dataclasses()
""",
    "sft.py": """\
from trl import ModelConfig, ScriptArguments, SFTConfig, TrlParser
parser = TrlParser((ScriptArguments, SFTConfig, ModelConfig))
parser.parse_args_and_config()
""",
    "dpo.py": """\
import transformers, trl
parser = transformers.HfArgumentParser([trl.DPOConfig])
parser.parse_args_into_dataclasses()
""",
}
# It builds each parser, says what flags they have, and then whether they take each line.
ORACLE = """\
import contextlib, io, json, sys
parsers = {}
for name, code in json.loads(input()).items():
    names = {"__name__": "__main__"}
    exec(code.rstrip().rpartition("\\n")[0], names)
    parsers[name] = names["parser"]
def described(action):
    word = next(iter(action.choices or ()), "true" if "bool" in str(action.type) else "1")
    return action.option_strings, [] if action.nargs == 0 else [str(word)], action.required
print(json.dumps({n: list(map(described, p._actions[1:])) for n, p in parsers.items()}), flush=True)
def takes(name, words):
    with contextlib.suppress(SystemExit), contextlib.redirect_stderr(io.StringIO()):
        return not parsers[name].parse_known_args(words)[1]
    return False
for parser in parsers.values():
    parser.format_usage = str
print(json.dumps([takes(*line) for line in json.loads(input())]))
"""
VALUES = ["2", "0.5", "1e3", "-1", "no", "False", "steps", "cosine", "word", "{}"]
OF_SOME_RELEASES = ["--evaluation_strategy", "--max_seq_length", "--no_cuda", "--warmup_ratio"]
SMALL = """\
from dataclasses import dataclass, field
from .kinds import Pace
@dataclass
class TrainingArguments:
    colour: int = field(default=1, metadata={"help": "A fork has it."})
    pace: Pace | str = "slow"
    tidy: bool = True
    rank: int = field(default=0, init=False)
"""


def job_with(words):
    header = "#!/bin/bash\n#SBATCH --gres=gpu:1 --time=10\n"
    return f"{header}source ~/env/bin/activate\npython {words}\n"


def virtualenv(node, packages):
    """It has no Python that could be started."""
    node.write("base/lib/python3.11/os.py")
    settings = f"home = {node.home}/base/bin\ninclude-system-site-packages = false\n"
    node.write("env/pyvenv.cfg", settings)
    node.write("env/bin/python", mode=0o755)
    activate = f'export VIRTUAL_ENV={node.home}/env\nexport PATH="$VIRTUAL_ENV/bin:$PATH"\n'
    node.write("env/bin/activate", activate)
    (node.home / "env/lib/python3.11").mkdir(parents=True)
    (node.home / "env/lib/python3.11/site-packages").symlink_to(packages)


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path)


@pytest.fixture
def said(node):
    """The messages about a command line, in an environment with a small fork."""
    node.write("site/transformers/__init__.py")
    node.write("site/transformers/training_args.py", SMALL)
    node.write("site/transformers/kinds.py", "class Pace(Enum):\n    A = 'slow'\n    B = 'fast'\n")
    node.write("site/transformers-4.50.0.dist-info/METADATA")
    virtualenv(node, node.home / "site")
    node.write("fit.py", TRAINER)
    node.write("requirements.txt", "transformers==4.55.0\n")

    def said(words, before=""):
        script = job_with(f"fit.py {words}").replace("python", f"{before}\npython")
        found = node.findings("--here", "--select=argument", node.write("job.sbatch", script))
        return [one["message"] for one in found]

    return said


@pytest.mark.parametrize("words", ["--rank 1", "--seed 1", "--colour red", "--pace brisk"])
def test_the_installed_release_decides(said, words):
    (message,) = said(words)
    assert message.startswith("with transformers 4.50.0, which is installed, fit.py ")


def test_the_flags_of_an_installed_fork_are_taken(said):
    assert said("--colour 2 --pace fast --no_tidy") == []


def test_a_release_that_spells_its_flags_otherwise_is_unknown(node, said):
    metadata = node.home / "site/transformers-4.50.0.dist-info"
    metadata.rename(metadata.with_name("transformers-3.0.2.dist-info"))
    assert said("--no-tidy") == []


@pytest.mark.parametrize("folder", ["vendor", "../desk/site-packages"])
def test_a_copy_that_the_program_puts_first_is_unknown(node, said, folder):
    node.write(f"{folder}/transformers/__init__.py")
    node.write(f"{folder}/transformers/training_args.py", SMALL)
    assert said("--shade 2")
    node.write("fit.py", f"import sys\nsys.path.insert(0, '{folder}')\n{TRAINER}")
    assert said("--shade 2") == []


def test_what_is_installed_does_not_count_after_an_install(said):
    assert said("--seed 1", before="pip install -r requirements.txt") == []


@pytest.mark.parametrize("text", ["def (", SMALL + "    if x:\n        more: int = 1\n", None])
def test_an_installed_class_that_cannot_be_read_is_unknown(node, said, text):
    path = node.write("site/transformers/training_args.py", text or "")
    if text is None:  # as with an editable install
        path.unlink()
    assert said("--shade 2") == []


def test_imports_that_go_round_are_unknown():
    source = LibrarySource(lambda path: "from trl.a import A\n@dataclass\nclass B(B): pass")
    assert source.fields("trl.A") is None
    assert source.fields("trl.B") is None


def some_words(chance, actions):
    words = [word for flags, value, needed in actions if needed for word in (flags[0], *value)]
    words = words if chance.random() < 0.9 else []
    for flags, value, _ in chance.sample(actions, chance.randint(1, 3)):
        flag = chance.choice(flags)
        cut = chance.randrange(3, len(flag))
        others = [flag[:cut], flag[:cut] + flag[cut + 1 :], flag.replace("_", "-")]
        others += [f"--no_{flag[2:]}", chance.choice(OF_SOME_RELEASES)]
        flag = chance.choice(others) if chance.random() < 0.25 else flag
        value = chance.sample(VALUES, chance.randint(0, 2)) if chance.random() < 0.3 else value
        words += [f"{flag}={value[0]}"] if value and chance.random() < 0.2 else [flag, *value]
    return words


def real_verdicts(target):
    """Generated command lines, and whether the real parser takes each."""
    chance, variables = random.Random(25), os.environ | {"PYTHONPATH": str(target)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([f"{TORCH}/bin/python", "-c", ORACLE], env=variables, **pipes) as real:
        print(json.dumps(PROGRAMS), file=real.stdin, flush=True)
        actions = json.loads(real.stdout.readline())
        names = chance.choices(list(PROGRAMS), k=int(os.environ.get("SBATCHLINT_EXAMPLES", 200)))
        lines = [(name, some_words(chance, actions[name])) for name in names]
        return lines, json.loads(real.communicate(json.dumps(lines) + "\n")[0])


@pytest.mark.skipif(not (TARGETS and TORCH), reason="needs SBATCHLINT_TRANSFORMERS and _TORCH")
@pytest.mark.parametrize("target", TARGETS or [None], ids=str)
def test_no_verdict_contradicts_the_real_parser(node, target):
    lines, taken = real_verdicts(target)
    virtualenv(node, target)
    for name, code in PROGRAMS.items():
        node.write(name, code)
    jobs = [
        node.write(f"{number}.sbatch", job_with(shlex.join([name, *words])))
        for number, (name, words) in enumerate(lines)
    ]
    records = (path.stem for path in target.glob("tr*.dist-info"))
    pins = "\n".join(record.replace("-", "==") for record in records)
    modes = {"unpinned": ("", [], 0.5), "pinned": (pins, [], 0.8), "here": ("", ["--here"], 0.8)}
    for mode, (requirements, flags, share) in modes.items():
        node.write("requirements.txt", requirements)
        rules = "unknown-flag", "invalid-value", "missing", "stray-word"
        found = node.findings(*flags, *(f"--select=argument/{rule}" for rule in rules), *jobs)
        blamed = {int(Path(one["path"]).stem) for one in found}
        print(f"{target.name}, {mode}: {len(blamed)} of {taken.count(False)} refusals are found")
        assert [lines[number] for number in blamed if taken[number]] == []
        assert len(blamed) >= share * taken.count(False) > 0
