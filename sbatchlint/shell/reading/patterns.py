"""The regular expressions that are matched at almost every word, compiled on first use."""

import re
from functools import cache


class Patterns:
    def __init__(self) -> None:
        self.blanks = re.compile(r"(?:[ \t]+|\\\n|\\\Z)*")
        self.line_without_code = re.compile(r"[ \t\n]*(?=[#\n])")
        self.operator = re.compile(r"&>>?|&&|\|[|&]?|;;?&?|<<[<-]?|<[&>]|>[>&|]|[<>](?!\()|[&()]")
        self.descriptor = re.compile(r"(?:[0-9]+|\{\w+\})(?=[<>](?!\())")
        # Blanks, and after them no operator, comment, descriptor or backslash.
        self.before_an_argument = re.compile(r"[ \t](?:[ \t]|\\\n)*(?=[^\s#&|;<>()\\{])(?!\d+[<>])")
        # A word that may be reserved. A `!` or `time` with no command after it is taken as a name.
        self.bare_word = re.compile(
            r"(?!(?:!|time)[ \t]*[;#\n])(?:[a-z]+|[{}!]|\[\[|-p)(?=(?:\\\n)*(?:[ \t\n;&|()<>]|$))"
        )
        self.assignment = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(\[[^\n=]*\])?(\+?)=")
        self.name_and_bracket = re.compile(r"[A-Za-z_][A-Za-z0-9_]*\[")
        self.parameter_name = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
        self.name_in_braces = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
        # Runs of characters that mean nothing special: bare, within brackets, and in quotes.
        self.plain = re.compile(r"""[^ \t\n;&|()<>\\'"`$]+""")
        self.plain_inside = re.compile(r"""[^\\'"`$(){}\[\]/:;]+""")
        self.plain_quoted = re.compile(r'[^\\"`$]+')


@cache
def patterns() -> Patterns:
    return Patterns()
