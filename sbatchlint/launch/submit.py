"""sbatch, salloc, and srun outside a job: each is recorded, to be linted as a job of its own."""

from __future__ import annotations

from sbatchlint.launch.model import Submission
from sbatchlint.launch.place import Place
from sbatchlint.shell.interpreter import Shell
from sbatchlint.slurm.getopt import parse_options
from sbatchlint.text import Arg, Kind, Text, hole


def exported_variables(shell: Shell) -> dict[str, Text]:
    """What the script has exported. Symbols of this shell mean nothing in another job."""
    values = ((name, shell.exported(name)) for name in sorted(shell.variables.names()))
    return {
        name: value if value.known is not None else hole(source=value)
        for name, value in values
        if value is not None and name.isidentifier() and name != "PWD" and "SLURM" not in name
    }


def sbatch(place: Place, shell: Shell, argv: list[Arg]) -> Text:
    parsed = parse_options(argv[1:], "sbatch", place.dialect, "command")
    wrap = next((option for option in parsed.given if option.name == "wrap"), None)
    if wrap:
        script = wrap.value
    elif parsed.rest:
        script = place.read(shell, parsed.rest[0].value)
    else:
        script = shell.input
    if script is not None and script.words()[:1] and script.words()[0].has(Kind.UNKNOWN):
        script = None
    environment = exported_variables(shell)
    shell.trace.events.append(
        Submission("sbatch", argv[0], parsed, script, parsed.rest[1:], environment)
    )
    return hole()


def allocate(place: Place, shell: Shell, argv: list[Arg]) -> Text:
    command = argv[0].chars.rpartition("/")[2]
    parsed = parse_options(argv[1:], command, place.dialect, "command")
    inner = parsed.rest
    if command == "srun":
        inner = [argv[0], *inner]
    elif not inner or inner[0].chars != "srun":  # salloc runs anything else on the login node
        inner = []
    shell.trace.events.append(
        Submission(command, argv[0], parsed, None, inner, exported_variables(shell))
    )
    return hole()
