"""Finds the secrets in text of any syntax, by their names and by their shapes, and stars them."""

import re
from collections.abc import Callable, Iterable

from sbatchlint.core.secrets.bindings import named_secrets
from sbatchlint.core.secrets.shapes import Range, shaped_secrets

_IN_QUOTES = r"`[^`]*`|(?<!\w)'[^']*'|\"[^\"]*\"|\{[^{}]*\}"
_SETTING = r"[\w.-]{0,80}[=:@]\S+"


def secrets_in(chars: str) -> list[Range]:
    """They may overlap, and are in no order."""
    return [*named_secrets(chars), *shaped_secrets(chars)]


def starred(chars: str, ranges: Iterable[Range]) -> str:
    """Each character becomes a star, so that lines and columns stay where they are."""
    pieces, done = [], 0
    for start, end in sorted(ranges):
        if end > done:
            pieces += [chars[done:start], re.sub(r"[^\r\n]", "*", chars[max(start, done) : end])]
            done = end
    return "".join(pieces) + chars[done:]


def without_secrets(chars: str) -> str:
    return starred(chars, secrets_in(chars))


def without_quoted_secrets(message: str, redact: Callable[[str], str] = without_secrets) -> str:
    """For a sentence of ours, whose own words are no secret even where they follow "token:"."""
    return re.sub(f"{_IN_QUOTES}|{_SETTING}", lambda quotation: redact(quotation[0]), message)
