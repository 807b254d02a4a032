"""`dataset`: the summary of many shards, the odd records, the spec, and what is no yes."""

import gzip
import json
import struct
from math import inf, isfinite, nan
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from harness import EXAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st

from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.kinds.examples import uses
from tfpbtool.schema.generated.example_pb2 import Example, SequenceExample
from tfpbtool.schema.generated.feature_pb2 import Feature, FeatureList
from tfpbtool.schema.generated.tensor_pb2 import TensorProto

FIELDS = {bytes: "bytes_list", float: "float_list", int: "int64_list"}
NO_FLOATS = Feature(float_list={})


def feature(values):
    if isinstance(values, Feature):
        return values
    return Feature(**{FIELDS[type(values[0])]: {"value": values}})


def example(**features):
    made = {name: feature(values) for name, values in features.items() if values is not None}
    return Example(features={"feature": made}).SerializeToString()


def sequence(steps):
    lists = {} if steps is None else {"x": FeatureList(feature=map(feature, steps))}
    context = {"feature": {"id": feature([1])}}
    return SequenceExample(context=context, feature_lists={"feature_list": lists})


def write(name, records):
    payloads = (each if isinstance(each, bytes) else each.SerializeToString() for each in records)
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(b"".join(map(frame, payloads)))
    return name


def write_set(count=3):
    records = [example(x=[1.0])] * 50
    return [Path(write(f"data/train-{n:05}-of-{count:05}", records)) for n in range(count)]


def report(*arguments, code=0):
    return tool("dataset", *arguments, "--json", code=code).json


def list_odd(records):
    found = report(write("a.tfrecord", records))
    assert found["odd_count"] == len(found["odd"])
    return [(odd["record"], odd["problem"]) for odd in found["odd"]]


def among(usual, others, total=200):
    return [example(id=[1], x=others.get(n, usual)) for n in range(total)]


def test_a_folder_is_one_data_set():
    found = report(EXAMPLES / "job")
    assert (found["files"], found["records"], found["odd_count"]) == (2, 50, 1)
    assert [list(each.values())[:7] for each in found["features"]] == [
        ["price", "float", 50, 1, 1, 1.83, 4.09],
        ["size", "float", 50, 2, 2, 0.54, 1.5],
        ["town", "bytes", 40, 1, 1, None, None],
    ]
    file = str(EXAMPLES / "job/data/train.tfrecord")
    assert found["odd"] == [
        {"file": file, "record": 33, "feature": "price", "problem": "not_finite"}
    ]
    assert "record 33" in tool("dataset", EXAMPLES / "job", "--strict", code=1).err
    tool("dataset", EXAMPLES / "job/data/test.tfrecord.gz", "--strict")


BAD_TENSOR = TensorProto(dtype=1, tensor_shape={}, float_val=[nan]).SerializeToString()


@pytest.mark.parametrize(
    ("usual", "other", "problem"),
    [
        ([1.0, 2.0], [1.0, nan], "not_finite"),
        ([1.0], [-inf], "not_finite"),
        ([b"a"], [BAD_TENSOR], "not_finite"),
        ([0.5], [-99999.0], "huge"),
        ([3], [-(2**63)], "huge"),
        ([1.0], None, "missing"),
        ([1.0], Feature(), "missing"),
        ([1.0], NO_FLOATS, "length"),
        ([b"a"], [b"a", b""], "length"),
        ([1.0, 2.0], [10**9], "kind"),
    ],
)
def test_a_rare_departure_is_odd(usual, other, problem):
    assert list_odd(among(usual, {0: other, 150: other})) == [(0, problem), (150, problem)]


@pytest.mark.parametrize(
    ("usual", "others"),
    [
        ([1.0], [None] * 21),  # optional
        ([1.0], [[nan]] * 21),  # NaN for "no value"
        ([1.0], [[1.0, 2.0]] * 21),
        ([1.0], [[1e9]] * 21),
        ([1], [[1] * length for length in range(2, 12)]),  # a few have many labels
        (NO_FLOATS, [[1.0]]),
        (None, [[1.0]]),
        ([0.0], [[1e6]] * 2),  # an amount that is mostly zero
        ([1e-12], [[0.9]]),
        ([1.0], [[4000.0]]),
        ([1.0], [[10.0**power] for power in range(12)]),  # a heavy tail
    ],
)
def test_a_habit_is_not_odd(usual, others):
    assert list_odd(among(usual, dict(enumerate(others)), 1000)) == []


@pytest.mark.parametrize(
    ("count", "total", "is_odd"),
    [(20, 1000, True), (5, 100, True), (6, 200, False), (1, 19, False)],
)
def test_what_is_rare(count, total, is_odd):
    odd = list_odd(among([1.0], dict.fromkeys(range(count)), total))
    assert len(odd) == count * is_odd


def test_a_second_kind_is_always_odd():
    assert len(list_odd(among([1.0], {n: [1] for n in range(80)}))) == 80


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        ([[1.0, 2.0], [3.0, nan]], "not_finite"),
        ([[1.0, 2.0], [3.0]], "length"),
        ([[1.0]], "length"),
        ([[1.0, 2.0], [3, 4]], "kind"),
        ([[1.0, 1e30]], "huge"),
        (None, "missing"),
        ([], None),
        ([[1.0, 2.0]] * 9, None),
    ],
)
def test_sequences(steps, problem):
    usual = [sequence([[1.0, 2.0]] * 2)] * 30
    assert list_odd([*usual, sequence(steps), *usual]) == ([(30, problem)] if problem else [])


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_first_thousand_are_listed_and_all_are_counted(jobs):
    usual, short = example(x=[1, 2], y=[1]), example(x=[1], y=[1])
    write("data/part-000", [short] * 600)  # what is usual in one file is odd in the set
    write("data/part-001", [usual] * 70_000 + [short] * 500)
    write("data/part-002", [example(x=[1, 2])] * 3)
    found = report("data", "--jobs", jobs)
    assert found["odd_count"] == 1103
    assert [(odd["file"][-1], odd["record"]) for odd in found["odd"]] == [
        *(("0", n) for n in range(600)),
        *(("1", n) for n in range(70_000, 70_400)),
    ]


MARKER_BITS = struct.unpack("<f", struct.pack("<I", uses._FIRST_MARKER))[0]
VALUES = {
    "float": st.floats(width=32) | st.just(MARKER_BITS),
    "int64": st.integers(-(2**63), 2**63 - 1) | st.just(uses._FIRST_MARKER),
    "bytes": st.binary(max_size=3) | st.just(b"\xff%x" % uses._FIRST_MARKER),
}
RECORDS = st.fixed_dictionaries(
    {}, optional={kind: st.lists(values, max_size=4) for kind, values in VALUES.items()}
)


@given(st.lists(RECORDS, min_size=1, max_size=8), st.sampled_from([1, 1000]))
def test_columns_give_what_plain_reading_does(records, table_rows):
    files = []
    for number, record in enumerate(records):
        made = {kind: Feature(**{f"{kind}_list": {"value": v}}) for kind, v in record.items()}
        files.append(write(f"{number}.tfrecord", [example(z=[1], **made)] * 2))
    with mock.patch.object(uses, "_MAX_ROWS", table_rows):
        found = report(*files)["features"][:-1]
    assert [each["name"] for each in found] == sorted({kind for r in records for kind in r})
    for each in found:
        lists = [record[each["kind"]] for record in records if each["kind"] in record]
        assert each["records"] == 2 * len(lists)
        assert each["min_length"] == min(map(len, lists))
        assert each["max_length"] == max(map(len, lists))
        numbers = [v for values in lists for v in values if each["kind"] != "bytes" and isfinite(v)]
        shown = [each["min"], each["max"]]
        if each["kind"] == "float" and numbers:
            shown = np.float32(shown).tolist()
        assert shown == [min(numbers, default=None), max(numbers, default=None)]


def test_unusual_bytes_read_as_protobuf_reads_them():
    twice = example(x=[1, 2, 3]) + example(x=[5])
    unpacked = b"\n\x0b\n\x09\n\x01x\x12\x04\x1a\x02\x08\x07"
    no_value = example(x=[6]) + b"\n\x05\n\x03\n\x01y"
    x, y = report(write("a.tfrecord", [twice, unpacked, no_value]))["features"]
    assert list(x.values())[:7] == ["x", "int64", 3, 1, 1, 5, 7]
    assert list(y.values())[:3] == ["y", None, 1]


def test_the_spec_is_one_expression_whatever_the_names():
    name = "a'\"\\\n\x1b[0m é"
    records = [example(**{name: [1]}, pair=[1.0, 2.0], tags=[b"a"] * n) for n in range(1, 9)]
    tf = mock.Mock(int64="int64", float32="float32", string="string")
    tf.io.FixedLenFeature = tf.io.VarLenFeature = lambda *arguments: arguments
    source = tool("dataset", write("a.tfrecord", records), "--spec").out
    expected = {name: ([], "int64"), "pair": ([2], "float32"), "tags": ("string",)}
    assert eval(source, {"tf": tf}) == expected
    assert report("a.tfrecord", "--spec")["spec"] + "\n" == source


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[:-3],
        lambda data: data[:100] + b"?" + data[101:],
        lambda data: bytes(len(data)),
        lambda data: b"version https://git-lfs.github.com/spec/v1\n",
        lambda data: data + frame(b"\xff no Example"),
        lambda data: frame(b"\xff no Example"),
        lambda data: gzip.compress(data)[:20],
        gzip.compress,
    ],
)
def test_a_spoilt_shard_is_no_yes(spoil):
    shard = write_set()[1]
    shard.write_bytes(spoil(shard.read_bytes()))
    for place in ("data", "data/train-*"):
        found = report(place, code=1)
        assert found["damage"] and found["records"] >= 100
    assert "damaged" in tool("dataset", "data", "--spec", code=1).err
    assert "None is odd" not in tool("dataset", "data", "--pretty", code=1).out


def test_a_whole_set_that_is_lost_is_no_yes():
    write_set()
    Path("data/test-00000-of-00001").write_bytes(bytes(1000))
    Path("train.tfrecord").write_bytes(bytes(1000))
    for place in ("data", "data/test-00000-of-00001", "train.tfrecord"):
        assert "only zeros" in report(place, code=1)["damage"][0]["fault"]


def test_records_keep_their_numbers_after_damage():
    data = bytearray(Path(write("a.tfrecord", among([1.0], {150: [nan]}))).read_bytes())
    data[len(data) // 200 * 10 + 20] ^= 1
    Path("a.tfrecord").write_bytes(data)
    found = report("a.tfrecord", code=1)
    assert (found["records"], [odd["record"] for odd in found["odd"]]) == (199, [150])


def test_a_set_that_lacks_a_shard_is_no_yes():
    first, second, third = write_set()
    assert report(first, third)["records"] == 100  # a choice among the shards of a whole set
    second.unlink()
    for places in (["data"], ["data/*"], [first, third]):
        (damage,) = report(*places, code=1)["damage"]
        assert "only 2 of 3 shards" in damage["fault"]
        assert report(*places, "--partial")["records"] == 100
    assert report(first)["records"] == 50
    third.unlink()
    report("data/*", code=1)


def test_what_is_no_data_changes_nothing():
    write_set()[0].write_bytes(b"")
    Path("data/README.md").write_text("# Data\n")
    Path("data/.train-00001-of-00003.crc").write_bytes(b"crc\0\0\0")
    Path("data/request.json").write_text(json.dumps({"features": {"feature": {"a": {}}}}))
    assert (report("data")["files"], report("data")["records"]) == (3, 100)
    assert "README.md" in tool("dataset", "data/[Rt]*").err
    assert report("data", "data/train-*")["records"] == 100


def test_unread_data_is_no_yes():
    write_set()
    write("data/other.tfrecord", [b"\xff no Example"])
    assert [each["file"] for each in report("data", code=3)["not_seen"]] == ["data/other.tfrecord"]
    assert report("data", "gone.tfrecord", code=2)["not_seen"][-1]["file"] == "gone.tfrecord"
    assert report(write("empty.tfrecord", []), code=3)["records"] == 0


@pytest.mark.parametrize("place", ["model", "cluster.pb", "job/logs", "nothing-*"])
def test_no_examples_is_trouble(place):
    assert not tool("dataset", EXAMPLES / place, code=2).out


def test_other_encodings_and_standard_input():
    train = EXAMPLES / "job/data/train.tfrecord"
    tool("convert", train, "-o", "train.jsonl")
    expected = report(train)["features"]
    assert report("train.jsonl")["features"] == expected
    found = tool("dataset", "-", "--json", stdin=train.read_bytes()).json
    assert (found["features"], found["odd"][0]["file"]) == (expected, "<stdin>")


def test_the_sample_runs(corpus):
    for name, story in json.loads((corpus / "runs/expected.json").read_text()).items():
        folder = corpus / "runs" / name
        if (folder / "data").exists():
            # A label out of range needs the number of classes, which only the user knows.
            expected = [each for each in story["records"] if each["problem"] != "range"]
            expected = [{**each, "file": str(folder / each["file"])} for each in expected]
            assert report(folder)["odd"] == expected
