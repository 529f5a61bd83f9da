"""What the name of a variable, flag, key or header says of its value."""

import re
from enum import IntEnum
from functools import lru_cache


class Secrecy(IntEnum):
    """The more a name says, the less its value must look like a secret."""

    NONE = 0
    POSSIBLE = 1  # `sort_key` and `wandb_key` look alike, so the value must not read like words.
    TOKEN = 2  # Any value but a number, which is a count or an index.
    PASSWORD = 3  # Any value.


# Every name that is not `Secrecy.NONE` holds one of these, in lower case.
HINT = (
    r"pas|pw|secret|tok|toekn|key|kye|auth|cred|pat(?!h)|sig|bearer|cookie|login|salt|sessionid"
    r"|webhook"
)

_PASSWORD = r"[a-z]*(?:pass?w(?:or|ro)?d|passphrase|passcode|secret)s?|(?:ssh|db|pg|key|store)pass"
_TOKEN = (
    r"[a-z]*(?:token|tokn|toekn|apikey)|pass|pwd?|creds?|credentials?|authorization|bearer"
    r"|(?:api|access|auth|private|license|licence|master|signing|encryption|wandb|openai)_?k(?:ey|ye)"
)
_POSSIBLE = (
    r"[a-z]*keys?|kye|o?auth|pat|sig|signature|cookie|(?:re)?login|salt|sessionid|webhook"
    r"|tokens|tok"
)
# After a secret's word, these make the name of something else: `KEY_FILE`, `max_token_len`.
_ABOUT_IT = (
    r"file|filename|path|dir|folder|name|type|len|length|size|count|limit|stdin|env|var"
    r"|mode|method|prompt|format|endpoint|arn|ttl"
)
# Before it, these make a switch, a part of a language model, or a pass over some data.
_OTHER_SENSE = (
    r"use|no|ask|has|is|skip|max|min|num|per|bos|eos|eod|eot|pad|sep|cls|unk|mask|stop|start|end"
    r"|special|image|placeholder|first|second|last|next|forward|backward|single|multi|check"
)


@lru_cache(maxsize=1024)
def secrecy_of(name: str) -> Secrecy:
    words = "_".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()
    if name == "PWD":
        return Secrecy.POSSIBLE
    kinds = (Secrecy.PASSWORD, _PASSWORD), (Secrecy.TOKEN, _TOKEN), (Secrecy.POSSIBLE, _POSSIBLE)
    for secrecy, pattern in kinds:
        if word := re.search(rf"(?:^|_)(?:{pattern})(?=_|$)", words):
            before, after = words[: word.start()].split("_"), words[word.end() :].split("_")[1:]
            if any(re.fullmatch(_ABOUT_IT, other) for other in after):
                return Secrecy.NONE
            is_last = not after or secrecy is Secrecy.PASSWORD
            has_other_sense = re.fullmatch(_OTHER_SENSE, before[-1])
            return secrecy if is_last and not has_other_sense else Secrecy.POSSIBLE
    return Secrecy.NONE
