"""The rules' pages. Each is the only place for its summary and its default severity."""

import re
from functools import cache
from typing import NamedTuple

from sbatchlint.core.errors import SbatchlintError
from sbatchlint.core.resources import packaged_names, packaged_text
from sbatchlint.core.severity import Severity
from sbatchlint.core.spelling import did_you_mean

ALL = "ALL"


class Page(NamedTuple):
    name: str
    summary: str
    severity: Severity  # the highest that it gives
    on_by_default: bool
    page: str


@cache
def groups() -> tuple[str, ...]:
    return tuple(name for name in packaged_names("rule_pages") if "." not in name)


@cache
def names_in(group: str) -> tuple[str, ...]:
    pages = (page for page in packaged_names("rule_pages", group) if page.endswith(".md"))
    return tuple(sorted(f"{group}/{page.removesuffix('.md')}" for page in pages))


def rule_names() -> list[str]:
    return names_covered_by(ALL)


def names_covered_by(selector: str) -> list[str]:
    touched = (group for group in groups() if touches(selector, group))
    return [name for group in touched for name in names_in(group) if covers(selector, name)]


@cache
def page_of(name: str) -> Page:
    page = packaged_text("rule_pages", *f"{name}.md".split("/"))
    match = re.match(r"# \S+\n\n(.+?)\n\nSeverity: (\w+)(, off by default)?", page, re.S)
    assert match, f"the page of {name} does not start with a title, a summary and a severity"
    return Page(name, " ".join(match[1].split()), Severity(match[2]), not match[3], page)


def covers(selector: str, name: str) -> bool:
    return selector in (ALL, name, name.partition("/")[0])


def touches(selector: str, group: str) -> bool:
    """Whether a selector may cover a rule of this group."""
    return selector.partition("/")[0] in (ALL, group)


def check_selector(selector: str) -> str:
    """A rule's name, a group's name, or ALL. Anything else is an error."""
    selector = selector.strip().removesuffix("*").removesuffix("/")
    if selector == ALL or names_covered_by(selector):
        return selector
    names = {*rule_names(), *groups()}
    whole = [name for name in rule_names() if name.partition("/")[2] == selector]
    hint = f"; did you mean {whole[0]!r}?" if whole else did_you_mean(selector, names)
    raise SbatchlintError(f"there is no rule {selector!r}{hint or '; see `sbatchlint rules`'}")
