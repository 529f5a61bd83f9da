"""Simple commands: the call of a function, a builtin, a text tool or a program."""

from functools import partial

from sbatchlint.core.text import EMPTY, Arg, Kind, computed, hole, join
from sbatchlint.shell.reading import tree
from sbatchlint.shell.walking import assignments, editing
from sbatchlint.shell.walking.branching import land
from sbatchlint.shell.walking.builtins import BUILTINS
from sbatchlint.shell.walking.conditions import note_if_constant
from sbatchlint.shell.walking.expansion import Expander
from sbatchlint.shell.walking.filters import FILTERS
from sbatchlint.shell.walking.jumps import RETURN
from sbatchlint.shell.walking.picking import filtered
from sbatchlint.shell.walking.redirections import content_of, redirect
from sbatchlint.shell.walking.trace import SYSTEM_FOLDERS, Builtin, Command, UnexportedCall
from sbatchlint.shell.walking.utilities import UTILITIES
from sbatchlint.shell.walking.variables import ARGUMENTS, Changes, Variable
from sbatchlint.shell.walking.walker import Walker

_TEXT_TOOLS = frozenset({*UTILITIES, *FILTERS})
_COPIERS = ("cat", "tee")
_ALSO_PROGRAMS = frozenset({"cat", "tee", "test", "[", "true", "false", "pwd", "which"})


def simple(shell: Walker, node: tree.Simple) -> None:
    shell.trace.events += node.breaks
    prefix = _leading_assignments(node)
    words = node.words[len(prefix) :]
    if not words:
        _only_assign(shell, prefix, node.redirects)
        return
    name = words[0].source
    if name.chars in assignments.DECLARATIONS:
        _note_command(shell, node, [])
        redirect(shell, node.redirects, partial(assignments.declaration, shell, words))
        return
    if name.chars == "[":  # Only before expansion can `[ $a=$b ]` be told from `[ $a ]`.
        operands = [word for word in words[1:-1] if word.source.chars != "!"]
        if len(operands) == 1:
            note_if_constant(shell, _as_word(operands[0]))
    outer, only_prints = shell.only_prints, _only_prints(shell, node, name.chars)
    shell.only_prints = only_prints
    argv = Expander(shell).arguments(map(_as_word, words))
    shell.only_prints = outer
    _note_command(shell, node, argv)
    if only_prints:
        shell.trace.logged_values.update(word.value for word in argv)
    replaced = _export_for_one_command(shell, prefix) if prefix else {}
    shell.only_prints = only_prints
    redirect(shell, node.redirects, partial(execute, shell, argv), name)
    shell.only_prints = outer
    shell.variables.put_all(replaced)


def _leading_assignments(node: tree.Simple) -> list[tree.Assignment]:
    prefix = []
    for word in node.words:
        if not isinstance(word, tree.Assignment):
            break
        prefix.append(word)
    return prefix


def _export_for_one_command(shell: Walker, prefix: list[tree.Assignment]) -> Changes:
    """The assignments before a command last only while it runs. Returns what they replace."""
    before = {assignment.name: shell.variables.get(assignment.name) for assignment in prefix}
    for assignment in prefix:
        items = assignments.assigned_items(shell, assignment)
        assignments.give_attributes(shell, "export", "", assignment.name)
        assignments.assign(shell, assignment, items)
    return before


def redirected(shell: Walker, node: tree.Redirected) -> None:
    redirect(shell, node.redirects, partial(shell.run, node.body))


def execute(shell: Walker, argv: list[Arg], functions: bool = True) -> None:
    """Walk a command whose words are expanded. Without `functions`, its name cannot be one."""
    while argv and argv[0].vanishes and not argv[0].value.has(Kind.ABSENT):
        argv = argv[1:]
    if not argv:
        shell.status = True
        return
    name = argv[0].chars
    folder, _, tool = name.rpartition("/")
    # As for `/bin/cat`. A program of that name in any other folder may be something else.
    if folder in SYSTEM_FOLDERS and (tool in _TEXT_TOOLS or tool in _ALSO_PROGRAMS):
        argv = [argv[0].with_value(argv[0].value.after_last("/")), *argv[1:]]
        name, functions = tool, False
    if functions and name in shell.functions:
        _note_if_unexported(shell, argv[0])
        _call(shell, shell.functions[name], argv)
    elif name in BUILTINS:
        shell.trace.events.append(Builtin(argv, shell.certain))
        shell.status = BUILTINS[name](shell, argv)
    elif name in assignments.DECLARATIONS:
        assignments.declaration(shell, [tree.quoted_word(word.value) for word in argv])
    elif name == "cat":
        _cat(shell, argv)
    elif name == "tee":
        editing.tee(shell, argv)
    elif name in _TEXT_TOOLS:
        _text_tool(shell, argv)
    else:
        if shell.status_is_tested and tool in ("ls", "stat"):  # They fail if a file is missing.
            paths = (one.written if "*" in one.written.chars else one.value for one in argv[1:])
            shell.trace.tested_files += [path for path in paths if path.chars[:1] != "-"]
        shell.note_program()
        shell.status, printed = shell.start_program(argv)
        shell.print(printed)


def is_carried_out(name: str) -> bool:
    """Whether `execute` takes this name for a builtin or a text tool, and asks no world."""
    tables = (BUILTINS, assignments.DECLARATIONS, _TEXT_TOOLS, _COPIERS)
    return any(name in names for names in tables)


def _note_if_unexported(shell: Walker, word: Arg) -> None:
    function = shell.parents_functions.get(word.chars)
    if function is None or function is not shell.functions[word.chars]:
        return
    may_have_it = shell.unread or shell.variables.get("BASH_ENV")
    if not may_have_it and word.chars not in shell.trace.exported_functions:
        shell.trace.events.append(UnexportedCall(word, function))


def _only_prints(shell: Walker, node: tree.Simple, name: str) -> bool:
    """Whether a command does nothing with its words and its input but log or drop them."""
    if shell.output is not None or name not in ("echo", "printf", "cat", ":"):
        return False
    if name == "cat" and len(node.words) > 1:
        return False
    fills_a_variable = name == "printf" and any(word.source.chars == "-v" for word in node.words)
    if fills_a_variable or any(map(_assigns, node.words)):
        return False
    return all(each.replaces_input or each.operator == ">&" for each in node.redirects)


def _assigns(word: tree.Word | tree.Assignment) -> bool:
    """As `${name:=default}` does."""
    parts = word.parts if isinstance(word, tree.Word) else ()
    return any(isinstance(part, tree.Parameter) and part.operator.endswith("=") for part in parts)


def _note_command(shell: Walker, node: tree.Simple, argv: list[Arg]) -> None:
    if id(node) not in shell.trace.commands:
        shell.trace.commands[id(node)] = Command(
            node=node,
            argv=argv,
            is_function=bool(argv) and argv[0].chars in shell.functions,
            events_before=len(shell.trace.events),
            stops_on_failure=shell.stops_on_failure,
            after_unread_code=shell.unread,
            certain=shell.certain,
            branch=shell.branch,
        )


def _only_assign(
    shell: Walker, prefix: list[tree.Assignment], redirects: list[tree.Redirect]
) -> None:
    """A command with no name."""
    shell.status = True
    for assignment in prefix:
        assignments.assign(shell, assignment, assignments.assigned_items(shell, assignment))
    if redirects:
        prints_a_file = any(redirection.operator == "<" for redirection in redirects)  # `$(<file)`
        redirect(shell, redirects, lambda: shell.print(shell.input if prints_a_file else EMPTY))


def _call(shell: Walker, function: tree.Function | None, argv: list[Arg]) -> None:
    if function is None:  # A function that could not be read is taken as an unknown program.
        shell.mark_unread()
        execute(shell, [argv[0].with_value(hole(source=argv[0].written))])
        return
    with shell.deeper() as allowed:
        if not allowed:
            return
        since = len(shell.escapes)
        shell.frames.append({ARGUMENTS: shell.variables.get(ARGUMENTS)})
        shell.variables.put(ARGUMENTS, Variable(tuple(argv[1:])))
        shell.run(function.body)
        land(shell, RETURN, since)
        shell.variables.put_all(shell.frames.pop())


def _text_tool(shell: Walker, argv: list[Arg]) -> None:
    name = argv[0].chars
    shell.trace.events.append(Builtin(argv, shell.certain, shell.value("PWD")))
    if name != "echo":
        shell.note_program()
    if shell.output is not None:
        utility = UTILITIES.get(name)
        printed = utility(argv[1:], shell.input) if utility else filtered(shell, argv)
        if printed and name in ("readlink", "realpath"):
            printed = shell.without_links(printed[:-1]) + printed[-1:]
        shell.print(hole() if printed is None else printed)
    if name == "sed":
        editing.sed(shell, argv)
    shell.status = True if name == "echo" else None


def _cat(shell: Walker, argv: list[Arg]) -> None:
    shell.trace.events.append(Builtin(argv, shell.certain, shell.value("PWD")))
    if shell.output is not None:
        contents = [content_of(shell, file.value) for file in _operands(argv)] or [shell.input]
        changes_the_text = any(word.chars.startswith("-") and word.chars != "-" for word in argv)
        shell.print(hole() if changes_the_text else join(contents))
    shell.status = None


def _operands(argv: list[Arg]) -> list[Arg]:
    return [word for word in argv[1:] if not word.chars.startswith("-")]


def _as_word(word: tree.Word | tree.Assignment) -> tree.Word:
    """An argument that only looks like an assignment, as after `eval`."""
    if isinstance(word, tree.Word):
        return word
    if isinstance(word.value, list) or word.subscript:
        unknown_array = computed(f"{word.name}=(") + hole() + computed(")")
        return tree.Word((tree.Literal(unknown_array, True),), word.source)
    name = word.source[: len(word.source) - len(word.value.source)]
    return tree.Word((tree.Literal(name, True), *word.value.parts), word.source)
