"""A write keeps a file's access, compression and spelling, and leaves nothing behind."""

import gzip
import os
import signal
import stat
import struct
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import pytest
from harness import COMMAND, EXAMPLES, on_terminal, tool
from hypothesis import given
from strategies import randoms

from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.message import differences
from tfpbtool.schema.pool import find_type, get_class

Example = get_class(find_type("Example"))
ACL = "system.posix_acl_access"
is_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
is_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs to change a file's group")


def example(label, image=b"\x89PNG\r\n\x00\xff"):
    made = Example()
    made.features.feature["label"].int64_list.value.append(label)
    made.features.feature["image"].bytes_list.value.append(image)
    return frame(made.SerializeToString(deterministic=True))


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@is_linux
def test_in_place_keeps_the_acl_and_extended_attributes(copy):
    file = copy("cluster.pbtxt")
    entries = [(1, 6, -1), (2, 6, 1234), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(file, ACL, acl)
        os.setxattr(file, "user.origin", b"job 7")
    except OSError:
        pytest.skip("this file system has no ACLs")
    tool("set", file, "job[0].name=renamed", "-i")
    assert (os.getxattr(file, ACL), os.getxattr(file, "user.origin")) == (acl, b"job 7")


@is_root
def test_an_output_is_open_to_no_other_group(copy):
    file = copy("cluster.pbtxt")
    os.chown(file, -1, 1234)
    file.chmod(0o640)
    tool("convert", file, "-o", "new.json")
    assert (Path("new.json").stat().st_gid, mode_of("new.json")) == (1234, 0o640)


@pytest.mark.parametrize("command", ["debug redact dump -o out", "sourcefile dump dump out"])
def test_what_is_made_of_a_private_dump_is_private(copy, command):
    dump = copy("dump")
    dump.chmod(0o700)
    tool(*command.split())
    assert not mode_of("out") & 0o077


def test_sourcefile_dump_writes_all_files_or_none():
    tool("sourcefile", "dump", EXAMPLES / "dump", "first")
    files = [path.relative_to("first") for path in Path("first").rglob("*") if path.is_file()]
    for blocked in (min(files), max(files)):
        folder = Path(f"blocked-{files.index(blocked)}")
        (folder / blocked).mkdir(parents=True)
        tool("sourcefile", "dump", EXAMPLES / "dump", folder, code=2)
        assert not any(path.is_file() for path in folder.rglob("*"))


def test_compression_that_no_name_mentions_is_kept():
    Path("train-0").write_bytes(gzip.compress(example(1) + example(2)))
    tool("unset", "train-0", "[0]", "-o", "train-1")
    assert gzip.decompress(Path("train-1").read_bytes()) == example(2)


@is_linux
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_killed_write_leaves_no_file(number):
    Path("in").write_bytes(example(1) * 300_000)
    Path("out").mkdir()
    process = subprocess.Popen(
        [*COMMAND, "convert", "in", "--to", "jsonl", "-o", "out/all"],
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # which nohup ignores
    )
    descriptors = Path(f"/proc/{process.pid}/fd")
    while not any("/out/" in os.path.realpath(link) for link in descriptors.iterdir()):
        time.sleep(0.01)
    process.send_signal(number)
    assert process.wait() != 0
    assert list(Path("out").iterdir()) == []


@pytest.mark.parametrize("name", ["loss.csv", "model.tflite", "weights.H5", "table.csv.gz"])
def test_a_name_of_another_format_is_refused(name):
    assert "which is no" in tool("convert", EXAMPLES / "cluster.pb", "-o", name, code=2).err
    assert not Path(name).exists()


def test_a_required_field_is_not_lost_or_missed():
    Path("cfg.proto").write_text(
        'syntax = "proto2"; package my;'
        "message Cfg { required string name = 1; optional int32 n = 2; }"
    )
    Path("cfg.pb").write_bytes(b"\n\x01a\x10\x03")
    orders = ["--schema", "cfg.proto", "-t", "my.Cfg"]
    assert "required name" in tool("unset", "cfg.pb", "name", "-i", *orders, code=2).err
    tool("verify", "cfg.pb", *orders)
    tool("unset", "cfg.pb", "name", "-i", "--allow-loss", *orders)
    assert "required name" in tool("verify", "cfg.pb", *orders, code=1).out


LIST = "dtype: DT_FLOAT\nfloat_val: [\n  1e-3,  # warm-up\n  0.10,  # peak\n  1e-5  # end\n]\n"


@pytest.mark.parametrize(
    "words, expected",
    [
        ("set float_val[1]=0.5", LIST.replace("0.10", "0.5")),
        ("unset float_val[0]", LIST.replace("1e-3,  # warm-up\n  ", "# warm-up\n  ")),
        ("append float_val 2.5", LIST.replace("1e-5  # end\n", "1e-5,  # end\n  2.5\n")),
    ],
)
def test_the_rest_of_a_text_list_keeps_its_spelling(words, expected):
    command, *rest = words.split()
    assert tool(command, "-", *rest, "-t", "TensorProto", stdin=LIST.encode()).out == expected


def test_a_trim_that_keeps_no_event_is_refused_in_place(copy):
    file = copy("train.xplane.pb")
    before = file.read_bytes()
    tool("profile", "trim", file, "--from-time", "1000s", "-i", code=2)
    assert file.read_bytes() == before


@is_linux
def test_an_output_that_another_process_is_writing_is_refused(copy):
    target = copy("cluster.pbtxt")
    with target.open("ab") as held, subprocess.Popen(["sleep", "60"], stdout=held) as writer:
        held.close()
        result = tool("convert", EXAMPLES / "cluster.pb", "-o", target, code=None)
        writer.kill()
    assert result.code == 2 and str(writer.pid) in result.err


def test_get_writes_one_bytes_value_as_it_is():
    Path("data").write_bytes(example(1, b"other") + example(2))
    path = "[1].features.feature[image].bytes_list.value[0]"
    tool("get", "data", path, "-o", "image.png")
    assert tool("get", "data", path, "--raw").data == b"\x89PNG\r\n\x00\xff"
    assert Path("image.png").read_bytes() == b"\x89PNG\r\n\x00\xff"
    assert "several" in tool("get", "data", path.replace("[1]", "[*]"), "--raw", code=2).err
    assert "no bytes" in tool("get", "data", "[1].features", "--raw", code=2).err
    assert "terminal" in on_terminal("get", "data", path, "--raw").out
    tool("get", "data", path, "-o", "data", code=2)


def test_a_negative_zero_in_json_keeps_its_sign():
    text = b'{"dtype": "DT_FLOAT", "floatVal": [-0]}'
    assert tool("get", "-", "float_val[0]", "-t", "TensorProto", stdin=text).out == "-0.0\n"


def test_two_streams_are_compared_in_flat_memory(monkeypatch):
    monkeypatch.setattr(differences, "_ALIGNED_RECORDS", 500)
    records = [example(label, bytes(2000)) for label in range(10_000)]
    Path("a").write_bytes(b"".join(records))
    Path("b").write_bytes(
        b"".join(records[:70] + records[73:9000] + [example(-1)] + records[9000:])
    )
    tracemalloc.start()
    rows = tool("diff", "a", "b", code=1).rows
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    removed = [[f"[{position}]", "removed"] for position in (70, 71, 72)]
    assert [row[:2] for row in rows] == [*removed, ["[9000]", "added"]]
    assert peak < 1.5 * Path("a").stat().st_size


@pytest.mark.fuzz
@given(rng=randoms)
def test_the_rows_of_a_stream_diff_lead_from_one_to_the_other(rng):
    old, new = ([rng.randrange(1, 6) for _ in range(rng.randint(1, 25))] for _ in "ab")
    for name, labels in (("a", old), ("b", new)):
        Path(name).write_bytes(b"".join(map(example, labels)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(differences, "_ALIGNED_RECORDS", rng.randint(1, 8))
        patch.setattr(differences, "_MAX_HELD_RECORDS", rng.randint(1, 4))
        rows = tool("diff", "a", "b", "--json", code=int(old != new)).json
    slots = [[label] for label in old] + [[]]
    added = [[] for _ in slots]
    for row in rows:
        position = int(row["path"][1:].partition("]")[0])
        if row["change"] == "added":
            label = row["new"]["features"]["feature"]["label"]["int64_list"]["value"][0]
            added[position].append(int(label))
        else:
            slots[position] = [] if row["change"] == "removed" else [int(row["new"])]
    assert [x for before, slot in zip(added, slots, strict=True) for x in before + slot] == new
