"""The command line. Each command is a module here, imported only when it is called."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

# Loading makes many objects and no garbage, and so does most of a run. This comes before the
# imports, since they would set off the collector again and again.
gc.set_threshold(100_000)

import click  # noqa: E402

from sbatchlint.core.errors import SbatchlintError  # noqa: E402
from sbatchlint.core.version import __version__  # noqa: E402
from sbatchlint.report.terminal import printable  # noqa: E402

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_COMMANDS = ("check", "plan", "explain", "rules", "profile", "server")
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports those signals


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"sbatchlint.cli.{cmd_name}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that does not start with a command's name is for `check`."""
        named = bool(args) and args[0] in (*_COMMANDS, "-h", "--help", "--version", "-V")
        completing = ctx.resilient_parsing and not args
        return super().parse_args(ctx, args if named or completing else ["check", *args])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        check = self.get_command(ctx, "check")
        if incomplete.startswith("-") and check:
            return check.shell_complete(click.Context(check, parent=ctx), incomplete)
        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, type="file")]

    def invoke(self, ctx: click.Context) -> object:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except SbatchlintError as error:
            complain(str(error))
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python complains again as it exits
            if isinstance(error, BrokenPipeError):
                ctx.exit(_PIPE_CLOSED)
            complain(f"{error.filename or 'the output'}: {str(error.strerror).lower()}")
            ctx.exit(2)


def complain(message: str) -> None:
    print(f"sbatchlint: {printable(message)}", file=sys.stderr)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "--version", "-V", message="sbatchlint %(version)s")
def cli() -> None:
    """Work out what a Slurm job script will do, and say what is wrong with it.

    `sbatchlint [OPTIONS] [PATH]...` is short for `sbatchlint check`; see `sbatchlint check --help`.

    `sbatchlint --submit SBATCH-ARGUMENTS...` checks a job on this cluster, and then submits it.
    """


def _position_of_submit(words: list[str]) -> int | None:
    """What follows `--submit` is for sbatch, so click must not see it."""
    if "--submit" not in words or (words[0] in _COMMANDS and words[0] != "check"):
        return None
    position = words.index("--submit")
    return None if {"--", "-h", "--help"}.intersection(words[:position]) else position


def main() -> None:
    if sys.stdout is None:
        complain("the output: standard output is closed")
        sys.exit(2)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if (position := _position_of_submit(sys.argv[1:])) is not None:
        from sbatchlint.cli.submit import submit

        flags = sys.argv[1 : position + 1]
        submit(flags[1:] if flags[:1] == ["check"] else flags, sys.argv[position + 2 :])
    try:
        cli(prog_name="sbatchlint")
    finally:
        gc.freeze()  # or Python's exit walks them all once more
