"""A file is called damaged, or given a type, only where that is certain."""

import random
import zlib
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st
from strategies import field_bytes, message

from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.schema.pool import list_all_types

ODD = SAMPLES / "odd"


def type_of(file, *words):
    return tool("identify", file, "--json", *words, code=None).json[0]["type"]


def assert_left_alone(file):
    before = Path(file).read_bytes()
    assert tool("verify", file, code=None).code != 1
    tool("repair", file, "-i", code=None)
    assert Path(file).read_bytes() == before


@pytest.mark.parametrize(
    "name",
    ["lone_weights.data-00000-of-00001", "step_stats_min.pb", "api_def.pbtxt", "three_varints.pb"],
)
@pytest.mark.parametrize("new_name", [None, "x.pb"])
def test_a_healthy_file_is_not_cut(copy, name, new_name):
    file = copy(f"odd/{name}")
    assert_left_alone(file.rename(new_name or file))


def test_text_with_a_here_document_gets_no_type_from_its_prose():
    Path("x.pbtxt").write_text("op {\n  about: <<END\na -> b -> c -> d\nEND\n  attr {}\n}\n")
    assert type_of("x.pbtxt") is None


def test_a_zlib_record_file_is_whole():
    Path("x").write_bytes(zlib.compress(b"".join(frame(b"record %d" % n) for n in range(9))))
    assert tool("verify", "x", "--json").json[0]["records"] == 9
    assert_left_alone("x")


@pytest.mark.fuzz
@given(st.integers(0, 2**32))
def test_no_whole_message_or_noise_is_called_damaged(seed):
    rng = random.Random(seed)
    whole = message(rng, rng.choice(list_all_types())).SerializeToString()
    for data in (whole, rng.randbytes(rng.randrange(1, 2000))):
        result = tool("verify", "-", stdin=data, code=None)
        # A random graph can be whole, and yet name an input that it lacks.
        assert result.code != 1 or (data is whole and "has a missing input" in result.out)


def test_three_numbers_have_no_type():
    assert type_of(ODD / "three_varints.pb") is None
    assert "--type" in tool("show", ODD / "three_varints.pb", code=2).err


def test_a_list_is_not_read_as_its_last_value():
    Path("x").write_bytes(b"".join(field_bytes(1, b"/src/%d.py" % n) for n in range(4)))
    assert type_of("x") != "tensorflow.SourceFile"
    done = tool("convert", "x", "--canonical", "-t", "SourceFile", "--from", "binary")
    assert "only the last is kept" in done.err


def test_joined_graphs_are_a_graph():
    Path("x").write_bytes((SAMPLES / "graph/graph.pb").read_bytes() * 2)
    assert type_of("x") == "tensorflow.GraphDef"


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_header_names_the_type(charset, line_end):
    text = (ODD / "header.txtpb").read_text().replace("\n", line_end)
    Path("x").write_bytes(text.encode(charset))
    assert type_of("x") == "tensorflow.JobDef"
    assert type_of("x", "-t", "NodeDef") == "tensorflow.NodeDef"


def test_a_header_of_an_unknown_type():
    Path("x").write_text('# proto-message: shop.Item\nname: "w"\n')
    assert "shop.Item" in tool("verify", "x", code=2).err


@pytest.mark.parametrize(
    "text", ['node { name: "a" op: "B" newer: 1 }', '{"node": [{"newer": 1}]}']
)
def test_a_field_of_a_newer_schema_is_no_damage(text):
    assert "newer" in tool("verify", "-", stdin=text.encode(), code=2).err


def test_type_with_from_beats_a_lookalike():
    trace = ODD / "legacy_trace.json"
    assert "--from" in tool("show", trace, "-t", "Trace", code=2).err
    assert tool("get", trace, "trace_events[0].name", "-t", "Trace", "--from", "json").out == "a\n"
    Path("x").write_bytes(field_bytes(1, b"/aTFL3/model.py"))
    words = ["file_path", "-t", "SourceFile", "--from", "binary"]
    assert tool("get", "x", *words).out == "/aTFL3/model.py\n"


def test_repair_is_refused_when_it_would_save_nothing():
    Path("x").write_bytes(data := frame(b"the only record")[:-3])
    assert "nothing in it is whole" in tool("repair", "x", "-i", code=2).err
    assert Path("x").read_bytes() == data


def test_a_well_known_name_makes_a_short_stump_damaged():
    stump = (EXAMPLES / "model/saved_model.pb").read_bytes()[:12]
    for name, code in (("saved_model.pb", 1), ("x", 2)):
        Path(name).write_bytes(stump)
        tool("verify", name, code=code)
