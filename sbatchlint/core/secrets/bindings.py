"""Secrets that follow their name.

Every syntax writes a name, then a link such as `=`, and then the value. So nothing is parsed here,
and a line that no parser would take is read as well as any other. Every repetition has a bound or
cannot be entered twice, so that the time grows with the length of the text.
"""

import re
from collections.abc import Iterator

from sbatchlint.core.secrets.names import HINT, Secrecy, secrecy_of
from sbatchlint.core.secrets.programs import password_starts
from sbatchlint.core.secrets.shapes import Range, is_a_path, is_generated, reads_like_words
from sbatchlint.core.secrets.values import is_secret

_MOST_WRAPPERS = 3
_NAME = re.compile(r"[\w.-]{1,100}")
_QUOTES = "\"'\u2018\u2019\u201c\u201d"
_DASHES = ("\u2013", "\u2014")  # what a word processor makes of `--`
_QUOTE = rf"\\{{0,3}}[{_QUOTES}]"
_BLANK = r"(?:[ \t\xa0]|\\\r?\n)"
_STRING = r"""(?:"[^"]{0,300}"|'[^']{0,300}')"""
_ARGUMENTS = rf"""(?:{_STRING}|\([^()]{{0,100}}\)|#.{{0,100}}\n|[^()"'#]){{0,300}}?"""

# What may stand between a name and its value.
_END_OF_NAME = rf"(?:{_QUOTE})?[\]}}]?{_BLANK}{{0,40}}"  # as in env["NAME"]
_TYPE = r"[\w.]{1,40}(?:\[.{1,200}?\])?(?:[ ]\|[ ]\w{1,40})?[ ]|str|\w{1,40}\[str\]"
_OPERATOR = rf":[ ]?(?:{_TYPE})=|=>|<-|:-|[:+?!=]?=|:(?![:?+/])"
_NEXT_LINE = r"(?<=:)[ ]?(?:[|>][+-]?)?\r?\n[ ]{1,40}(?![ #]|-?[ ]?[\w.:-]{1,80}:\s)(?:-[ ])?"
_DEFAULT = rf"{_ARGUMENTS}\b(?:default|value|const)[ ]?=\s{{0,80}}"
_LINKS = (
    rf"{_END_OF_NAME}(?:{_OPERATOR})(?:{_NEXT_LINE}|{_BLANK}{{0,40}})",  # NAME = value
    rf"{_QUOTE},{_DEFAULT}",  # add_argument("NAME", type=str, default="value")
    rf"{_QUOTE},\s{{0,80}}(?={_QUOTE}(?!-|\w{{1,80}}{_QUOTE}:))",  # getenv("NAME", "value")
    rf"{_QUOTE}[)\]][ ]or[ ]",  # getenv("NAME") or "value"
    rf"(?:{_QUOTE})?,?\s{{1,80}}[\"']?(?:value|default)[\"']?:[ ]",  # {name: NAME, value: value}
    r">(?=[^\s<]{1,200}</)",  # <NAME>value</NAME>
)
_SPACE = rf"(?:{_QUOTE})?{_BLANK}{{1,40}}"
_TAKES_THE_NEXT_WORD = r"\b(?:setenv|export|set|ENV)(?: -\w+)* +[\"']?$"

# What may be wrapped around the value.
_WRAPPERS = (
    rf"(?:f?{_QUOTE})?(?:(?i:bearer|basic|token|api(?:key)?)[ ]+|pass:)",  # "Bearer value"
    rf"(?:{_QUOTE})?\$\{{(?:\w{{1,80}}:?[-=]|oc.env:\w{{1,80}},)",  # ${OTHER:-value}
    rf"[\w.]{{1,60}}\({_STRING}\)[ ]or[ ]",  # getenv("OTHER") or "value"
    rf"[\w.]{{0,60}}\({_DEFAULT}",  # field(default="value")
    rf"[\w.]{{0,60}}\(\s{{0,80}}(?:{_STRING},\s{{0,80}})?(?={_QUOTE})",  # get("OTHER", "value")
    r"(?:!!|&)\w{1,40}[ ]|(?:\"{3}|'{3})\n\s{0,40}",  # YAML's tags and anchors, and a long string
    rf"(?:\[\s{{0,80}}|[rbfu$]{{1,2}})(?={_QUOTE})",  # ["value"] and b"value"
)
_CLOSING_QUOTE = r"(?P=quote)|[\u2019\u201d\r\n]|\Z"
_END_OF_WORD = rf"[,;&][\w.-]{{1,40}}=|</|&&|{_QUOTE}"
_VALUE = (
    rf"(?P<quote>\"\"\"|'{{3}}|{_QUOTE})(?P<quoted>(?!\s)(?:\\[^\n]|[^\\\n]|\\(?=\n)){{0,500}}?)"
    rf"(?:{_CLOSING_QUOTE})"
    rf"|(?:{_QUOTE})?(?P<bare>(?:\\[ ]|(?!{_END_OF_WORD})[^\s`]){{1,500}})"
)
_MORE_WORDS = r"(?:[ ]\w[^\s=]{0,40}){1,12}(?=[ ]*(?:[\r\n#]|\Z))"
_CODE = r"\w*(?:self|args|cfg|config|os|settings|FLAGS)\.[\w.]+|[\w.]+[(\[].*|None\W*"
_FLAG = r"--?[a-z][\w.-]*(?:=.*)?"

# Where no link is recognised, a value that looks generated still counts within a few words.
_SAME_STATEMENT = r"(?:(?!\s--?[a-z])[^\n$;|&]|(?<=[:,(])\n(?= )){0,120}"
_MOST_WORDS_BETWEEN = 4

_PASSWORD_OF_A_USER = r"[^\s/:\"']{0,200}:(?![0-9]+/)(?P<password>[^\s\"']{1,200})"
_IN_AN_ADDRESS = rf"://(?:{_PASSWORD_OF_A_USER}|(?P<user>[^\s/:@]{{1,200}}):?)@(?!sha256:)"


def named_secrets(chars: str) -> Iterator[Range]:
    covered = 0
    for name in _names(chars):
        is_deep_inside_a_secret = name.end() + 40 < covered
        for start, end in () if is_deep_inside_a_secret else _after_name(chars, name):
            covered = max(covered, end)
            yield start, end
    for start in password_starts(chars):
        yield from _value_at(chars, start, Secrecy.PASSWORD)
    for address in re.finditer(_IN_AN_ADDRESS, chars) if "://" in chars else ():
        part = "password" if address["password"] else "user"
        if is_secret(address[part], Secrecy.PASSWORD if part == "password" else Secrecy.POSSIBLE):
            yield address.span(part)


def _match(pattern: str, chars: str, start: int) -> re.Match[str] | None:
    """The patterns are slow to compile, and most scripts need none of them."""
    return re.compile(pattern).match(chars, start)


def _names(chars: str) -> Iterator[re.Match[str]]:
    """A search for the few letters that such names hold is much quicker than one for all names."""
    end = 0
    for hint in re.finditer(HINT, chars.encode("ascii", "replace").lower().decode()):
        if hint.start() >= end:
            *_, first = _NAME.finditer(chars, max(end, hint.start() - 60), hint.end())
            name = _NAME.match(chars, first.start()) or first
            end = name.end()
            if secrecy_of(name[0]):
                yield name


def _after_name(chars: str, name: re.Match[str]) -> Iterator[Range]:
    secrecy, before = secrecy_of(name[0]), chars[max(0, name.start() - 30) : name.start()]
    if link := _match("|".join(_LINKS), chars, name.end()):
        starts_the_line = not before.rpartition("\n")[2].strip(" -")
        following = chars[link.end() : link.end() + 80]
        if not _is_another_construct(name[0], link[0], following, starts_the_line):
            may_have_spaces = starts_the_line and link[0].endswith(" ")
            may_have_spaces &= secrecy is Secrecy.PASSWORD
            yield from _value_at(chars, link.end(), secrecy, may_have_spaces)
    elif chars.startswith("(", name.end()) and "set" in name[0]:
        yield from _value_at(chars, name.end(), secrecy)
    elif before.endswith(("$", "${", "/")):
        return  # It is only used, as in `cp $TOKEN a` or `cp a/token b`.
    elif space := _match(_SPACE, chars, name.end()):
        is_a_flag = name[0].startswith("-") or before.endswith(_DASHES) or name[0] == "Bearer"
        if is_a_flag or re.search(_TAKES_THE_NEXT_WORD, before):
            yield from _value_at(chars, space.end(), secrecy)
        elif name[0].isupper() or secrecy is Secrecy.PASSWORD:
            yield from _value_at(chars, space.end(), Secrecy.POSSIBLE)
    yield from _generated_values_near(chars, name.end())


def _is_another_construct(name: str, link: str, following: str, starts_the_line: bool) -> bool:
    if link == "= ":  # `TOKEN= python fit.py` empties the variable for one command.
        return bool(re.match(r"[a-z0-9]{1,12} [\w./-]", following))
    if link.endswith("= ") and name.islower() and "token" in name:  # Python's `token = next_word`
        return bool(re.match(r"[a-z]+[_.][a-z_.]+:?(?!\S)", following))
    return link.startswith(":\n") and not starts_the_line  # Python's `if token:`


def _value_at(
    chars: str, start: int, secrecy: Secrecy, may_have_spaces: bool = False
) -> Iterator[Range]:
    for _ in range(_MOST_WRAPPERS):
        if wrapper := _match("|".join(_WRAPPERS), chars, start):
            start = wrapper.end()
    value = _match(_VALUE, chars, start)
    if value is None:
        return
    if value["bare"] is None:
        start, end = value.span("quoted")
    else:
        start = value.start("bare")
        end = start + len(value["bare"].rstrip(",;)]}\\"))
        if _is_code(value["bare"], chars[start - 1]):
            return
        if may_have_spaces and (more := _match(_MORE_WORDS, chars, end)):
            end = more.end()
    if is_secret(chars[start:end], secrecy):
        yield start, end


def _is_code(word: str, before: str) -> bool:
    """Whether a word without quotes is an expression of Python, or the next flag."""
    if word.startswith("-") and before == "=":
        return False
    is_an_argument = before == "=" and re.fullmatch(r"[a-z_.]+,|[a-z]+[_.][\w.]+[,)]+:?", word)
    return bool(is_an_argument or re.fullmatch(f"{_CODE}|{_FLAG}", word)) and reads_like_words(word)


def _generated_values_near(chars: str, start: int) -> Iterator[Range]:
    nearby = _match(_SAME_STATEMENT, chars, start)
    words = re.compile(r"[\w+/.~-]+").finditer(chars, start, nearby.end() if nearby else start)
    for _, word in zip(range(_MOST_WORDS_BETWEEN + 1), words, strict=False):
        if chars[word.end() : word.end() + 1] == "=" and word[0] not in ("default", "value"):
            return  # What follows belongs to another name.
        runs = re.findall(r"[^\W_]{12,}", word[0])
        is_unreadable = is_generated(word[0]) or not all(map(reads_like_words, runs))
        if is_unreadable and not is_a_path(word[0]):
            yield word.span()
