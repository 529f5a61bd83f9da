"""Binds the names of an import, either to a module of the project or to a library."""

from __future__ import annotations

import ast

from sbatchlint.programs.python.modules import Import
from sbatchlint.programs.python.names import attribute, bind, external
from sbatchlint.programs.python.objects import Module, Scope
from sbatchlint.programs.python.values import UNKNOWN, Value
from sbatchlint.programs.python.walk import Walk


def run_import(walk: Walk, node: ast.Import, scope: Scope) -> None:
    for alias in node.names:
        file = walk.modules.find(scope.file, Import(0, alias.name))
        bound = alias.name if alias.asname else alias.name.partition(".")[0]
        if file is None:
            value = external(walk, bound)
        elif bound == alias.name:
            value = Module(file, walk.guards)
        else:
            value = Module(walk.modules.package(file, alias.name.count(".")), walk.guards)
        bind(walk, alias.asname or bound, value, scope)


def run_import_from(walk: Walk, node: ast.ImportFrom, scope: Scope) -> None:
    wanted = Import(node.level, node.module or "", tuple(alias.name for alias in node.names))
    file = walk.modules.find(scope.file, wanted)
    module: Value = UNKNOWN
    if file is not None:
        module = Module(file, walk.guards)
    elif not wanted.level:
        module = external(walk, wanted.module)
    for alias in node.names:
        if alias.name == "*":
            scope.module.starred.append(module)
        else:
            bind(walk, alias.asname or alias.name, attribute(walk, module, alias.name), scope)
