"""Describes the public Python names. record.py runs it with the Python of a release."""

import dataclasses
import enum
import inspect
import json

import sbatchlint

REQUIRED = "required"


def parameters(function):
    """In order, each with its kind and its default."""
    return [
        [one.name, one.kind.name, REQUIRED if one.default is one.empty else repr(one.default)]
        for one in inspect.signature(function).parameters.values()
    ]


def describe(thing):
    if isinstance(thing, enum.EnumMeta):
        members = [f"{member.name}={member.value}" for member in thing]
        return {"parameters": [], "members": members, "bases": bases(thing)}
    if dataclasses.is_dataclass(thing):
        members = [field.name for field in dataclasses.fields(thing)]
        return {"parameters": parameters(thing), "members": members, "bases": bases(thing)}
    if inspect.isfunction(thing):
        return {"parameters": parameters(thing), "members": [], "bases": []}
    kind = thing if inspect.isclass(thing) else type(thing)
    return {"parameters": [], "members": [], "bases": bases(kind)}


def bases(kind):
    return [base.__name__ for base in kind.__mro__ if base.__module__ == "builtins"]


if __name__ == "__main__":
    print(json.dumps({name: describe(getattr(sbatchlint, name)) for name in sbatchlint.__all__}))
