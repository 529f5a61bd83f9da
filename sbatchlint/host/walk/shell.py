"""A shell that starts with the submitter's variables, and keeps its PATH as the real one would."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sbatchlint.checkout.needs import Need, OnFailure, Role
from sbatchlint.checkout.routes import absolute
from sbatchlint.commands.invocation import invocation_of
from sbatchlint.commands.signatures import WordRole
from sbatchlint.core.text import Arg, Text, computed, hole
from sbatchlint.host.modules.reply import aliases_in
from sbatchlint.host.node import LoginNode, is_a_start_up_file
from sbatchlint.host.walk import containers, programs, search_path
from sbatchlint.host.walk.failure import Stakes, may_undo_set_e
from sbatchlint.host.walk.inheritance import inherited_values, inherits_all, names_what_it_inherits
from sbatchlint.host.walk.record import LoginNodeRecord, Unseen
from sbatchlint.host.walk.search_path import Search
from sbatchlint.host.walk.software import SoftwareState
from sbatchlint.launch.events import Launch, SrunCall
from sbatchlint.launch.file_use import FileUse
from sbatchlint.launch.software import CONDAS, MODULE_COMMANDS
from sbatchlint.launch.world import JobWorld
from sbatchlint.launch.wrappers.containers import BIND_VARIABLES
from sbatchlint.launch.wrappers.shells import SHELLS
from sbatchlint.shell.reading import tree
from sbatchlint.shell.walking.filters import FILTERS
from sbatchlint.shell.walking.interpreter import Shell, World
from sbatchlint.shell.walking.jumps import EXIT
from sbatchlint.shell.walking.trace import Builtin, Entered, Event, Outcome, Sourced, Trace
from sbatchlint.shell.walking.variables import Variables
from sbatchlint.slurm.request import Request

# These are functions that change the calling shell's software.
_CHOOSE_SOFTWARE = ("spack", "workon", "pyenv", "use", "setpkgs", "uenv")
_SYNCHRONISE = ("uv", "poetry", "pixi", "pdm", "pipenv")
_PICK_ROWS = ("sed", "awk", "head", "tail", "cut")
_DEMAND = r"\$\{\w+:?\?"


@dataclass(eq=False)
class _Shared:
    """What all the shells of one job have in common."""

    node: LoginNode
    record: LoginNodeRecord
    software: SoftwareState
    is_in_a_container: bool
    is_login_shell: bool
    is_bash: bool  # Other shells read start-up files for a script too.
    stakes: Stakes = field(default_factory=Stakes)  # of the command that is being walked
    knows_set_e: bool = True
    aliases: set[str] = field(default_factory=set)


def start_shell(
    node: LoginNode, world: JobWorld, trace: Trace, request: Request, first_line: str
) -> Shell:
    """The shell of a batch script. Its record is the first event of the trace."""
    record = LoginNodeRecord(inherits_all=inherits_all(request))
    knows_its_start = record.inherits_all or names_what_it_inherits(request)
    record.sees_all_assignments = node.knows_environment and knows_its_start
    software = SoftwareState(node, record, inherits_all(request))
    is_in_a_container = bool(request.among(*containers.CONTAINER_OPTIONS))
    is_login_shell = bool(re.match(r"#!.*\s(?:--login|-\w*[li])", first_line))
    shell = LoginNodeShell(world, trace, Variables())
    is_bash = bool(re.search(r"\b(?:ba|da)?sh\b", first_line))
    shell.shared = _Shared(node, record, software, is_in_a_container, is_login_shell, is_bash)
    trace.events.append(record)
    for name, value in inherited_values(node.inherited, request).items():
        shell.provide(name, value)
    if record.knows_all_variables:
        software.modules.start(shell)
    script = world.files.location.script.parent.path if world.files.location else node.folder
    for folder in (node.folder, script):
        node.note_project(folder)
    return shell


def _hides_its_errors(node: tree.Node | None) -> bool:
    """With `2>/dev/null`, a text tool is ready to find its file missing."""
    if not isinstance(node, tree.Simple) or not node.words:
        return False
    silenced = (one.target for one in node.redirects if one.descriptor == "2")
    is_silent = any(isinstance(to, tree.Word) and to.source.chars == "/dev/null" for to in silenced)
    return is_silent and node.words[0].source.chars in ("cat", *FILTERS)


class LoginNodeShell(Shell):
    shared: _Shared
    world: JobWorld

    def child(self, world: World, passes: Callable[[str], bool] | None = None) -> Shell:
        shell = super().child(world, passes)
        assert isinstance(shell, LoginNodeShell)
        shell.shared = self.shared
        shell._run_start_up_file(shell.exported("BASH_ENV"))
        return shell

    def _run_start_up_file(self, named: Text | None) -> None:
        """Each bash that is not interactive first runs the file that BASH_ENV names."""
        if named and is_a_start_up_file(named.chars):
            self.shared.software.run_profile(self, self.absolute(named).chars)

    @property
    def _on_failure(self) -> OnFailure:
        stakes = self.shared.stakes
        return (stakes.unheeded() if self.repeated else stakes).on_failure  # It may have no turn.

    @property
    def _is_counted_on(self) -> bool:
        return self.certain and self._on_failure is not OnFailure.IS_READY

    @property
    def _sees_this_node(self) -> bool:
        """In a container, the paths and the programs are the image's."""
        return self.world.container is None and not self.shared.is_in_a_container

    @contextmanager
    def _at_stake(self, stakes: Stakes) -> Iterator[None]:
        outer, self.shared.stakes = self.shared.stakes, stakes
        try:
            yield
        finally:
            self.shared.stakes = outer

    def run_script(self, script: tree.Block, source: Text) -> None:
        if self.shared.is_login_shell:
            self.shared.software.run_profile(self)
        self._run_start_up_file(computed(self.shared.node.inherited.get("BASH_ENV", "")))
        super().run_script(script, source)

    def run(self, node: tree.Node) -> None:
        first, demands = len(self.trace.events), len(self.shared.record.demands)
        stakes = self.shared.stakes.of_part(node, self.stops_on_failure and self.shared.knows_set_e)
        if any(escape.jump != EXIT for escape in self.escapes):
            stakes = stakes._replace(has_a_fallback=True)  # `return` or `continue` may skip it.
        with self._at_stake(stakes):
            super().run(node)
            if isinstance(node, tree.Simple):
                self.shared.knows_set_e &= not may_undo_set_e(node)
                self._after_command(first)
        if isinstance(node, tree.Subshell) and stakes.on_failure is OnFailure.IS_READY:
            del self.shared.record.demands[demands:]  # `( : ${name?} ) || ...` is a test.
        if isinstance(node, tree.While):
            self.shared.software.note_unseen(self, "that the loop before does not wait for it")

    def note_read(self, name: str, source: Text, has_fallback: bool = False) -> None:
        record, first = self.shared.record, len(self.trace.unset_reads)
        super().note_read(name, source, has_fallback)
        for read in self.trace.unset_reads[first:] if record.sees_all_assignments else ():
            record.unset_reads.add(read)
            if has_fallback and re.match(_DEMAND, source.chars):
                record.demands.append(read)

    def take_back_events(self, first: int) -> None:
        super().take_back_events(first)
        self.shared.record.forget_events(first)

    def capture(self, node: tree.Node, source: Text) -> Text:
        with self._at_stake(self.shared.stakes.unheeded()._replace(node=None)):
            return super().capture(node, source)

    def _after_command(self, first: int) -> None:
        """Looks at the events that are the command's own, and not those of a command inside it."""
        handled = self.shared.record.on_failure
        for position, event in enumerate(self.trace.events[first:], first):
            if position in handled:
                continue
            may_be_bound = isinstance(event, Launch | FileUse) and not self.shared.is_in_a_container
            is_judged = self._sees_this_node or may_be_bound
            handled[position] = self._on_failure if is_judged else OnFailure.IS_READY
            self.shared.aliases |= aliases_in([event])
            if isinstance(event, Entered):
                self._after_cd(event, position)
            elif isinstance(event, Builtin) and event.argv[0].chars in _PICK_ROWS:
                self._after_picking(event, position)
            elif isinstance(event, Sourced) and not event.read:
                found = self._on_the_path(event.argv[1].value)
                if found.path or not found.is_sure:
                    handled[position] = OnFailure.IS_READY
                self.shared.software.source(self, event, self._on_failure)

    def _after_picking(self, tool: Builtin, position: int) -> None:
        """In `$(sed -n "${TASK}p" ids.txt)`, an array's task needs the list, whatever its row."""
        command, request = self.shared.stakes.node, self.world.request
        may_hide_errors = not isinstance(command, tree.Simple) or command.redirects
        if self.captured and not may_hide_errors and request and "array" in request:
            operands = invocation_of(tool.argv).values(WordRole.READS)
            lists = (one for one in operands if "=" not in one.chars)  # awk takes `n=1` there too.
            self._note_all(((Role.INPUT, one) for one in lists), position)

    def _after_cd(self, entered: Entered, position: int) -> None:
        folder = self.value("PWD")
        self._note_opened(Role.FOLDER, entered.folder.value, position, folder)
        is_there = folder.known is None or self.shared.node.disk.is_folder(folder.chars)
        if not is_there and self._on_failure is OnFailure.IS_READY:
            self.provide("PWD", hole())  # The fallback decides where the job stands.

    def _on_the_path(self, script: Text) -> Search:
        """`source` and bash look on PATH for a script whose name has no slash."""
        if "/" in script.chars:
            return Search(None, is_sure=True)
        folders = search_path.entries(self, "PATH")
        return search_path.search(script.chars, folders, self.shared.node.disk)

    def _note_opened(self, role: Role, written: Text, position: int, path: Text) -> None:
        if self._is_counted_on and self._sees_this_node:
            need = Need(role, written, path, position, on_failure=self._on_failure)
            self.shared.record.opened.append(need)

    def _note_all(self, named: Iterable[containers.Named], position: int) -> None:
        for role, written in named:
            self._note_opened(role, written, position, self.absolute(written))

    def read_file(self, path: Text) -> Text | None:
        if not _hides_its_errors(self.shared.stakes.node):
            self._note_all([(Role.INPUT, path)], len(self.trace.events))
        self._note_followed(self.absolute(path))
        return super().read_file(path)

    def _note_followed(self, path: Text) -> None:
        """What the job has written itself is known as it will be."""
        is_its_own = self.world.files.is_made(path)
        if path.known and not is_its_own and self.shared.node.disk.is_file(path.chars):
            self.shared.record.followed.add(path.chars)

    def without_links(self, path: Text) -> Text:
        is_on_disk = path.known is not None and path.chars.startswith("/") and self._sees_this_node
        real = self.shared.node.disk.real_path(path.chars) if is_on_disk else path.chars
        return path if real == path.chars else computed(real, path)

    def start_program(self, argv: list[Arg]) -> Outcome:
        with self._at_stake(self.shared.stakes.of_a_new_shell()):
            return self._start_here(argv) if self._sees_this_node else super().start_program(argv)

    def _start_here(self, argv: list[Arg]) -> Outcome:
        shared, first, disk = self.shared, len(self.trace.events), self.shared.node.disk
        found = self._look_for(argv)
        interpreter = None
        if found.path and found.is_sure:
            is_vague = os.path.dirname(found.path) in shared.software.vague_folders
            interpreter = None if is_vague else programs.interpreter(self, found.path, argv, disk)
        if interpreter and (syncer := shared.software.synced_by.get(interpreter.prefix)):
            interpreter = interpreter._replace(synced_by=syncer)
        outcome = self._start_in_its_environment(argv, found)
        events = self.trace.events[first:]
        for position, event in enumerate(events, first):
            if isinstance(event, FileUse):
                shared.record.interpreters.setdefault(position, interpreter)
                self._note_followed(absolute(event.written, event.folder))
        self._note_command(argv, found)
        self._after_program(argv, events, first)
        return outcome

    def _note_command(self, argv: list[Arg], found: Search) -> None:
        launch, folder = self.trace.events[-1], os.path.dirname(found.path or "")
        is_its_own = isinstance(launch, Launch) and launch.argv[0] is argv[0]
        is_known = found.is_sure and folder not in self.shared.software.vague_folders
        python = programs.python_in(self, folder, argv) if is_its_own and is_known else None
        if found.path and python:
            self.shared.record.commands[len(self.trace.events) - 1] = found.path, python

    def _look_for(self, argv: list[Arg]) -> Search:
        shared, command, name = self.shared, argv[0], argv[0].chars
        if "/" in name:
            self._note_all([(Role.COMMAND, command.value)], len(self.trace.events))
        # srun and mpirun look in the working folder too.
        by_starter = self.world.step is not None
        found = programs.find(self, command, shared.node.disk, in_working_folder=by_starter)
        if not by_starter and self._may_be_unseen_code(name, found):
            shared.software.lose_track(self, command.value)
            self.provide("PWD", hole())
            self.mark_unread()
            return Search(None, is_sure=False)
        is_function = name in shared.software.functions or name in self.functions
        may_be_elsewhere = programs.may_be_on_compute_nodes_only(name)
        if programs.loads_a_module(argv) and shared.is_bash and not by_starter:
            may_be_elsewhere = shared.software.may_have_module_command
        may_be_there = is_function or self.unread or may_be_elsewhere
        if found.path is None and found.is_sure and self._is_counted_on and not may_be_there:
            shared.record.programs.append(programs.absent_program(self, command, shared.node.disk))
        return found

    def _may_be_unseen_code(self, name: str, found: Search) -> bool:
        """Whether a command may be an alias or a function whose body the walk has not read."""
        shared = self.shared
        if name in (*MODULE_COMMANDS, *CONDAS, *_CHOOSE_SOFTWARE, "deactivate"):
            return False
        if name in shared.aliases or name in shared.software.functions:
            return True
        if f"BASH_FUNC_{name}%%" in shared.node.inherited:
            return True
        is_no_program = found.path is None and not programs.is_well_known(name)
        return is_no_program and "/" not in name and shared.software.has_run_a_profile

    def _start_in_its_environment(self, argv: list[Arg], found: Search) -> Outcome:
        """`conda run`, `uv run` and their like change PATH for the one command that they start."""
        is_conda = os.path.basename(argv[0].chars) in CONDAS
        is_conda_run = is_conda and any(word.chars == "run" for word in argv[1:4])
        is_temporary = is_conda_run or programs.hides_its_path(argv)
        if is_temporary:
            self.variables.begin()
        if is_conda:
            self.shared.software.conda_command(self, argv, found.path, self._on_failure)
        elif is_temporary:
            search_path.prepend(self, [None])
            self.shared.software.modules.lose_track(self)
            self.shared.software.project_command(self, argv)
        outcome = super().start_program(argv)
        if is_temporary:
            self.variables.take_back()
        return outcome

    def _after_program(self, argv: list[Arg], events: list[Event], first: int) -> None:
        name, software = os.path.basename(argv[0].chars), self.shared.software
        if name in MODULE_COMMANDS:
            software.module_command(self, argv, self._on_failure)
        elif "deactivate" in (name, *(word.chars for word in argv[1:2])):
            software.deactivate(self)
        elif name in _CHOOSE_SOFTWARE:
            software.lose_track(self, argv[0].value)
        elif name in _SYNCHRONISE:
            self.shared.record.installers[len(self.trace.events) - 1] = name
        elif name == "sleep":
            software.note_unseen(self, "that it does not appear while the job sleeps")
        elif name in containers.APPTAINERS:
            self._note_apptainer(argv, events, first)
        elif name == "srun":
            for call in [event for event in events if isinstance(event, SrunCall)][:1]:
                self._note_all(containers.of_pyxis(call.step.request), first)
        elif name in SHELLS and events and isinstance(events[0], FileUse):
            self._look_for_script(events[0].written, first)

    def _look_for_script(self, script: Text, position: int) -> None:
        found = self._on_the_path(script)
        if found.path:
            self.shared.record.on_failure[position] = OnFailure.IS_READY
        elif not found.is_sure:
            self.shared.record.unseen.append(Unseen(position, "that it is not on the job's PATH"))

    def _note_apptainer(self, argv: list[Arg], events: list[Event], first: int) -> None:
        inside = (event.container for event in events if isinstance(event, Launch))
        image = next((container.image for container in inside if container), None)
        named = list(containers.of_apptainer(argv, image))
        lists = filter(None, map(self.exported, BIND_VARIABLES)) if named else ()
        self._note_all([*named, *containers.bind_sources(lists)], first)
