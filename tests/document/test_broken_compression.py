"""`repair` saves all that inflates, and with -i drops no bytes that may hold more."""

import gzip
import random
import struct
import tracemalloc
import zlib
from pathlib import Path

import pytest
from harness import tool
from hypothesis import given
from strategies import field_bytes, randoms

from tfpbtool.encoding.records import jsonl
from tfpbtool.encoding.records.framing import frame_delimited
from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.schema.pool import find_type, get_class

PACKERS = [gzip.compress, zlib.compress]


def example(number, size=40):
    made = get_class(find_type("Example"))()
    made.features.feature["image"].bytes_list.value.append(random.Random(number).randbytes(size))
    return made.SerializeToString()


def records(start, stop, size=40):
    return [frame(example(number, size)) for number in range(start, stop)]


def content(name):
    return zlib.decompress(Path(name).read_bytes(), 47)


@pytest.mark.parametrize("pack, trailer", [(gzip.compress, 8), (zlib.compress, 4)])
def test_a_wrong_closing_checksum_loses_no_record(pack, trailer):
    whole = b"".join(records(0, 900))
    packed = bytearray(pack(whole))
    packed[-trailer] ^= 1
    Path("data").write_bytes(packed)
    assert f"{len(whole)}" in tool("verify", "data", code=1).out
    tool("repair", "data", "-i")
    assert content("data") == whole


@pytest.mark.fuzz
@pytest.mark.parametrize("pack", PACKERS)
@given(rng=randoms)
def test_members_after_a_cut_one_are_saved_once(pack, rng):
    size = rng.choice([40, 3000])  # the second does not compress, and is stored as it is
    first, later = records(0, 60, size), records(60, 120, size)
    packed = pack(b"".join(first))
    cut = packed[: rng.randrange(len(packed) // 4, len(packed))]
    inflated = zlib.decompressobj(47).decompress(cut)
    Path("data").write_bytes(cut + pack(b"".join(later[:30])) + pack(b"".join(later[30:])))
    assert tool("repair", "data").data == b"".join(
        [*(each for each in first if each in inflated), *later]
    )


@pytest.mark.parametrize("pack", PACKERS)
def test_a_compressed_file_in_a_record_is_no_member(pack):
    inner = pack(random.Random(1).randbytes(100_000))
    whole = b"".join(frame(payload) for payload in (inner, pack(b"short" * 50), inner))
    Path("data").write_bytes(pack(whole, 0))
    assert tool("get", "data", ".", "--count").out == "3\n"
    tool("verify", "data")


def test_bytes_that_do_not_inflate_stay_in_their_file():
    every = records(0, 2000)
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(b"".join(every[:1500])) + packer.flush(zlib.Z_FULL_FLUSH)
    rest = packer.compress(b"".join(every[1500:])) + packer.flush()
    Path("data").write_bytes(stored := start + b"\x07" + rest)  # a block of no known type
    assert "-o" in tool("repair", "data", "-i", code=2).err
    assert Path("data").read_bytes() == stored
    tool("repair", "data", "-o", "saved")
    assert content("saved") == b"".join(every[:1500])


def test_content_without_checksums_of_its_own_is_not_blessed_in_place():
    lines = b'{"job": [{"name": "a"}]}\n' * 3
    packed = bytearray(gzip.compress(lines))
    packed[-8] ^= 1
    Path("x.jsonl.gz").write_bytes(packed)
    assert "-o" in tool("repair", "x.jsonl.gz", "-i", code=2).err
    tool("repair", "x.jsonl.gz", "-o", "y.jsonl.gz")
    assert content("y.jsonl.gz") == lines


@pytest.mark.parametrize("byte", [0, 5, 9])
def test_a_record_with_a_bad_header_and_a_good_checksum_is_mended(byte):
    every = records(0, 20)
    broken = bytearray(b"".join(every))
    broken[len(every[0]) * 7 + byte] ^= 0x10
    Path("data").write_bytes(broken)
    tool("verify", "data", code=1)
    assert "mended" in tool("repair", "data", "-i").err
    assert Path("data").read_bytes() == b"".join(every)


def _delimited_with_a_bad_length():
    payloads = [frame_delimited(example(number)) for number in range(30)]
    payloads[20] = b"\xff\xff\x7f" + payloads[20][1:]
    return b"".join(payloads)


LINE = b'{"job": [{"name": "worker"}]}'
MORE_TO_SAVE = {
    "plain-then-gzip.tfrecord": b"".join(records(0, 9)) + gzip.compress(b"".join(records(9, 20))),
    "glued.jsonl": (LINE + b"\n") * 5 + LINE + LINE + b"\n",
    "torn.jsonl": (LINE + b"\n") * 5 + LINE[:15] + LINE + b"\n",
    "bad-length": _delimited_with_a_bad_length(),
    "graph.pb": b"".join(
        b"\x0f" * (number == 8)
        + field_bytes(1, field_bytes(1, b"n%d" % number) + field_bytes(2, b"Add"))
        for number in range(12)
    ),
}


@pytest.mark.parametrize("name", MORE_TO_SAVE)
def test_in_place_is_refused_where_more_could_be_saved(name):
    Path(name).write_bytes(MORE_TO_SAVE[name])
    assert "more may be saved" in tool("repair", name, "-i", code=2).err
    assert Path(name).read_bytes() == MORE_TO_SAVE[name]
    tool("repair", name, "-o", f"saved-{name}")
    tool("verify", f"saved-{name}")


def test_an_endless_line_is_refused_in_little_memory(monkeypatch):
    monkeypatch.setattr(jsonl, "_MAX_LINE_BYTES", 64 << 20)
    monkeypatch.setattr(jsonl, "_MAX_LINE_BYTES_IN_MEMORY", 1 << 20)
    Path("x.jsonl.gz").write_bytes(gzip.compress(b'{"a": "') + gzip.compress(b"x" * (1 << 20)) * 70)
    tracemalloc.start()
    error = tool("show", "x.jsonl.gz", code=2).err
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "longer than 1 GiB" in error and peak < 40e6


def test_the_damage_is_placed_after_all_that_inflates():
    whole = b"".join(records(0, 900))
    Path("data").write_bytes(zlib.compress(whole)[:-4] + struct.pack("I", 0))
    (verdict,) = tool("verify", "data", "--json", code=1).json
    assert [damage["offset"] for damage in verdict["damage"]] == [len(whole)]


def test_a_member_that_a_bad_header_swallows_stays_in_its_file():
    second = bytearray(gzip.compress(b"".join(records(9, 20))))
    second[3] |= 4  # which says that an extra field follows
    second[10:12] = b"\xff\xff"
    Path("data").write_bytes(gzip.compress(b"".join(records(0, 9))) + second)
    assert "more may be saved" in tool("repair", "data", "-i", code=2).err


def test_plain_lines_after_cut_compressed_data_stay_in_their_file():
    stored = gzip.compress((LINE + b"\n") * 900, compresslevel=0)[:5000] + b"x\n" + LINE + b"\n"
    Path("x.jsonl.gz").write_bytes(stored)
    assert "more may be saved" in tool("repair", "x.jsonl.gz", "-i", code=2).err


def test_delimited_records_after_a_break_are_saved():
    whole = b"".join(frame_delimited(example(number)) for number in range(30))
    first = bytearray(gzip.compress(whole))
    first[-8] ^= 1
    Path("data").write_bytes(first + gzip.compress(whole))
    assert tool("repair", "data", "-t", "Example").data == whole * 2
