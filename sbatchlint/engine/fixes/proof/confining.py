"""Keeps a fix that edits a variable's value from changing what else reads that variable."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from sbatchlint.analysis.variables.flows import most_arguments_reached
from sbatchlint.core import limits
from sbatchlint.core.text import Span
from sbatchlint.engine.examination import Examination
from sbatchlint.engine.fixes.proof.proposals import Proposal
from sbatchlint.engine.fixes.proof.rewriting import Regions, Replacement, in_order
from sbatchlint.engine.fixes.proof.variables import Binding, VariableIndex, VariableUse
from sbatchlint.engine.hits import RuleHit


class _Readers(NamedTuple):
    meant: set[VariableUse]  # Findings of the fix's own rule point at these.
    others: list[VariableUse]


class Confiner:
    def __init__(self, examination: Examination, proposals: list[Proposal]) -> None:
        self._examination = examination
        # The readers that some finding is about, by its rule and the variable's name.
        self._meant: dict[tuple[str, str], set[VariableUse]] = defaultdict(set)
        self._sorted_readers: dict[tuple[object, ...], _Readers] = {}
        for proposal in proposals:
            if self._only_edits_the_header(proposal):
                continue
            for binding in self._bindings(proposal):
                for hit in proposal.findings:
                    if use := self._use(binding, hit):
                        self._meant[hit.rule.name, binding.name].add(use)

    @cached_property
    def _variables(self) -> VariableIndex:
        return VariableIndex(self._examination.scripts, self._examination.sources)

    @cached_property
    def _header(self) -> Regions:
        """The directives of the file's own jobs. To the shell, these are comments."""
        own = (job for job in self._examination.scripts if job.submission is None)
        return Regions.merged(
            span for job in own for line in job.header.lines if (span := line.typed)
        )

    def _only_edits_the_header(self, proposal: Proposal) -> bool:
        """Such a fix changes no variable, so the variables need not be worked out for it."""
        return all(self._header.hold(span) for span, _ in proposal.changes)

    def confined(self, proposal: Proposal) -> Iterator[Proposal]:
        """The proposal itself, or else one for each of its findings that edits only the use.

        The latter cuts a command loose from its variable, so it is never safe.
        """
        if self._only_edits_the_header(proposal):
            yield proposal
            return
        shared = [b for b in self._bindings(proposal) if self._is_shared(b, proposal)]
        if any(self._spreads(span, proposal, shared) for span, _ in proposal.changes):
            return
        if not shared:
            yield proposal
            return
        askers: dict[tuple[Replacement, ...], list[RuleHit]] = defaultdict(list)
        for hit in proposal.findings:
            changes = [self._at_the_use(change, shared, hit) for change in proposal.changes]
            made = {change[0]: change for change in changes if change}
            if len(made) == len(changes):
                askers[tuple(in_order(made.values()))].append(hit)
        for changes_at_use, findings in askers.items():
            yield replace(proposal, changes=changes_at_use, safe=False, findings=tuple(findings))

    def _spreads(self, span: Span, proposal: Proposal, shared: list[Binding]) -> bool:
        """Whether an edit that stays where it is reaches more arguments than it has findings."""
        binding = self._variables.binding_at(span)
        if binding and (
            binding in shared or all(_points_at_the_name(binding, f) for f in proposal.findings)
        ):
            return False
        reached = most_arguments_reached(self._examination.scripts, span)
        return reached > len({hit.start for hit in proposal.findings})

    def _bindings(self, proposal: Proposal) -> Iterator[Binding]:
        """Those whose values it edits, unless its findings are about the assignment itself."""
        for span, _ in proposal.changes:
            binding = self._variables.binding_at(span)
            if binding and not all(_is_about(binding, hit) for hit in proposal.findings):
                yield binding

    def _use(self, binding: Binding, hit: RuleHit) -> VariableUse | None:
        """The one expansion of the variable that the finding points at."""
        for place in hit.finding.spans:
            if readers := self._variables.readers_at(binding, place):
                return readers[0] if len(readers) == 1 else None
        return None

    def _is_shared(self, binding: Binding, proposal: Proposal) -> bool:
        """Whether anything but the proposal's findings reads the value.

        With `A=2h; B=$A; srun -t $B`, no finding points at a reader of A. But A has only one, so
        the value must have come that way, and the question becomes whether B is shared.
        """
        for _ in range(limits.CALL_DEPTH):
            readers = self._readers(binding, proposal)
            if binding.is_exported:  # Any program may read it, which a safe fix must not risk.
                return proposal.safe or bool(readers.others)
            is_the_only_way = not readers.meant and len(readers.others) == 1
            if not is_the_only_way:
                return bool(readers.others)
            passed_to = self._variables.binding_at(readers.others[0].span)
            if passed_to is None:  # The one reader is the command that the finding is about.
                return False
            binding = passed_to
        return True

    def _readers(self, binding: Binding, proposal: Proposal) -> _Readers:
        """A fix that is not safe may change what the script prints, as that should stay true."""
        rules = frozenset(hit.rule.name for hit in proposal.findings)
        key = (binding.name, binding.scope, rules, proposal.safe)
        if key not in self._sorted_readers:
            meant = {use for rule in rules for use in self._meant[rule, binding.name]}
            others = [reader for reader in self._variables.readers(binding) if reader not in meant]
            if not proposal.safe:
                others = [reader for reader in others if not reader.only_prints]
            self._sorted_readers[key] = _Readers(meant, others)
        return self._sorted_readers[key]

    def _at_the_use(
        self, change: Replacement, shared: list[Binding], hit: RuleHit
    ) -> Replacement | None:
        binding = self._variables.binding_at(change[0])
        if binding is None or binding not in shared:
            return change
        use = self._use(binding, hit)
        return self._variables.at_the_use(change, binding, use) if use else None


def _is_about(binding: Binding, hit: RuleHit) -> bool:
    """Whether it points at the variable's own name, or into a command that the variable holds."""
    start, end = binding.span
    return _points_at_the_name(binding, hit) or (
        binding.has_several_words and start <= hit.start < end
    )


def _points_at_the_name(binding: Binding, hit: RuleHit) -> bool:
    starts = (span.start for span in hit.finding.spans)
    return binding.is_assignment and binding.span.start in starts
