from sbatchlint.analysis.script.syntax import all_nodes
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.core.text import Text
from sbatchlint.job.model import Job
from sbatchlint.shell.reading import tree

# These read the files that they are given, and print what they make of them.
_FILTERS = ("awk", "cat", "cut", "grep", "head", "jq", "sed", "shuf", "sort", "tail", "uniq")
_TAKE_A_PROGRAM_FIRST = ("awk", "grep", "jq", "sed")


@job_rule("command/overwrites-input")
def overwrites_input(job: Job) -> Findings:
    """Bash empties the file before the command reads it, so its content is lost."""
    for node in all_nodes(job):
        commands = node.commands if isinstance(node, tree.Pipeline) else [node]
        reader, writer = commands[0], commands[-1]
        if not isinstance(reader, tree.Simple) or not isinstance(writer, tree.Simple):
            continue
        output, source = _output(writer), _last_input(job, reader)
        if output and source and output.chars == source.chars:
            yield Finding(
                message="bash empties this file before it is read, so its content is lost",
                at=output.span,
                related=[(source.span, "read here")],
                remedy=Remedy("write to another file, and then move that over this one"),
            )


def _output(command: tree.Simple) -> Text | None:
    for redirect in command.redirects:
        if redirect.operator == ">" and isinstance(redirect.target, tree.Word):
            return redirect.target.source
    return None


def _last_input(job: Job, node: tree.Simple) -> Text | None:
    """A filter's last word, as it is written, if that is surely a file and no flag's value."""
    command = job.trace.commands.get(id(node))
    if command is None or command.is_function or command.name not in _FILTERS:
        return None
    operands = [word.chars for word in command.argv[1:] if not word.chars.startswith("-")]
    fewest = 2 if command.name in _TAKE_A_PROGRAM_FIRST else 1
    if len(operands) < fewest or operands[-1].startswith("/dev/"):
        return None
    if command.argv[-2].chars.startswith("--"):  # It may be the value of that flag.
        return None
    is_named_like_a_file = "." in operands[-1] or "/" in operands[-1]
    return node.words[-1].source if is_named_like_a_file else None
