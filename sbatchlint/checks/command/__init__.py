"""command/: a command line that cannot do what it was written for."""

from sbatchlint.analysis.script_commands import calls, calls_of
from sbatchlint.checks.kit.signs import Sign
from sbatchlint.job.model import Job
from sbatchlint.launch.events import Launch
from sbatchlint.launch.file_use import FileUse
from sbatchlint.project.needs import Role
from sbatchlint.shell.reading.tree import Word
from sbatchlint.shell.walking.trace import Command, Redirection

# Each of these takes a subcommand or a file first, which is never its own name.
NEVER_DOUBLED = ("bash", "cd", "conda", "module", "sbatch", "source")
# These read the files that they are given, and print what they make of them.
FILTERS = ("awk", "cat", "cut", "grep", "head", "jq", "sed", "shuf", "sort", "tail", "uniq")
# These start a line that only a shell can make use of.
SHELL_WORDS = frozenset({"cd", "conda", "deactivate", "echo", "export", "module"})


def _may_double_a_word(job: Job) -> bool:
    for command in calls_of(job, *NEVER_DOUBLED):
        if any(word.chars == command.name for word in command.argv[1:3]):
            return True
    return any(use.written.chars.startswith("python") for use in job.events(FileUse))


def _has_inline_python(job: Job) -> bool:
    return any(launch.program.inline_code for launch in job.events(Launch))


def _has_an_unfound_module(job: Job) -> bool:
    return any(use.role is Role.MODULE and not use.program for use in job.events(FileUse))


def _has_a_percent_sign(job: Job) -> bool:
    paths = [redirection.path for redirection in job.events(Redirection)]
    arguments = [word for launch in job.launches for word in launch.program.argv]
    return any("%" in word.chars for word in paths + arguments)


def _may_call_a_monitor(job: Job) -> bool:
    return any(command.argv[1:] for command in calls_of(job, "tail", "watch", "nvidia-smi"))


def _calls_a_strict_tool(job: Job) -> bool:
    commands = calls_of(job, "mv", "gunzip", "gzip", "pip", "pip3", "wait")
    if any(command.argv[1:] for command in commands) or any(map(_is_a_bare_cp, job.events(Launch))):
        return True
    return any(map(_may_be_refused_by_conda, calls_of(job, "conda")))


def _is_a_bare_cp(launch: Launch) -> bool:
    return launch.name == "cp" and not any(word.chars.startswith("-") for word in launch.argv)


def _may_be_refused_by_conda(command: Command) -> bool:
    words = [word.chars for word in command.argv[1:]]
    return "env" in words or len(words) > 2


def _has_a_command_as_an_argument(job: Job) -> bool:
    lines = [launch.program.argv for launch in job.launches]
    lines += [command.argv for command in calls_of(job, "echo", "printf")]
    return any(word.chars in SHELL_WORDS for words in lines for word in words[1:])


def _may_write_to_its_input(job: Job) -> bool:
    outputs = {redirection.path.chars for redirection in job.events(Redirection)}
    commands = calls_of(job, *FILTERS) if outputs else []
    return any(word.chars in outputs for command in commands for word in command.argv)


def _has_a_word_after_its_output(job: Job) -> bool:
    for command in calls(job):
        targets = (one.target for one in command.node.redirects if isinstance(one.target, Word))
        ends = {target.source.span.end for target in targets if target.source.span}
        last_word = command.node.words[-1].source.span if ends else None
        if last_word and last_word.start - 1 in ends:
            return True
    return False


SIGNS: dict[str, Sign] = {
    "broken-python": _has_inline_python,
    "doubled-word": _may_double_a_word,
    "file-as-module": _has_an_unfound_module,
    "log-pattern": _has_a_percent_sign,
    "never-returns": _may_call_a_monitor,
    "overwrites-input": _may_write_to_its_input,
    "refused": _calls_a_strict_tool,
    "split-path": _has_a_word_after_its_output,
    "swallowed-line": _has_a_command_as_an_argument,
}
