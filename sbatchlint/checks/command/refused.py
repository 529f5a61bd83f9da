import re

from sbatchlint.analysis.script_commands import calls_of
from sbatchlint.checks.kit.finding import Finding, Remedy
from sbatchlint.checks.kit.rule import Findings, job_rule
from sbatchlint.job.model import Job
from sbatchlint.shell.walking.trace import Command


@job_rule("command/refused")
def refused(job: Job) -> Findings:
    """The tool refuses its arguments and does nothing, and the job goes on without its work."""
    for command in calls_of(job, "mv"):
        yield from _recursive_move(command)
    for command in calls_of(job, "gunzip", "gzip"):
        yield from _zip_archive(command)


def _recursive_move(command: Command) -> Findings:
    for word in command.argv[1:]:
        if word.chars == "--":
            return
        if re.fullmatch(r"-[bfinuvT]*[rR][A-Za-z]*|--recursive", word.chars):
            yield Finding(
                message=f"mv refuses `{word.chars}`, and moves nothing",
                at=word.span,
                remedy=Remedy("leave out the `r`: mv always moves a folder whole"),
            )


def _zip_archive(command: Command) -> Findings:
    """With further flags, such as `-c` or `-S`, gzip does read an archive of one file."""
    flags = {word.chars for word in command.argv[1:] if word.chars.startswith("-")}
    unpacks = command.name == "gunzip" or "-d" in flags
    if not unpacks or not flags <= {"-d", "-k", "-v"}:
        return
    for word in command.argv[1:]:
        # The files of a pattern are not known, but the way in which it is written ends alike.
        if word.chars.endswith(".zip") or word.written.chars.endswith("*.zip"):
            yield Finding(
                message=f"{command.name} passes over a file that ends in .zip, and unpacks nothing",
                at=word.span,
                remedy=Remedy("unpack it with unzip"),
            )
