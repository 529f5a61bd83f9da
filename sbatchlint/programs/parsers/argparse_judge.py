"""Judges a command line by the way in which the real argparse sorts its words."""

from __future__ import annotations

from dataclasses import dataclass

from sbatchlint.core.text import HOLE, Arg, Text, hole
from sbatchlint.programs.complaints import Complaint, Fault
from sbatchlint.programs.parsers import argparse_words
from sbatchlint.programs.parsers.alternatives import check_alternatives
from sbatchlint.programs.parsers.argparse_rebuilt import Sorting, Use, sort_words
from sbatchlint.programs.parsers.argparse_words import MatchedWord, WordKind
from sbatchlint.programs.parsers.judging import Judgement, Level, attached_value, flag_of
from sbatchlint.programs.parsers.model import (
    COMMAND,
    SUBCOMMAND_WORDS,
    THE_REST,
    CommandLine,
    DeclaredParse,
    Effect,
    ParserDeclaration,
    Verdict,
)
from sbatchlint.programs.python.resolving import Resolved

_MOST_WORDS = 1_000  # argparse takes quadratic time in the number of flags.


@dataclass(eq=False, repr=False)
class ArgparseParse(DeclaredParse):
    """A call of `parse_args` or one of its like."""

    takes_the_rest: bool = False  # as `parse_known_args` does

    def judge(self, line: CommandLine) -> Verdict:
        if len(line.words) > _MOST_WORDS:
            return Verdict([], is_partial=True)
        judgement = Judgement(line)
        is_whole = _Level(self, self.declaration, judgement, line.words).judge()
        return Verdict(
            judgement.final_complaints(),
            judgement.settings() if is_whole else None,
            is_partial=self.lets_flags_pass(line, self.takes_the_rest),
        )


class _Level(Level):
    """One of argparse's parsers, which sorts all of its words at once."""

    def __init__(
        self,
        parse: ArgparseParse,
        declaration: ParserDeclaration,
        judgement: Judgement,
        words: list[Arg],
    ) -> None:
        super().__init__(parse, declaration, judgement, words)
        self.parse = parse
        self.tokens = argparse_words.tokens(words, declaration, self.flags)

    def judge(self) -> bool:
        """Says whether all words were understood, so that the settings are known."""
        if self.declaration.is_unreadable or not self._can_place_words:
            return False
        self.judgement.start(self.declaration, self.arguments)
        if any(m.effect is Effect.EXITS for token in self.tokens for m in token.meanings):
            self.judgement.exits = True
            return False
        sorting = sort_words(self.tokens, self.arguments, self.declaration.abbreviates)
        if sorting.is_refused:
            self._refused(sorting)
            return False
        command = self._take(sorting.uses)
        if not self.declaration.is_open and not self.parse.takes_the_rest:
            self._left_over(sorting.extras)
        has_unknown_flags = any(token.role is WordKind.UNKNOWN_FLAG for token in sorting.extras)
        is_whole = self._run_command(command, has_unknown_flags) if command else True
        self.judgement.require(a for a in self.arguments if a.flags or self._positions_are_sure)
        check_alternatives(self.declaration, self.arguments, self.judgement)
        return is_whole

    @property
    def _can_place_words(self) -> bool:
        """Releases share words out differently between a subcommand and optional positionals."""
        is_optional = [
            a.count in ("?", "*") or a.effect is Effect.UNKNOWN for a in self.positionals
        ]
        hands_words_on = any(a.count in (SUBCOMMAND_WORDS, THE_REST) for a in self.positionals)
        return not (hands_words_on and any(is_optional))

    @property
    def _positions_are_sure(self) -> bool:
        """Whether it is certain which positional argument each word goes to."""
        is_fixed = all(
            argument.count not in ("?", "*") and argument.effect is not Effect.UNKNOWN
            for argument in self.positionals
        )
        return is_fixed and not self.declaration.is_open and not self._doubts(self.tokens)

    def _doubts(self, tokens: list[MatchedWord]) -> bool:
        return any(
            token.role is WordKind.ANYTHING
            or token.word.may_split
            or any(meaning.effect is Effect.UNKNOWN for meaning in token.meanings)
            for token in tokens
        )

    def _take(self, uses: list[Use]) -> list[MatchedWord]:
        """Note each use, and return the words of the subcommand, from its name on."""
        unused_flags = [token for token in self.tokens if token.role is WordKind.FLAG]
        unknown = [token for token in self.tokens if token.role is WordKind.ANYTHING]
        command: list[MatchedWord] = []
        for argument, given in uses:
            flag = next((t for t in unused_flags if t.meanings[0] is argument), None)
            if flag is not None:
                unused_flags.remove(flag)
                if unknown and unknown[0].position < flag.position:
                    self.judgement.forget()
                    unknown = [token for token in unknown if token.position > flag.position]
                self.judgement.give(argument, flag.word, self._values(flag, given))
            elif argument.count == SUBCOMMAND_WORDS:
                self.judgement.given[argument] = None
                command = given
            elif self._positions_are_sure and not self._has_unknown_flags:
                self.judgement.give(argument, None, self._values(None, given))
            elif given:
                self.judgement.give(argument, None, [(given[0].word, hole())])
        if unknown and not (command and unknown[0].position > command[0].position):
            self.judgement.forget()
        return command

    @property
    def _has_unknown_flags(self) -> bool:
        return any(token.role is WordKind.UNKNOWN_FLAG for token in self.tokens)

    def _values(self, flag: MatchedWord | None, given: list[MatchedWord]) -> list[tuple[Arg, Text]]:
        if flag is not None and (attached := attached_value(flag.word)) is not None:
            return [(flag.word, attached)]
        values = []
        for token in given:
            is_known = HOLE not in token or token.role is WordKind.VALUE
            values.append((token.word, token.word.value if is_known else hole()))
            if self._doubts([token]):
                break
        return values

    def _refused(self, sorting: Sorting) -> None:
        """argparse stops at the first flag that it cannot use."""
        ambiguous = [token for token in self.tokens if token.role is WordKind.AMBIGUOUS_FLAG]
        flags = [token for token in self.tokens if token.role is WordKind.FLAG]
        used = sum(1 for argument, _ in sorting.uses if argument.flags)
        if ambiguous:
            self._ambiguous(ambiguous[0])
        elif sorting.names_a_flag and used < len(flags):
            self._wrong_count(flags[used])

    def _ambiguous(self, token: MatchedWord) -> None:
        name = flag_of(token.word)
        options = tuple(dict.fromkeys(meaning.name for meaning in token.meanings))
        place = token.meanings[0].place
        self.judgement.complaints.append(
            Complaint(Fault.AMBIGUOUS_FLAG, name.chars, token.word, name, place, options)
        )

    def _wrong_count(self, flag: MatchedWord) -> None:
        argument = flag.meanings[0]
        count = argument.count if isinstance(argument.count, int) else 1
        if self._doubts(self.tokens[flag.position : flag.position + count + 1]):
            return
        fault = Fault.VALUE_FOR_SWITCH if count == 0 else Fault.MISSING_VALUE
        text = attached_value(flag.word) if count == 0 else flag.word.value
        self.judgement.complaints.append(
            Complaint(fault, argument.name, flag.word, text, argument.place, wanted=count)
        )

    def _left_over(self, extras: list[MatchedWord]) -> None:
        unknown = [token for token in extras if token.role is WordKind.UNKNOWN_FLAG]
        for token in unknown:
            self.judgement.unknown_flag(token.word, self.declaration, self.arguments)
        if unknown or (self.positionals and not self._positions_are_sure):
            return
        for token in extras:
            flags_before = [t for t in self.tokens[: token.position] if t.role is WordKind.FLAG]
            start = flags_before[-1].position if flags_before else 0
            if token.role is WordKind.VALUE and not self._doubts(
                self.tokens[start : token.position + 1]
            ):
                is_next = bool(flags_before) and start == token.position - 1
                before = self.tokens[start].meanings[0] if is_next else None
                switch = before if before and before.count == 0 else None
                self.judgement.stray_word(token.word, switch, self.declaration)
                return

    def _run_command(self, command: list[MatchedWord], has_unknown_flags: bool) -> bool:
        name = command[0]
        if has_unknown_flags or self._doubts([name]) or HOLE in name:
            self.judgement.forget()
            return False
        if name not in self.declaration.commands:
            if not self.declaration.is_open and not self._doubts(self.tokens[: name.position]):
                self.judgement.unknown_command(name.word, self.declaration)
            self.judgement.forget()
            return False
        chooser = next(a for a in self.positionals if a.count == SUBCOMMAND_WORDS)
        self.judgement.values[chooser.setting] = self.judgement.values[COMMAND] = Resolved(
            str(name)
        )
        rest = self.words[name.position + 1 :]
        return _Level(self.parse, self.declaration.commands[name], self.judgement, rest).judge()
