"""The roles that a command's words get from the table of signatures."""

import shlex

import pytest

from sbatchlint.commands.invocation import invocation_of
from sbatchlint.commands.signatures import Effects, WordRole
from sbatchlint.core.text import Arg, computed


def invoked(line, **options):
    return invocation_of([Arg(computed(w), computed(w)) for w in shlex.split(line)], **options)


@pytest.mark.parametrize(
    ("line", "roles"),
    [
        ("/bin/cp -rv a b c", "copies:a copies:b destination:c"),
        ("cp -t c a b", "unknown:c unknown:a unknown:b"),
        ("ln -s a", "unknown:a"),
        ("rsync -avz --exclude tmp --files-from=list a b", "reads:list copies:a destination:b"),
        ("tar xzf a.tgz", "copies:a.tgz fills:."),
        ("tar xfz a.tgz -C out", "copies:a.tgz fills:out"),
        ("tar -czf a.tgz b", "writes:a.tgz writes:b fills:."),
        ("unzip -q a.zip -d out", "fills:out copies:a.zip"),
        ("grep -i pattern a", "reads:a"),
        ("grep --unheard-of pattern a", ""),
        ("sed -e s/a/b/ -e s/c/d/ a", "reads:a"),
        ("head -n5 a", "reads:a"),
        ("rm -- -a", "removes:-a"),
        ("uv pip install -qr needs.txt", "reads:needs.txt unknown:install"),
        ("git clone --depth 1 address here", "writes:address writes:here"),
    ],
)
def test_roles(line, roles):
    paths = [one for one in invoked(line).arguments if one.role is not WordRole.OTHER]
    assert " ".join(f"{one.role.value}:{one.value.chars}" for one in paths) == roles


@pytest.mark.parametrize(
    ("line", "effects"),
    [
        ("git -C code status", Effects.NAMED),
        ("git diff --output=changes", Effects.ANY),
        ("git pull", Effects.INSTALLS),
        ("conda env list", Effects.NAMED),
        ("conda env create", Effects.INSTALLS),
        ("pip3.12 freeze", Effects.NAMED),
        ("find . -name a", Effects.NAMED),
        ("find . -delete", Effects.ANY),
        ("solver a", Effects.ANY),
        ("sed -n 3p /work/list", Effects.NAMED),
        ("sed -e s/old/new/g a", Effects.NAMED),
        ("sed -Ei.bak s/a/b/ a", Effects.ANY),
        ("sed -nf edits a", Effects.ANY),
        ("sed 's|a|b|Iw out' a", Effects.ANY),
        ("sed /x/wout a", Effects.ANY),
        ("awk 'NR>1 {print $2}' a", Effects.NAMED),
        ("""awk '{printf "%s;", $0 > "out"}' a""", Effects.ANY),
        ("awk --file=code a", Effects.ANY),
        ("uniq a", Effects.NAMED),
        ("uniq a b", Effects.ANY),
        ("cp -tfolder a", Effects.ANY),
        ("rsync -rtv a b", Effects.NAMED),
        ("rsync -a --files-from=list a b", Effects.ANY),
        ("tar xPf a.tar", Effects.ANY),
        ("scontrol write batch_script 7 a", Effects.ANY),
    ],
)
def test_effects(line, effects):
    assert invoked(line).effects is effects


def test_a_program_of_the_project_is_not_the_tool_of_its_name():
    assert invoked("./sort a", may_be_own=True).effects is Effects.ANY
