"""absl's flags, which any imported module may define (absl/flags/_flagvalues.py)."""

from __future__ import annotations

from dataclasses import dataclass, replace

from sbatchlint.core.text import Arg
from sbatchlint.programs.complaints import Complaint, Fault
from sbatchlint.programs.parsers.argparse_arguments import choices_of
from sbatchlint.programs.parsers.judging import (
    Judgement,
    attached_value,
    declared_arguments,
    flag_of,
    may_be_flag,
)
from sbatchlint.programs.parsers.model import (
    CommandLine,
    Conversion,
    DeclaredArgument,
    DeclaredParse,
    Effect,
    ParserDeclaration,
    Verdict,
)
from sbatchlint.programs.python.names import load, setting
from sbatchlint.programs.python.objects import Module
from sbatchlint.programs.python.values import UNKNOWN, Call, PythonGuard, Symbol, Value, strings
from sbatchlint.programs.python.walk import Handler, Leaves, Model, Walk

FLAGS = "absl.flags.FLAGS"
_DEFINITION = r"\bDEFINE\w*\("
# Any other library may define flags when it is imported, as TensorFlow and JAX do.
_WITHOUT_FLAGS = frozenset(
    "absl numpy scipy pandas matplotlib sklearn tqdm yaml PIL cv2 h5py torch torchvision".split()
)
_OWN_SWITCHES = """
    logtostderr alsologtostderr showprefixforinfo run_with_pdb pdb_post_mortem pdb
    run_with_profiling use_cprofile_for_profiling
    """.split()
_OWN_VALUES = "log_dir v verbosity logger_levels stderrthreshold profile_file".split()
_OWN_EXITS = "? help helpshort helpfull helpxml only_check_args only_check_flags".split()
_CHANGE_THE_WORDS = ("--flagfile", "--undefok", "--")
_KINDS = {
    "string": Conversion.TEXT, "enum": Conversion.TEXT, "float": Conversion.REAL,
    "integer": Conversion.INTEGER, "bool": Conversion.OTHER, "boolean": Conversion.OTHER,
    "list": Conversion.OTHER, "spaceseplist": Conversion.OTHER, "enum_class": Conversion.OTHER,
    "multi_string": Conversion.OTHER, "multi_integer": Conversion.OTHER,
    "multi_float": Conversion.OTHER, "multi_enum": Conversion.OTHER,
}  # fmt: skip


@dataclass(eq=False, repr=False)
class AbslParse(DeclaredParse):
    def judge(self, line: CommandLine) -> Verdict:
        if any(_long_form(word) in _CHANGE_THE_WORDS for word in line.words):
            return Verdict([], is_partial=True)
        judgement = Judgement(line)
        arguments = declared_arguments(self.declaration, line.resolver, self.call.guards)
        judgement.start(replace(self.declaration, is_open=False), arguments)
        words = list(line.words)
        while words:
            self._take(words, arguments, judgement)
        judgement.require(arguments)
        is_partial = self.lets_flags_pass(line)
        return Verdict(judgement.final_complaints(), judgement.settings(), is_partial=is_partial)

    def _take(
        self, words: list[Arg], arguments: list[DeclaredArgument], judgement: Judgement
    ) -> None:
        word = words.pop(0)
        if may_be_flag(word):
            judgement.forget()
            return
        if not word.chars.startswith("-") or not flag_of(word).chars.strip("-"):
            return  # The program gets the words that are no flags.
        argument = next((a for a in arguments if _long_form(word) in a.flags), None)
        attached = attached_value(word)
        if argument is None:
            if not self.declaration.is_open and not judgement.may_give_more:
                judgement.unknown_flag(word, self.declaration, arguments)
        elif argument.count == 0:
            self._switch(argument, word, words, judgement)
        elif attached is not None:
            _give(judgement, argument, word, word.with_value(attached))
        elif words:
            _give(judgement, argument, word, words.pop(0))
        elif not judgement.may_give_more:
            judgement.given[argument] = word
            judgement.complaints.append(
                Complaint(Fault.MISSING_VALUE, argument.name, word, word.value, argument.place)
            )

    @staticmethod
    def _switch(
        argument: DeclaredArgument, word: Arg, rest: list[Arg], judgement: Judgement
    ) -> None:
        judgement.give(argument, word, [])
        if "=" in word.chars:
            judgement.values.pop(argument.setting, None)
        elif rest and rest[0].chars.lower() == "false" and argument.constant is True:
            judgement.complaints.append(
                Complaint(
                    Fault.FALSE_IS_A_WORD, argument.name, rest[0], rest[0].value, argument.place
                )
            )


def _long_form(word: Arg) -> str:
    """absl takes one dash or two."""
    name = flag_of(word).chars
    return name if name.startswith("--") or not name.startswith("-") else f"-{name}"


def _give(judgement: Judgement, argument: DeclaredArgument, flag: Arg, value: Arg) -> None:
    has_other_base = value.chars.startswith(("0x", "0o"))
    lenient = replace(argument, conversion=Conversion.OTHER) if has_other_base else argument
    judgement.give(lenient, flag, [(value, value.value)])
    judgement.given[argument] = flag


class Registry(Model):
    """`flags.FLAGS`. Its attributes are the settings, once `app.run` has parsed them."""

    def __init__(self, walk: Walk) -> None:
        self.walk = walk
        self.arguments: list[DeclaredArgument] = []
        self.required: set[str] = set()
        self.definitions: set[object] = set()  # the calls that were followed
        self.is_open = False
        self.is_changed = False
        self.parse: AbslParse | None = None

    def attribute(self, name: str) -> Value:
        if self.parse:
            return setting(self.walk, self.parse, name)
        self.is_changed = True
        return UNKNOWN

    def assign(self, name: str, value: Value) -> None:
        self.is_changed |= self.parse is None

    def escape(self) -> None:
        self.is_changed |= self.parse is None


def _registry(walk: Walk) -> Registry:
    found = walk.library_objects.setdefault(FLAGS, Registry(walk))
    assert isinstance(found, Registry)
    return found


def _define(walk: Walk, call: Call) -> Value:
    registry, kind = _registry(walk), call.name.rpartition("DEFINE_")[2]
    name, short = call.argument("name", 0), call.argument("short_name")
    registry.definitions.add(call.node)
    if not isinstance(name, str) or not isinstance(short, str | None):
        registry.is_open = True
        return UNKNOWN
    argument = DeclaredArgument(
        flags=(f"--{name}", f"--{short}") if short else (f"--{name}",),
        setting=name,
        place=call.place,
        conversion=_KINDS[kind],
        choices=_enum_values(call) if kind == "enum" else None,
        default=call.argument("default", 1),
        guards=call.guards,
    )
    if kind.startswith("bool"):
        switch = replace(argument, count=0, constant=True)
        negative = tuple(f"--no{flag[2:]}" for flag in switch.flags)
        registry.arguments += [switch, replace(switch, flags=negative, constant=False)]
    else:
        registry.arguments.append(argument)
    if call.argument("required") is True:
        registry.required.add(name)
    return UNKNOWN


def _enum_values(call: Call) -> tuple[object, ...] | None:
    is_exact = "case_sensitive" not in call.keywords
    return choices_of(call.argument("enum_values", 2)) if is_exact else None


def _require(walk: Walk, call: Call) -> Value:
    given = call.argument("flag_name", 0)
    names = [given] if isinstance(given, str) else strings(given)
    if not call.guards:
        _registry(walk).required.update(names or ())
    return None


def _run(walk: Walk, call: Call) -> Value:
    registry = _registry(walk)
    for file, text in walk.survey.texts.items():
        if "DEFINE_" in text:
            load(walk, Module(file, (PythonGuard(Symbol(), True),)))
    if not registry.is_changed and len(call.given) == 1 and call.is_plain:
        registry.parse = AbslParse(call, _declaration(walk, registry, call))
        walk.parsed(registry.parse)
    walk.call(call.argument("main", 0), call.passing(UNKNOWN))
    walk.jump(Leaves.PROGRAM)
    return None


def _declaration(walk: Walk, registry: Registry, call: Call) -> ParserDeclaration:
    own = [
        *(DeclaredArgument((f"--{n}", f"--no{n}"), n, count=0) for n in _OWN_SWITCHES),
        *(DeclaredArgument((f"--{n}",), n) for n in _OWN_VALUES),
        *(
            DeclaredArgument((f"--{n}", f"--no{n}"), n, count=0, effect=Effect.EXITS)
            for n in _OWN_EXITS
        ),
    ]
    declared = [
        replace(
            a, is_required=a.setting in registry.required and a.default is None and a.count != 0
        )
        for a in registry.arguments
    ]
    survey = walk.survey
    misses_some = survey.count("DEFINE", _DEFINITION) != len(registry.definitions)
    has_helpers = survey.count("DEFINE", rf"(?m)^[ \t]+.*{_DEFINITION}") > 0
    has_other_sources = bool(survey.libraries - _WITHOUT_FLAGS) or survey.imports("absl.testing")
    is_open = registry.is_open or misses_some or has_helpers or has_other_sources
    return ParserDeclaration(call.place, declared + own, is_open=is_open)


HANDLERS: dict[str, Handler] = {
    **{f"absl.flags.DEFINE_{kind}": _define for kind in _KINDS},
    "absl.flags.mark_flag_as_required": _require,
    "absl.flags.mark_flags_as_required": _require,
    "absl.app.run": _run,
}
OBJECTS = {FLAGS: Registry}
