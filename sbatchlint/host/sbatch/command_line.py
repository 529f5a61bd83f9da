"""sbatch's command line, taken apart into its options, its script and the script's arguments."""

from collections.abc import Sequence
from typing import NamedTuple

from sbatchlint.core.text import Arg, computed
from sbatchlint.slurm.getopt import Dialect, Origin, parse_options

_ONLY_INFORM = ("help", "usage", "version", "autocomplete")


class SbatchCommandLine(NamedTuple):
    options: list[str]  # These are its words before the script, without `--wrap`.
    names: set[str]  # These are the long names of the options.
    wrapped: str | None
    chdir: str | None
    exported: str | None
    name: str | None  # of the job
    script: str | None  # With neither this nor `wrapped`, the script is on standard input.
    arguments: list[str]
    has_mistakes: bool

    @property
    def submits_nothing(self) -> bool:
        return not self.names.isdisjoint(_ONLY_INFORM)

    @property
    def is_heterogeneous(self) -> bool:
        return self.script == ":"

    @property
    def wrapped_script(self) -> str | None:
        """The script that sbatch makes for `--wrap`, without the remark that it adds."""
        return None if self.wrapped is None else f"#!/bin/sh\n{self.wrapped}\n"


def read_command_line(words: Sequence[str]) -> SbatchCommandLine:
    args = [Arg(text, text) for text in map(computed, words)]
    parsed = parse_options(args, "sbatch", Dialect(), Origin.COMMAND)
    wraps = [option for option in parsed.given if option.name == "wrap"]
    of_wrap = {id(word) for option in wraps for word in option.words}
    leading = args[: len(args) - len(parsed.rest)]
    rest = [word.chars for word in parsed.rest]
    values = {option.name: option.chars for option in parsed.given}
    return SbatchCommandLine(
        options=[word.chars for word in leading if id(word) not in of_wrap and word.chars != "--"],
        names={option.name for option in parsed.given},
        wrapped=wraps[-1].chars if wraps else None,
        chdir=values.get("chdir"),
        exported=values.get("export"),
        name=values.get("job-name"),
        script=rest[0] if rest else None,
        arguments=rest[1:],
        has_mistakes=bool(parsed.mistakes),
    )
