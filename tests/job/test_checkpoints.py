"""Listing, verifying and comparing checkpoints, whole and broken."""

import pickle
import tracemalloc
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from checkpoints import block, table, write_checkpoint, write_floats
from harness import EXAMPLES, SAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st
from servers import web_server

from tfpbtool.errors import Unreadable
from tfpbtool.kinds.checkpoint.table import decompress, read_entries

CHECKPOINTS = EXAMPLES / "job/checkpoints"
KERNEL = "kernel/.ATTRIBUTES/VARIABLE_VALUE"
SHARD = "ckpt-2.data-00000-of-00001"
INDEX = (CHECKPOINTS / "ckpt-1.index").read_bytes()
REAL_INDEXES = [INDEX, (SAMPLES / "job/session/model.ckpt.index").read_bytes()]


def faults(*arguments):
    rows = tool("verify", *arguments, "--json", code=1).json
    return [damage["fault"] for row in rows for damage in row["damage"]]


@pytest.mark.parametrize("name", ["ckpt-2", "ckpt-2.index", SHARD, "checkpoint", "."])
def test_every_name_of_a_checkpoint_leads_to_it(name):
    summary = tool("show", CHECKPOINTS / name, "--summary", "--json").json
    assert summary["file"].endswith("ckpt-2.index")
    row = {"name": KERNEL, "dtype": "float32", "shape": [2], "size": 8, "slices": 1}
    assert {**row, "weight": "kernel", "role": "model"} in summary["variables"]
    rows = tool("verify", CHECKPOINTS / name, "--finite", "--json", code=1).json
    (bad,) = (row for row in rows if row["not_finite"])
    assert bad["file"].endswith("ckpt-2.index")
    assert {"name": KERNEL, "at": None, "weight": "kernel"} in bad["not_finite"]


def test_a_state_file_is_a_message_too():
    assert tool("show", CHECKPOINTS / "checkpoint", "--json").json["model_checkpoint_path"]
    assert tool("get", CHECKPOINTS / "checkpoint", "model_checkpoint_path").out == "ckpt-2\n"


@pytest.mark.parametrize("path", ["/srv/old/ckpt-1", "C:\\\\old\\\\ckpt-1", "gs://old/ckpt-1"])
def test_a_state_file_from_another_machine_means_the_files_beside_it(copy, path):
    state = copy("job/checkpoints") / "checkpoint"
    state.write_text(f'model_checkpoint_path: "{path}"\r\n')
    assert tool("show", state, "--summary", "--json").json["file"].endswith("ckpt-1.index")


def test_a_state_file_whose_checkpoint_is_gone(copy):
    state = copy("job/checkpoints") / "checkpoint"
    state.write_text('model_checkpoint_path: "ckpt-3"')
    assert faults(state) == ["its latest checkpoint is missing: there is no ckpt-3.index"]
    state.write_text(f'model_checkpoint_path: "{state.parent.as_posix()}/ckpt-3"')
    assert "its latest checkpoint is missing" in faults(state.parent)[0]
    state.write_text('model_checkpoint_path: "gs://bucket/ckpt-3"')
    assert "was not checked" in tool("verify", state, code=3).err


def test_a_whole_copy_whose_state_file_names_its_old_place_gets_a_warning(copy):
    state = copy("job/checkpoints") / "checkpoint"
    assert not tool("verify", state).err
    for path in ("/srv/old/ckpt-1", "out/ckpt-1", "gs://old/ckpt-1"):
        state.write_text(f'model_checkpoint_path: "{path}"')
        assert f"latest_checkpoint will look for {path}" in tool("verify", state.parent).err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('model_checkpoint_path: "ckpt-1"'.encode("utf-8-sig"), "byte order mark"),
        ('model_checkpoint_path: "ckpt-1"'.encode("utf-16"), "byte order mark"),
        (b'model_checkpoint_path: "ckpt-1" last_preserved_timestamp: - 1', "cannot parse"),
        (b'all_model_checkpoint_paths: "ckpt-1"', "names no latest checkpoint"),
        (b"", "empty"),
    ],
)
def test_a_state_file_that_tensorflow_cannot_use(copy, content, cause):
    state = copy("job/checkpoints") / "checkpoint"
    state.write_bytes(content)
    assert cause in faults(state.parent)[0]


def test_slices_with_a_gap_are_damage():
    prefix = SAMPLES / "weights/slice-gap/ckpt-7"
    assert "do not make up the whole" in faults(prefix)[0]
    assert "do not make up the whole" in tool("diff", prefix, prefix, code=2).err


def test_what_stands_in_for_an_index_is_named(copy):
    folder = copy("job/checkpoints")
    (folder / "ckpt-1.index").write_text("version https://git-lfs.github.com/spec/v1\nsize 9\n")
    assert faults(folder / "ckpt-1") == ["this is a Git LFS pointer"]
    assert "git lfs pull" in tool("show", folder / "ckpt-1", code=2).err
    (row,) = tool("identify", folder / "ckpt-1.index", "--json", code=1).json
    assert (row["type"], row["note"]) == (None, "a Git LFS pointer")


def test_a_pytorch_checkpoint_is_named():
    with zipfile.ZipFile("zipped.ckpt", "w") as archive:
        archive.writestr("archive/data.pkl", b"\x80\x02}.")
    Path("pickled.ckpt").write_bytes(pickle.dumps(0x1950A86A20F9469CFC6C, 2))
    rows = tool("identify", "zipped.ckpt", "pickled.ckpt", "--json", code=1).json
    assert [row["note"] for row in rows] == ["a PyTorch checkpoint"] * 2


def test_a_folder_without_a_state_file_means_its_highest_number():
    for number in (9, 10):
        write_floats(f"ckpt-{number}", [1])
    assert tool("show", ".", "--summary", "--json").json["file"].endswith("ckpt-10.index")


def test_a_partitioned_variable_is_one():
    prefix = SAMPLES / "job/session/model.ckpt"
    assert tool("show", prefix).rows == [
        ["weights", "float32", "[4, 2]", "32", "2", "weights", "model"]
    ]
    assert tool("verify", prefix).rows[0][1:3] == ["true", "1"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (Path.unlink, "is missing"),
        (lambda shard: shard.write_bytes(shard.read_bytes()[:5]), "the shard has only 5"),
        (lambda shard: shard.write_bytes(b"\1" + shard.read_bytes()[1:]), "fails its checksum"),
    ],
)
def test_a_bad_shard_is_named_with_its_variable(copy, spoil, cause):
    folder = copy("job/checkpoints")
    spoil(folder / SHARD)
    (fault,) = faults(folder / "ckpt-2")
    assert SHARD in fault and cause in fault and "VARIABLE_VALUE" in fault
    error = tool("diff", CHECKPOINTS / "ckpt-2", folder / "ckpt-2", code=2).err
    assert SHARD in error and "'" in error
    assert KERNEL in tool("show", folder / "ckpt-2").out


def test_a_shard_alone_is_not_damaged_but_its_folder_lacks_the_index(copy):
    folder = copy("job/checkpoints")
    (folder / "ckpt-1.index").unlink()
    assert "ckpt-1.index" in tool("verify", folder / "ckpt-1.data-00000-of-00001", code=2).err
    assert faults(folder) == ["the file is missing"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"shape": [2**40], "size": 2**42}, "but the shard has only 4"),
        ({"offset": 2**62}, "but the shard has only 4"),
        ({"offset": -1}, "a negative offset"),
        ({"shape": [2**40]}, "do not fit float32"),
        ({"shape": [-3]}, "impossible shape"),
        ({"shard_id": 7}, "shard 7, of 1"),
        ({"dtype": "DT_STRING", "shape": [2**50]}, "fails its checksum"),
        ({"dtype": "DT_VARIANT", "shape": [2**50]}, "fails its checksum"),
        ({"slices": [{"extent": [{"length": 1}]}]}, "lacks a slice"),
    ],
)
def test_an_entry_that_lies_allocates_nothing(entry, cause):
    write_checkpoint("c", b"\x7f" * 4, {"w": entry})
    faults("c", "--finite")  # the first run imports
    tracemalloc.start()
    (fault,) = faults("c", "--finite")
    tool("diff", "c", "c", code=2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert cause in fault and "'w'" in fault
    assert peak < 30e6


def test_weights_that_look_compressed_are_read_as_they_are():
    data = zlib.compress(bytes(1000))
    write_checkpoint("c", data, {"w": {"dtype": "DT_UINT8", "shape": [len(data)]}})
    tool("verify", "c", "c.data-00000-of-00001", ".")


def test_big_endian_values():
    write_floats("big", [1, np.inf], ">f4", endianness="BIG")
    write_floats("little", [1, np.inf])
    assert '"name": "w"' in tool("verify", "big", "--finite", code=1).out
    tool("diff", "big", "little")


@pytest.mark.parametrize(
    ("dtype", "finite", "bad"),
    [("E5M2", 0x7B, 0xFC), ("E4M3FN", 0x7E, 0xFF), ("E4M3FNUZ", 0xFF, 0x80)],
)
def test_each_float8_has_its_own_nan(dtype, finite, bad):
    for byte, code in ((finite, 0), (bad, 1)):
        write_checkpoint("c", bytes([byte]), {"w": {"dtype": f"DT_FLOAT8_{dtype}"}})
        tool("verify", "c", "--finite", code=code)


def test_diff_finds_one_value_far_into_a_variable():
    values = np.zeros((1000, 700))
    write_floats("a", values)
    values[900, 5] = 0.25
    write_floats("b", values)
    ((path, _, old, new, _),) = tool("diff", "a", "b", code=1).rows
    assert (path, old) == ("variables[w]", "[900,5] = 0.0")
    assert new == "[900,5] = 0.25 (1 of 700,000 values changed, by at most 0.25)"
    assert "no checkpoint" in tool("diff", "a", EXAMPLES / "cluster.pb", code=2).err
    assert "no such file" in tool("diff", "a", "absent", code=2).err


def test_a_checkpoint_is_never_edited(copy):
    folder = copy("job/checkpoints")
    for name in ("ckpt-2.index", SHARD):
        assert "checkpoint's" in tool("repair", folder / name, "-i", code=2).err
        assert (folder / name).read_bytes() == (CHECKPOINTS / name).read_bytes()


def test_another_programs_index_is_passed_over():
    write_floats("c", [1])
    Path("train.index").write_text("0 128\n128 130\n")
    assert "train.index" in tool("verify", ".").err


@pytest.mark.parametrize("ranges", [True, False])
def test_a_checkpoint_is_read_over_a_url(ranges):
    with web_server(CHECKPOINTS, ranges=ranges) as server:
        for name in ("ckpt-2", "ckpt-2.index", "checkpoint"):
            assert KERNEL in tool("show", f"{server.url}/{name}").out
        assert tool("show", f"{server.url}/ckpt-2").rows[2][5] == "kernel"
        verified = tool("verify", f"{server.url}/ckpt-2?token=secret", "--finite", code=1)
        assert KERNEL in verified.out and "secret" not in verified.out + verified.err


def test_snappy_blocks():
    literal, overlapping, two_back, far = b"\x04ab", b"\x09\x02", b"\x06\x03\0", b"\x03\x01\0\0\0"
    assert decompress(b"\x0b" + literal + overlapping + two_back + far) == b"ababababbaa"
    content = block([(b"", b"\x08\x01"), (b"w" * 80, b"\x08\x01")])
    stored = bytes([len(content), 60 << 2, len(content) - 1]) + content
    Path("c.index").write_bytes(table(stored, compression=1))
    assert tool("show", "c").rows[0][:2] == ["w" * 80, "float32"]


def test_every_cut_and_every_flip_of_an_index_is_damage():
    cuts = (INDEX[:end] for end in range(len(INDEX)))
    flips = (
        INDEX[:at] + bytes([INDEX[at] ^ 1 << bit]) + INDEX[at + 1 :]
        for at in range(len(INDEX))
        for bit in range(8)
    )
    whole = list(read_entries(INDEX))
    unnoticed = []
    for data in (*cuts, *flips):
        with suppress(Unreadable):
            unnoticed.append(list(read_entries(data)))
    # The footer has no checksum, and a number in it can be padded without changing.
    assert unnoticed in ([], [whole])


@pytest.mark.parametrize("keep", [0, 3, 100, -1])
def test_a_cut_index_is_damaged_and_not_unknown(copy, keep):
    folder = copy("job/checkpoints")
    (folder / "ckpt-1.index").write_bytes(INDEX[:keep])
    for place in (folder, folder / "ckpt-1", folder / "ckpt-1.index"):
        assert "cut off" in faults(place)[0]
    assert "ckpt-1.index" in tool("show", folder / "ckpt-1", code=2).err


@st.composite
def mutated_blocks(draw):
    content = bytearray(block(read_entries(draw(st.sampled_from(REAL_INDEXES)))))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(content) - 1))
        content[at : at + draw(st.integers(0, 2))] = draw(st.binary(max_size=3))
    return bytes(content)


@given(mutated_blocks() | st.binary(max_size=60), st.sampled_from([0, 0, 0, 1, 2]))
def test_any_block_with_a_right_checksum_gets_an_answer(content, compression):
    Path("c.index").write_bytes(table(content, compression))
    Path("c.data-00000-of-00001").write_bytes((CHECKPOINTS / SHARD).read_bytes())
    assert tool("verify", "c", "--finite", code=None).code in (0, 1)
    assert tool("show", "c", "--pretty", code=None).code in (0, 2)
    assert tool("diff", "c", SAMPLES / "job/session/model.ckpt", code=None).code in (1, 2)
    assert tool("diff", "c", CHECKPOINTS / "ckpt-1", code=None).code in (1, 2)
