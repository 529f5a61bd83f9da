"""Our `NamedTuple` against the standard one."""

import copy
import inspect
import pickle
import typing

import pytest

from sbatchlint.core import records


class Ours(records.NamedTuple):
    """A place."""

    line: int
    column: "int" = 1
    count: int = 0  # It hides a method of tuples.

    @property
    def is_first(self):
        return self.line == 1


class Standard(typing.NamedTuple):
    """A place."""

    line: int
    column: "int" = 1
    count: int = 0

    @property
    def is_first(self):
        return self.line == 1


def matched(kind):
    match kind(3, 4):
        case kind(line, column, count=0):
            return line, column


USES = {
    "defaults": lambda kind: kind(3),
    "keywords": lambda kind: kind(count=5, line=3),
    "fields": lambda kind: (kind(3, 4).line, kind(3, 4).column, kind(3, 4).count),
    "property": lambda kind: kind(1).is_first,
    "hash": lambda kind: hash(kind(3)),
    "replace": lambda kind: kind(3)._replace(count=2).count,
    "make": lambda kind: kind._make([1, 2, 3]).column,
    "dictionary": lambda kind: kind(3)._asdict(),
    "description": lambda kind: (kind._fields, kind._field_defaults, kind.__doc__, type(kind)),
    "signature": lambda kind: list(inspect.signature(kind).parameters),
    "repr": lambda kind: repr(kind(3)).removeprefix(kind.__name__),
    "pickle": lambda kind: pickle.loads(pickle.dumps(kind(3, 4))).column,
    "copy": lambda kind: copy.deepcopy(kind(3, 4)).column,
    "match": matched,
}
MISUSES = {
    "too few": lambda kind: kind(),
    "too many": lambda kind: kind(1, 2, 3, 4),
    "unknown keyword": lambda kind: kind(1, row=2),
    "unknown change": lambda kind: kind(1)._replace(row=2),
    "assignment": lambda kind: setattr(kind(1), "line", 2),
    "new attribute": lambda kind: setattr(kind(1), "row", 2),
}


@pytest.mark.parametrize("use", USES)
def test_it_behaves_like_the_standard_one(use):
    assert USES[use](Ours) == USES[use](Standard) is not None


@pytest.mark.parametrize("kind", [Ours, Standard])
@pytest.mark.parametrize("misuse", MISUSES)
def test_it_refuses_what_the_standard_one_refuses(misuse, kind):
    with pytest.raises((TypeError, ValueError, AttributeError)):
        MISUSES[misuse](kind)


def test_defaults_come_last():
    with pytest.raises(TypeError, match="without a default"):

        class Wrong(records.NamedTuple):
            line: int = 1
            column: int
