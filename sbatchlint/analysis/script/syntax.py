"""What bash makes of a script's syntax, and which shell the script asks for."""

import re
from collections.abc import Iterator

from sbatchlint.analysis.facts import fact
from sbatchlint.core.text import HOLE, Text
from sbatchlint.job.model import Job
from sbatchlint.shell.reading import tree
from sbatchlint.shell.reading.traversal import descendants


def shell_named(job: Job) -> Text | None:
    """The name of the shell in the first line, such as the `sh` of `#!/usr/bin/env sh`."""
    line = job.script.text.first_line()
    names = (word.after_last("/") for word in line[2:].words() if not word.chars.startswith("-"))
    shells = (name for name in names if name.chars != "env")
    return next(shells, None) if line.chars.startswith("#!") else None


def is_login_shell(job: Job) -> bool:
    """Whether the first line has bash read the user's profile or ~/.bashrc."""
    return bool(re.match(r"#!.* (?:--login|-\w*[li])", job.script.text.chars))


def is_syntax_error(job: Job, statement: tree.Unparsed) -> bool:
    """Whether bash refuses it for certain. An unknown part or another shell may make it right."""
    if statement.refusal is None or HOLE in statement.source.chars:
        return False
    shell = shell_named(job)
    is_for_bash = shell is None or shell.chars in ("bash", "sh", "dash")
    return is_for_bash and not job.fragment and not job.script.template


def unreadable_statements(job: Job) -> Iterator[tree.Unparsed]:
    """Those that only we cannot read. Bash itself stops reading at the first syntax error."""
    for statement in job.unparsed:
        if is_syntax_error(job, statement):
            return
        yield statement


def conflict_marker(job: Job) -> Text | None:
    """The line with which git opens a conflict, if bash takes it for code."""
    for statement in job.unparsed:
        marker = re.search(r"(?m)^<{7} .*", statement.source.chars)
        if marker and "\n>>>>>>> " in job.script.text.chars:
            return statement.source[marker.start() : marker.end()]
    return None


@fact
def all_nodes(job: Job) -> list[object]:
    """Every node and word of the script, also those that the walk never reaches."""
    return list(descendants(job.tree))


def bash_extensions(job: Job) -> Iterator[tuple[str, Text]]:
    """The syntax that bash has and dash has not, each with its name and its place."""
    for node in all_nodes(job):
        if isinstance(node, tree.Assignment) and (node.subscript or isinstance(node.value, list)):
            yield "an array", node.source.first_line()
        elif isinstance(node, tree.Test) and node.words:
            yield "`[[ ]]`", node.words[0].source
        elif isinstance(node, tree.Calculation):
            yield "`(( ))`", node.expression.source
        elif isinstance(node, tree.Function) and re.match(r"function\s", node.source.chars):
            yield "the word `function`", node.source.first_word()
        elif isinstance(node, tree.Substitution) and node.process:
            yield "a process substitution", node.source.first_line()
        elif isinstance(node, tree.Parameter) and _is_bash_expansion(node):
            yield "this form of `${}`", node.source
        elif isinstance(node, tree.Redirect) and isinstance(node.target, tree.Word):
            if node.operator in ("<<<", "&>", "&>>"):
                yield f"`{node.operator}`", node.target.source
        elif isinstance(node, tree.Simple) and node.words:
            yield from _bash_builtin(node)


def _is_bash_expansion(parameter: tree.Parameter) -> bool:
    has_bash_operator = parameter.operator == ":" or parameter.operator.startswith(("/", "^", ","))
    return bool(has_bash_operator or parameter.subscript or parameter.prefix == "!")


def _bash_builtin(command: tree.Simple) -> Iterator[tuple[str, Text]]:
    name = command.words[0].source
    if name.chars in ("source", "declare", "let", "pushd", "shopt", "mapfile", "readarray"):
        yield f"`{name.chars}`", name
