"""Checks argparse's mutually exclusive groups."""

from __future__ import annotations

from sbatchlint.programs.complaints import Complaint, Fault
from sbatchlint.programs.parsers.judging import Judgement
from sbatchlint.programs.parsers.model import DeclaredArgument, ParserDeclaration


def check_alternatives(
    declaration: ParserDeclaration, declared: list[DeclaredArgument], judgement: Judgement
) -> None:
    """`declared` are the arguments that are there for this command line."""
    may_be_given_unseen = judgement.may_give_more or judgement.may_split or declaration.is_open
    for group in declaration.alternatives:
        given = [member for member in group.members if judgement.given.get(member)]
        # Older releases overlook a flag whose value is the very object of its default.
        sure = [member for member in given if member.count == 0 or member.default is None]
        is_whole = all(member in declared and member.flags for member in group.members)
        if len(sure) > 1:
            judgement.complaints.append(_conflict(sure[0], sure[1], judgement))
        elif (
            group.is_required and group.members and is_whole and not (given or may_be_given_unseen)
        ):
            names = " or ".join(member.name for member in group.members)
            place = group.members[0].place
            judgement.complaints.append(
                Complaint(Fault.MISSING_ARGUMENT, f"one of {names}", place=place)
            )


def _conflict(first: DeclaredArgument, second: DeclaredArgument, judgement: Judgement) -> Complaint:
    word = judgement.given[second]
    return Complaint(Fault.CONFLICT, second.name, word, place=second.place, options=(first.name,))
