"""Nothing is lost, and nothing else changes."""

import difflib
import gzip
import json
import shlex
import sys
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, on_terminal, tool
from strategies import field_bytes

UNKNOWN = SAMPLES / "graph/graph_unknown_fields.pb"
TEXT = """# the training cluster
job {
    name: 'worker'  # trains
    # the first one
    tasks { key: 0 value: "a:1" }
    tasks: < key: 1, value: "b:1" >
}
"""
JSON = """{
\t"job": [{
\t\t"tasks": {"1": "b:1", "0": "a:1"},
\t\t"name": "worker"
\t}]
}"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal or a shell")


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [TEXT, JSON], ids=["text", "json"])
def test_one_value_changes_and_all_else_stays(text, newline, charset):
    data = text.replace("\n", newline).encode(charset)
    changed = text.replace("b:1", "c:2").replace("\n", newline).encode(charset)
    assert tool("set", "-", "job[0].tasks[1]=c:2", stdin=data).data == changed
    grown = tool("set", "-", "job[0].tasks[2]=d:1", stdin=data).data
    assert tool("unset", "-", "job[0].tasks[2]", stdin=grown).data == data


def test_a_one_value_edit_of_a_graph_is_a_one_line_diff():
    file = SAMPLES / "graph/graph.pbtxt"
    new = tool("set", file, "library.function[1].arg_attr[0].attr[_user_specified_name].s=x").out
    diff = difflib.ndiff(file.read_text().splitlines(), new.splitlines())
    assert [line[0] for line in diff if line[0] in "+-"] == ["-", "+"]


def test_a_oneof_member_that_was_overruled_does_not_come_back():
    data = field_bytes(1, field_bytes(1, b"_k") + field_bytes(2, b"\x12\x01x\x18\x02"))
    cleared = tool("unset", "-", "attr[_k].i", stdin=data).data
    assert tool("get", "-", "attr[_k]", "--json", stdin=cleared).json == {}


def test_a_new_entry_looks_like_its_neighbours():
    less = tool("unset", "-", "job[0].tasks[1]", stdin=TEXT.encode()).data
    again = tool("set", "-", "job[0].tasks[1]=b:1", stdin=less).out
    assert again == TEXT.replace('tasks: < key: 1, value: "b:1" >', 'tasks { key: 1 value: "b:1" }')


@pytest.mark.parametrize("encoding", ["binary", "text"])
def test_an_entry_whose_key_changes_keeps_its_place(encoding):
    data = tool("new", "JobDef", "name=ps", "tasks[1]=a:1", "tasks[2]=b:1", "--to", encoding).data
    moved = tool("set", "-", 'tasks={"3": "a:1", "2": "b:1"}', stdin=data).data
    assert moved.index(b"a:1") == data.index(b"a:1")
    assert tool("set", "-", 'tasks={"1": "a:1", "2": "b:1"}', stdin=moved).data == data


def undone(file):
    """Each of a few edits and its undo gives the original bytes."""
    original = file.read_bytes()
    kind = tool("identify", file).rows[0][1]
    graph = {"SavedModel": "meta_graphs[0].graph_def.", "MetaGraphDef": "graph_def."}
    node = graph.get(kind.rpartition(".")[2], "") + "node[-1]"
    name = tool("get", file, f"{node}.name").out.strip()
    trips = [
        (["set", "-", f"{node}.name={'x' * 200}"], ["set", "-", f"{node}.name={name}"]),
        (["set", "-", f"{node}.attr[_new].i=1"], ["unset", "-", f"{node}.attr[_new]"]),
    ]
    if tool("arg-attrs", "list", file).out:
        every = ["-", "_new", "--all"]
        trips.append((["arg-attrs", "set", *every, "--int", "1"], ["arg-attrs", "remove", *every]))
    for edit, undo in trips:
        edited = tool(*edit, stdin=original).data
        assert edited != original
        assert tool(*undo, stdin=edited).data == original, (file, edit)


@pytest.mark.parametrize("name", ["graph.meta", "graph.pbtxt", "graph_unknown_fields.pb"])
def test_edit_then_undo(name):
    undone(SAMPLES / "graph" / name)


def test_edit_then_undo_on_every_public_model(corpus):
    for name, expected in json.loads((corpus / "graph/expected.json").read_text()).items():
        file = corpus / "graph" / name
        # protobuf takes seconds to parse this much text, and the model's .meta is here too.
        slow = expected["encoding"] == "text" and file.stat().st_size > 1e6
        if name.startswith("public") and expected["type"] and not slow:
            undone(file)


NAN_WITH_PAYLOAD = field_bytes(1, field_bytes(1, b"_k") + field_bytes(2, b"\x25\x01\x00\xc0\x7f"))


@pytest.mark.parametrize(
    ("data", "encoding", "loss"),
    [
        (UNKNOWN.read_bytes(), "text", "unknown field"),
        (UNKNOWN.read_bytes(), "json", "unknown field"),
        (TEXT.encode(), "binary", "3 comments"),
        (NAN_WITH_PAYLOAD, "text", "attr[_k].f"),
        (NAN_WITH_PAYLOAD, "jsonl", "attr[_k].f"),
    ],
    ids=range(5),
)
def test_a_loss_is_refused_unless_allowed(data, encoding, loss):
    words = ("convert", "-", "--to", encoding, "-o", "out")
    error = tool(*words, stdin=data, code=2).err
    assert loss in error and "--allow-loss" in error and not Path("out").exists()
    tool(*words, "--allow-loss", stdin=data)
    assert Path("out").stat().st_size


def test_merging_keeps_unknown_fields_or_refuses():
    merged = tool("merge", SAMPLES / "graph/graph.pb", UNKNOWN).data
    assert "unknown" in tool("show", "-", stdin=merged).out
    assert "unknown field" in tool("merge", SAMPLES / "graph/graph.pbtxt", UNKNOWN, code=2).err


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *[(f"out.{suffix}", "binary") for suffix in ("pb", "bin", "pb.gz")],
        *[(f"out.{suffix}", "text") for suffix in ("pbtxt", "txtpb", "TEXTPROTO", "other")],
        ("out.json.gz", "json"),
        ("out.jsonl", "jsonl"),
    ],
)
def test_the_suffix_decides_the_encoding(name, encoding):
    tool("convert", EXAMPLES / "cluster.pbtxt", "-o", name)
    data = Path(name).read_bytes()
    expected = tool("convert", EXAMPLES / "cluster.pbtxt", "--to", encoding).data
    assert (gzip.decompress(data) if name.endswith(".gz") else data) == expected


def test_canonical_gives_equal_bytes():
    words = ("convert", "-", "--to", "binary", "--allow-loss")
    straight = tool(*words, stdin=TEXT.encode()).data
    entries = [field_bytes(2, b"\x08%c\x12\x03%s" % pair) for pair in [(1, b"b:1"), (0, b"a:1")]]
    shuffled = field_bytes(1, b"".join(entries) + field_bytes(1, b"worker"))
    assert tool(*words, stdin=shuffled).data == shuffled != straight
    assert tool(*words, "--canonical", stdin=shuffled).data == straight


@pytest.mark.parametrize("name", ["cluster.pb", "cluster.pbtxt"])
def test_dry_run_shows_a_diff_and_writes_nothing(copy, name):
    file = copy(name)
    lines = tool("set", file, "job[0].name=boss", "-i", "--dry-run").out.splitlines()[2:]
    assert [line[0] for line in lines if line[0] in "+-"] == ["-", "+"] and "boss" in str(lines)
    assert file.read_bytes() == (EXAMPLES / name).read_bytes()


@posix
def test_binary_never_reaches_a_terminal():
    result = on_terminal("set", EXAMPLES / "cluster.pb", "job[0].name=boss")
    assert result.code == 2 and '"boss"' in result.out and "-o FILE" in result.out


def test_show():
    rows = tool("show", EXAMPLES / "model").rows
    assert {row[0] for row in rows} == {"graph", "signature", "function"}
    assert "meta_graphs {" in tool("show", EXAMPLES / "model", "--to", "text").out
    assert "unknown" in [row[0] for row in tool("show", UNKNOWN).rows]
    assert "JSON leaves out" in tool("show", UNKNOWN, "--json").err
    assert "arg_attr" in tool("show", EXAMPLES / "function.pb", "--json").json


def test_raw_needs_no_schema():
    data = field_bytes(900, b"\x08\x96\x01" + field_bytes(2, b"hi")) + b"\x1a\x01\xff"
    shown = tool("show", "--raw", "-", stdin=data).out
    assert shown == '900 {\n  1: 150\n  2: "hi"\n}\n3: "\\377"\n'
    assert "# record 0" in tool("show", "--raw", next(EXAMPLES.glob("dump/*.metadata"))).out
    assert "cut off" in tool("show", "--raw", "-", stdin=data[:-1], code=2).err


@pytest.fixture
def editor(monkeypatch, tmp_path):
    """Sets $EDITOR to one that makes the next of the given replacements each time it runs."""

    def use(*replacements):
        Path("todo").write_text(json.dumps(replacements))
        program = """
import json, pathlib, sys
todo, file = pathlib.Path("todo"), pathlib.Path(sys.argv[1])
(old, new), *rest = json.loads(todo.read_text())
todo.write_text(json.dumps(rest))
file.write_text(file.read_text().replace(old, new, 1))
"""
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-S", "-c", program]))
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    return use


@posix
def test_edit_reopens_after_a_mistake_and_keeps_comments(editor):
    Path("c.pbtxt").write_text(TEXT)
    editor(("name: 'worker'", "nmae: 'ps'"), ("nmae", "name"))
    tool("edit", "c.pbtxt")
    assert Path("c.pbtxt").read_text() == TEXT.replace("worker", "ps")


@posix
def test_edit_can_be_given_up(editor):
    Path("c.pbtxt").write_text(TEXT)
    editor(("name", "nmae"), ("", ""))
    assert "line 3" in tool("edit", "c.pbtxt", code=2).err
    assert Path("c.pbtxt").read_text() == TEXT


@posix
@pytest.mark.parametrize(
    ("file", "path", "shown"),
    [
        (UNKNOWN, "node[0].name", 'name: "'),
        (next(EXAMPLES.glob("dump/*.metadata")), "debug_metadata.tfdbg_run_id", 'run_id: "'),
    ],
    ids=["message", "stream"],
)
def test_edit_of_binary_is_as_exact_as_set(editor, copy, file, path, shown):
    editor((shown, shown + "x"))
    tool("edit", edited := copy(file))
    assert (
        edited.read_bytes() == tool("set", file, f"{path}=x{tool('get', file, path).out[:-1]}").data
    )
