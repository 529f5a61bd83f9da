"""sbatch, salloc, and srun outside a job: each is recorded, to be linted as a job of its own."""

from sbatchlint.core.text import Arg, Kind, Note, Text, computed, hole
from sbatchlint.launch.events import Submission, Submitter
from sbatchlint.launch.world import JobWorld, exported
from sbatchlint.shell.walking.interpreter import Shell
from sbatchlint.slurm.getopt import Origin, Parsed, parse_options

_REPLY = "Submitted batch job"


def _submit(shell: Shell, word: Arg, options: Parsed, script: Text | None, argv: list[Arg]) -> None:
    # The job gets what the script has exported, but symbols of this shell mean nothing there.
    environment = {
        name: value if value.known is not None else hole(source=value)
        for name, value in sorted(exported(shell).items())
        if name != "PWD" and "SLURM" not in name
    }
    submitter, folder = Submitter(word.chars.rpartition("/")[2]), shell.value("PWD")
    shell.trace.events.append(
        Submission(submitter, word, options, script, argv, environment, folder, shell.certain)
    )


def sbatch(world: JobWorld, shell: Shell, argv: list[Arg]) -> Text:
    parsed = parse_options(argv[1:], "sbatch", world.dialect, Origin.COMMAND)
    wrap = next((option for option in parsed.given if option.name == "wrap"), None)
    if wrap:
        script = wrap.value
    elif parsed.rest:
        script = world.read(shell, parsed.rest[0].value)
    else:
        script = shell.input
    if script is not None and script.first_word().has(Kind.UNKNOWN):
        script = None
    _submit(shell, argv[0], parsed, script, parsed.rest[1:])
    if _may_print_only_the_id(parsed, script):
        return hole()
    return hole(source=computed(_REPLY, argv[0].written))


def is_reply_of_sbatch(note: Note) -> bool:
    """Whether a hole is the whole sentence that sbatch prints. Its source then points at sbatch."""
    return note.source is not None and note.source.chars == _REPLY


def _may_print_only_the_id(parsed: Parsed, script: Text | None) -> bool:
    if any(option.name == "parsable" for option in parsed.given):
        return True
    may_hide_options = bool(parsed.rest) and parsed.rest[0].may_split and len(parsed.rest) > 1
    return parsed.open or may_hide_options or (script is not None and "--parsable" in script.chars)


def allocate(world: JobWorld, shell: Shell, argv: list[Arg]) -> Text:
    command = argv[0].chars.rpartition("/")[2]
    parsed = parse_options(argv[1:], command, world.dialect, Origin.COMMAND)
    inner = parsed.rest
    if command == "srun":
        inner = [argv[0], *inner]
    elif not inner or inner[0].chars != "srun":
        inner = []  # salloc runs anything else on the login node.
    _submit(shell, argv[0], parsed, None, inner)
    return hole()
