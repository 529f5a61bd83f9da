"""shell/: faults in the bash of a script that break the job."""

import re

from sbatchlint.analysis.interpreters import misread_files
from sbatchlint.analysis.script_commands import calls, calls_of
from sbatchlint.analysis.syntax import all_nodes
from sbatchlint.checks.kit.signs import Sign, some_event, written_somewhere
from sbatchlint.core.text import HOLE
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.shell.reading.tree import Assignment, Break, For, Unparsed, Word
from sbatchlint.shell.walking.trace import (
    Assigned,
    ConstantTest,
    GuardedExit,
    OneTurn,
    OpenDocument,
    Redirection,
)

PACKAGE_MANAGERS = ("apt", "apt-get", "dnf", "yum", "zypper")
_HAS_ODD_MARKS = written_somewhere("..$", "{$", '$"', "{cat ", "{ls ", " ~", "=~")
_NAMES_BASH = ("#!/bin/bash\n", "#!/bin/bash ", "#!/usr/bin/env bash\n")


def _may_have_a_broken_test(job: Job) -> bool:
    starts = (command.node.words[0].source.chars for command in job.trace.commands.values())
    return bool(job.events(ConstantTest)) or any(start.startswith(("[", "![")) for start in starts)


def _has_a_loose_equals_sign(job: Job) -> bool:
    words = (word.source.chars for one in job.trace.commands.values() for word in one.node.words)
    return any(word.startswith(("=", "+=")) or word.endswith("=") for word in words)


def _may_have_an_invalid_assignment(job: Job) -> bool:
    """Whether the first word of a command, or the word after `set` or `export`, holds a `=`."""
    for command in job.trace.commands.values():
        first, *others = command.node.words
        word = others[0] if others and first.source.chars in ("set", "export") else first
        if isinstance(word, Word) and "=" in word.source.chars:
            return True
    return bool(calls_of(job, "setenv"))


def _may_have_a_mistyped_expansion(job: Job) -> bool:
    names = (command.node.words[0].source.chars for command in job.trace.commands.values())
    return any(name[:1].isupper() for name in names) or bool(_HAS_ODD_MARKS(job))


def _may_glue_lines(job: Job) -> bool:
    words = (word for command in job.trace.commands.values() for word in command.node.words)
    return any("\\\n-" in word.source.chars for word in words)


def _may_lose_a_setting(job: Job) -> bool:
    """Whether a line that may hold a setting has a single `&` or `|`."""
    pattern = r"(?:cd|export|module|activate)\b[^\n&|]*(?:&\d[^\n&|]*)?(?:&(?![&\d])|\|(?!\|))"
    return re.search(pattern, job.script.text.chars) is not None


def _hands_a_star_to_a_tool(job: Job) -> bool:
    commands = calls_of(job, "cat", "cp", "mv", "rm")
    return any("*" in word.chars for command in commands for word in command.argv)


def _has_an_unexpanded_tilde(job: Job) -> bool:
    words = (word for command in job.trace.commands.values() for word in command.argv)
    if any("~/" in word.chars for word in words):
        return True
    return any("~/" in assigned.value.chars for assigned in job.events(Assigned))


def _may_lack_a_dollar(job: Job) -> bool:
    """Whether a word starts with a variable's bare name, or a `cd` is given no folder."""
    if any(len(command.argv) == 1 for command in calls_of(job, "cd", "pushd")):
        return True
    names = {assigned.name for assigned in job.events(Assigned)}
    words = (word.written.chars for command in calls(job) for word in command.argv[1:])
    values = (assigned.source.chars.partition("=")[2] for assigned in job.events(Assigned))
    return any(word.partition("/")[0].strip('"{}') in names for word in (*words, *values))


def _may_have_a_foreign_list(job: Job) -> bool:
    """Whether an item of a loop or an array has braces around a number, or ends in a comma."""
    if not re.search(r",\s|\s\{[0-9]", job.script.text.chars):
        return False
    loops = [node.words for node in all_nodes(job) if isinstance(node, For)]
    values = [node.value for node in all_nodes(job) if isinstance(node, Assignment)]
    items = (word for words in (*loops, *values) if isinstance(words, list) for word in words)
    return any(re.search(r",$|^\{[0-9]", item.source.chars) for item in items)


def _writes_a_file_twice(job: Job) -> bool:
    paths = [one.absolute.chars for one in job.events(Redirection) if not one.append]
    return len(set(paths)) < len(paths)


def _may_install_packages(job: Job) -> bool:
    return any(launch.name in PACKAGE_MANAGERS for launch in job.events(Launch))


def _writes_below_an_unknown_name(job: Job) -> bool:
    """The path's own start is not known either, so that does not count."""
    folders = (one.absolute.chars[1:].rpartition("/")[0] for one in job.events(Redirection))
    return any(HOLE in folder for folder in folders)


SIGNS: dict[str, Sign] = {
    "always-exits": some_event(GuardedExit),
    "bad-substitution": written_somewhere("${$"),
    "bash-under-sh": lambda job: not job.script.text.chars.startswith(_NAMES_BASH),
    "broken-continuation": some_event(Break),
    "broken-test": _may_have_a_broken_test,
    "command-never-run": lambda job: not job.launches,
    "foreign-list": _may_have_a_foreign_list,
    "getopts-value": written_somewhere("getopts"),
    "glued-lines": _may_glue_lines,
    "invalid-assignment": _may_have_an_invalid_assignment,
    "literal-secret": written_somewhere("token", "secret", "passw", "key", "login"),
    "lost-setting": _may_lose_a_setting,
    "merge-conflict": lambda job: job.unparsed,
    "missing-dollar": _may_lack_a_dollar,
    "mistyped-expansion": _may_have_a_mistyped_expansion,
    "needs-root": _may_install_packages,
    "no-input": lambda job: calls_of(job, "read"),
    "overwritten-output": _writes_a_file_twice,
    "quoted-list": some_event(OneTurn),
    "quoted-pattern": _hands_a_star_to_a_tool,
    "quoted-tilde": _has_an_unexpanded_tilde,
    "spaces-in-assignment": _has_a_loose_equals_sign,
    "syntax-error": some_event(Unparsed),
    "unclosed-here-document": some_event(OpenDocument),
    "unguarded-exit": lambda job: re.search(r";[ \t]*exit\b", job.script.text.chars),
    "unmade-folder": _writes_below_an_unknown_name,
    "unparsed": lambda job: job.unparsed,
    "unused-loop-value": lambda job: re.search(r"\bfor \w+ in +[A-Za-z]", job.script.text.chars),
    "wrong-interpreter": misread_files,
}
