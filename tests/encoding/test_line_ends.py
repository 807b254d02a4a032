"""Text as people save it reads the same, and an edit writes it back the same way."""

from pathlib import Path

import pytest
from harness import SAMPLES, tool


@pytest.mark.parametrize(
    "name", ["cluster/cases/dotenv-line.env", "cluster/cases/server-def.pbtxt"]
)
def test_cr_alone_ends_a_comment(name):
    lf = b"# first\n" + (SAMPLES / name).read_bytes()
    Path("lf").write_bytes(lf)
    Path("cr").write_bytes(lf.replace(b"\n", b"\r"))
    edited = [tool("cluster", "add-task", file, "worker", "new:1").data for file in ("lf", "cr")]
    assert b"new:1" in edited[0]
    assert edited[1] == edited[0].replace(b"\n", b"\r")


def test_jsonl_with_cr_alone():
    lines = tool("convert", SAMPLES / "graph/arg_attrs_delimited.pb", "--to", "jsonl").data
    assert tool("get", "-", ".", "--count", stdin=lines.replace(b"\n", b"\r")).out == "3\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('// jobs\n{"cluster": {}}', "line 1, column 1: bad JSON"),
        ('{"job": [{"name": "ps", "taks": {}}]}', "Did you mean 'tasks'?"),
        ('{"job": [{"name": "ps"},]}', "line 1, column 2"),
        ('[{"name": "ps"}]', "line 1, column 1"),
    ],
)
def test_json_that_is_nearly_right_gets_its_cause(text, words):
    assert words in tool("cluster", "show", "-", stdin=text.encode(), code=2).err


def test_a_python_literal_may_follow_a_comment():
    assert tool("cluster", "addresses", "-", stdin=b"# jobs\n{'ps': ['a:1']}").out == "a:1\n"
