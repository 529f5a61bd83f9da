"""The spellings in which a secret is found, and the values that only look like one."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbatchlint.core.secrets import without_secrets

# `§` stands for the secret. These say so clearly that it is one that even a plain word is starred.
NAMED = r"""
export HF_TOKEN=§
HF_TOKEN=§; srun x
WANDB_API_KEY = §
export WANDB_API_KEY =§
export WANDB_API_KEY= §
export WANDB_API_KEY §
export WANDB_API_KEY: §
export $HF_TOKEN=§
export HF-TOKEN=§
HF_TOKEN==§
HF_TOKEN:=§
HF_TOKEN+=§
HF_TOKEN=-§
HF_TOKEN=$'§'
HF_TOKEN=“§”
HF_TOKEN="§
HF_TOKEN='§"
HF_TOKEN=§"
HF_TOKEN_2=§
HF_TOKN=§
DB_PASWORD=§
DB_PASSWORD_PROD=§
MYSQL_PWD=§
DB_PASS=§
PGPASSWORD=§ psql
AWS_SECRET_ACCESS_KEY=/§+abc
: "${HF_TOKEN:=§}"
HF_TOKEN="${1:-§}"
x --login ${HF_TOKEN:-§}
[ "$PASSWORD" = "§" ]
declare -A e=([api_key]=§)
#SBATCH --export=ALL,HF_TOKEN=§,N=1
# export HF_TOKEN=§
setenv WANDB_API_KEY §
setenv WANDB_API_KEY "§"
set password = §
set -gx HF_TOKEN §
$env:HF_TOKEN = "§"
Sys.setenv(GITHUB_TOKEN = "§")
api_key <- "§"
ENV["HF_TOKEN"] = "§"
{ password => '§' }
<password>§</password>
aws configure set aws_secret_access_key §
x --api-key §
x --api-key=§
x --hub_token '§'
x --password \⏎    §
x -Dhttp.proxyPassword=§
x ++logger.wandb.api_key=§
x "--token" "§"
x '{"api_key": "§"}'
x "{\"apiKey\":\"§\"}"
x "Server=db;Password=§;Port=1"
openssl enc -pass pass:§
wandb_api_key: §
  password: "§"  # mine
password: my own §
password:⏎  §
token: >-⏎  §
db: {user: me, password: §, port: 1}
- name: HF_TOKEN⏎  value: §
password: ${oc.env:DB,§}
client_secret = '''§'''
API_KEY = '§
API_KEY = b"§"
API_KEY = (⏎    "§"⏎)
wandb_key: str = '§'
api_key: Optional[str] = "§"
api_key: str | None = field(default="§")
token: str = typer.Option("§", help="x")
token: Annotated[str, typer.Option(help="the token")] = "§"
password = SecretStr("§")
def f(token: str="§"): ...
login(token="§")
client.set_api_key("§")
os.environ['HF_TOKEN'] = '§'
os.environ.setdefault("HF_TOKEN", "§")
t = os.getenv("HF_TOKEN", "§")
t = os.getenv("HF_TOKEN") or "§"
token = os.environ.get("T", "§")
run(["x", "--password", "§"])
p.add_argument('--api-key', default='§')
p.add_argument("--token", "-t", help="yours (see the page)", default="§")
p.add_argument(⏎    "--api-key",⏎    type=str,⏎    help="for the hub",⏎    default="§",⏎)
@click.option(⏎    "--password",⏎    envvar="P",⏎    default=(⏎        "§"⏎    ),⏎)
flags.DEFINE_string("api_key", "§", "for the hub")
headers = {"Authorization": "Bearer §"}
curl -H 'X-Api-Key: §'
curl -H 'Authorization: token §'
curl -H "Authorization: Basic §"
curl -H "PRIVATE-TOKEN:§"
curl -u me:§ https://example.org
curl -sSu 'me:§' https://example.org
curl https://example.org \⏎  --user=me:§
curl 'https://example.org/?a=1&access_token=§&b=2'
git clone https://me:§@example.org/a
x postgres://me:a@§@db:5432/a
x redis://:§@db
sshpass -p § scp a b
sshpass -p'§' scp a b
mysql -u me -p§ db
docker login -u me -p § example.org
echo § | docker login --password-stdin
docker login --password-stdin <<< '§'
redis-cli -h db -a §
unzip -P § a.zip
lftp -u me,§ example.org
ssh-keygen -t ed25519 -N §
echo § > ~/.cache/huggingface/token
export WANDBAPIKEY=§
api_key: !!str §
p.add_argument("--token", default=os.getenv("T") or "§")
p.add_argument("--token",  # it's mine⏎    default="§")
API_KEY = '''⏎§⏎'''
"""
# These might name something else, so the value must not read like words.
HINTED = r"""
KEY=§
AWS_ACCESS_KEY_ID=§
secrets:⏎  wandb: §
COMET_KEY = §
MY_KYE=§
GH_PAT=§
API_KEYS=(§)
keys = ["§"]
HF_TOKEN_WRITE=§
HF_TOKEN §
x --key §
x --token -§
x --use_auth_token §
wandb login §
wandb login --relogin §
wandb.login(key="§")
machine example.org login me password §
# my token is §
auth=("me", "§")
curl -H 'Cookie: session=§'
curl 'https://example.org/a?sv=1&sig=§'
git clone https://§@example.org/a
"""
INNOCENT = r"""
x --max_tokens 4096 --max-new-tokens=100000 --train-tokens 300_000_000_000
x --tokenizer gpt2-large --tokenizer-type PretrainedFromHF
x --eos_token endoftext --pad_token_id 128001 max_token_len_per_gpu=24000
x data.prompt_key=question --json-key targets --metric_key top1_acc
x --use_auth_token train.py --token --verbose
x --token $T --revision 3f786850e387550fdab836ed7e6dc881de23001b
x --token HF_TOKEN
KEY_FILE=/path/to/x
SSH_KEY=/home/u123/.ssh/id_ed25519
GOOGLE_APPLICATION_CREDENTIALS=project-4f8a9b2c.json
HF_TOKEN=$TOKEN
HF_TOKEN="${TOKEN}"
HF_TOKEN=$(cat ~/.token)
HF_TOKEN=`cat token`
HF_TOKEN=<your-token-here>
HF_TOKEN=YOUR_TOKEN_HERE
HF_TOKEN=⏎python fit.py
HF_TOKEN= python fit.py
: "${HF_TOKEN:?missing}"
echo "HF_TOKEN must be set"
read -p "Password: " answer
TOKENIZERS_PARALLELISM=false
MONKEY=banana
git clone git@example.org:a/b ssh://deploy@example.org/a
git checkout 3f786850e387550fdab836ed7e6dc881de23001b
cd /scratch/runs/aB3dE5fG7hJ9kL1mN2pQ/checkpoints
cd $WORK/hf_checkpoints_of_2024/sk-learn-experiments-12
x --name Qwen2.5-7B-Instruct-SFT-lr1e-5-bs32 --model Wav2Vec2ForSequenceClassification
x docker://ubuntu:22.04@sha256:3f786850e387550fdab836ed7e6dc881de23001b
x http://localhost:8000/a@b
docker run -u 1000:1000 -v $PWD:/workspace image
ssh login -p 2222
srun -p gpu-long mkdir -p results
token: Optional[str] = None
token = tokenizer.encode(text)
f(api_key=args.api_key, token=hf_token)
token = os.environ["HF_TOKEN"]
p.add_argument("--token", "--hub", help="for the hub")⏎p.add_argument("--data", default="wikitext")
p.add_argument("--use-token", action="store_true")
secret:⏎  enabled: true
"""


def forms(table):
    return [line.replace("⏎", "\n") for line in table.strip().split("\n")]


def made_up(seed, length=20, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(letters, k=length))


def shows(form, secret):
    shown = without_secrets(form.replace("§", secret))
    return any(secret[start : start + 4] in shown for start in range(len(secret) - 3))


@pytest.mark.parametrize("form", [*forms(NAMED), "x \u2013password §"])
def test_a_clear_name_makes_a_secret_of_any_value(form):
    secrets = ["marmalade", "Tr0ub4dor!3", "9c1185a5c5e9fc54", *map(made_up, range(20))]
    assert [secret for secret in secrets if shows(form, secret)] == []


@pytest.mark.parametrize("form", forms(HINTED))
def test_a_vague_name_makes_a_secret_of_a_generated_value(form):
    secrets = [made_up(0, 40, "0123456789abcdef"), made_up(0, 12), *map(made_up, range(20))]
    assert [secret for secret in secrets if shows(form, secret)] == []


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        *((f"x {start}§", made_up(1, 24, "0123456789abcdef")) for start in ("hf_", "sk-", "xoxb-")),
        ("x AKIA§", made_up(2, 16, string.ascii_uppercase)),
        ("x eyJhbGciOiJub25lIn0.§.", "c3Vi"),
        ("-----BEGIN RSA PRIVATE KEY-----\nAAAA\n§\n-----END RSA PRIVATE KEY-----", "bbbb"),
        ("-----BEGIN PRIVATE KEY-----\n§\nsrun x", "b" * 64),
        ("x §", made_up(3)),
        ("x §", f"{made_up(4, 8)}/{made_up(5)}+{made_up(6, 10)}"),
        ("curl https://example.org/services/T0/B0/§", made_up(7, 24)),
    ],
)
def test_a_shape_needs_no_name(form, secret):
    assert not shows(form, secret)


@pytest.mark.parametrize("secret", ["pa$$w0rd", "a b;c&d,e", "12345678", "$2b$12$Zx9Qw8Er7TyU1iOp"])
def test_a_password_is_starred_to_its_end(secret):
    assert without_secrets(f"PASSWORD='{secret}' x") == f"PASSWORD='{'*' * len(secret)}' x"


@pytest.mark.parametrize("line", forms(INNOCENT))
def test_what_is_no_secret_stays(line):
    assert without_secrets(line) == line


@given(st.lists(st.sampled_from([*forms(NAMED), *"\n\r\"'\\İ "]), max_size=6).map("".join))
def test_stars_keep_lines_and_columns(template):
    text = template.replace("§", "marmalade")
    for before, after in zip(text, without_secrets(text), strict=True):
        assert after == before or (after == "*" and before not in "\r\n")
