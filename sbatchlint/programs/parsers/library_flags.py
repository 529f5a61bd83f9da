"""Judges a command line once it is known which flags a library's dataclasses add to a parser."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sbatchlint.programs.complaints import Complaint
from sbatchlint.programs.parsers import library_source as kind
from sbatchlint.programs.parsers.argparse_judge import ArgparseParse
from sbatchlint.programs.parsers.fields import one_of
from sbatchlint.programs.parsers.model import CommandLine, Conversion, DeclaredArgument
from sbatchlint.programs.parsers.releases import LACKING, FindReleases, Releases, kinds_of

PACKAGES = ("transformers", "trl")
_SPELLS_AS_TODAY = (3, 5, 0)  # Some earlier releases of transformers have `--no-a` for `--no_a`.
_TAKES_DASHES = (4, 46, 0)  # Since this release, transformers takes `--a-b` for `--a_b`.
_REFUSES_THE_REST = (0, 9, 6)  # Before it, TRL's `parse_args_and_config` may let any flag pass.
# From the strictest on: each takes all that those before it take.
_ONE_VALUE = {"int": Conversion.INTEGER, "float": Conversion.REAL, "str": Conversion.TEXT}
_TRUTHS = {kind.SWITCH, kind.SWITCH_THAT_IS_ON, kind.TRUTH}


class LibraryVerdict(NamedTuple):
    complaints: list[Complaint]
    releases: list[Releases]  # These decided.
    is_partial: bool


class Inheritance(NamedTuple):
    """What the libraries add to a parser."""

    classes: tuple[str, ...]  # by their dotted names
    own_fields: frozenset[str]  # The project's classes declare these, perhaps anew.
    is_open: bool  # The parser is open for another reason too.
    is_trls: bool = False


@dataclass(eq=False, repr=False)
class LibraryParse(ArgparseParse):
    """Its own declaration is open, and has only the project's arguments."""

    inheritance: Inheritance = field(kw_only=True)
    _completed: dict[tuple[Releases, ...], ArgparseParse | None] = field(default_factory=dict)

    def judge_with(self, line: CommandLine, find: FindReleases) -> LibraryVerdict | None:
        """None if the libraries' flags are not known."""
        has_trls_class = any(name.startswith("trl.") for name in self.inheritance.classes)
        uses_trl = self.inheritance.is_trls or has_trls_class
        found = [find(package) for package in (PACKAGES if uses_trl else PACKAGES[:1])]
        releases = tuple(filter(None, found))
        if len(releases) < len(found) or releases[0].is_before(_SPELLS_AS_TODAY):
            return None
        if releases not in self._completed:
            self._completed[releases] = self._complete({one.package: one for one in releases})
        if (parse := self._completed[releases]) is None:
            return None
        verdict = parse.judge(line)
        return LibraryVerdict(verdict.complaints, list(releases), verdict.is_partial)

    def _complete(self, releases: dict[str, Releases]) -> ArgparseParse | None:
        classes, own_fields, is_open, is_trls = self.inheritance
        arguments = list(self.declaration.arguments)
        taken = {flag for argument in arguments for flag in argument.flags}
        for dotted in classes:
            fields = kinds_of(dotted, releases.get)
            if fields is None:
                return None
            for name in sorted(fields.keys() - own_fields):
                # In a release that lacks it, the flag may be short for another.
                others = (*fields, *own_fields) if LACKING in fields[name] else ()
                may_be_short = any(other != name and other.startswith(name) for other in others)
                added = _arguments(
                    name, {kind.ANY} | fields[name] if may_be_short else fields[name]
                )
                arguments += (one for one in added if taken.isdisjoint(one.flags))
        if not is_trls and releases["transformers"].is_before(_TAKES_DASHES):
            arguments = [_without_dashes(argument) for argument in arguments]
        takes_the_rest = is_trls and releases["trl"].is_before(_REFUSES_THE_REST)
        declaration = replace(self.declaration, arguments=arguments, is_open=is_open)
        return ArgparseParse(self.call, declaration, self.takes_the_rest or takes_the_rest)


def flags_for(name: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([f"--{name}", f"--{name.replace('_', '-')}"]))


def _without_dashes(argument: DeclaredArgument) -> DeclaredArgument:
    is_a_fields = argument.flags in (
        flags_for(argument.setting),
        flags_for(f"no_{argument.setting}"),
    )
    has_twin = is_a_fields and len(argument.flags) == 2 and argument.is_of_a_field
    return replace(argument, flags=argument.flags[:1]) if has_twin else argument


def _arguments(name: str, kinds: set[str]) -> list[DeclaredArgument]:
    """They take whatever one of the releases takes."""
    plain = DeclaredArgument(
        flags_for(name),
        name,
        is_required=all(one.endswith(kind.REQUIRED) for one in kinds),
        may_be_absent=LACKING in kinds,
        is_of_a_field=True,
    )
    present = {one.removesuffix(kind.REQUIRED) for one in kinds - {LACKING}}
    found = [_with_kinds(plain, present)]
    if present & {kind.SWITCH_THAT_IS_ON}:
        twin = replace(plain, flags=flags_for(f"no_{name}"), count=0, constant=False)
        found.append(replace(twin, may_be_absent=len(kinds) > 1))
    return found


def _with_kinds(argument: DeclaredArgument, kinds: set[str]) -> DeclaredArgument:
    if kinds <= _TRUTHS:
        count = None if kinds == {kind.TRUTH} else "?"
        return replace(
            argument, conversion=Conversion.TRUTH_WORD, choices=(True, False), count=count
        )
    if kinds <= _ONE_VALUE.keys():
        return replace(argument, conversion=[_ONE_VALUE[k] for k in _ONE_VALUE if k in kinds][-1])
    if all(one.startswith(kind.CHOICE) for one in kinds):
        return one_of(argument, dict.fromkeys("".join(sorted(kinds)).split(kind.CHOICE)[1:]))
    return replace(argument, count="+") if kinds == {kind.LIST} else argument.lenient()
