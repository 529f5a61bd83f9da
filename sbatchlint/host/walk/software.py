"""Does to a shell's variables what `module`, `conda` and `activate` would do to them."""

import os
import re

from sbatchlint.checkout.needs import OnFailure
from sbatchlint.core.text import HOLE, Arg, Text, computed, hole
from sbatchlint.host.node import LoginNode
from sbatchlint.host.python import conda, projects
from sbatchlint.host.reach import Reach
from sbatchlint.host.walk import search_path
from sbatchlint.host.walk.modules import JobModules
from sbatchlint.host.walk.record import AbsentEnvironment, LoginNodeRecord, Unseen
from sbatchlint.launch.software import CONDAS
from sbatchlint.launch.world import exported
from sbatchlint.launch.wrappers.plain_flags import BY_NAME
from sbatchlint.shell.walking.interpreter import Shell
from sbatchlint.shell.walking.trace import Sourced

_PROFILE = r"/\.(?:bashrc|bash_profile|profile|zshrc)$|^/etc/(?:profile|bash\.bashrc|bashrc)$"
PROFILE_FILES = (".bashrc", ".bash_profile", ".profile", ".zshrc")
_MODULE_SYSTEM = r"/(?:z00_)?(?:lmod|modules)\.sh$|/init/(?:bash|sh|zsh|profile)$"
_EXPORTED_MODULE = r"BASH_FUNC_(?:module|ml)\W"
_CONDA_HOOK = r"/etc/profile\.d/\w*(?:conda|mamba)\.sh$"
_SET_UP_ALIKE = "that the shell is set up on a compute node as it is here"
# An activation script with one of these commands does more than set variables.
_DOES_MORE = (
    r"(?m)(?:^|[;&|{]|\b(?:then|else|do)\b)[ \t]*"
    r"(?:(?:source|\.|eval|module|ml|conda|spack|cd|pushd|ln|mkdir)\s|export +[\"$`])"
)
_NAME_THE_ENVIRONMENT = ("CONDA_PREFIX", "CONDA_DEFAULT_ENV", "CONDA_SHLVL", "VIRTUAL_ENV")
# The lines with which every virtualenv's script sets and restores PATH do not match this.
_OWN_CHANGE_OF_PATH = (
    r"""\bPATH\+?=(?!"?\$\{?(?:VIRTUAL_ENV\}?/"?bin"?:\$PATH|_OLD_VIRTUAL_PATH))"""
)


class SoftwareState:
    """One for each job. What must follow a subshell or a branch is kept in a shell variable."""

    def __init__(self, node: LoginNode, record: LoginNodeRecord, inherits: bool) -> None:
        self._node = node
        self._record = record
        self.modules = JobModules(node, record)
        self._conda_roots = conda.inherited_roots(node.inherited if inherits else {})
        self._has_lost_track = False
        self.has_run_a_profile = False
        self._has_set_up_modules = False
        self.synced_by: dict[str, str] = {}  # For an environment, what may add to it.
        self.functions: set[str] = set()  # A file that was not followed has defined these.
        self.vague_folders: set[str] = set()  # These are on PATH, but where on it is not known.

    def note_unseen(self, shell: Shell, assumption: str) -> None:
        self._record.unseen.append(Unseen(len(shell.trace.events), assumption))

    def run_profile(self, shell: Shell, *more: str) -> None:
        """The submitting shell has run the same files, but they may do more in a job."""
        self.has_run_a_profile = True
        self._record.sees_all_assignments = False
        self.note_unseen(shell, _SET_UP_ALIKE)
        self.modules.run_profile(shell)
        search_path.prepend(shell, [None])
        home = self._node.inherited.get("HOME", "")
        code = self._code_in(*(f"{home}/{name}" for name in PROFILE_FILES), *more)
        _follow_any_cd(shell, code)
        for name in re.findall(r"(?m)^[^#\n]*?\bexport +([A-Za-z_]\w*)", code):
            if shell.exported(name) is None:
                shell.provide(name, hole())

    def _code_in(self, *paths: str) -> str:
        return "\n".join(self._node.disk.text(path) or "" for path in dict.fromkeys(paths))

    def lose_track(self, shell: Shell, command: Text) -> None:
        """`command` has run in this very shell, and may have changed anything in it."""
        self.note_unseen(shell, f"that `{command.shown}` does not provide it")
        self._record.lost_track.append((len(shell.trace.events), command))
        self._forget_software(shell)

    def _forget_software(self, shell: Shell) -> None:
        self._has_lost_track = True
        self._record.sees_all_assignments = False
        self.modules.lose_track(shell)
        search_path.prepend(shell, [None])
        shell.provide("PYTHONPATH", hole())

    def module_command(self, shell: Shell, argv: list[Arg], on_failure: OnFailure) -> None:
        refusals = len(self._record.modules)
        defined = self.modules.follow(shell, argv, on_failure)
        if defined is not None:
            self.functions |= defined
        elif len(self._record.modules) > refusals:
            self._forget_software(shell)  # What it would have brought is not a further fault.
        else:
            command = " ".join(word.value.shown for word in argv[:3])
            self.lose_track(shell, computed(command, argv[0].written))

    @property
    def may_have_module_command(self) -> bool:
        """It is a function, which must be exported, or defined by a start-up file."""
        inherited = self._node.inherited
        is_exported = any(re.match(_EXPORTED_MODULE, name) for name in inherited)
        may_be_defined = self._has_set_up_modules or self._has_lost_track or self.has_run_a_profile
        is_known = self._node.knows_environment and self._record.inherits_all
        return is_exported or may_be_defined or "BASH_ENV" in inherited or not is_known

    def project_command(self, shell: Shell, argv: list[Arg]) -> None:
        """Enters the environment of `uv run` and its like, if it is known."""
        tool, folder = os.path.basename(argv[0].chars), shell.value("PWD").known
        if tool not in projects.FINDERS or folder is None or shell.unread or self._has_lost_track:
            return
        before = BY_NAME[tool].syntax.read(argv[1:])
        after = BY_NAME[tool].syntax.read(before.rest[1:])
        if not after.rest or before.rest[0].chars != "run" or before.open or after.open:
            return
        flags = {one.flag: one.value.chars for one in (*before.every, *after.every)}
        call = projects.RunCall(flags, after.rest[0].chars, folder, _exported(shell))
        is_known = HOLE not in "".join([call.command, *flags.values()])
        found = projects.FINDERS[tool](call, self._node.disk) if is_known else None
        if found is None or HOLE in found.prefix:
            return
        self._record.followed.update(found.sources)
        if found.may_be_synced:
            self.synced_by[found.prefix] = f"{tool} run"
        if tool == "pixi":
            self._enter_conda(shell, found.prefix)
        else:
            search_path.prepend(shell, [f"{found.prefix}/bin"])

    def source(self, shell: Shell, sourced: Sourced, on_failure: OnFailure) -> None:
        word = sourced.argv[1].value
        path = sourced.path.known if sourced.path else None
        if word.chars.rpartition("/")[2] == "activate":
            self._activate_script(shell, sourced.argv[1:], on_failure)
        elif _comes_from_conda(word):
            if not self._conda_roots:  # The walk has seen that conda command, and not found it.
                self.lose_track(shell, word)
            for root in list(self._conda_roots):
                self._set_up_conda(shell, root)
        elif path and re.search(_CONDA_HOOK, path) and self._node.disk.is_file(path):
            self._set_up_conda(shell, conda.root_of(self._node.disk.real_path(path)))
        elif path and re.search(_PROFILE, path):
            self.run_profile(shell, path)
        elif path and re.search(_MODULE_SYSTEM, path):
            self._has_set_up_modules = True
            self.note_unseen(shell, _SET_UP_ALIKE)
        else:
            self.lose_track(shell, word)
            _follow_any_cd(shell, self._code_in(path) if path else "")

    def _set_up_conda(self, shell: Shell, root: str) -> None:
        self._conda_roots.append(root)
        self.functions.update(CONDAS)
        programs = search_path.absolute(shell, computed(f"{root}/bin")).known
        self.vague_folders.add(programs or "")  # Its base environment may become active.
        search_path.prepend(shell, [programs])

    def _activate_script(self, shell: Shell, words: list[Arg], on_failure: OnFailure) -> None:
        """`source env/bin/activate`, or conda's `source activate name`."""
        script = shell.absolute(words[0].value).known
        if "/" not in words[0].chars:
            folders = [*search_path.entries(shell, "PATH"), shell.value("PWD").known]
            script = search_path.search("activate", folders, self._node.disk).path
        if script is None or not self._node.disk.is_file(script):
            self.lose_track(shell, words[0].value)
            return
        prefix = os.path.dirname(os.path.dirname(os.path.normpath(script)))
        if not self._node.disk.is_folder(f"{prefix}/conda-meta"):
            self._enter_virtualenv(shell, prefix, script)
            return
        self._set_up_conda(shell, prefix)
        if names := [word.value for word in words[1:] if not word.chars.startswith("-")]:
            self._activate(shell, "conda", names[0], on_failure)
        else:
            self._enter_conda(shell, prefix)

    def conda_command(
        self, shell: Shell, argv: list[Arg], program: str | None, on_failure: OnFailure
    ) -> None:
        """Activates what `conda activate` or `conda run` names. `program` is conda's own path."""
        command = os.path.basename(argv[0].chars)
        syntax = BY_NAME[command].syntax
        flags = syntax.read(argv[1:])
        later = syntax.read(flags.rest[1:])
        if program and command != "micromamba":
            self._conda_roots.append(conda.root_of(self._node.disk.real_path(program)))
        if root := later.get("r", "root-prefix") or flags.get("r", "root-prefix"):
            self._conda_roots.append(search_path.absolute(shell, root.value).chars)
        elif command != "conda":
            self._conda_roots += conda.mamba_roots(_exported(shell))
        subcommand = flags.rest[0].chars if flags.rest else ""
        if subcommand not in ("activate", "run"):
            return
        by_path = later.get("p", "prefix")
        if given := by_path or later.get("n", "name"):
            name = given.value
        elif subcommand == "run" or flags.open:
            name = hole()
        else:
            names = (word.value for word in flags.rest[1:] if not word.chars.startswith("-"))
            name = next(names, computed("base"))
        self._activate(shell, command, name, on_failure, is_a_path=by_path is not None)

    def _activate(
        self, shell: Shell, command: str, name: Text, on_failure: OnFailure, is_a_path: bool = False
    ) -> None:
        if is_a_path or "/" in name.chars or name.chars in (".", ".."):
            found = self._environment_at(search_path.absolute(shell, name).known, command)
        elif self._has_lost_track or name.known is None:
            found = conda.EnvironmentSearch()
        else:
            roots, variables = self._conda_roots, _exported(shell)
            found = conda.find_environment(name.chars, roots, self._node.disk, variables)
        if found.folder:
            self._enter_conda(shell, found.folder)
            return
        if found.is_sure and shell.certain and on_failure is not OnFailure.IS_READY:
            absent = AbsentEnvironment(name, found, len(shell.trace.events), on_failure)
            self._record.environments.append(absent)
        else:
            self.note_unseen(shell, f"that activating `{name.shown}` does not provide it")
        self._record.sees_all_assignments = False
        self.deactivate(shell)

    def deactivate(self, shell: Shell) -> None:
        """Which environment is active from here on is not known."""
        search_path.prepend(shell, [None])
        for name in _NAME_THE_ENVIRONMENT:
            shell.provide(name, hole())

    def _environment_at(self, path: str | None, command: str) -> conda.EnvironmentSearch:
        disk = self._node.disk
        if path is None or "$" in path:  # conda expands variables too.
            return conda.EnvironmentSearch()
        if disk.is_absent(path):
            is_sure = self._node.view.absence(path).reach is not Reach.UNKNOWN
            return conda.EnvironmentSearch(is_sure=is_sure, consulted=(path,))
        if command == "conda" and disk.is_absent(f"{path}/conda-meta"):  # mamba takes any folder.
            is_sure = disk.is_file(f"{path}/pyvenv.cfg")
            return conda.EnvironmentSearch(is_sure=is_sure, consulted=(path,), is_a_virtualenv=True)
        return conda.EnvironmentSearch(path if disk.is_folder(path) else None)

    def _enter_conda(self, shell: Shell, prefix: str) -> None:
        hooks = f"{prefix}/etc/conda/activate.d"
        scripts = [f"{hooks}/{name}" for name in self._node.disk.names(hooks) or ()]
        self._enter(shell, prefix, "CONDA_PREFIX", [*scripts, f"{prefix}/conda-meta/state"])

    def _enter_virtualenv(self, shell: Shell, prefix: str, script: str) -> None:
        """The script of one that was copied or moved still names the place where it was made."""
        disk = self._node.disk
        stated = re.search(r"""VIRTUAL_ENV=["']?(/[^"'\n]*)""", disk.text(script) or "")
        if stated and disk.real_path(stated[1]) != disk.real_path(prefix):
            prefix = stated[1]
        self._enter(shell, prefix, "VIRTUAL_ENV", [script])

    def _enter(self, shell: Shell, prefix: str, variable: str, scripts: list[str]) -> None:
        """`scripts` run as the environment is activated, and may set further variables."""
        code = re.sub(r"(?m)^\s*#.*", "", self._code_in(*scripts))
        if re.search(_DOES_MORE, code):
            self.lose_track(shell, computed(scripts[0]))
            _follow_any_cd(shell, code)
        named = set(re.findall(r'(?m)(?:^|\s|")([A-Za-z_]\w*)(?:\+?=|":)', code))
        self.functions.update(re.findall(r"(?m)^\s*(?:function +)?([\w-]+) *(?:\(\)|\{)", code))
        if variable == "CONDA_PREFIX":
            named |= {"CONDA_DEFAULT_ENV", "CONDA_SHLVL"}
        for name in named - {"PATH", "PYTHONHOME"}:
            shell.provide(name, hole())
        adds_to_the_path = re.search(_OWN_CHANGE_OF_PATH, code) or '"PATH":' in code
        search_path.prepend(shell, [f"{prefix}/bin", *([None] if adds_to_the_path else [])])
        self.vague_folders.discard(f"{prefix}/bin")
        self.functions.add("deactivate")
        shell.provide(variable, computed(prefix))


def _follow_any_cd(shell: Shell, code: str) -> None:
    """A file that is not followed may leave the shell in another folder."""
    if re.search(r"(?m)^(?:cd|pushd)\b", code):
        shell.provide("PWD", hole())


def _comes_from_conda(hook: Text) -> bool:
    """As in `eval "$(conda shell.bash hook)"`, or a path below `$(conda info --base)`."""
    commands = " ".join(note.source.chars for note in hook.holes() if note.source)
    if re.search(_CONDA_HOOK, hook.chars):
        return "conda info --base" in commands
    return bool(re.search(r"(?:conda|mamba)\W+shell.*hook", commands))


def _exported(shell: Shell) -> dict[str, str]:
    """The job's variables as they stand. An unknown part of a value is a `HOLE`."""
    return {name: value.chars for name, value in exported(shell).items() if value}
