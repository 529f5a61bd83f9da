"""Which variables a script assigns and reads, and the reads that nothing provides for."""

import re
from enum import Enum, auto
from typing import NamedTuple

from sbatchlint.analysis.facts import fact
from sbatchlint.analysis.neighbours import is_exported_by_a_driver
from sbatchlint.analysis.script.hints import comment_mentions
from sbatchlint.analysis.script.syntax import all_nodes, name_of, nodes_of
from sbatchlint.analysis.variables.flows import is_made_from, is_unused, matters, names_read
from sbatchlint.analysis.variables.reads import (
    is_commonly_provided,
    is_surely_provided,
    unprepared_reads,
)
from sbatchlint.checkout.activation import exported_on_activation
from sbatchlint.core.doubt import Doubt, Weight
from sbatchlint.core.spelling import is_slip_of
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


def assigned_before_the_work(job: Job) -> list[Assigned]:
    """Those above the last program that does real work, in order."""
    end = job.position(job.launches[-1]) if job.launches else 0
    return [event for event in job.trace.events[:end] if isinstance(event, Assigned)]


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
    mattering = (read for read in used if len(used) == 1 or matters(job, read.source))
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
    # `size=$SIZE` takes a setting from outside.
    every = [one for one in assignments(job).values() if not is_made_from(one, name)]
    near = [assigned for assigned in every if _was_meant(job, name, assigned)]
    if same_letters := [one for one in near if letters_of(one.name) == letters_of(name)]:
        return same_letters[0]
    # OLD_BASE_CKPT and SECOND_BASE_CKPT are both BASE_CKPT with a further word.
    stems = [one.name for one in near if len(one.name) < len(name)]
    siblings = [one for one in every if any(_lacks_a_word(stem, one.name) for stem in stems)]
    unread = [one for one in (*near, *siblings) if one.name not in names_read(job)]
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
    return assigned if is_text and not is_made_from(assigned, read.name) else None


def _explain_an_assigned_name(job: Job, read: UnsetRead, assigned: Assigned) -> Undefined | None:
    """Why it is empty here. None if that may be meant, as in a loop or in `a="$a b"`."""
    lines = (line for line in job.tree.statements if isinstance(line, tree.Simple))
    is_at_the_top = any(word.source is assigned.source for line in lines for word in line.words)
    if not read.certain or not is_at_the_top or is_made_from(assigned, read.name):
        return None
    # A skipped branch above that gives it a value is for runs in which none comes from outside.
    written = (node for node in nodes_of(job, tree.Assignment) if node.name == read.name)
    if any(_is_above(node.source, assigned.source) for node in written):
        return None
    if _is_above(assigned.source, read.source):
        return Undefined(read, WhyUnset.SET_FOR_A_COMMAND, assigned)
    return Undefined(read, WhyUnset.SET_LATER, assigned)


def _is_above(one: Text, other: Text) -> bool:
    return bool(one.span and other.span and one.span.start < other.span.start)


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
    names = {node.name for node in all_nodes(job) if isinstance(node, tree.Assignment | tree.For)}
    return names | set(map(name_of, nodes_of(job, tree.Simple)))


def _was_meant(job: Job, name: str, assigned: Assigned) -> bool:
    """Whether a read of `name` was most likely meant for the variable that is assigned."""
    other = assigned.name
    ours, theirs = letters_of(name), letters_of(other)
    differs_by_a_word = _lacks_a_word(name, other) or _lacks_a_word(other, name)
    is_reworded = differs_by_a_word or _in_full(name) == _in_full(other)
    if ours == theirs or (is_reworded and name.isupper() == other.isupper()):
        return True
    # A name in capitals may be a setting of its own, if the near one has its uses.
    return _are_alike(ours, theirs) and (name[:1].islower() or is_unused(job, assigned))


def _are_alike(ours: str, theirs: str) -> bool:
    """Names that differ only in their digits, such as `file1` and `file2`, are meant to."""
    is_plural = len(ours) > 2 and theirs in (f"{ours}s", ours.removesuffix("s"))
    if not is_plural and not (len(ours) > 4 and is_slip_of(ours, theirs)):
        return False
    return re.sub(r"\d", "", ours) != re.sub(r"\d", "", theirs)


def _lacks_a_word(name: str, longer: str) -> bool:
    """As `RUN_DIR` does beside `LOCAL_RUN_DIR`, after a renaming that missed one place."""
    ours, theirs = _words_of(name), _words_of(longer)
    without_one = (theirs[:index] + theirs[index + 1 :] for index in range(len(theirs)))
    return name.isupper() == longer.isupper() and len(ours) > 1 and ours in without_one


def _in_full(name: str) -> str:
    """The same for `cfg` and `config`, and for `out_dir` and `output_dir`."""
    return "".join(_IN_FULL.get(word, word) for word in _words_of(name))


def _words_of(name: str) -> list[str]:
    return name.lower().split("_")


def letters_of(name: str) -> str:
    return name.lower().replace("_", "")


def setting_doubt(job: Job, name: str, looks_like_one: bool) -> Doubt:
    """A variable may be a setting from outside, above all if the project shows how it is given."""
    is_offered = name.isupper() and comment_mentions(job, rf"^#+ *(?:export +)?{name}=")
    is_given = is_offered or is_exported_by_a_driver(job, name) or _is_activated(job, name)
    weight = Weight.STRONG if is_given else Weight.FAIR if looks_like_one else Weight.SLIGHT
    return Doubt("that the submitting shell does not export it", weight)


def _is_activated(job: Job, name: str) -> bool:
    """Whether the project has a script to source before submitting, which exports it."""
    location = job.context.files.location
    if location is None or job.context.node:  # On a login node, the environment itself tells.
        return False
    return name not in assignments(job) and name in exported_on_activation(location.script)


def is_named_like_its_own(job: Job, name: str) -> bool:
    """Whether the script sets a variable that is not in capitals, other than from this one."""
    others = assignments(job).values()
    return any(not other.name.isupper() and not is_made_from(other, name) for other in others)


def is_a_loops_list(job: Job, read: UnsetRead) -> bool:
    """Whether the read is all that a `for` loop goes through."""
    lists = (loop.words or [] for loop in nodes_of(job, tree.For))
    parts = (part for words in lists if len(words) == 1 for part in words[0].parts)
    return any(isinstance(part, tree.Parameter) and part.source is read.source for part in parts)
