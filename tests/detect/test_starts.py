"""What the start of a file does and does not tell."""

import gzip
import random
import tracemalloc
from pathlib import Path

import pytest
from harness import EXAMPLES, tool
from strategies import field_bytes

from tfpbtool.encoding.records.framing import frame_delimited
from tfpbtool.encoding.records.tfrecord import frame

RECORDS = b"".join(frame(random.Random(size).randbytes(size)) for size in range(0, 200, 7))


def identity(file):
    return tool("identify", file, "--json", code=None).json[0]


def node(name, weights=b"1234"):
    value = field_bytes(2, field_bytes(8, b"\x08\x01" + field_bytes(4, weights)))
    attr = field_bytes(5, field_bytes(1, b"value") + value)
    return field_bytes(1, field_bytes(1, name) + field_bytes(2, b"Const") + attr)


@pytest.mark.parametrize("start", [b"", b"\xff\xff\xff\x7f\x07", b"\n\xff\xff\xff\x7f"])
def test_a_big_unknown_file_is_not_read_whole(start):
    with open("stray.bin", "wb") as file:
        file.write(start + random.Random(1).randbytes(1 << 17))
        file.truncate(400 << 20)
    tracemalloc.start()
    try:
        assert identity("stray.bin")["type"] is None
        assert tracemalloc.get_traced_memory()[1] < 80 << 20
    finally:
        tracemalloc.stop()


def test_a_long_first_record_is_still_found():
    Path("graphs").write_bytes(frame_delimited(node(b"w", bytes(17 << 20))) * 2)
    assert tool("get", "graphs", ".", "--count").out == "2\n"


def test_a_graph_is_known_wherever_its_last_node_is_cut():
    whole, last = node(b"first") + node(b"second"), node(b"third")
    for size in range(1, len(last)):
        Path("frozen.pb").write_bytes(whole + last[:size])
        assert identity("frozen.pb")["type"] == "tensorflow.GraphDef", size
        tool("verify", "frozen.pb", code=1)


def test_a_record_whose_length_reads_as_gzip():
    Path("data.tfrecord").write_bytes(frame(bytes(0x088B1F)) + frame(b"b"))
    assert tool("verify", "data.tfrecord").rows[0][1:3] == ["true", "2"]


def test_blocks_are_not_taken_for_a_types_plain_values():
    Path("api.pbtxt").write_text('op {\n  graph_op_name: "Atan"\n  endpoint { name: "a" }\n}\n')
    assert identity("api.pbtxt")["type"] is None


def test_a_wrong_encoding_does_not_let_repair_cut_a_whole_file():
    data = frame(b"") + frame(node(b"n")) + RECORDS
    for content in (data, RECORDS):
        Path("data").write_bytes(content)
        tool("repair", "data", "-i", "--from", "delimited", "--type", "GraphDef", code=2)
        assert Path("data").read_bytes() == content


def test_repair_does_not_count_the_rest_of_broken_gzip_as_nothing():
    Path("data").write_bytes(gzip.compress(RECORDS) + RECORDS)
    assert "may be incomplete" in tool("repair", "data", "-o", "saved").err


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="open files cannot be seen")
def test_output_does_not_replace_records_that_are_being_written():
    Path("live").write_bytes(RECORDS)
    with open("live", "ab"):
        assert "still writing" in tool("new", "GraphDef", "-o", "live", code=2).err
    assert Path("live").read_bytes() == RECORDS


def test_output_does_not_replace_another_file_of_the_folder_that_is_read(copy):
    model = copy(EXAMPLES / "model")
    for file in (model / "variables/variables.index", model / "fingerprint.pb"):
        before = file.read_bytes()
        assert "is an input" in tool("convert", model, "--to", "binary", "-o", file, code=2).err
        assert file.read_bytes() == before
    for _ in range(2):
        tool("convert", model, "-o", model / "readable.pbtxt")
