"""The words of a file's commands and directives, and those that an edit disturbed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sbatchlint.core.source import Sources
from sbatchlint.core.text import Span, Text
from sbatchlint.engine.fixes.proof.rewriting import Regions, Rewrite
from sbatchlint.job.model import Job
from sbatchlint.shell.reading import tree

_DIRECTIVE = "directive"


class OutlineWord(NamedTuple):
    text: Text
    start: int
    command: int  # where the first word of its command starts
    role: str  # what the command is a part of, such as a pipeline


def nodes_of(root: object) -> Iterator[tuple[object, str]]:
    """The nodes of a syntax tree down to its words, each with the kind of the node around it."""
    pending: list[tuple[object, str]] = [(root, "")]
    while pending:
        node, around = pending.pop()
        yield node, around
        if isinstance(node, tree.HereDocument):
            pending.append((node.body, "HereDocument"))
        elif isinstance(node, tree.Simple):
            pending.append((node.redirects, around))
        elif isinstance(node, list | tuple) and not isinstance(node, tree.Word):
            is_list = type(node) in (list, tuple, tree.Block)
            pending += [(child, around if is_list else type(node).__name__) for child in node]


def distinct(jobs: Iterable[Job]) -> Iterable[Job]:
    """One for each script, however often that is submitted."""
    return {(job.script.text.chars, job.script.text[:1].span): job for job in jobs}.values()


def outline(jobs: Iterable[Job]) -> list[OutlineWord]:
    words: list[OutlineWord] = []
    for job in distinct(jobs):
        for node, around in nodes_of(job.tree):
            if isinstance(node, tree.Simple):
                words += _command([word.source for word in node.words], around)
            elif isinstance(node, tree.Word):
                words += _command([node.source], around)
        for option in (option for request in job.header.components for option in request.all):
            words += _command([word.written for word in option.words], _DIRECTIVE)
    return words


def _command(texts: list[Text], role: str) -> list[OutlineWord]:
    placed = [(text, span.start) for text in texts if text and (span := text[:1].span)]
    return [OutlineWord(text, start, placed[0][1], role) for text, start in placed]


def _is_edited(text: Text, edits: Regions) -> bool:
    """Whether any of its characters were written there, also by way of a variable."""
    if span := text.typed:
        return edits.overlap(span)
    whole = text.span
    spans = (text[index : index + 1].span for index in range(len(text)))
    return any(edits.overlap(span) for span in (whole, *spans) if span)


def disturbed(
    before: list[OutlineWord], after: list[OutlineWord], sources: Sources, rewrite: Rewrite
) -> Iterator[int]:
    """The original offset of each word that no edit rewrote, and that is not what it was.

    Such a word is gone, has appeared, or now belongs to another command. A directive may appear,
    since mending a header is what lets sbatch read it.
    """
    inserted = rewrite.inserted(sources)
    old = {
        (word.start, word.text.chars, rewrite.anchor(word.command), word.role): word
        for word in before
        if not _is_edited(word.text, rewrite.replaced)
    }
    new, rewritten = set(), []
    for word in after:
        start, command = (rewrite.original(sources, at) for at in (word.start, word.command))
        if start is None or command is None:
            continue
        if _is_edited(word.text, inserted):
            rewritten.append(Span(start, start + len(word.text)))
            continue
        key = (start, word.text.chars, rewrite.anchor(command), word.role)
        new.add(key)
        if key not in old and word.role != _DIRECTIVE:
            yield start
    grown = Regions.merged(rewritten)
    for key, word in old.items():
        span = Span(word.start, word.start + len(word.text))
        was_added_to = rewrite.replaced.touch(span) and grown.overlap(span)
        if key not in new and not was_added_to:
            yield word.start
