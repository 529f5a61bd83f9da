"""The login node: all that `--here`, `--submit` and `--job` know beyond a script's text."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sbatchlint.checkout.tree import checkout_around
from sbatchlint.cluster.profile import NameKind, Profile
from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.source import Sources
from sbatchlint.host import limits, querying
from sbatchlint.host.commands import NoAnswer
from sbatchlint.host.disk import Disk, PathState, lies_in
from sbatchlint.host.learning import learnt_profile
from sbatchlint.host.modules.system import ModuleSystem
from sbatchlint.host.reach import View
from sbatchlint.host.records.accounting import Run, recent_runs, work_of
from sbatchlint.host.sbatch import variables as option_variables
from sbatchlint.host.sbatch.command_line import read_command_line
from sbatchlint.host.sbatch.program import callers_environment, find_sbatch
from sbatchlint.host.sbatch.trial import Trial, TrialOutcome, TrialVerdict
from sbatchlint.slurm.getopt import OptionUse
from sbatchlint.slurm.request import MEMORY_OPTIONS, Request

ESTIMATE = "Slurm expects the job to start at"
VARIABLES_SOURCE = "<sbatch-variables>"
# These options may name a file.
_READ_BY_SBATCH = ("bbf", "exclude", "export-file", "nodefile", "nodelist")


@dataclass(frozen=True)
class Submitted:
    """What `--submit` or `--job` knows of the one job that is being checked."""

    arguments: Sequence[str] | None  # These are the script's own. None is not known.
    is_past: bool = False  # Slurm has taken it already, perhaps from another user.


def is_a_start_up_file(bash_env: str) -> bool:
    """For a value of BASH_ENV. Lmod's own file only defines `module`, so it does not count."""
    return bool(bash_env) and "/init/" not in bash_env


@dataclass(eq=False)
class LoginNode:
    folder: str  # Jobs are submitted from here.
    variables: Mapping[str, str] = field(default_factory=callers_environment)
    submitted: Submitted | None = None
    knows_environment: bool = True  # The job inherits `variables`, and has this user's rights.
    sbatch_args: Sequence[str] = ()  # These are the options on sbatch's command line.
    file_as_written: str = ""  # Slurm is asked about this, and not about the fixes that are tried.
    tries_every_job: bool = True  # If not, `sbatch --test-only` runs only to confirm a finding.
    notes: list[str] = field(default_factory=list)  # The user is told each of these.
    _verdicts: dict[str, TrialVerdict | None] = field(default_factory=dict)

    @cached_property
    def disk(self) -> Disk:
        return Disk(self.notes)

    @cached_property
    def view(self) -> View:
        home = self.inherited.get("HOME", "")
        return View(self.disk, own=(self.folder, home) if os.path.isabs(home) else (self.folder,))

    @cached_property
    def modules(self) -> ModuleSystem:
        """A job that was submitted earlier, perhaps by somebody else, gets no modulefile run."""
        is_past = self.submitted is not None and self.submitted.is_past
        return ModuleSystem(self.inherited, self.disk, self.notes, is_asked=not is_past)

    def for_a_past_job(self, folder: str, submitted: Submitted) -> "LoginNode":
        """It shares what this node has learnt."""
        node = replace(self, folder=folder, submitted=submitted)
        node.disk, node._learnt = self.disk, self._learnt
        return node

    def earlier_runs(self, script: str, chdir: str | None) -> list[Run]:
        """The user's own of this script, with the arguments and the folder that it has now."""
        if self.submitted and self.submitted.is_past:
            return []
        arguments = (self.submitted and self.submitted.arguments) or ()
        line = read_command_line([*self.sbatch_args, script, *arguments])
        work = work_of(line, os.path.normpath(os.path.join(self.folder, chdir or "")))
        return [run for run in self._recent_runs if run.work == work]

    @cached_property
    def _recent_runs(self) -> list[Run]:
        return recent_runs(self.disk, self.variables)

    @cached_property
    def mpi_types(self) -> list[str]:
        """What `srun --mpi` takes, or nothing if that is not known."""
        try:
            return querying.mpi_types(self.variables, limits.COMMAND_SECONDS)
        except NoAnswer as error:
            self.notes.append(f"which MPI types Slurm has is unknown: {error}")
            return []

    def note_project(self, folder: str) -> None:
        """No modulefile is run from the repository around this folder. A home is no project."""
        checkout = checkout_around(self.disk.real_path(folder))
        home = self.disk.real_path(self.inherited.get("HOME", "/"))
        if checkout.is_repository and not lies_in(home, checkout.root):
            self.modules.projects.add(checkout.root)

    @property
    def inherited(self) -> Mapping[str, str]:
        """The variables that the job's submitter has exported, as far as they are known."""
        return self.variables if self.knows_environment else {}

    @property
    def has_start_up_file(self) -> bool:
        return is_a_start_up_file(self.inherited.get("BASH_ENV", ""))

    @cached_property
    def _learnt(self) -> Profile | None:
        return learnt_profile(self.disk, self.variables, self.notes)

    def profile(self, chosen: Profile | None) -> Profile | None:
        """A profile that holds only conventions gets the nodes and limits that Slurm reports."""
        has_facts = chosen is not None and bool(chosen.nodes or chosen.partitions)
        if chosen and has_facts and chosen.slurm_version:
            return chosen
        learnt = self._learnt
        if chosen is None or learnt is None:
            return chosen or learnt
        chosen = chosen._replace(slurm_version=chosen.slurm_version or learnt.slurm_version)
        if has_facts:
            return chosen
        lists_modules = [kind for kind in chosen.lists_all if kind is NameKind.MODULE]
        return chosen._replace(
            lists_all=(*learnt.lists_all, *lists_modules),
            routes_jobs=chosen.routes_jobs or learnt.routes_jobs,
            max_array_size=learnt.max_array_size,
            nodes=learnt.nodes,
            partitions=learnt.partitions,
            qos=learnt.qos | chosen.qos,
        )

    def with_variables(self, header: Request, later: list[OptionUse], sources: Sources) -> Request:
        """A header under the SBATCH_ variables, which win. `later` is the command line."""
        lines = option_variables.option_lines(self.inherited)
        if not lines or (self.submitted and self.submitted.is_past):
            return header
        added = (source for source in sources.files if source.path == VARIABLES_SOURCE)
        source = next(added, None) or sources.add(VARIABLES_SOURCE, lines)
        stated = {option.name for option in (*header.all, *later)}
        options = option_variables.options_in(source.text)
        return header.overridden([o for o in options if not _gives_way(o.name, stated)], False)

    def verdict(self, script: str, in_force: list[OptionUse]) -> TrialVerdict | None:
        """What `sbatch --test-only` says of a job, or None if it says nothing."""
        if script not in self._verdicts:
            self._verdicts[script] = self._ask_sbatch(script, in_force)
        said = self._verdicts[script]
        if said is None or said.cause is None:
            return said
        # A script may be read several times, and each reading has options of its own.
        same = (option for option in in_force if option.name == said.cause.name)
        return said._replace(cause=next(same, None))

    def _ask_sbatch(self, script: str, in_force: list[OptionUse]) -> TrialVerdict | None:
        sbatch = find_sbatch(self.disk, self.variables)
        try:
            if sbatch is None:
                raise NoAnswer("sbatch is not on PATH")
            if any(map(self._is_read_once, in_force)):
                raise NoAnswer(
                    "an option names a pipe or an open file, which only sbatch itself may read"
                )
            verdict = Trial(sbatch, self.variables).verdict(self.sbatch_args, script, in_force)
        except NoAnswer as error:
            self.notes.append(f"whether Slurm takes the job is unknown: {error}")
            return None
        if verdict.outcome is not TrialOutcome.ACCEPTED:
            self.notes.append(f"sbatch --test-only says: {verdict.words}")
        elif verdict.words:
            self.notes.append(f"{ESTIMATE} {verdict.words}")
        return verdict

    def _is_read_once(self, option: OptionUse) -> bool:
        """Whether a trial would take from sbatch what the file of this option holds."""
        is_a_descriptor = option.name == "export-file" and option.chars.isdecimal()
        if is_a_descriptor or option.chars.startswith(("/dev/fd/", "/dev/stdin", "/proc/self/")):
            return True
        state = self.disk.entry(os.path.join(self.folder, option.chars)).state
        return option.name in _READ_BY_SBATCH and state is PathState.UNKNOWN


def working_folder() -> str:
    try:
        return os.getcwd()
    except OSError as error:
        raise SbatchlintError(f"the working folder: {str(error.strerror).lower()}") from error


def _gives_way(name: str, stated: set[str]) -> bool:
    """sbatch drops an option from a variable if one that excludes it is written out."""
    groups = (MEMORY_OPTIONS, ("cpus-per-gpu", "cpus-per-task"))
    return any(name in rivals and not (stated - {name}).isdisjoint(rivals) for rivals in groups)
