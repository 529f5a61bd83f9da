"""Reads TOML strictly: a wrong key or value is an error that names it."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.secrets import without_quoted_secrets
from sbatchlint.core.spelling import did_you_mean

T = TypeVar("T")
_KINDS = {str: "text in quotes", int: "a whole number", bool: "true or false", dict: "a table"}
_UNQUOTED: dict[type, str] = {int: "[0-9]+", bool: "true|false"}


def parse_toml(chars: str, path: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        return tomllib.loads(chars)
    except (ValueError, RecursionError) as error:
        curly = any(quote in chars for quote in "\u201c\u201d\u2018\u2019\u00a0")
        hint = " (it holds typographic quotes or spaces)" if curly else ""
        raise SbatchlintError(f"{path}: not valid TOML{hint}: {error}") from error


class Table:
    """`where` starts each error message. `keys` are the valid ones; None allows any."""

    def __init__(self, data: dict[str, Any], where: str, keys: Collection[str] | None) -> None:
        self.data = data
        self.where = where
        for key in data:
            if keys is not None and key not in keys:
                hint = did_you_mean(key, keys) or f"; the keys are {', '.join(keys)}"
                raise SbatchlintError(f"{where}: unknown key {key!r}{hint}")

    def error(self, key: str, problem: str) -> SbatchlintError:
        return SbatchlintError(f"{self.where}: {key}: {without_quoted_secrets(problem)}")

    def get(self, key: str, kind: type[T]) -> T | None:
        value = self.data.get(key)
        if value is not None and type(value) is not kind:
            is_quoted = isinstance(value, str) and re.fullmatch(_UNQUOTED.get(kind, "(?!)"), value)
            advice = "; remove the quotes" if is_quoted else ""
            raise self.error(key, f"must be {_KINDS[kind]}, not {value!r}{advice}")
        if type(value) is int and value < 0:
            raise self.error(key, "must not be negative")
        return value

    def required(self, key: str) -> str:
        if not (value := self.get(key, str)):
            raise self.error(key, "is missing")
        return value

    def parsed(self, key: str, parse: Callable[[str], T]) -> T | None:
        """Text or a number, through a parser that raises ValueError or SbatchlintError."""
        value = self.data.get(key)
        if value is None:
            return None
        if type(value) not in (str, int):
            raise self.error(key, f"must be text in quotes, not {value!r}")
        return self.through(key, parse, str(value))

    def through(self, key: str, parse: Callable[[str], T], value: str) -> T:
        try:
            return parse(value)
        except ValueError as error:
            raise self.error(key, f"{value!r} is not valid: {error}") from error
        except SbatchlintError as error:
            raise self.error(key, str(error)) from error

    def strings(self, key: str, check: Callable[[str], str] = str) -> tuple[str, ...]:
        value = self.data.get(key, [])
        values = [value] if isinstance(value, str) else value
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            raise self.error(key, f"must be a list of texts in quotes, not {value!r}")
        return tuple(self.through(key, check, item) for item in values)

    def table(self, key: str, keys: Collection[str] | None = None) -> Table:
        return Table(self.get(key, dict) or {}, f"{self.where}: {key}", keys)

    def tables(self, key: str, keys: Collection[str]) -> list[Table]:
        value = self.data.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise self.error(key, f"must be written [[{key}]], once for each entry")
        return [
            Table(item, f"{self.where}: [[{key}]] number {n}", keys)
            for n, item in enumerate(value, 1)
        ]


def one_of(*choices: str) -> Callable[[str], str]:
    def check(value: str) -> str:
        if value not in choices:
            hint = did_you_mean(value, choices) or f"; use {', '.join(choices) or 'none'}"
            raise SbatchlintError(f"unknown value {value!r}{hint}")
        return value

    return check
