"""`--constraint` expressions."""

import re
from collections.abc import Callable
from typing import NamedTuple


class Constraint(NamedTuple):
    tokens: tuple[str, ...]

    @property
    def features(self) -> list[str]:
        return [token.partition("*")[0] for token in self.tokens if token[0] not in "&|()[]*"]

    @property
    def counted(self) -> bool:
        """Whether it asks for different features on different nodes."""
        return any("*" in token for token in self.tokens)

    def holds(self, has: Callable[[str], bool]) -> bool:
        """Slurm reads the operators from left to right, with none binding tighter."""
        outer: list[tuple[bool, str]] = []
        truth, operator = True, "&"
        for token in self.tokens:
            if token in "&|":
                operator = token
            elif token in "([":
                outer.append((truth, operator))
                truth, operator = True, "&"
            elif token[0] != "*":
                operand = truth if token in ")]" else has(token.partition("*")[0])
                if token in ")]":
                    truth, operator = outer.pop()
                truth = (truth and operand) if operator == "&" else (truth or operand)
        return truth


def parse_constraint(chars: str) -> Constraint:
    if re.search(r"\s", chars):
        raise ValueError("it holds a space; join features with & or |")
    tokens = re.findall(r"[&|()\[\]]|[^&|()\[\]]+", chars.replace(",", "&"))
    opened, previous = "", "&"
    for token in tokens:
        if token in "&|" and previous in "&|([":
            raise ValueError(f"{token} has no feature before it; the operators are & and |")
        if token in "([":
            if token in opened or (token == "[" and opened):
                raise ValueError(f"{token} cannot be nested")
            opened += token
        elif token in ")]":
            if opened[-1:] + token not in ("()", "[]"):
                raise ValueError("its brackets do not match")
            opened = opened[:-1]
        elif "*" in token and not re.fullmatch(r"[^*]*\*0*[1-9][0-9]*", token):
            raise ValueError("* must be followed by a number of nodes")
        previous = token
    if opened:
        raise ValueError("its brackets do not match")
    return Constraint(tuple(tokens))
