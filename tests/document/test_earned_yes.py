"""`verify` says ok only of what TensorFlow will read whole, and raises no false alarm."""

import gzip
import shutil
import struct
import zlib
from pathlib import Path

import pytest
from harness import EXAMPLES, tool
from strategies import field_bytes

from tfpbtool.document.verify_file import FileVerifier
from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.schema.generated.example_pb2 import Example, SequenceExample
from tfpbtool.schema.generated.feature_pb2 import Feature, FeatureList
from tfpbtool.schema.generated.tensor_pb2 import TensorProto

RECORDS = (EXAMPLES / "job/data/train.tfrecord").read_bytes()
STAND_INS = {
    "zeros": bytes(5000),
    "a web page": b"<!DOCTYPE html><html>Sign in</html>",
    "LFS pointer": b"version https://git-lfs.example/spec/v1\nsize 7\n",
}


@pytest.mark.parametrize("what", STAND_INS)
@pytest.mark.parametrize("name", ["a.tfrecord", "a.RECORD", "a.tfrec", "a-0-of-1", "frozen.pb"])
def test_a_stand_in_under_one_of_our_names_is_damage(name, what):
    Path("good.tfrecord").write_bytes(RECORDS)
    Path(name).write_bytes(STAND_INS[what])
    said = "bytes are lost" if (name, what) == ("a.tfrecord", "zeros") else what
    assert said in tool("verify", ".", code=1).out
    assert said in tool("verify", name, code=1).out


def test_other_content_under_a_likely_name_is_not_judged():
    Path("drive.record").write_text("Not what the name suggests.\n")
    (row,) = tool("verify", ".", "--json", code=3).json
    assert not row["ok"] and not row["damage"] and "named like" in row["not_seen"][0]


def test_files_that_the_question_does_not_cover_change_nothing():
    Path("a.tfrecord").write_bytes(RECORDS)
    sidecars = [".a.tfrecord.crc", "._a.tfrecord", "a.tfrecord.dvc", "a.tfrecord:Zone.Identifier"]
    for name in sidecars:
        Path(name).write_bytes(b"crc\0\0\0\2\0\xff")
    Path("index.html").write_bytes(STAND_INS["a web page"])
    Path("torch-00001-of-00002.bin").write_bytes(STAND_INS["LFS pointer"])
    assert len(tool("verify", ".").rows) == len(tool("verify", "a.tfrecord", *sidecars).rows) == 1


def test_an_empty_file_of_records_gets_a_word():
    Path("a.tfrecord").touch()
    assert "holds no records" in tool("verify", "a.tfrecord").err


@pytest.mark.parametrize("name", ["train-0000{}-of-00003", "part-0000{}.tfrecord"])
@pytest.mark.parametrize("named", [".", "*0000*"])
def test_a_set_has_one_compression(name, named):
    for number in range(3):
        Path(name.format(number)).write_bytes(gzip.compress(RECORDS))
    Path("test.tfrecord").write_bytes(RECORDS)
    tool("verify", named)
    Path(name.format(1)).write_bytes(RECORDS)
    assert f"{name.format(1)} is plain" in tool("verify", named, code=1).out


JOINED = {
    "first of joined ZLIB": zlib.compress(RECORDS) * 2,
    "empty one of joined GZIP": gzip.compress(RECORDS)
    + gzip.compress(b"")
    + gzip.compress(RECORDS),
    "zeros that follow": gzip.compress(RECORDS * 2) + bytes(9),
}


@pytest.mark.parametrize("fault", JOINED)
def test_joined_files_that_tensorflow_reads_in_part(fault):
    Path("data").write_bytes(JOINED[fault])
    assert fault in tool("verify", "data", code=1).out
    tool("repair", "data", "-o", "whole")
    assert tool("verify", "whole").rows[0][2] == "80"


def test_joined_files_that_tensorflow_reads_whole():
    Path("data").write_bytes(gzip.compress(RECORDS) * 2 + gzip.compress(b""))
    assert tool("verify", "data").rows[0][2] == "80"


def serialized(value, dtype="DT_FLOAT", code="f"):
    content = struct.pack(f"<2{code}", 1, value)
    shape = {"dim": [{"size": 2}]}
    return TensorProto(dtype=dtype, tensor_shape=shape, tensor_content=content).SerializeToString()


@pytest.mark.parametrize("count", [5, 900])
@pytest.mark.parametrize("dtype", [("DT_FLOAT", "f"), ("DT_DOUBLE", "d"), ("DT_HALF", "e")])
def test_finite_looks_inside_serialized_tensors(count, dtype):
    def write(bad):
        rows = []
        for number in range(count):
            tensor = serialized(bad if number == count - 2 else 2, *dtype)
            image = b"\x08\x01\x12\xff\xd8" + b"\xff" * 8  # which starts as a tensor does
            features = {"x": Feature(bytes_list={"value": [image, tensor, image]})}
            rows.append(Example(features={"feature": features}).SerializeToString())
        Path("data").write_bytes(b"".join(map(frame, rows)))

    write(3)
    assert tool("verify", "data", "--finite").err == ""
    write(float("nan"))
    (row,) = tool("verify", "data", "--finite", "--json", code=1).json
    assert row["not_finite"] == [{"name": "x", "at": count - 2}]


def test_finite_looks_at_tensors_in_sequences_and_at_a_users_floats():
    steps = FeatureList(feature=[{"bytes_list": {"value": [serialized(float("inf"))]}}])
    record = SequenceExample(feature_lists={"feature_list": {"frames": steps}})
    Path("data").write_bytes(frame(record.SerializeToString()))
    assert "frames" in tool("verify", "data", "--finite", code=1).out
    Path("m.proto").write_text('syntax = "proto3"; message M { map<string, float> rate = 1; }')
    tool("new", "M", "rate[a]=nan", "--schema", "m.proto", "-o", "m.pb")
    assert "rate" in tool("verify", "m.pb", "--finite", "--schema", "m.proto", code=1).out


@pytest.mark.parametrize("deleted", ["ckpt-1.*", "ckpt-1.data*"])
def test_a_checkpoint_that_is_deleted_meanwhile_is_no_damage(copy, monkeypatch, deleted):
    folder = copy("job") / "checkpoints"
    check = FileVerifier.check

    def check_while_the_job_runs(*arguments):
        for file in folder.glob(deleted):
            file.unlink()
        return check(*arguments)

    monkeypatch.setattr(FileVerifier, "check", check_while_the_job_runs)
    assert "deleted meanwhile" in tool("verify", folder).err


def test_get_does_not_make_up_the_other_member_of_a_oneof():
    shutil.copy(next((EXAMPLES / "job/logs").iterdir()), "events.out.tfevents.1.host")
    path = "summary.value[tag=loss].simple_value"
    result = tool("get", "events.out.tfevents.1.host", path, code=1)
    assert result.out == "" and "tensor is set in its place" in result.err


def test_a_glob_is_judged_like_a_folder(copy):
    for number in (0, 2):
        Path(f"t-0000{number}-of-00003").write_bytes(RECORDS)
    Path("t-00000-of-00003.idx").write_text("0 74\n")
    assert "only 2 of 3" in tool("verify", "t-*", code=1).out
    assert len(tool("verify", "t-0000[02]-*").rows) == 2
    assert "not all of its shards" in tool("verify", "t-00000-of-00003", "t-00002-of-00003").err
    (copy("model") / "assets").mkdir(exist_ok=True)
    assert sorted(tool("verify", "model/*").rows) == sorted(tool("verify", "model").rows)
    assert len(tool("verify", f"{copy('job')}/checkpoints/ckpt-*").rows) == 2


@pytest.mark.parametrize("name", ["a.tfrecord", "t-1-of-2"])
@pytest.mark.parametrize("encoding", ["text", "json", "jsonl"])
def test_examples_as_text_are_no_tfrecords(name, encoding):
    Path("t-0-of-2").write_bytes(RECORDS)
    new = ["new", "Example", "features.feature[x].float_list.value=[1]", "--to", encoding]
    Path(name).write_bytes(tool(*new).data)
    assert "TFRecords" in tool("verify", ".", "--partial", code=1).out


@pytest.mark.parametrize("pattern", ["logs/events*", "checkpoints/ckpt-1.index"])
def test_what_tensorflow_never_inflates_must_be_plain(copy, pattern):
    (file,) = copy("job").glob(pattern)
    file.write_bytes(gzip.compress(file.read_bytes()))
    assert "compressed" in tool("verify", "job", code=1).out


def test_an_export_beside_an_event_file_is_passed_over(copy):
    (file,) = copy("job").glob("logs/events*")
    Path(f"{file}.csv").write_text("step,loss\n1,0.5\n")
    assert "passed over" in tool("verify", "job").err


@pytest.mark.parametrize("latest", ["ckpt-2.index", "ckpt-2.data-00000-of-00001", "."])
def test_a_state_file_must_name_a_prefix(copy, latest):
    state = copy("job") / "checkpoints/checkpoint"
    state.write_text(f'model_checkpoint_path: "{latest}"')
    assert "is missing" in tool("verify", state.parent, code=1).out


def test_finite_looks_inside_nested_tensors():
    outer = TensorProto(dtype="DT_STRING", tensor_shape={"dim": [{"size": 1}]})
    rows = [outer.SerializeToString() + field_bytes(8, serialized(x)) for x in (1, float("nan"))]
    Path("data").write_bytes(b"".join(map(frame, rows)))
    (row,) = tool("verify", "data", "--finite", "--json", code=1).json
    assert row["not_finite"] == [{"name": "tensor", "at": 1}]


def test_no_flipped_bit_passes_among_many_records():
    """Many records are checked by one checksum, which covers their framing too."""
    example = Example(features={"feature": {"x": Feature(int64_list={"value": [1]})}})
    records = [frame(b"" if n % 9 == 8 else example.SerializeToString()) for n in range(600)]
    start = len(b"".join(records[:350]))
    Path("data").write_bytes(b"".join(records))
    assert tool("verify", "data").rows[0][2] == "600"
    for offset in [*range(start, start + 16 + len(records[351])), -1]:
        data = bytearray(b"".join(records))
        data[offset] ^= 1 << offset % 8
        Path("data").write_bytes(data)
        assert tool("verify", "data", code=1).rows[0][2] == "599"
