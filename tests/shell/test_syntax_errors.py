"""A script is called a syntax error only if bash refuses it, and nearly always if bash does."""

import random
import re
import subprocess

import pytest

from sbatchlint.core.source import Sources
from sbatchlint.shell.reading.parser import parse
from sbatchlint.shell.reading.sharing import SharedStatements
from sbatchlint.shell.reading.traversal import descendants
from sbatchlint.shell.reading.tree import Unparsed
from tests.support import examples

WORDS = [
    "a", "--n=1", "$x", '"$x y"', "'p q'", "${x:-d}", '"${l[@]}"', "$((n + 1))", "$(b c | d)",
    '"$(b "$x")"', "${x%.*}", "{1..3}", "*.txt", "<(b)", "a\\ b", "$'t\\n'", '"it\'s"', "\\\n  e",
]  # fmt: skip
SIMPLE = [
    "run W W", "x=W", "l=(W W)", "l[1]=W", "export x=W", "run W > out 2>&1", "run W | tee W",
    "run W && run W", "run W &", "[ -f W ] || exit 1", "[[ W == W && -n W ]]", "((n += 1))",
    "run W # it's a remark", "cat <<END\ntext $x\nEND", "cat <<-'END' > f\n\ttext (\n\tEND",
    "read -r x <<< W", "! run W",
]  # fmt: skip
COMPOUND = [
    "if run W; then\nB\nfi", "if [ W = W ]\nthen\nB\nelif run; then\nB\nelse\nB\nfi",
    "for x in W W; do\nB\ndone", "for ((i = 0; i < 3; i++)); do\nB\ndone",
    "while read x; do\nB\ndone < f", "case W in\na|b)\nB\n;;\n*) run W ;;\nesac",
    "f() {\nB\n}", "function g {\nB\n}", "(\nB\n)", "{\nB\n} > log", "x=$(\nB\n)",
]  # fmt: skip
SLIPS = [*"\"'(){}[];&|<>#$= \n", "fi", "done", "do", "then", ";;", "esac", "\\\n"]


def statement(chance, depth):
    template = chance.choice(COMPOUND if depth and chance.random() < 0.6 else SIMPLE)
    template = re.sub("W", lambda _: chance.choice(WORDS), template)
    return re.sub("B", lambda _: statement(chance, depth - 1), template)


def mutated(chance, script):
    """One slip of the kind that people make: a piece or a line is lost, added or replaced."""
    unit = r".*\n" if chance.random() < 0.2 else r"\w+|\W"
    start, end = chance.choice(list(re.finditer(unit, script))).span()
    slip = chance.choice(SLIPS)
    middle = chance.choice(["", "", slip, slip + script[start:end]])
    return script[:start] + middle + script[end:]


def refusals(script):
    statements = parse(Sources().add("", script).text).statements
    return [node.refusal for node in statements if isinstance(node, Unparsed) and node.refusal]


def bash_refuses(script):
    """After some errors bash stops reading and still ends with status 0, which `-v` shows."""
    command = ["bash", "-O", "extglob", "-n", "-v"]
    last_line = "\n# the last line\n"
    done = subprocess.run(command, input=script + last_line, capture_output=True, errors="replace")
    return bool(done.returncode or last_line not in done.stderr or "syntax error" in done.stderr)


def verdicts(count, seed=0):
    chance = random.Random(seed)
    for _ in range(count):
        script = mutated(chance, "".join(statement(chance, 2) + "\n" for _ in range(2))) + "\n"
        yield script, bool(refusals(script)), bash_refuses(script)


def test_mutated_scripts_against_bash():
    found = list(verdicts(examples(600)))
    assert [script for script, ours, bash in found if ours and not bash] == []
    refused = [ours for _, ours, bash in found if bash]
    assert len(found) / 4 < len(refused) < len(found) * 3 / 4
    assert sum(refused) >= 0.97 * len(refused)


@pytest.mark.parametrize(
    ("script", "line", "cause"),
    [
        ("for x in a; do\n  b\n", 1, "this `for` has no `done`"),
        ("for x in a; do\n  while b; do\n    c\ndone\n", 2, "this `while` has no `done`"),
        ("if a; then\n  for x in a; do\n    b\nfi\n", 2, "this `for` has no `done`"),
        ("if [ a ] then\n  b\nfi\n", 1, "this `if` has no `then`"),
        ("if a; then b; else if c; then d; fi\n", 1, "this `if` has no `fi`"),
        ("for x in a b do\n  c\ndone\n", 1, "this `for` has no `do` after its list"),
        ("f() { a }\n", 1, "this `{` has no `}`"),
        ("a\nfi\n", 2, "this `fi` belongs to no `if`"),
        ("if a; then\n  # b\nfi\n", 1, "no command follows `then`"),
        ("if a; then; b; fi\n", 1, "a `;` follows `then`"),
        ("for x in a; do b &; done\n", 1, "a `;` follows `&`"),
        ("case a in\n  a) b\n  c) d ;;\nesac\n", 3, "the arm above does not end in `;;`"),
        ("a\n  | b\n", 2, "a line starts with `|`"),
        ("a >\n", 1, "no file follows `>`"),
        ("nodes = (a b)\n", 1, "a space stands beside the `=` of a list"),
        ("count(files=a)\n", 1, "a `(` stands inside a command"),
        ('echo "a\nb\necho "c"\n', 1, 'this `"` is not closed where it should be'),
        ("echo a\necho it's\n", 2, "no closing `'`"),
        ("e[Oxport a=b\nc\n", 1, "no closing `]`"),
        ("if [[ a == b]]; then c; fi\n", 1, "`[[` has no closing `]]`"),
        ("[[ a == b -o c ]]\n", 1, "`[[ ]]` holds an unexpected `-o`"),
        ("if a; then\n  cat <<E\n  b\n  E\nfi\n", 4, "the here-document up to `E` never ends"),
    ],
)
def test_the_likely_cause(script, line, cause):
    assert bash_refuses(script)
    refusal = refusals(script)[0]
    assert (script.count("\n", 0, refusal.source.span.start) + 1, refusal.cause) == (line, cause)


def test_a_limit_of_ours_is_no_syntax_error():
    deep = "( " * 50 + "a" + " )" * 50
    assert not bash_refuses(deep)
    assert isinstance(parse(Sources().add("", deep).text).statements[0], Unparsed)
    assert not refusals(deep)


def test_a_file_is_parsed_once_and_keeps_its_comments():
    text, first, second = Sources().add("", "a # b\n# c\nd\n").text, [], []
    shared = SharedStatements()
    once, again = parse(text, shared, first), parse(text[:], shared, second)
    assert [id(node) for node in once.statements] == [id(node) for node in again.statements]
    assert first == second == [2, 6]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("run a\n", "run a\n  --flag\n"),  # The next line now continues the command.
        ("run a\nnext\n", "run a\n--flag\n"),
        ("run a", "run a b"),
        ("cat <<END\ntext\n", "cat <<END\ntext\nEND\nnext\n"),
        ("run a # remark\nnext\n", "run a\n\n# remark\nnext\n"),
        ("if a; then b; fi\nc\n", "if a; then b; fi\nc\n"),
    ],
)
def test_a_shared_statement_is_what_a_new_parse_would_give(first, second):
    def parsed(script, shared):
        comments = []
        return repr_of(parse(Sources().add("", script).text, shared, comments)), comments

    def repr_of(block):
        return [type(node).__name__ for node in descendants(block)], len(block.statements)

    shared = SharedStatements()
    parsed(first, shared)
    assert parsed(second, shared) == parsed(second, SharedStatements())


def test_statements_after_an_edit_are_shared_with_the_original():
    script, shared = "#SBATCH --mem=2\nrun a\n", SharedStatements()
    original = parse(Sources().add("job", script).text, shared)
    edited = Sources({"job": script.replace("=2", "=2G")}).add("job", script)
    assert parse(edited.text, shared).statements[0] is original.statements[0]
