"""Where programs take a password that has no telling name."""

import re
from collections.abc import Iterator

_THEN = r"\b(?:[^\n;|&]|\\\n){0,200}?\s"  # further words of the same command
_USER = r"(?:-[a-zA-Z]{0,6}[uU]|--(?:proxy-)?user|--auth)[ =]?[\"']?[^\s:,%]{0,80}[:,%]"
_FROM_INPUT = r"(?:-stdin|--with-token|sudo -S|kinit)"

# Each pattern ends where the password starts. It is tried only on a text with one of its words.
_BEFORE_A_PASSWORD = {
    ("sshpass",): r"sshpass +-p *",
    (" login",): rf"(?:docker|podman|registry|oc|az) login{_THEN}-p +",
    ("mongo",): rf"mongo(?:sh|dump|restore)?{_THEN}-p +",
    ("mysql", "mariadb", "7z", "unrar"): rf"(?:mysql\w{{0,6}}|mariadb|7za?|unrar){_THEN}-p(?=\S)",
    ("zip ", "sqlcmd", "ipmitool"): rf"(?:\b(?:un)?zip|sqlcmd|ipmitool){_THEN}-P *",
    ("redis-cli",): rf"redis-cli{_THEN}-a +",
    ("ssh-keygen",): rf"ssh-keygen{_THEN}-[NP] +",
    ("sqlplus",): r"sqlplus (?:-\w+ )?\w{1,80}/",
    ("echo ",): r"echo (?:-n )?(?=\S{1,200} ?> ?\S{0,200}(?:token|passw(?:or)?d|secret)\b)",
    ("ldapsearch",): rf"ldapsearch{_THEN}-w +",
    ("curl", "lftp", "smbclient"): rf"(?:curl|lftp|smbclient){_THEN}{_USER}",
    ("curl ",): rf"curl{_THEN}-u [\"']?(?=[\w-]{{16,200}}:[\"'\s])",  # a token as the user
    ("wandb login",): rf"wandb login{_THEN}(?=[\"']?(?:local-)?[0-9a-f]{{32}})",
    ("-stdin", "--with-token", "sudo -S", "kinit"): (
        rf"echo (?:-n )?(?=[^|\n]{{1,200}}\|[^|\n]{{0,200}}{_FROM_INPUT})"
        rf"|{_FROM_INPUT}[^<\n]{{0,200}}<<< *"
    ),
}


def password_starts(chars: str) -> Iterator[int]:
    for words, pattern in _BEFORE_A_PASSWORD.items():
        if any(word in chars for word in words):
            yield from (match.end() for match in re.finditer(pattern, chars))
