"""The jobs that a file holds: itself, or those inside it, and those that they submit."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from sbatchlint.checkout.files import Files
from sbatchlint.cluster.profile import Profile
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.source import Source, Sources
from sbatchlint.core.text import EMPTY, Arg, Text, computed
from sbatchlint.job.build import build_job
from sbatchlint.job.embedded import holders
from sbatchlint.job.embedded.hydra_config import launcher_settings
from sbatchlint.job.model import FIRST_READING, Context, Job, Scenario
from sbatchlint.job.submitted import with_submitted
from sbatchlint.job.text.damage import Repaired, repair
from sbatchlint.job.text.notes import is_notes, is_of_another_language
from sbatchlint.launch.events import Submission, Submitter
from sbatchlint.launch.wrappers.shells import SHELL_SHEBANG
from sbatchlint.shell.reading.sharing import SharedStatements
from sbatchlint.shell.walking.variables import UNKNOWN_ITEMS
from sbatchlint.slurm.getopt import Dialect, Origin, parse_options

if TYPE_CHECKING:
    from sbatchlint.host.node import LoginNode

JOB_SUFFIXES = (".sbatch", ".slurm", ".slrm")
SHELL_SUFFIXES = (".sh", ".bash")
YAML_SUFFIXES = (".yaml", ".yml")
_PROSE_SUFFIXES = tuple(
    ".txt .tex .html .org .adoc .rmd .ipynb .out .log .err .patch .diff".split()
)
_DIRECTIVE = r"(?mi)^[\ufeff \t]*#*[ \t]*(?:SBATCH|PBS)\s+[-\u2010-\u2015]|^#SBATCH"
_SUBMITS = r"\b(?:sbatch|salloc|srun|submitit_slurm)\b"


class JobSettings(NamedTuple):
    """The part of a file's settings that decides what its jobs are."""

    dialect: Dialect
    profile: "Profile | None"
    sbatch_args: tuple[str, ...]
    statements: SharedStatements
    scenario: Scenario = FIRST_READING
    node: "LoginNode | None" = None


def holds_jobs(path: str, chars: str) -> bool:
    """Whether a file that nobody named is worth linting. A manual is linted only when named."""
    return holders.writes_jobs(path, chars) or _is_script_with_jobs(path, chars)


def _is_script_with_jobs(path: str, chars: str) -> bool:
    chars = chars.replace("\r", "\n")  # Wrong line ends must not hide a job.
    name, start = path.lower(), chars.lstrip("\ufeff \t\n")
    if name.endswith(JOB_SUFFIXES):
        return not name.rpartition("/")[2].startswith(("dockerfile", "containerfile"))
    if name.endswith(YAML_SUFFIXES):
        return "submitit" in chars
    if holders.is_manual(name) or (name.endswith(_PROSE_SUFFIXES) and not start.startswith("#!")):
        return False
    if name.endswith(SHELL_SUFFIXES) or re.match(SHELL_SHEBANG, start):
        # The plain test spares most jobs the pattern.
        has_a_directive = "\n#SBATCH" in chars or re.search(_DIRECTIVE, chars)
        return bool(has_a_directive or re.search(_SUBMITS, chars))
    header = re.match(r"(?:\s*(?:#|\{[%{#]|<%|!#).*)*", start)
    return bool(header and re.search(r"(?m)^#(?:SBATCH|PBS)", header[0]))


def scripts_in(
    source: Source, sources: Sources, settings: JobSettings, is_stdin: bool
) -> list[Job]:
    """The jobs, and also the scripts that run outside Slurm and may submit them."""
    path, name = source.path, source.path.lower()
    beside = not is_stdin and not holders.is_manual(name)  # a manual's files are examples
    files = Files(sources, path if beside else None)
    context = Context(
        files, settings.dialect, settings.profile, [], settings.statements, settings.scenario
    )
    jobs: list[Job] = []
    if settings.node and settings.node.submitted:
        jobs.append(_script(source, _on_the_node(context, settings.node, path), settings))
    elif holders.is_manual(name):
        jobs += holders.jobs_in_manual(source, context)
    elif holders.writes_jobs(path, source.chars) and not _is_script_with_jobs(path, source.chars):
        # The program decides where its scripts run, so no file beside it is theirs for sure.
        jobs += holders.jobs_in_python(source, context._replace(files=Files(sources, None)))
    elif name.endswith(YAML_SUFFIXES):
        if sweep := launcher_settings(source.text, path):
            jobs.append(build_job(Repaired(EMPTY, []), context, sweep))
    elif is_stdin or holds_jobs(path, source.chars) or settings.sbatch_args:
        if settings.node:
            context = _on_the_node(context, settings.node, path)
        script = _script(source, context, settings)
        is_no_script = is_of_another_language if name.endswith(JOB_SUFFIXES) else is_notes
        if not is_no_script(script):
            jobs.append(script)
    return with_submitted(jobs)


def _on_the_node(context: Context, node: "LoginNode", path: str) -> Context:
    from sbatchlint.host.files import LoginNodeFiles

    script = path if os.path.isfile(path) else None
    return context._replace(
        files=LoginNodeFiles(context.files.sources, script, node.disk), node=node
    )


def _script(source: Source, context: Context, settings: JobSettings) -> Job:
    script = repair(source.text, source.path)
    submission = None
    if settings.sbatch_args or (settings.node and settings.node.submitted):
        submission = _command_line(context.files.sources, settings, script.text)
    is_job = bool(submission) or source.path.lower().endswith(JOB_SUFFIXES)
    return build_job(script, context, submission, is_job=is_job)


def _command_line(sources: Sources, settings: JobSettings, script: Text) -> Submission:
    text = sources.add("<sbatch-args>", " ".join(settings.sbatch_args)).text
    words, position = [], 0
    for argument in settings.sbatch_args:
        word = text[position : position + len(argument)]
        words.append(Arg(word, word))
        position += len(argument) + 1
    parsed = parse_options(words, "sbatch", settings.dialect, Origin.COMMAND)
    if parsed.rest:
        raise SbatchlintError(f"--sbatch-args: {parsed.rest[0].chars!r} belongs to no option")
    arguments = list(UNKNOWN_ITEMS)
    submitted = settings.node.submitted if settings.node else None
    if submitted and submitted.arguments is not None:
        arguments = [Arg(value, value) for value in map(computed, submitted.arguments)]
    first = words[0] if words else Arg(script.first_line(), script.first_line())
    return Submission(Submitter.SBATCH, first, parsed, script, arguments, {})
