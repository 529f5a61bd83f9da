"""The flags that several commands have in common, and what they come to."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from sbatchlint.checks.kit import rulebook
from sbatchlint.cli import complain
from sbatchlint.cluster.loading import built_in_names
from sbatchlint.engine.settings.resolver import Options, Resolver
from sbatchlint.slurm.versions import SUPPORTED

if TYPE_CHECKING:
    from sbatchlint.cli.login_node import StoredJobs

F = TypeVar("F", bound=Callable[..., Any])


class Inputs(NamedTuple):
    """What a command is to read, and with which settings."""

    resolver: Resolver
    stored: "StoredJobs | None" = None  # With `--job`, these take the place of the paths.
    notes: list[str] | None = None  # Only a login node has these, and adds more as it is asked.

    def tell_notes(self) -> None:
        for note in dict.fromkeys(self.notes or ()):
            complain(note)


def complete_rules(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in rulebook.rule_names() if name.startswith(incomplete)]


def complete_profiles(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in built_in_names() if name.startswith(incomplete)]


def listed(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(item for value in values for item in value.split(",") if item.strip())


def _job_ids(ctx: click.Context, param: click.Parameter, ids: tuple[str, ...]) -> tuple[str, ...]:
    """An empty one stays, to be refused: `--job "$ID"` must not lint the working folder."""
    return listed(ctx, param, ids) or ids


def inputs_from(
    paths: tuple[str, ...], here: bool, job: tuple[str, ...], queue: bool = False, **flags: Any
) -> Inputs:
    """With `here`, a stored job is taken to have had this shell's variables and user's rights."""
    options, from_slurm = Options(**flags), "--queue" if queue else job and "--job"
    if not (from_slurm or here):
        return Inputs(Resolver(options))
    if from_slurm and paths:
        raise click.UsageError(f"{from_slurm} reads from Slurm, so it does not go with a PATH")
    if from_slurm and options.sbatch_args:
        raise click.UsageError(
            f"{from_slurm} takes the options that Slurm has, so not --sbatch-args"
        )
    from sbatchlint.cli.login_node import StoredJobs
    from sbatchlint.engine.login_node import LoginNodeResolver
    from sbatchlint.host.node import LoginNode, working_folder

    node = LoginNode(working_folder(), knows_environment=here)
    stored = StoredJobs(options, node, job) if from_slurm else None
    return Inputs(LoginNodeResolver(options, node), stored, node.notes)


def format_option(formats: Sequence[str], *aliases: str) -> Callable[[F], F]:
    names, choice = ("--format", *aliases, "output"), click.Choice(formats)
    return click.option(*names, type=choice, default="text", help="The output format.")


def job_options(command: F) -> F:
    """Those of `check` and `plan`, for `inputs_from`."""
    flags = (
        click.option(
            "--profile",
            metavar="NAME|FILE",
            shell_complete=complete_profiles,
            help="The cluster: a built-in profile, a file, or `none`.",
        ),
        click.option(
            "--slurm-version",
            metavar="VERSION",
            help=f"The cluster's Slurm release, {SUPPORTED[0]} to {SUPPORTED[-1]}.",
        ),
        click.option(
            "--sbatch-args",
            default="",
            metavar="ARGS",
            help="Options given at submission, such as '-N4 --gres=gpu:8'.",
        ),
        click.option(
            "--config", type=click.Path(), help="Use this configuration file for every script."
        ),
        click.option("--isolated", is_flag=True, help="Read no configuration file."),
        click.option(
            "--here",
            is_flag=True,
            help="On a login node: check against its files, modules, environments and Slurm.",
        ),
        click.option(
            "--job",
            metavar="ID",
            multiple=True,
            callback=_job_ids,
            help="Take jobs that were submitted from Slurm, with their options and folders.",
        ),
    )
    for flag in reversed(flags):
        command = flag(command)
    return command
