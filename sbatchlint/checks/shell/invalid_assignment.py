import re

from sbatchlint.checks.kit import needs
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings
from sbatchlint.checks.kit.scripts import script_rule
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import Command


@script_rule(
    "shell/invalid-assignment",
    needs=[needs.WHOLE_SCRIPT, needs.NO_TEMPLATE],
    explained_by=["shell/syntax-error", "shell/broken-continuation"],
)
def invalid_assignment(job: Job) -> Findings:
    """Bash sees no assignment in the line, so the variable does not get its value."""
    for command in job.trace.commands.values():
        if found := _fault(command):
            reason, remedy = found
            yield Finding(
                message=f"this assigns nothing, since {reason}",
                at=command.node.words[0].source.span,
                remedy=Remedy(remedy),
            )


def _fault(command: Command) -> tuple[str, str] | None:
    """Why the command is no assignment, and how to make it one."""
    first, *others = (word.source.chars for word in command.node.words)
    if first == "set" and len(others) == 1 and (match := re.match(r"([A-Za-z_]\w*)=", others[0])):
        return "in bash, `set` only replaces the script's arguments", f"write {match[1]}=value"
    if _is_the_setenv_of_csh(command):
        return "bash has no `setenv`", f"write export {others[0]}=value"
    if first == "export" and others:
        first = others[0]
    elif match := re.match(r"\$\{?([A-Za-z_]\w*)\}?=(?!=)", first):
        return "bash runs a word that starts with `$` as a command", f"write {match[1]}=value"
    if match := re.match(r"([A-Za-z_]\w*(?:-\w+)+)=(?!=)", first):
        return "a variable's name cannot hold a `-`", f"write {match[1].replace('-', '_')}=value"
    return None


def _is_the_setenv_of_csh(command: Command) -> bool:
    """Some sites define it for bash, and a script for both shells tests which one it is in."""
    may_exist = command.is_function or command.after_unread_code or not command.certain
    return command.name == "setenv" and len(command.node.words) > 1 and not may_exist
