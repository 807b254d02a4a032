"""Edits that go by record or by part give the bytes of an edit of the whole, in little memory."""

import gzip
import random
import tracemalloc
import zlib
from pathlib import Path

import pytest
from harness import SAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st
from strategies import message, places

from tfpbtool.document import sample
from tfpbtool.encoding.binary import codec
from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.message import partial
from tfpbtool.schema.pool import find_type, get_class

PAYLOADS = [b"first", b"", b"\xff\xfe not a message", b"last\n"]
RAW = b"".join(map(frame, PAYLOADS))


def both_ways(*words, stdin):
    """The result of an edit, which must be the same if the message counts as big."""
    whole = tool(*words, stdin=stdin, code=None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sample, "_PARSE_WHOLE_BYTES", 0)
        patch.setattr(partial, "_MIN_SKIPPED_BYTES", 2)
        patch.setattr(codec, "_PIECE_BYTES", 3)
        in_part = tool(*words, stdin=stdin, code=None)
    assert (in_part.code, in_part.data) == (whole.code, whole.data), in_part.err
    return whole


@pytest.mark.parametrize(
    "words",
    [
        "set node[1].device=x",
        "set node[-1].attr[T].i=1",
        "set node[op=Const].attr[value].tensor.dtype=DT_INT32",
        "set node[0].name=z node[name=z].op=Y",
        "set library.function[*].signature.name=f versions.producer=9",
        "unset node[op=Const] library.function[0].node_def[0]",
        "unset node[*].attr[dtype].value",
        "append node name:'new'",
        "append node[0].input a b",
        "set node[op=Const].name=c --dry-run",
    ],
)
def test_an_edit_of_a_part(words):
    command, *rest = words.split()
    data = (SAMPLES / "graph/graph.pb").read_bytes()
    assert both_ways(command, "-", *rest, stdin=data).code == 0


@pytest.mark.parametrize(
    "file, words",
    [
        ("graph/graph.pb", "arg-attrs set - _note --int 1 --all"),
        ("graph/graph.meta", "arg-attrs clear - --all"),
        ("graph/graph.meta", "arg-attrs remove - _output_shapes --all --dry-run"),
        ("profile/slow_input.xplane.pb", "resource set - python3 --name main --id 7"),
    ],
)
def test_a_named_edit_of_a_part(file, words):
    data = (SAMPLES / file).read_bytes()
    result = both_ways(*words.split(), stdin=data)
    assert result.code == 0 and result.data not in (b"", data)


def test_a_renamed_line_keeps_every_byte_of_its_events():
    file = SAMPLES / "profile/slow_input.xplane.pb"
    renamed = tool("resource", "set", file, "python3", "--name", "main").data
    by_path = tool("set", file, "planes[name=/host:CPU].lines[name=python3].display_name=main")
    assert renamed == by_path.data != file.read_bytes()


@pytest.mark.fuzz
@given(st.integers(0, 2**32))
def test_any_removal_from_a_part(seed):
    rng = random.Random(seed)
    root = message(rng, find_type(rng.choice(["MetaGraphDef", "XSpace", "FunctionDef"])))
    paths = [path for path, *_ in places(root)]
    if paths:
        orders = ["-t", root.DESCRIPTOR.full_name, "--from", "binary"]
        both_ways("unset", "-", rng.choice(paths), *orders, stdin=root.SerializeToString())


@pytest.mark.parametrize("words", ["set x [9000].step=1", "convert x --to delimited", "merge x x"])
def test_a_stream_is_not_held(words):
    event = get_class(find_type("DebugEvent"))(wall_time=2e9, source_file={"lines": ["x" * 4000]})
    Path("x").write_bytes(frame(event.SerializeToString()) * 10_000)
    tool("verify", "x")  # so that what loads on first use is not counted
    tracemalloc.start()
    tool(*words.split(), "-o", "out")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25e6 < Path("out").stat().st_size


@pytest.mark.parametrize("ending", ["gz", "zlib"])
def test_the_suffix_before_that_of_compression_names_the_encoding(ending):
    tool("convert", SAMPLES / "graph/graph.pb", "-o", f"x.pbtxt.{ending}")
    assert tool("identify", f"x.pbtxt.{ending}").rows[0][2] == "text"


def test_a_late_refusal_prints_and_writes_nothing():
    event = get_class(find_type("DebugEvent"))(
        wall_time=2e9, step=1, graph_id="g"
    ).SerializeToString()
    Path("x").write_bytes(frame(event) * 20 + frame(event + b"\xf8\x07\x01"))
    assert tool("convert", "x", "--to", "jsonl", code=2).data == b""
    assert "unknown field" in tool("convert", "x", "-o", "x.jsonl", code=2).err
    assert [file.name for file in Path().iterdir()] == ["x"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zlib.compress])
def test_records_of_any_content(pack):
    Path("x").write_bytes(pack(RAW))
    assert tool("get", "x", ".", "--count").out == "4\n"
    assert tool("get", "x", "[0]").out == "first\n"
    assert tool("unset", "x", "[1]", "[-1]").data == frame(PAYLOADS[0]) + frame(PAYLOADS[2])
    assert tool("merge", "x", "x").data == RAW * 2
    tool("convert", "x", "-o", "x.gz")
    tool("convert", "x", "-o", "plain", "--compression", "none")
    tool("convert", "x", "-i", "--compression", "zlib")
    assert gzip.decompress(Path("x.gz").read_bytes()) == Path("plain").read_bytes() == RAW
    assert zlib.decompress(Path("x").read_bytes()) == RAW
    assert "--type" in tool("convert", "x", "--to", "jsonl", code=2).err
