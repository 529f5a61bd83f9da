"""Secrets stay out of each kind of output. test_secret_forms.py has their spellings."""

import json
import subprocess

import pytest
from lsprotocol import types
from pygls.workspace import TextDocument

from sbatchlint import lint_text
from sbatchlint.editor import server
from tests.support import sbatchlint

SECRET = "q7Zx9Qw8Er7TyU1iOp3a"
WORD = "marmalade"  # Only its name can tell that this is a secret.
HEADER = "#!/bin/bash\n#SBATCH -t 2\n"
HYDRA = """\
import hydra
@hydra.main(config_path="conf", config_name="c", version_base=None)
def main(cfg): ...
main()
"""
ARGPARSE = """\
import argparse
p = argparse.ArgumentParser()
p.add_argument('--api-key', default='§')
p.parse_args()
"""
TYRO = """\
import dataclasses, tyro
@dataclasses.dataclass
class Args:
    wandb_key: str = '§'
tyro.cli(Args)
"""
CLICK = """\
import click
@click.command()
@click.option("--hub-token",
              default="§")
def main(hub_token): ...
main()
"""


def printed(*arguments):
    done = sbatchlint(*arguments, "j.sh")
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("job", "files"),
    [
        ("python t.py wandb_apikey=$K", {"t.py": HYDRA, "conf/c.yaml": "wandb_api_key: §\n"}),
        ("python t.py --api_key x", {"t.py": ARGPARSE}),
        ("python t.py --wandb_kye x", {"t.py": TYRO}),
        ("python t.py", {"t.py": "API_KEY = '§\n"}),
        ("""python -c "import os; os.environ['HF_TOKEN'] = '§'; prnt(1)" """, {}),
        ("WANDB_API_KEY = §", {}),
        ("export WANDB_API_KEY = §", {}),
        ("setenv WANDB_API_KEY §", {}),
        ('export WANDB_API_KEY="§', {}),
        ("export AWS_SECRET_ACCESS_KEY=/§+abc; srun --bogus x", {}),
        ("export HF_TOKEN=-§; srun --bogus x", {}),
        ("srun --bogus curl -u me:§ https://example.org", {}),
        ("srun --bogus curl -H 'X-Api-Key: §'", {}),
        ("srun --bogus curl -H 'Authorization: token §'", {}),
        ("""srun --bogus p '{"api_key": "§"}'""", {}),
        ("srun --bogus sshpass -p § scp a b", {}),
        ("srun --mem=4 p --password \\\n  § --bogus; srun --bogus x", {}),
        ("source env.sh\nsrun --time=$DB_PASS p $DB_PASS", {"env.sh": "DB_PASS=§\n"}),
        ("#SBATCH --export=ALL, HF_TOKEN=§\n./solver", {}),
    ],
)
def test_a_secret_is_starred_in_findings_and_plans(project, job, files):
    for secret in (SECRET, WORD):
        for name, text in {"j.sh": f"{HEADER}{job}\n", **files}.items():
            project(name, text.replace("§", secret))
        text = printed()
        assert "*" * len(secret) in text
        assert secret not in text + printed("--format=json") + printed("plan", "--format=json")


@pytest.mark.parametrize("output", "text concise json github gitlab sarif junit".split())
def test_a_message_stars_a_secret_that_has_lost_its_name(project, output):
    project("j.sh", f'{HEADER}PASSWORD={WORD}\nsrun --time="$PASSWORD" ./solver\n')
    text = printed(f"--format={output}")
    assert "--time=*********" in text and WORD not in text


def test_a_secret_is_followed_through_variables(project):
    project("j.sh", f"{HEADER}K=Tr0ub4dor; srun --bogus x --token $K\n")
    assert "K=*********;" in printed()


def test_a_piece_of_a_secret_is_starred(project):
    project("j.sh", f"{HEADER}PASSWORD='x7Kp2mQ9 b'\nsrun --time=$PASSWORD x\n")
    assert "--time=********" in printed("--format=concise")


def test_every_field_of_a_plan_is_starred(project):
    project("j.sh", f"{HEADER}#SBATCH -p {SECRET}\nmodule load {SECRET}\nsrun x {SECRET}\n")
    assert printed("plan").count("*" * len(SECRET)) == 3


@pytest.mark.parametrize("word", ["worker", "starts", "torchrun", "one worker"])
def test_our_own_words_are_never_starred(word):
    script = "#!/bin/bash\n#SBATCH -N1 --gres=gpu:2\n{}\ntorchrun --nproc_per_node=4 fit.py\n"
    assert lint_text(script.format(f"PASSWORD='{word}'")) == lint_text(script.format(":"))


def test_a_fix_beside_a_secret_is_shown_starred_and_its_patch_applies(project):
    job = project("j.sh", f"{HEADER}export WANDB_API_KEY = {SECRET}\n./solver\n")
    assert f"+ export WANDB_API_KEY={'*' * len(SECRET)}" in printed()
    patch = sbatchlint("--diff", "--unsafe-fixes", "j.sh").stdout
    subprocess.run(["patch", "-p1"], input=patch, text=True, check=True)
    assert f"WANDB_API_KEY={SECRET}" in job.read_text()


def test_an_error_in_the_configuration_stars_its_value(project):
    project("j.sh", HEADER)
    project("sbatchlint.toml", f"[exclude]\npassword = '{WORD}'")
    assert "*" * len(WORD) in printed()


@pytest.mark.parametrize(("program", "typed"), [(ARGPARSE, "--api"), (CLICK, "--hub")])
def test_a_completion_stars_the_declaration(project, program, typed):
    project("t.py", program.replace("§", WORD))
    job = project("j.sh", f"{HEADER}python t.py {typed}")
    document = TextDocument(job.as_uri(), job.read_text())
    items = server._completions(document, types.Position(2, len(f"python t.py {typed}")))
    details = " ".join(item.detail for item in items)
    assert typed in details and WORD not in details


def test_digests_star_only_what_they_always_did(project):
    """The expected digests are those of the first release."""
    lines = ["SORT_KEY=question", f"x --wandb_key {SECRET}", f"TOKEN={WORD} A_KEY=******abc"]
    project("j.sh", HEADER + "".join(f"{line}; srun --bogus {WORD}abc\n" for line in lines))
    results = json.loads(printed("--format=sarif"))["runs"][0]["results"]
    digests = {result["partialFingerprints"]["lineDigest/v1"] for result in results}
    assert digests == {"12e2be47db3ed2aa", "d59f70bf7a749f52", "f15663027cda2579"}


def test_an_error_about_the_command_line_stars_what_it_quotes(project):
    project("j.sh", HEADER)
    assert f"HF_TOKEN={'*' * len(WORD)}" in printed(f"--sbatch-args=-N1 HF_TOKEN={WORD}")
