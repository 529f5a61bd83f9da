"""Ranges and exit codes are as the protocol says."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types
from pygls.workspace import TextDocument

from sbatchlint import Edit
from sbatchlint.core.source import Source
from sbatchlint.editor.positions import Positions
from sbatchlint.engine.fixes.fixing import apply_edits
from tests.support import ROOT

TEXTS = st.text("a🙂\r\n\f\u2028", max_size=12)


def index_of(text, position):
    """As an editor counts. A position beyond the end of its line is a mistake here."""
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)
    units = lines[position.line].rstrip("\r\n").encode("utf-16-le")
    assert 2 * position.character <= len(units)
    before = units[: 2 * position.character].decode("utf-16-le")
    return len("".join(lines[: position.line]) + before)


def edited(text, edits):
    pieces, done = [], 0
    for edit in edits:
        start = index_of(text, edit.range.start)
        assert done <= start
        pieces += [text[done:start], edit.new_text]
        done = index_of(text, edit.range.end)
    return "".join(pieces) + text[done:]


@given(TEXTS, st.data())
def test_an_editor_makes_the_same_text_as_fix_does(text, data):
    source = Source("", text, "utf-8", 0)
    ends = sorted(data.draw(st.lists(st.integers(0, len(text)), min_size=6, max_size=6)))
    edits = tuple(
        Edit(*source.position(start), *source.position(end), data.draw(st.text("b\n", max_size=2)))
        for start, end in zip(ends[::2], ends[1::2], strict=True)
    )
    sent = Positions(TextDocument("file:///a.sbatch", text)).edits(edits)
    assert edited(text, sent) == apply_edits(text, edits)


def test_the_cursor_after_a_form_feed_and_an_emoji():
    positions = Positions(TextDocument("file:///a.sbatch", "a\f\u2028\r\n🙂bc\r\n"))
    assert positions.before(types.Position(1, 3)) == (7, "🙂b")
    assert positions.before(types.Position(1, 99)) == (8, "🙂bc")


def talk(*messages):
    """The server's exit code, what it said, and its complaints."""
    start = {"id": 0, "method": "initialize", "params": {"capabilities": {}}}
    bodies = (json.dumps({"jsonrpc": "2.0", **message}).encode() for message in (start, *messages))
    sent = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    command = [sys.executable, "-m", "sbatchlint", "server"]
    done = subprocess.run(command, input=sent, capture_output=True, cwd=ROOT, timeout=120)
    said = re.split(rb"Content-Length: [0-9]+\r\n(?:.+\r\n)*\r\n", done.stdout)[1:]
    return done.returncode, [json.loads(body) for body in said], done.stderr


@pytest.mark.parametrize(("asked", "code"), [([{"id": 1, "method": "shutdown"}], 0), ([], 1)])
def test_the_exit_code(asked, code):
    status, _, complaints = talk(*asked, {"method": "exit"})
    assert (status, complaints) == (code, b"")


def test_a_change_below_a_form_feed_lands_on_its_line(tmp_path):
    document = {"uri": (tmp_path / "a.sbatch").as_uri(), "version": 1}
    text = "#!/bin/bash\n# a\fb\u2028c\n#SBATCH --mem=32\n./solver\n"
    end = {"line": 2, "character": 16}
    change = {"range": {"start": end, "end": end}, "text": "G"}
    opened = {"textDocument": {**document, "languageId": "sh", "text": text}}
    changed = {"textDocument": document, "contentChanges": [change]}
    _, (_, before, after), _ = talk(
        {"method": "textDocument/didOpen", "params": opened},
        {"method": "textDocument/didChange", "params": changed},
    )
    assert before["params"]["diagnostics"][0]["range"]["end"] == end
    assert after["params"]["diagnostics"] == []
