"""`verify` and `repair`, and what other commands do with damage."""

import gzip
import struct
import tracemalloc
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, tool
from strategies import field_bytes, parse

from tfpbtool.encoding.records import tfrecord
from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.files.checksum import compute_checksum
from tfpbtool.schema.pool import find_type, get_class

EVENT = get_class(find_type("DebugEvent"))
RECORDS = [
    frame(EVENT(wall_time=1.7e9, stack_frame_with_id={"id": f"frame{n}"}).SerializeToString())
    for n in range(5)
]
SIZE = len(RECORDS[0])


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]


def header(length):
    return struct.pack("<Q", length) + compute_checksum(struct.pack("<Q", length))


BREAKS = {
    "payload": lambda record: flipped(record, 20),
    "checksum": lambda record: flipped(record, SIZE - 1),
    "header and payload": lambda record: flipped(flipped(record, 1), 20),
    "torn": lambda record: record[:20],
    "torn header": lambda record: record[:5],
    "zeroed": lambda record: bytes(SIZE),
    "huge length": lambda record: header(2**31 - 100) + record[12:],
    "absurd length": lambda record: header(2**60) + record[12:],
}


@pytest.mark.parametrize("index", [0, 2, 4])
@pytest.mark.parametrize("kind", BREAKS)
def test_every_intact_record_is_saved(kind, index):
    before, after = RECORDS[:index], RECORDS[index + 1 :]
    broken = b"".join([*before, BREAKS[kind](RECORDS[index]), *after])
    Path("x").write_bytes(broken)
    (report,) = tool("verify", "x", "--json", code=1).json
    assert report["records"] == 4 and [d["offset"] for d in report["damage"]] == [index * SIZE]
    read = tool("get", "x", "stack_frame_with_id.id")
    assert len(read.rows) == 4 and f"x: byte {index * SIZE}" in read.err
    assert "repair" in tool("set", "x", "step=1", "-i", code=2).err
    assert f"byte {index * SIZE}" in tool("repair", "x", "-i", "--dry-run").out
    assert Path("x").read_bytes() == broken
    tool("repair", "x", "-i")
    assert Path("x").read_bytes() == b"".join(before + after)
    tool("verify", "x")


def test_a_record_of_other_content_is_damage_only_where_the_type_is_stated():
    data = RECORDS[0] + frame(b"\xff\xff") + RECORDS[1]
    dump_file = "tfdbg_events.1.host.stack_frames"
    for name in ("mixed", dump_file):
        Path(name).write_bytes(data)
    assert "does not parse" in tool("verify", dump_file, code=1).out
    assert tool("repair", dump_file).data == RECORDS[0] + RECORDS[1]
    assert tool("verify", "mixed", "--json").json[0]["records"] == 3
    assert tool("get", "mixed", ".", "--count").out == "3\n"
    assert tool("repair", "mixed").data == tool("convert", "mixed").data == data


@pytest.mark.parametrize("after", [1, 2])
def test_a_torn_record_whose_length_ends_where_a_later_one_does(after):
    data = RECORDS[0] + header(SIZE) + b"torn" + b"".join(RECORDS[1 : 1 + after])
    assert tool("repair", "-", stdin=data).data == b"".join(RECORDS[: 1 + after])


def test_records_inside_a_damaged_payload_are_not_taken_for_the_files_own():
    data = RECORDS[0] + flipped(frame(b"abc" + RECORDS[1]), 13) + RECORDS[2]
    assert tool("repair", "-", stdin=data).data == RECORDS[0] + RECORDS[2]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_huge_length_is_not_allocated(pack):
    tool("verify", "-", stdin=RECORDS[0])
    tracemalloc.start()
    tool("verify", "-", stdin=pack(RECORDS[0] + header(2**31 - 100) + RECORDS[1]), code=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.parametrize(("at", "lost"), [([1, 30], [1]), ([30], [0]), ([30], [1, 2])])
def test_repairing_source_files_keeps_positions(copy, at, lost):
    file = next(copy("dump").glob("*.source_files"))
    paths = tool("get", file, "source_file.file_path").out.splitlines()
    data = file.read_bytes()
    records = list(tfrecord.split([data], None))
    for index in lost:
        for byte in at:
            data = flipped(data, records[index].offset + byte)
        paths[index] = "<lost to damage>"
    file.write_bytes(data)
    assert tool("get", file, "[3].source_file.file_path").out == paths[3] + "\n"
    tool("repair", "dump", "-o", "whole")
    tool("verify", "whole")
    assert tool("get", f"whole/{file.name}", "source_file.file_path").out.splitlines() == paths


def test_removing_a_source_record_is_a_loss():
    file = next(EXAMPLES.glob("dump/*.source_files"))
    assert "positions" in tool("unset", file, "[0]", code=2).err


def test_a_dump_with_a_missing_file(copy):
    tool("verify", dump := copy("dump"), EXAMPLES / "model", EXAMPLES / "tf_config.json")
    next(dump.glob("*.graphs")).unlink()
    assert "missing" in tool("verify", dump, code=1).out
    assert "-i" in tool("repair", dump, code=2).err


@pytest.mark.parametrize("name", ["snapshot.metadata", "notes.graphs"])
def test_a_file_that_only_ends_like_a_dump_lacks_nothing(copy, name):
    folder = copy("model")
    (folder / name).write_bytes(b"\n\x0512345")
    assert "missing" not in tool("verify", folder).out


def test_a_cut_message_keeps_its_whole_fields():
    data = (SAMPLES / "graph/graph.pb").read_bytes()
    Path("cut.pb").write_bytes(data[:-400])
    assert "cut off" in tool("verify", "cut.pb", code=1).out
    assert "repair" in tool("show", "cut.pb", code=2).err
    saved, whole = parse("GraphDef", tool("repair", "cut.pb").data), parse("GraphDef", data)
    assert saved.node == whole.node and saved.library.function[0] == whole.library.function[0]


def test_a_string_that_is_not_utf8_is_dropped_alone():
    data = (EXAMPLES / "cluster.pb").read_bytes() + field_bytes(1, field_bytes(1, b"\xff"))
    assert "JobDef.name" in tool("verify", "-", stdin=data, code=1).out
    assert tool("repair", "-", stdin=data).data == (EXAMPLES / "cluster.pb").read_bytes()


@pytest.mark.parametrize("name", ["dump/*.graphs", "dump/*.source_files", "model/saved_model.pb"])
def test_a_truncated_gzip(name):
    packed = gzip.compress(next(EXAMPLES.glob(name)).read_bytes())
    Path("x.gz").write_bytes(packed[: len(packed) * 3 // 4])
    assert "gzip data is cut off" in tool("verify", "x.gz", code=1).out
    assert "gzip data is cut off" in tool("show", "x.gz", code=2 * ("model" in name)).err
    tool("repair", "x.gz", "-i")
    assert gzip.decompress(Path("x.gz").read_bytes())
    # A model that is cut short parses again, but may call a function that it has lost.
    assert "cut off" not in tool("verify", "x.gz", code=None if "model" in name else 0).out


@pytest.mark.parametrize("encoding", ["delimited", "jsonl"])
def test_other_streams(encoding):
    whole = tool("convert", "-", "--to", encoding, stdin=b"".join(RECORDS)).data
    assert tool("verify", "-", "--json", stdin=whole[:-5], code=1).json[0]["records"] == 4
    assert tool("repair", "-", stdin=whole[:-5]).data == whole[: len(whole) * 4 // 5]


def test_broken_text_is_for_an_editor():
    text = (EXAMPLES / "cluster.pbtxt").read_bytes().replace(b"key: 2", b"key: two")
    assert "line 27" in tool("verify", "-", stdin=text, code=1).out
    assert "editor" in tool("repair", "-", stdin=text, code=2).err


def test_verify_finds_no_damage_in_whole_files(corpus):
    files = [*corpus.glob("graph/own/*.*"), *corpus.glob("graph/public/*/*.meta")]
    tool("verify", *files, *corpus.glob("profile/own/*"))
    tool("verify", corpus / "graph/public/lookalikes/dense.onnx", code=2)
