"""What a model server's command line and configuration file set."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sbatchlint.core.text import EMPTY, HOLE, Arg, Text
from sbatchlint.core.yaml_values import read_scalars
from sbatchlint.launch.flags import FlagValue
from sbatchlint.launch.servers.server import Server, ServerRole

ReadFile = Callable[[Text], Text | None]
REPLICA_SIZES = (ServerRole.TENSOR_SIZE, ServerRole.PIPELINE_SIZE, ServerRole.CONTEXT_SIZE)


@dataclass
class ServerSettings:
    given: dict[ServerRole, FlagValue] = field(
        default_factory=dict
    )  # The last flag of a role wins.
    is_complete: bool = True  # No unknown flag, word or file may set anything else.


def read_settings(server: Server, words: list[Arg], read_file: ReadFile) -> ServerSettings:
    """Both servers put the file's settings before the line's, so that the line wins."""
    line = _with_line(ServerSettings(), server, words)
    file = line.given.get(ServerRole.CONFIG)
    if file is None:
        return line
    # Some releases look for the exact word `--config`, and so pass over `--config=FILE`.
    content = read_file(file.value) if file.words[0].chars == "--config" else None
    return _with_line(_from_file(server, content), server, words)


def _from_file(server: Server, content: Text | None) -> ServerSettings:
    scalars = read_scalars(content) if content else None
    settings = ServerSettings(is_complete=scalars is not None)
    for key, scalar in (scalars or {}).items():
        flag = server.find(f"--{key}")
        if flag is None:
            settings.is_complete = False
        elif scalar.value.chars.lower() not in ("false", "no", "off"):
            entry = Arg(scalar.entry, scalar.entry)
            settings.given[flag.role] = FlagValue(key, scalar.value, (entry,))
    return settings


def _with_line(settings: ServerSettings, server: Server, words: list[Arg]) -> ServerSettings:
    words = [word for word in words if not word.vanishes]
    position = 0
    while position < len(words):
        word, following = words[position], words[position + 1 : position + 2]
        if _may_be_any_flag(word):
            _forget_sizes(settings)
        elif _is_a_flag(word):
            position += _read_flag(settings, server, word, following)
        position += 1
    return settings


def _is_a_flag(word: Arg) -> bool:
    """A negative number is a value."""
    return word.chars.startswith("-") and not word.chars[1:2].isdigit()


def _may_be_any_flag(word: Arg) -> bool:
    has_unknown_name = word.chars.startswith("-") and HOLE in word.chars.partition("=")[0]
    return has_unknown_name or set(word.chars) == {HOLE}


def _forget_sizes(settings: ServerSettings) -> None:
    """An unknown word may give any size again."""
    settings.is_complete = False
    for role in REPLICA_SIZES:
        settings.given.pop(role, None)


def _read_flag(settings: ServerSettings, server: Server, word: Arg, following: list[Arg]) -> int:
    """Note what a flag sets, and return how many of the following words are its value."""
    name, attached = _name_and_value(server, word)
    flag = server.find(name)
    if flag is None:
        settings.is_complete = False
    may_take_a_value = flag is None or flag.takes_a_value
    may_take_the_next_word = may_take_a_value and attached is None
    next_is_a_value = following and not _is_a_flag(following[0])
    values = following if may_take_the_next_word and next_is_a_value else []
    if flag:
        value = values[0].value if values else attached or EMPTY
        settings.given[flag.role] = FlagValue(name, value, (word, *values))
    return len(values)


def _name_and_value(server: Server, word: Arg) -> tuple[str, Text | None]:
    """A value may follow an equals sign, or a single letter, as in `-n2` and `-O3`."""
    name, equals, _ = word.chars.partition("=")
    if equals:
        return name, word.value[len(name) + 1 :]
    if name[:2] in server.table and name[2:].isdigit():
        return name[:2], word.value[2:]
    return name, None
