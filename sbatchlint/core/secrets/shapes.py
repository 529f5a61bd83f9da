"""What a value looks like: words, a path, or a secret that gives itself away without any name."""

import re
from collections.abc import Iterator

Range = tuple[int, int]  # the start and the end of a secret, as indices into a text

_PREFIXES = (
    r"hf_|api_org_|gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt|cbt)-|sk-|[sr]k_(?:live|test)_"
    r"|xox[a-z]-|xapp-|wandb_v1_|nvapi-|pypi-|npm_|dckr_pat_|gsk_|r8_|xai-|pplx-|hvs\.|dop_v1_"
    r"|dapi|shpat_|whsec_|ya29\.|SG\.|AIza|AKIA|ASIA|AGE-SECRET-KEY-"
)
_ISSUED_TOKEN = rf"(?<![^\W_])(?:{_PREFIXES})(?P<body>[\w-]{{16,}}(?:\.[\w-]{{16,}})*)"
_WEB_TOKEN = r"(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]*){2,4}"
_UP_TO_THE_END = r"(?s:(?!-----).)*(?=-----END)"
_LINES_OF_BASE_64 = r"(?:\s*[\w+/=\\]{16,})*"
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----"
    rf"(?P<body>{_UP_TO_THE_END}|{_LINES_OF_BASE_64})"
)
_LONG_WORD = r"(?a)(?<![\w+/.~$@%:-])[\w+/.~$@%:-]{19,}"
_FILE_ENDING = (
    r"\.(?:json|ya?ml|toml|ini|cfg|conf|env|txt|csv|tsv|pem|key|pub|crt|p12|gpg|py|sh|sbatch|slurm"
    r"|jsonl|pt|pth|ckpt|bin|pkl|h5|npy|npz|gz|zip|tar|sif|sqsh|log|out|err)$"
)
# Where the case changes, or letters turn into digits, a new part starts: `Llama`, `2`, `HF`.
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_RUN = re.compile(r"[A-Za-z0-9]+")
_UNSPEAKABLE = re.compile(r"(?i)[b-df-hj-np-tv-xz]{6}|[a-z]{19}")


def shaped_secrets(chars: str) -> Iterator[Range]:
    if "eyJ" in chars:
        yield from (token.span() for token in re.finditer(_WEB_TOKEN, chars))
    if "PRIVATE KEY" in chars:
        yield from (key.span("body") for key in re.finditer(_PRIVATE_KEY, chars))
    for word in re.finditer(_LONG_WORD, chars):
        runs = re.findall(r"[A-Za-z0-9]{10,}", word[0])
        if any(len(run) >= 16 or not reads_like_words(run) for run in runs):
            for start, end in (*_issued_tokens(word[0]), *_random_strings(word[0])):
                yield word.start() + start, word.start() + end


def _issued_tokens(word: str) -> Iterator[Range]:
    for token in re.finditer(_ISSUED_TOKEN, word):
        # `hf_checkpoints_of_2024` has a token's prefix too.
        if re.search(r"[A-Za-z0-9]{16}", token["body"]) or not reads_like_words(token["body"]):
            yield token.span()


def _random_strings(word: str) -> Iterator[Range]:
    """Not in a path, where a random string names a run, and a finding about the path needs it."""
    is_an_address = "://" in word
    if not is_an_address and is_a_path(word):
        return
    for string in re.finditer(r"[\w+-]{20,}" if is_an_address else r"[\w+/-]{20,}", word):
        if any(map(is_random, re.findall(r"[A-Za-z0-9]{16,}", string[0]))):
            yield string.span()


def is_random(run: str) -> bool:
    """Whether letters and digits alternate as in no name. A commit's hash does not count."""
    if run.islower() or run.isupper():
        if len(run) < 32 or re.fullmatch(r"[0-9a-fA-F]+", run):
            return False
        return len(run) < 4 * len(_PART.findall(run))
    return len(run) < 3 * len(_PART.findall(run))


def is_generated(value: str) -> bool:
    """A weaker test than `is_random`, for a value near a secret's name. A hash passes it too."""
    runs = re.findall(r"[A-Za-z0-9]{16,}", value)
    return any(not run.isalpha() or is_random(run) for run in runs)


def reads_like_words(value: str) -> bool:
    """As `extra_info`, `Qwen2.5-7B` and `valLoss` do, and `x7Kp2mQ9` does not."""
    for run in _RUN.findall(value):
        parts = _PART.findall(run)
        is_choppy = len(parts) > 2 and len(run) < 3.5 * len(parts) and len(run) > 5
        if is_choppy or _UNSPEAKABLE.search(" ".join(parts)) or re.search(r"[0-9]{13}", run):
            return False
    return True


def is_a_path(value: str) -> bool:
    """Base 64 has slashes too, but no words between them."""
    if re.search(_FILE_ENDING, value) or re.match(r"(?:~|\.\.?|\$\w+)/", value):
        return True
    names = [name for name in value.split("/") if name]
    if len(names) < 2 or "+" in value:
        return False
    is_like_base_64 = re.fullmatch(r"[A-Za-z0-9/=]+", value) and is_random("".join(names))
    return not is_like_base_64 or any(re.fullmatch(r"[a-z]{4,}", name) for name in names)
