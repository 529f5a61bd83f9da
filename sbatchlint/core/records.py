"""`NamedTuple`, which is written and used like the one in `typing`, and is defined much faster.

The standard one compiles a constructor and every annotation of each class. A run defines about 150
of them, and that took a fifth of its time. Type checkers see the standard one.
"""

from collections import namedtuple
from collections.abc import Iterable
from functools import cache
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]


class _Record(tuple[Any, ...]):
    """The methods that every named tuple has."""

    __slots__ = ()
    _fields: tuple[str, ...]

    @classmethod
    def _make(cls, values: Iterable[Any]) -> "_Record":
        return cls(*values)

    def _replace(self, /, **changes: Any) -> "_Record":
        changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
        if changes:
            raise TypeError(f"{type(self).__name__} has no field {min(changes)!r}")
        return changed

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({values})"

    def __getnewargs__(self) -> tuple[Any, ...]:
        """`pickle` and `copy` pass these to the constructor."""
        return tuple(self)


class _RecordMaker(type):
    """Turns a class statement into a plain subclass of `_Record`."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        if not bases:  # This is `NamedTuple` itself.
            return super().__new__(cls, name, bases, body)
        record: Any = type(name, (_Record,), {**body, "__slots__": ()})
        fields = tuple(record.__annotations__)
        record._fields = fields
        record.__match_args__ = fields  # type: ignore[misc]
        record._field_defaults = {field: body[field] for field in fields if field in body}
        record.__new__ = staticmethod(_constructor(name, fields, record._field_defaults))
        for position, field in enumerate(fields):
            setattr(record, field, _getter(position))
        return record


def _constructor(name: str, fields: tuple[str, ...], defaults: dict[str, Any]) -> FunctionType:
    """Records with as many fields share their code, but for the names of its parameters."""
    if fields[len(fields) - len(defaults) :] != tuple(defaults):
        raise TypeError(f"in {name}, a field without a default follows one that has a default")
    code = _code_for(len(fields)).replace(co_varnames=("_cls", *fields))
    constructor = FunctionType(code, {"new": tuple.__new__}, "__new__", tuple(defaults.values()))
    constructor.__qualname__ = f"{name}.__new__"
    return constructor


@cache
def _code_for(count: int) -> CodeType:
    values = "".join(f"value{position}, " for position in range(count))
    constructor: FunctionType = eval(f"lambda cls, {values}: new(cls, ({values}))")
    return constructor.__code__


_MOST_FIELDS = 40
_Widest = namedtuple("_Widest", [f"at{n}" for n in range(_MOST_FIELDS)])  # type: ignore[misc]


def _getter(position: int) -> object:
    """The standard library's fast attribute for one position. It works on any tuple."""
    return getattr(_Widest, f"at{position}")


if TYPE_CHECKING:
    from typing import NamedTuple
else:
    NamedTuple = _RecordMaker("NamedTuple", (), {})
