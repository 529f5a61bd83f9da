"""Which variables a script assigns and reads, and the reads that nothing provides for."""

import re
from enum import Enum, auto
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.script.syntax import all_nodes
from sbatchlint.analysis.script.typos import is_slip_of
from sbatchlint.analysis.variables.flows import flow_from
from sbatchlint.analysis.variables.reads import (
    is_commonly_provided,
    is_surely_provided,
    unprepared_reads,
)
from sbatchlint.checkout.activation import exported_on_activation
from sbatchlint.core.text import Span, Text
from sbatchlint.job.model import Job
from sbatchlint.shell.reading import tree
from sbatchlint.shell.walking.trace import Assigned, UnsetRead

_MOST_COMPARED = 50  # Each undefined name is compared with every assigned one.
_IN_FULL = {
    "cfg": "config", "conf": "config", "ckpt": "checkpoint", "dir": "directory",
    "exp": "experiment", "idx": "index", "in": "input", "n": "number", "num": "number",
    "out": "output", "ref": "reference", "src": "source", "temp": "tmp",
}  # fmt: skip


class WhyUnset(Enum):
    """Why a variable that is read has no value."""

    NEAR_NAME = auto()  # The script sets one that is spelt a little differently.
    RUNS_ON = auto()  # It is one that the script sets, with text after it and no braces.
    SET_LATER = auto()
    SET_FOR_A_COMMAND = auto()  # The assignment stands before a command, and ends with that.
    NEVER_SET = auto()


class Undefined(NamedTuple):
    read: UnsetRead
    lack: WhyUnset
    assigned: Assigned | None = None  # the near name, or the later assignment


@fact
def assignments(job: Job) -> dict[str, Assigned]:
    """The first assignment to each variable."""
    first: dict[str, Assigned] = {}
    for assigned in job.events(Assigned):
        first.setdefault(assigned.name, assigned)
    return first


@fact
def _names_read(job: Job) -> set[str]:
    """Those that the script or a file that it uses expands, also inside quoted code."""
    expansion = r"\$\{?[!#]?([A-Za-z_]\w*)"
    names = {name for source in job.sources.files for name in re.findall(expansion, source.chars)}
    for node in all_nodes(job):
        if isinstance(node, tree.Arithmetic | tree.Calculation):
            names.update(re.findall(r"\w+", node.expression.source.chars))
    return names


def is_unused(job: Job, assigned: Assigned) -> bool:
    """An exported variable may be meant for a program."""
    return not assigned.exported and assigned.name not in _names_read(job)


@fact
def undefined_variables(job: Job) -> list[Undefined]:
    """The most telling read of each variable that neither the script nor its surroundings set."""
    by_name: dict[str, dict[Text, UnsetRead]] = {}
    for read in unprepared_reads(job):
        may_be_set = read.after_unread_code or is_surely_provided(read.name)
        if not may_be_set and not _is_in_a_written_comment(job, read):
            by_name.setdefault(read.name, {}).setdefault(read.source, read)
    compared = list(by_name.values())[:_MOST_COMPARED]
    explained = (_explain(job, _most_telling(job, list(reads.values()))) for reads in compared)
    return [undefined for undefined in explained if undefined]


def _most_telling(job: Job, reads: list[UnsetRead]) -> UnsetRead:
    """The first whose value matters, else the first that is not just printed."""
    used = [read for read in reads if not read.only_printed] or reads
    mattering = (read for read in used if len(used) == 1 or flow_from(job, read.source).matters)
    return next(mattering, used[0])


def _is_in_a_written_comment(job: Job, read: UnsetRead) -> bool:
    """Bash also expands the comments of a script that a here-document holds."""
    span = read.source.span
    line = job.sources.chars(job.sources.line_span(span.start)).lstrip() if span else ""
    return line.startswith("#") and not line.startswith(("#SBATCH", "#!"))


def _explain(job: Job, read: UnsetRead) -> Undefined | None:
    if is_commonly_provided(read.name):
        return _explain_a_common_name(job, read)
    if first := assignments(job).get(read.name):
        return _explain_an_assigned_name(job, read, first)
    if read.name in _names_assigned(job):  # On a path that the walk did not take.
        return None
    if assigned := _runs_on_from(job, read):
        return Undefined(read, WhyUnset.RUNS_ON, assigned)
    if assigned := _near_name(job, read.name):
        return Undefined(read, WhyUnset.NEAR_NAME, assigned)
    return Undefined(read, WhyUnset.NEVER_SET)


def _near_name(job: Job, name: str) -> Assigned | None:
    """Of several, one that nothing reads is the likeliest: it has lost its use to this name."""
    letters, every = letters_of(name), assignments(job).values()
    near = [assigned for assigned in every if _was_meant(job, name, assigned)]
    if same_letters := [one for one in near if letters_of(one.name) == letters]:
        return same_letters[0]
    # OLD_BASE_CKPT and SECOND_BASE_CKPT are both BASE_CKPT with a further word.
    stems = [one.name for one in near if len(one.name) < len(name)]
    siblings = [
        one
        for one in every
        if any(len(stem) < len(one.name) and _lacks_a_word(stem, one.name) for stem in stems)
        and not _expands(one.source, name)
    ]
    unread = [one for one in (*near, *siblings) if one.name not in _names_read(job)]
    return next(iter([*unread, *near]), None)


def _runs_on_from(job: Job, read: UnsetRead) -> Assigned | None:
    """The variable in `$SAMPLE_R1.fq`, whose name runs on into the text after it."""
    span = read.source.typed
    if span is None or read.source.chars != f"${read.name}":
        return None
    following = job.sources.chars(Span(span.end, job.sources.line_span(span.start).end))
    starts = [name for name in assignments(job) if read.name.startswith(f"{name}_")]
    if not starts:
        return None
    assigned = assignments(job)[max(starts, key=len)]
    rest = read.name.removeprefix(f"{assigned.name}_")
    changes_case = assigned.name.isupper() and not read.name.isupper()
    numbers_a_file = re.fullmatch(r"[Rr]?[0-9]\w*", rest) and re.match(r"\.[a-z]", following)
    is_text = not rest or changes_case or numbers_a_file
    return assigned if is_text and not _expands(assigned.source, read.name) else None


def _explain_an_assigned_name(job: Job, read: UnsetRead, assigned: Assigned) -> Undefined | None:
    """Why it is empty here. None if that may be meant, as in a loop or in `a="$a b"`."""
    is_sure = read.certain and _is_at_the_top(job, assigned)
    if not is_sure or _expands(assigned.source, read.name):
        return None
    if _is_assigned_in_a_skipped_branch(job, assigned):
        return None
    set_at, read_at = assigned.source.span, read.source.span
    is_set_before = set_at and read_at and set_at.start < read_at.start
    return Undefined(
        read, WhyUnset.SET_FOR_A_COMMAND if is_set_before else WhyUnset.SET_LATER, assigned
    )


def _explain_a_common_name(job: Job, read: UnsetRead) -> Undefined | None:
    """A name such as DATA_PATH may come from the site, unless the script sets it or its twin."""
    if len(_words_of(read.name)) < 2:
        return None
    if first := assignments(job).get(read.name):
        is_put_back = any(note.name == read.name for note in first.value.holes())
        late = None if is_put_back else _explain_an_assigned_name(job, read, first)
        return late if late and late.lack is WhyUnset.SET_LATER else None
    assigned = _near_name(job, read.name)
    if assigned is None or read.name in _names_assigned(job):
        return None
    if is_surely_provided(assigned.name):  # Sites name theirs after it, as MPI_LD_LIBRARY_PATH.
        return None
    return Undefined(read, WhyUnset.NEAR_NAME, assigned)


@fact
def _names_assigned(job: Job) -> set[str]:
    """Also by `name = value`, which is a fault of its own."""
    nodes = all_nodes(job)
    names = {node.name for node in nodes if isinstance(node, tree.Assignment | tree.For)}
    commands = (node for node in nodes if isinstance(node, tree.Simple) and node.words)
    return names | {command.words[0].source.chars for command in commands}


def _is_assigned_in_a_skipped_branch(job: Job, first_walked: Assigned) -> bool:
    """A branch above that gives it a value is for runs in which it does not come from outside."""
    nodes = (node for node in all_nodes(job) if isinstance(node, tree.Assignment))
    places = [node.source.span for node in nodes if node.name == first_walked.name]
    walked = first_walked.source.span
    return any(place and walked and place.start < walked.start for place in places)


def _is_at_the_top(job: Job, assigned: Assigned) -> bool:
    """Whether it is in no loop, branch or function."""
    return any(
        word.source is assigned.source
        for statement in job.tree.statements
        if isinstance(statement, tree.Simple)
        for word in statement.words
    )


def _was_meant(job: Job, name: str, assigned: Assigned) -> bool:
    """Whether a read of `name` was most likely meant for the variable that is assigned."""
    ours, theirs = letters_of(name), letters_of(assigned.name)
    if _lacks_a_word(name, assigned.name) or _is_short_for(name, assigned.name):
        return not _expands(assigned.source, name)
    if ours != theirs and not _are_alike(ours, theirs):
        return False
    # A name in capitals may be a setting of its own, if the near one has its uses.
    if ours != theirs and not name[:1].islower() and not is_unused(job, assigned):
        return False
    return not _expands(assigned.source, name)  # `size=$SIZE` takes a setting from outside.


def _are_alike(ours: str, theirs: str) -> bool:
    """Names that differ only in their digits, such as `file1` and `file2`, are meant to."""
    is_plural = len(ours) > 2 and theirs in (f"{ours}s", ours.removesuffix("s"))
    if not is_plural and not (len(ours) > 4 and is_slip_of(ours, theirs)):
        return False
    return re.sub(r"\d", "", ours) != re.sub(r"\d", "", theirs)


def _lacks_a_word(name: str, other: str) -> bool:
    """As `RUN_DIR` does beside `LOCAL_RUN_DIR`, after a renaming that missed one place."""
    shorter, longer = sorted((_words_of(name), _words_of(other)), key=len)
    is_same_style = name.isupper() == other.isupper()
    without_one = (longer[:index] + longer[index + 1 :] for index in range(len(longer)))
    return is_same_style and len(shorter) > 1 and shorter in without_one


def _is_short_for(name: str, other: str) -> bool:
    """As `cfg` is for `config`, and `out_dir` for `output_dir`. Either may be the short one."""
    is_same_style = name.isupper() == other.isupper()
    ours, theirs = ([_IN_FULL.get(word, word) for word in _words_of(one)] for one in (name, other))
    return is_same_style and "".join(ours) == "".join(theirs)


def _words_of(name: str) -> list[str]:
    return name.lower().split("_")


def letters_of(name: str) -> str:
    return name.lower().replace("_", "")


def _expands(code: Text, name: str) -> bool:
    return bool(re.search(rf"=.*\b{name}\b", code.chars, re.S))


def is_exported_on_activation(job: Job, name: str) -> bool:
    """Whether the project has a script to source before submitting, which exports it."""
    location = job.context.files.location
    if location is None or job.context.node:  # On a login node, the environment itself tells.
        return False
    return name not in assignments(job) and name in exported_on_activation(location.script)


def is_named_like_its_own(job: Job, name: str) -> bool:
    """Whether the script sets a variable that is not in capitals, other than from this one."""
    others = assignments(job).values()
    return any(not other.name.isupper() and not _expands(other.source, name) for other in others)


def is_a_loops_list(job: Job, read: UnsetRead) -> bool:
    """Whether the read is all that a `for` loop goes through."""
    lists = (node.words or [] for node in all_nodes(job) if isinstance(node, tree.For))
    parts = (part for words in lists if len(words) == 1 for part in words[0].parts)
    return any(isinstance(part, tree.Parameter) and part.source is read.source for part in parts)
