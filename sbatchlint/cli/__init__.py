"""The command line.

Until `main` has cleaned `sys.path`, an import could find a file of the user's project. So the top
of this file imports only what Python has loaded already, or has built in.
"""

import gc
import io
import sys

from sbatchlint.cli.isolation import without_projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

COMMANDS = ("check", "plan", "explain", "rules", "profile", "server")


def main() -> None:
    if not getattr(sys, "frozen", False):  # The archive's path holds nothing but the archive.
        sys.path[:] = without_projects(sys.path)
    # Loading makes many objects and no garbage, and so does most of a run. This comes before the
    # imports, since they would set off the collector again and again.
    gc.set_threshold(100_000)
    try:
        _run(sys.argv[1:])
    except KeyboardInterrupt:
        die_of_ctrl_c()
    finally:
        gc.freeze()  # Otherwise Python's exit walks all of those objects once more.


def _run(words: list[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if (position := _position_of_submit(words)) is not None:
        _let_ctrl_c_kill_at_once()
        # This imports none of our dependencies, so that a broken one cannot cost the job.
        from sbatchlint.cli.submit import submit

        flags = words[:position]
        submit(flags[1:] if flags[:1] == ["check"] else flags, words[position + 1 :])
    if sys.stdout is None:
        complain("the output: standard output is closed")
        sys.exit(2)
    from sbatchlint.cli.group import cli

    cli(prog_name="sbatchlint")


def _position_of_submit(words: list[str]) -> int | None:
    """What follows `--submit` is for sbatch, so click must not see it."""
    if "--submit" not in words or (words[0] in COMMANDS and words[0] != "check"):
        return None
    position = words.index("--submit")
    return None if {"--", "-h", "--help"}.intersection(words[:position]) else position


def _let_ctrl_c_kill_at_once() -> None:
    """Python drops a KeyboardInterrupt in a finalizer or just before exec, and would submit."""
    import signal

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def die_of_ctrl_c() -> "NoReturn":
    """A shell shows this as 130 and leaves its loop. After `exit 130` it would go on."""
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.raise_signal(signal.SIGINT)
    sys.exit(128 + signal.SIGINT)  # The first process of a container survives that signal.


def complain(message: str) -> None:
    from sbatchlint.core.secrets import without_quoted_secrets
    from sbatchlint.report.terminal import printable

    print(f"sbatchlint: {printable(without_quoted_secrets(message))}", file=sys.stderr)
