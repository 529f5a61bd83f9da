"""Whether an installed library lacks a module or a name that an import asks for."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.host import limits
from sbatchlint.host.python.libraries import InstalledLibraries, forms_of, sources_along
from sbatchlint.host.python.library_code import LibraryModules
from sbatchlint.programs.imports import Import, imports_in
from sbatchlint.programs.module_names import names_of
from sbatchlint.programs.python.survey import Survey, survey
from sbatchlint.programs.python.syntax import DEFINITIONS, tree_of

# A module that hands its own name to a function may be filled, or replaced, by that function.
_NAMES_ITSELF = r"(?<![.\w])__(?:name|package|spec|loader)__\b"
_HARMLESS_USE = r"(?i)logg|__main__|version|\{__name__|^\s*#"
_SERVES_MODULES = r"sys\.modules|__path__|meta_path|path_hooks|from sys import"
# With these, one file can provide a module, or a name, for another.
_ADDS_PLACES = r"(?:meta_path|\.__path__)(?:\.insert|\.append|\.extend|\[.*\] *=| *\+?=(?!=))"
_ADDS_MODULES = rf"modules(?:\[.*\] *=(?!=)|\.setdefault|\.update)|{_ADDS_PLACES}"
_FILLS_ITS_CALLER = (
    r"f_(?:glob|loc)als(?:\[.*\] *=(?!=)|\.update|\.setdefault)|(?:setattr|vars)\(\s*_?sys\.modules"
    r"|modules\[.*\]\.__dict__(?:\[.*\] *=(?!=)|\.update)"
)


class AbsentName(NamedTuple):
    module: str  # It exists.
    name: str
    file: ProjectPath  # that of the module
    is_a_module: bool  # Only a module of this name would do.


def absent_name(libraries: InstalledLibraries, statement: Import) -> AbsentName | None:
    """The first thing that an absolute import asks for in vain."""
    site, parts = libraries.site_of(statement.package), statement.module.split(".")
    files = sources_along(site, statement.module) if site else []
    if not files:
        return None
    module, file = ".".join(parts[: len(files)]), files[-1]
    if parts[len(files) :]:
        name = parts[len(files)]
        is_absent = not _holds(file, name) and not _may_serve_modules(files, name)
        missing = [AbsentName(module, name, file, is_a_module=True)] if is_absent else []
    else:
        absent = (name for name in statement.names if name != "*" and _lacks(file, name, set()))
        missing = [AbsentName(module, name, file, is_a_module=False) for name in absent]
    if not missing or any(
        _may_replace(parent, parts[at + 1]) for at, parent in enumerate(files[:-1])
    ):
        return None
    nearby = survey(LibraryModules.importing(file, module, limits.NEARBY_MODULES))
    unprovided = (wanted for wanted in missing if not may_be_provided(nearby, wanted))
    return next((one for one in unprovided if not _is_patched_in(libraries, one)), None)


def _is_patched_in(libraries: InstalledLibraries, wanted: AbsentName) -> bool:
    """Whether another library sets it as it loads, as torchmetrics sets `PIL.PILLOW_VERSION`."""
    dotted = f"{wanted.module}.{wanted.name}"
    patch = rf"""\b{re.escape(dotted)}(?:["']\])? *=(?!=)"""
    return any(dotted in text and re.search(patch, text) for text in libraries.first_files())


def may_be_provided(code: Survey, wanted: AbsentName) -> bool:
    """Whether this code may put what is absent into the library."""
    name, stem = re.escape(wanted.name), wanted.module.rpartition(".")[2]
    adds_modules = code.matches(("modules", "meta_path", "__path__"), _ADDS_MODULES)
    if adds_modules and code.matches([wanted.name], rf"""["'.]{name}["'.]"""):
        return True
    if wanted.is_a_module:
        return code.matches(("modules", "meta_path", "__path__"), _adds_below(wanted))
    aliases = {m for line in code.lines(stem) for m in re.findall(rf"\b{stem} as (\w+)", line)}
    owner = rf"(?:[\w.]+\.)?(?:{'|'.join([stem, *aliases])})"
    quoted = rf"""["']{name}["']"""
    filled = rf"setattr\(\s*{owner}\s*,|vars\({owner}\)|\b{owner}\.(?:__dict__|__class__ *=)"
    return (
        code.matches([wanted.name], rf"""(?<!self)\.{name}\b[\w., ]*=(?!=)""")
        or any("setattr" in text and re.search(quoted, text) for text in code.texts.values())
        or code.matches(("setattr", "vars(", "__dict__", "__class__"), filled)
        or code.matches(("f_globals", "f_locals", "sys.modules"), _FILLS_ITS_CALLER)
        or code.matches([".__getattr__"], rf"\b{owner}\.__getattr__ *=")
    )


def _adds_below(wanted: AbsentName) -> str:
    """A finder, a longer `__path__`, or a module that is registered below this very package."""
    package = re.escape(wanted.module)
    return rf"""{_ADDS_PLACES}|modules(?:\[|\.setdefault\()f?["']{package}\.["'{{%]"""


def _holds(module: ProjectPath, name: str) -> bool:
    if module.name != "__init__.py":
        return False
    return not module.parent.names() or bool(forms_of(module.parent, name))


def _may_serve_modules(files: list[ProjectPath], name: str) -> bool:
    """Whether the last of these, or a package above it, may provide a module that has no file."""
    text = files[-1].peek()
    if text is None or re.search(_SERVES_MODULES, text) or _hands_itself_over(text):
        return True
    names = names_of(files[-1])
    return names is None or name in names.bound  # What it binds may have registered itself.


def _may_replace(package: ProjectPath, child: str) -> bool:
    """Whether a package may put another module in the place of one of its own."""
    text = package.peek()
    if text is None or re.search(r"meta_path|__path__(?:\.|\[| *\+?=)", text):
        return True
    return bool(re.search(_ADDS_MODULES, text) and re.search(rf"""["'.]{child}["']""", text))


def _hands_itself_over(text: str) -> bool:
    lines = (line for line in text.split("\n") if re.search(_NAMES_ITSELF, line))
    return not all(re.search(_HARMLESS_USE, line) for line in lines)


def _lacks(module: ProjectPath, name: str, seen: set[ProjectPath]) -> bool:
    """Star imports are followed, as if each brought all the names of its module."""
    if module in seen:
        return True
    seen.add(module)
    text = module.peek()
    # Compiled code leaves private names in a package.
    if text is None or name.startswith("_") or len(seen) > limits.STARRED_MODULES:
        return False
    # This settles most questions, and spares compiling the file.
    is_plainly_there = re.search(rf"(?m)^(?:def|class) (?:{name}|__getattr__)\b", text)
    if is_plainly_there or _holds(module, name):
        return False
    names = names_of(module)
    if names is None or names.is_dynamic or name in names.bound:
        return False
    if _hands_itself_over(text) or _calls_compiled_code(module):
        return False
    return not names.is_open or all(one and _lacks(one, name, seen) for one in _starred(module))


def _calls_compiled_code(module: ProjectPath) -> bool:
    """Whether it does so as it loads. Such code may fill the module that calls it."""
    entries = (entry for folder in module.parent.upwards()[:-1] for entry in folder.names())
    compiled = {entry.partition(".")[0] for entry in entries if entry.endswith(".so")}
    tree = tree_of(module) if compiled else None
    on_loading = (node for node in (tree.body if tree else ()) if not isinstance(node, DEFINITIONS))
    calls = (part for node in on_loading for part in ast.walk(node) if isinstance(part, ast.Call))
    return any(compiled.intersection(ast.unparse(call.func).split(".")) for call in calls)


def _starred(module: ProjectPath) -> Iterator[ProjectPath | None]:
    """None stands for a module that is compiled, or is another library's."""
    tree = tree_of(module)
    if tree is None:
        yield None
        return
    folders = module.relative.split("/")[:-1]
    for found in (one for node in ast.walk(tree) for one in imports_in(node) if "*" in one.names):
        above = folders[: len(folders) - found.level + 1] if found.level else []
        parts = [*above, *filter(None, found.module.split("."))]
        files = sources_along(module.root, ".".join(parts)) if parts[:1] == folders[:1] else []
        yield files[-1] if files and len(files) == len(parts) else None
