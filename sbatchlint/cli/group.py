"""The commands as click sees them. Each is a module here, imported only when it is called."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click

from sbatchlint.cli import COMMANDS, complain, die_of_ctrl_c
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.version import __version__

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_PIPE_CLOSED = 141  # This is how a shell reports SIGPIPE.


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"sbatchlint.cli.{cmd_name}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that does not start with a command's name is for `check`."""
        named = bool(args) and args[0] in (*COMMANDS, "-h", "--help", "--version", "-V")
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
            die_of_ctrl_c()  # Otherwise click would make an exit code of it.
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python complains again as it exits
            if isinstance(error, BrokenPipeError):
                ctx.exit(_PIPE_CLOSED)
            complain(f"{error.filename or 'the output'}: {str(error.strerror).lower()}")
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "--version", "-V", message="sbatchlint %(version)s")
def cli() -> None:
    """Work out what a Slurm job script will do, and say what is wrong with it.

    `sbatchlint [OPTIONS] [PATH]...` is short for `sbatchlint check`; see `sbatchlint check --help`.

    `sbatchlint --submit SBATCH-ARGUMENTS...` checks a job on this cluster, and then submits it.
    """
