"""What a command is to read, and with which settings."""

from typing import NamedTuple

from sbatchlint.cli import complain
from sbatchlint.engine.runner import Target
from sbatchlint.engine.settings.resolver import Resolver


class Inputs(NamedTuple):
    """What the flags of `job_options` and `node_options` come to."""

    resolver: Resolver
    targets: list[Target]  # With `--job`, this has the script that takes the place of the paths.
    notes: list[str] | None = None  # A login node adds to these as it is asked.

    @property
    def is_on_a_node(self) -> bool:
        return self.notes is not None

    def tell_notes(self) -> None:
        for note in dict.fromkeys(self.notes or ()):
            complain(note)
