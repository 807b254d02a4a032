"""Examples and event files."""

import gzip
import json
from math import inf, isfinite, nan
from pathlib import Path

import pytest
from google.protobuf.message import DecodeError
from harness import EXAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st

from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.schema.generated.event_pb2 import Event
from tfpbtool.schema.generated.example_pb2 import Example, SequenceExample
from tfpbtool.schema.generated.example_view_pb2 import MergedRecords
from tfpbtool.schema.generated.feature_pb2 import Feature, FeatureList
from tfpbtool.schema.varints import encode_varint

EVENTS = "events.out.tfevents.1.host"
SCALARS = {"plugin_data": {"plugin_name": "scalars"}}


def write(name, messages):
    Path(name).write_bytes(b"".join(frame(message.SerializeToString()) for message in messages))
    return name


def floats(values):
    return Feature(float_list={"value": values})


def example(**features):
    return Example(features={"feature": features})


def sequence(context, lists):
    features = {name: floats(values) for name, values in context.items()}
    steps = {name: FeatureList(feature=map(floats, rows)) for name, rows in lists.items()}
    return SequenceExample(context={"feature": features}, feature_lists={"feature_list": steps})


def not_finite(file):
    (row,) = tool("verify", file, "--finite", "--json", code=None).json
    return {found["name"]: found["at"] for found in row["not_finite"]}


def test_features_are_summed_up():
    records = [
        example(x=floats([1, 2, 3]), y=Feature()),
        example(x=Feature(int64_list={"value": [1]})),
    ]
    assert tool("show", write("data", records)).rows == [
        ["x", "mixed", "2", "1", "3", "false"],
        ["y", "", "1", "0", "0", "false"],
    ]


def test_lists_that_start_late_are_seen():
    write("data", [example(x=floats([1]))] * 50 + [sequence({}, {"steps": [[1], [inf]]})])
    assert tool("show", "data").rows[1] == ["steps", "float", "1", "2", "2", "true"]
    assert not_finite("data") == {"steps": 50}


def test_first_records_are_shown_as_people_read_them():
    values = ["é\x1b[31m".encode(), b"\x89PNG\r\n" + bytes(2000), b"a" * 99]
    write("data", [example(raw=Feature(bytes_list={"value": values}), x=floats([0.1] * 9))])
    shown = " ".join(tool("show", "data", "--pretty").out.split())
    assert '"é\\u001b[31m", <PNG, 2.0 kB>' in shown
    assert "0.1, 0.1 and 3 more" in shown


VALUES = st.lists(st.sampled_from([0.5] * 12 + [nan, inf, -inf]), max_size=2)
NAMES = st.sampled_from(["a", "b", "c", "é"])
SEQUENCES = st.tuples(st.dictionaries(NAMES, VALUES), st.dictionaries(NAMES, st.lists(VALUES)))


@given(st.lists(st.tuples(SEQUENCES, st.sampled_from([1, 1, 300])), min_size=1, max_size=6))
def test_the_columns_find_what_a_plain_reading_finds(runs):
    records, expected = [sequence({}, {"first": [[1]]})], {}
    for (context, lists), count in runs:
        named = [*context.items(), *((name, row) for name in lists for row in lists[name])]
        for name, values in named:
            if not all(map(isfinite, values)):
                expected.setdefault(name, len(records))
        records += [sequence(context, lists)] * count
    assert not_finite(write("data", records)) == expected


def parses(message_class, data):
    try:
        message_class.FromString(data)
    except (DecodeError, UnicodeDecodeError):
        return False
    return True


@given(st.integers(0, 200), st.binary(max_size=2), st.integers(0, 2))
def test_the_merged_view_parses_only_what_the_real_type_does(at, inserted, removed):
    record = sequence({"a": [1, 2]}, {"b": [[3]]})
    record.context.feature["n"].int64_list.value.append(300)
    record.context.feature["s"].bytes_list.value.append(b"text")
    data = bytearray(record.SerializeToString(deterministic=True))
    at %= len(data)
    data[at : at + removed] = inserted
    data = bytes(data)
    assert parses(MergedRecords, b"\n" + encode_varint(len(data)) + data) == parses(
        SequenceExample, data
    )


def test_a_damaged_record_keeps_its_number():
    records = [example(x=floats([nan if number == 30 else 1])) for number in range(40)]
    data = bytearray(Path(write("data", records)).read_bytes())
    data[len(data) // 2 + 14] ^= 1
    Path("data.gz").write_bytes(gzip.compress(data))
    assert not_finite("data.gz") == {"x": 30}
    assert "checksum" in tool("show", "data.gz").err


def test_a_record_of_another_type_is_named():
    whole = (EXAMPLES / "job/data/train.tfrecord").read_bytes()
    Path("data").write_bytes(whole + frame(b"\xff"))
    assert "record 40 is whole, but no Example" in tool("verify", "data").err
    assert "does not parse" in tool("verify", "data", "--type", "Example", code=1).out


def test_other_encodings_give_the_same():
    original = EXAMPLES / "job/data/train.tfrecord"
    tool("convert", original, "-o", "data.jsonl")
    assert not_finite("data.jsonl") == not_finite(original) == {"price": 33}
    assert tool("show", "data.jsonl").out == tool("show", original).out


def test_an_empty_shard_has_no_records():
    Path("train.tfrecord-00001-of-00002").touch()
    assert tool("verify", ".", "--finite").rows[0][1:3] == ["true", "0"]
    assert tool("show", "train.tfrecord-00001-of-00002", "--summary", "--json").json["records"] == 0


def logged(step, tag, **value):
    return Event(wall_time=1.7e9, step=step, summary={"value": [{"tag": tag, **value}]})


def double(number):
    return {"dtype": "DT_DOUBLE", "double_val": [number]}


def test_scalars_after_a_restart_with_metadata_only_once():
    write(
        EVENTS,
        [
            logged(0, "loss", tensor=double(4), metadata=SCALARS),
            logged(7, "loss", tensor=double(inf)),
            logged(5, "loss", tensor=double(-2)),
            logged(6, "loss", tensor=double(nan)),
            logged(1, "zero", simple_value=0),
            logged(1, "plain", tensor=double(1)),
            logged(2, "weights", histo={"sum": nan}),
        ],
    )
    output = tool("show", EVENTS, "--summary", "--json").out
    summary = json.loads(output, parse_constant=pytest.fail)
    assert [list(row.values()) for row in summary["scalars"]] == [
        ["loss", 4, 6, "NaN", -2, 4, 7],
        ["zero", 1, 1, 0, 0, 0, None],
    ]
    assert summary["other_tags"] == {"histograms": ["weights"], "tensors": ["plain"]}
    assert not_finite(EVENTS) == {"loss": 7, "weights": 2}


def test_a_scalar_that_was_never_finite_has_no_range():
    write(EVENTS, [logged(0, "loss", simple_value=nan)])
    assert tool("show", EVENTS).rows == [["loss", "1", "0", "NaN", "", "", "0"]]
    assert "first at step 0" in tool("show", EVENTS, "--pretty").out
