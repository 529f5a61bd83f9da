"""The scalars of a YAML (or JSON) file, each as the text in which it is written."""

from typing import NamedTuple

from sbatchlint.core import limits
from sbatchlint.core.source import readable
from sbatchlint.core.text import Text, hole


class Scalar(NamedTuple):
    value: Text
    entry: Text  # from its key on


def read_scalars(text: Text) -> dict[str, Scalar] | None:
    """By dotted path, outside lists. None if the text is not YAML."""
    import yaml

    scalars: dict[str, Scalar] = {}
    path: list[tuple[str, int] | None] = []  # each open mapping's current key, and where it starts
    lists = 0
    try:
        # Events, not objects: nothing is constructed, and an alias is not expanded.
        for event in yaml.parse(readable(text.chars), Loader=yaml.SafeLoader):
            if len(path) + lists > limits.NESTING:
                return None
            if isinstance(event, yaml.SequenceStartEvent) or (
                lists and isinstance(event, yaml.MappingStartEvent)
            ):
                lists += 1
            elif lists:
                lists -= isinstance(event, yaml.CollectionEndEvent)
                if not lists and path:
                    path[-1] = None
            elif isinstance(event, yaml.MappingStartEvent):
                path.append(None)
            elif isinstance(event, yaml.MappingEndEvent):
                path.pop()
                if path:
                    path[-1] = None
            elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent) and path:
                assert event.start_mark and event.end_mark
                start, end = event.start_mark.index, event.end_mark.index
                if (key := path[-1]) is None:
                    path[-1] = getattr(event, "value", ""), start
                    continue
                quoted = getattr(event, "style", None) in ("'", '"')
                value = text[start + quoted : end - quoted]
                value = value if isinstance(event, yaml.ScalarEvent) else hole(source=value)
                scalars[".".join(key[0] for key in path if key)] = Scalar(value, text[key[1] : end])
                path[-1] = None
    except yaml.YAMLError:
        return None
    return scalars
