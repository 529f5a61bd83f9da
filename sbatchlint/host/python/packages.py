"""The top-level names that an environment's Python can import."""

import os
import re
import sys
from collections.abc import Iterable, Mapping

from sbatchlint.host.disk import Disk
from sbatchlint.host.python.layout import search_folders, site_folders

# Python runs the `import` lines of a .pth file. Those that import one of these are known to add
# nothing that can be imported, apart from setuptools' stand-in for distutils.
_HARMLESS_HOOKS = (
    r"""(?:import |__import__\(["'])"""
    r"(?:_distutils_hack|_virtualenv|coloredlogs|coverage|pytest_cov|_cuda_bindings_redirector)\b"
)
CHANGES_THE_SEARCH = (
    r"sys\.(?:meta_)?path(?:\.(?:insert|append|extend)|\[.*\] *=| *\+?=)|addsitedir"
)
# The standard library's modules in C. They may be a part of the interpreter, and then have no file.
_MAY_BE_BUILT_IN = frozenset(
    """
    __main__ array atexit audioop binascii builtins cmath errno faulthandler fcntl gc grp itertools
    marshal math mmap nis ossaudiodev parser posix pwd pyexpat readline resource select spwd sys
    syslog termios time unicodedata zlib
    """.split()
).union(name for name in sys.stdlib_module_names if name.startswith("_"))


def importable_names(prefix: str, disk: Disk, variables: Mapping[str, str]) -> set[str] | None:
    """None if that is not known. `prefix` is the folder that holds bin/python."""
    folders = search_folders(prefix, disk, variables)
    if folders is None:
        return None
    names = set(_MAY_BE_BUILT_IN)
    for folder in folders:
        found = _names_in_site_folder(folder, disk)
        if found is None:
            return None
        names |= found
    if "os" not in names:  # The standard library is in an archive, or elsewhere.
        names |= sys.stdlib_module_names
    if "setuptools" in names:  # Many packages import it, and it then offers what it has bundled.
        bundled = names_in((f"{folder}/setuptools/_vendor" for folder in folders), disk)
        names |= {"distutils", *(bundled or ())}
    return names


def package_folders(prefix: str, disk: Disk) -> list[str]:
    """An environment's site folders, and those that its editable installs lead to."""
    sites = site_folders(prefix, disk)
    return [*sites, *(path for site in sites for path in _linked_from(site, disk))]


def extends_the_search(package: str, folders: list[str], disk: Disk) -> bool:
    """Whether importing one in these `package_folders` puts further folders on Python's path."""
    homes = [f"{folder}/{package}" for folder in folders]
    homes += (folder for folder in folders if os.path.basename(folder) == package)
    files = (home + end for home in homes for end in (".py", "/__init__.py"))
    return any(re.search(CHANGES_THE_SEARCH, disk.text(file) or "") for file in files)


def _linked_from(site: str, disk: Disk) -> list[str]:
    """The folders that an editable install names, in a .pth file or in its finder."""
    names = (
        name for name in disk.names(site) or () if re.search(r"\.pth$|^__editable__.*py$", name)
    )
    texts = (disk.text(f"{site}/{name}") or "" for name in names)
    return [path for text in texts for path in re.findall(r"(?m)(?:^|: ')(/[^'\n]+)", text)]


def names_in(folders: Iterable[str], disk: Disk) -> set[str] | None:
    """What plain folders on Python's path offer. None if one is an archive or cannot be read."""
    names: set[str] = set()
    for folder in folders:
        entries = disk.names(folder)
        if entries is None or disk.is_file(folder):
            return None
        metadata = (".dist-info", ".egg-info", ".pth")
        names |= {entry.partition(".")[0] for entry in entries if not entry.endswith(metadata)}
    return names


def _names_in_site_folder(folder: str, disk: Disk) -> set[str] | None:
    entries = disk.names(folder)
    is_site = folder.endswith("site-packages")
    if entries is None or (is_site and {"sitecustomize.py", "usercustomize.py"} & set(entries)):
        return None
    files = (name for name in entries if name.endswith(".pth") and not name.endswith("-nspkg.pth"))
    texts = [disk.text(os.path.join(folder, name)) for name in files]
    if None in texts:
        return None
    lines = (line.strip() for text in filter(None, texts) for line in text.splitlines())
    folders, names = [folder], set[str]()
    for line in (line for line in lines if line and not line.startswith("#")):
        if not line.startswith(("import ", "import\t")):
            folders.append(os.path.join(folder, line))
        elif (added := _added_by_hook(line, folder, disk)) is None:
            return None
        else:
            names |= added
    plain = names_in(folders, disk)
    return None if plain is None else names | plain


def _added_by_hook(line: str, folder: str, disk: Disk) -> set[str] | None:
    """`pip install -e` leaves a finder, whose tables name what it serves."""
    if finder := re.match(r"import (__editable___\w+_finder)\b", line):
        code = disk.text(os.path.join(folder, f"{finder[1]}.py")) or ""
        tables = re.findall(r"(?m)^(?:MAPPING|NAMESPACES)\b.*", code)
        return set(re.findall(r"""["'](\w+)[\w.]*["']:""", " ".join(tables))) or None
    return set() if re.search(_HARMLESS_HOOKS, line) and "sys.path" not in line else None
