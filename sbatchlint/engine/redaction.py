"""Keeps a script's secrets out of everything that sbatchlint says about it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import Assigned

_NAME = r"(?:token|secret|passw(?:or)?d|pass|pwd|credentials?|api[_-]?key|key|auth|pat)"
_EQUALS = r"(?:=\"?\$\{\w+:?[-=]|=|:-)"  # as in name=value, or name=${OTHER:-value}
_VALUE = r"""(?:'([^'\n]+)'|"([^"$\n]+)"|([^\s"'$;,}]+))"""
# A baseline's digests are taken of lines with these starred out, so this pattern never changes.
_IN_DIGESTS = (
    rf"(?i)(?:(?<![a-z]){_NAME}(?:_\w{{1,60}})?{_EQUALS}"
    rf"|-{_NAME}[ \t]+|bearer |login[ \t]+(?=\w{{16}})){_VALUE}"
    r"|://[^\s/:@]+:([^\s/@$]+)@"
    r"|\b((?:hf_|ghp_|sk-|glpat-)[\w-]{16,})"
)
_FURTHER = (
    rf"(?i)(?:token|secret|passw(?:or)?d|passphrase|sshpass|apikey){_EQUALS}{_VALUE}",  # PGPASSWORD
    rf"(?i)(?<![\w-])--?[\w.-]{{0,60}}[_.]{_NAME}[ \t]+{_VALUE}",  # --wandb_key VALUE
    r"(?i)https?://([^\s/:@$]+):?@",  # a token as the user of an address
    r"\b((?:github_pat_|gh[ousr]_|xox[abp]-|wandb_v1_|AKIA)[\w-]{16,})",
)
# Whatever one of these patterns matches has this in it, in lower case.
_HINT = (
    r"token|secret|pass|pwd|credential|key|auth|pat(?!h)|bearer|login|://.*@"
    r"|hf_|gh[pousr]_|sk-|xox|wandb_v1|akia"
)
_SHORTEST = 6
_WORDS = r"(?:[A-Za-z][a-z]*|[A-Z]+s?)(?:[ _-](?:[a-z]+|[A-Z]+s?))*"
_QUOTATION = r"`[^`]*`|(?<!\w)'[^']*'|\"[^\"]*\"|[=:@]\S+"


class Redactor:
    def __init__(self, jobs: Iterable[Job], texts: Iterable[str]) -> None:
        texts = [_lines_with_a_hint(text) for text in texts]
        in_digests = _matches(_IN_DIGESTS, texts)
        for assigned in (event for job in jobs for event in job.events(Assigned)):
            if _names_a_secret(assigned.name):
                in_digests.add(assigned.value.chars)
        further = (_matches(pattern, texts) for pattern in _FURTHER)
        self._in_digests = _secrets(in_digests)
        self._secrets = _secrets(in_digests.union(*further))
        self._unlike_words = [s for s in self._secrets if not re.fullmatch(_WORDS, s)]

    def __call__(self, chars: str) -> str:
        """For a script's own text."""
        return _starred(chars, self._secrets)

    def in_message(self, message: str) -> str:
        """A secret that reads like words may be our own words, except where we quote the script."""
        if not self._secrets:
            return message
        message = re.sub(_QUOTATION, lambda quotation: self(quotation[0]), message)
        return _starred(message, self._unlike_words)

    def for_digest(self, line: str) -> str:
        return _starred(line, self._in_digests)


def _names_a_secret(name: str) -> bool:
    if name == "PWD" or not re.search(_HINT, name.casefold()):
        return False
    return bool(re.search(rf"(?i)(?:^|_){_NAME}(?:_|$)", name))


def _lines_with_a_hint(text: str) -> str:
    """The patterns are slow, and none of them reaches over a line end."""
    has_a_hint = re.compile(_HINT).search
    return "\n".join(line for line in text.split("\n") if has_a_hint(line.casefold()))


def _matches(pattern: str, texts: list[str]) -> set[str]:
    matches = (match for text in texts if text for match in re.finditer(pattern, text))
    return {next(filter(None, match.groups())) for match in matches}


def _secrets(values: set[str]) -> list[str]:
    """Without paths and flags. The longest come first, as one may hold another."""
    secrets = (value for value in values if len(value) >= _SHORTEST and value[0] not in "/~-.")
    return sorted(secrets, key=lambda secret: (-len(secret), secret))


def _starred(chars: str, secrets: list[str]) -> str:
    """Each secret becomes as many stars, so that columns stay where they are."""
    for secret in secrets:
        chars = chars.replace(secret, "*" * len(secret))
    return chars
