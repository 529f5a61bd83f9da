"""Whether the value that a name is given is a secret, or only stands for one."""

import re

from sbatchlint.core.secrets.names import Secrecy, secrecy_of
from sbatchlint.core.secrets.shapes import is_a_path, is_generated, reads_like_words

_SHORTEST = 4
_VARIABLE = r"^\$[\w@*]|\$[{(]|\$[A-Z_]{2}|^[<>]\(|\ufffc"
_BLANK_TO_FILL = r"^\{|^%\(?\w|^<.*>$|^<[a-z]+$|^\[[A-Z]+\]$"
_NO_VALUE = (
    r"(?i)true|false|none|null|auto|bool|bytes|float|string|secretstr|required|optional|missing"
    r"|(?:.*[^a-z])?your[^a-z].*|x+|\W+"
)
_NUMBER = r"-?[0-9][0-9_.,:]{0,14}(?:e[+-]?[0-9]+|[kKMBG])?"
_LIKE_A_PASSWORD = r"[A-Za-z][0-9]{3}|\w[!@#%^&*]"


def is_secret(value: str, secrecy: Secrecy) -> bool:
    """Whether a name of this secrecy makes a secret of the value."""
    if secrecy is Secrecy.NONE or len(value) < _SHORTEST:
        return False
    if is_generated(value):  # It may hold a slash, a dollar sign or a bracket by chance.
        return secrecy > Secrecy.POSSIBLE or "://" in value or not is_a_path(value)
    if re.search(f"{_VARIABLE}|{_BLANK_TO_FILL}", value) or is_a_path(value):
        return False
    if re.fullmatch(_NUMBER, value):
        return secrecy is Secrecy.PASSWORD
    if not reads_like_words(value):
        return True
    if secrecy is Secrecy.POSSIBLE:
        return bool(re.search(_LIKE_A_PASSWORD, value))
    is_a_variable = re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value) and secrecy_of(value)
    return not (is_a_variable or re.fullmatch(_NO_VALUE, value))
