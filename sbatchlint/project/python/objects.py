"""The program's own modules, functions and classes, and the scopes that hold its names."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sbatchlint.project.python.values import Guards, Symbol, Value


@dataclass(eq=False, repr=False)
class Scope:
    """The names of a module, if it has no parent, or of one call of a function."""

    file: str
    parent: Scope | None = None
    guards: Guards = ()  # They held when it was entered.
    names: dict[str, Value] = field(default_factory=dict)
    outer_names: dict[str, Scope] = field(default_factory=dict)  # by `global` and `nonlocal`
    starred: list[Value] = field(default_factory=list)  # modules of `from module import *`
    method_of: tuple[Class, Value] | None = None  # the class and the `self` that `super()` means

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @property
    def module(self) -> Scope:
        return self.parent.module if self.parent else self

    def holder(self, name: str) -> Scope | None:
        return next((scope for scope in self.chain() if name in scope.names), None)


@dataclass(frozen=True)
class Module(Symbol):
    """A module of the project. It is walked only when one of its names is needed."""

    file: str
    guards: Guards = field(compare=False)  # They held when it was imported.


@dataclass(frozen=True)
class Member(Symbol):
    """A name in a module of the project, which has not been looked up yet."""

    module: Module
    name: str


@dataclass(eq=False, repr=False)
class Function(Symbol):
    """A function of the project, with the scope in which it was defined."""

    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    owner: Class | None = None
    attributes: dict[str, Value] = field(default_factory=dict)  # Decorators leave them here.

    @property
    def name(self) -> str:
        wrapped = self.attributes.get("__wrapped__")
        node = wrapped.node if isinstance(wrapped, Function) else self.node
        return "<lambda>" if isinstance(node, ast.Lambda) else node.name

    def parts(self) -> Iterable[Value]:
        """What it takes from the functions around it."""
        if self.scope.parent is None and not isinstance(self.node, ast.Lambda):
            return ()
        names = {node.id for node in ast.walk(self.node) if isinstance(node, ast.Name)}
        holders = ((name, self.scope.holder(name)) for name in names)
        return [holder.names[name] for name, holder in holders if holder]


@dataclass(eq=False, repr=False)
class Class(Symbol):
    """A class of the project, with the scope in which it was defined."""

    node: ast.ClassDef
    scope: Scope


@dataclass(eq=False, repr=False)
class Instance(Symbol):
    """An object of one of the project's classes."""

    of: Class
    attributes: dict[str, Value] = field(default_factory=dict)

    def parts(self) -> Iterable[Value]:
        return self.attributes.values()


@dataclass(eq=False, repr=False)
class Super(Symbol):
    """The result of `super()` in a method of the class `after`."""

    after: Class
    receiver: Value

    def parts(self) -> Iterable[Value]:
        return (self.receiver,)


@dataclass(eq=False, repr=False)
class Bound(Symbol):
    """A function of the project with its `self` or `cls`."""

    function: Function
    receiver: Value

    def parts(self) -> Iterable[Value]:
        return self.function, self.receiver


@dataclass(eq=False, repr=False)
class Method(Symbol):
    """An attribute of anything that is not the project's own object."""

    receiver: Value
    name: str

    def parts(self) -> Iterable[Value]:
        return (self.receiver,)
