"""`debug summary`, `events`, `stack`, `tensor` and `redact`."""

import json
from pathlib import Path

import numpy as np
import pytest
from dumps import events_of, file_of
from harness import EXAMPLES, SAMPLES, tool

DUMP = EXAMPLES / "dump"


def test_counts_and_damage_of_every_sample(corpus):
    for name, expected in json.loads((corpus / "debug/expected.json").read_text()).items():
        runs = tool("debug", "summary", corpus / "debug/dumps" / name, "--json").json
        assert any(run["damage"] for run in runs) == expected["damaged"], name
        for run, wanted in zip(runs, expected["runs"], strict=True):
            assert run["run"] == wanted["prefix"]
            assert run["tensorflow_version"] == wanted["tensorflow_version"]
            assert run["counts"] == {k: v for k, v in wanted["counts"].items() if k != "metadata"}


def test_summary_counts_the_records_after_a_flipped_bit(copy):
    dump = copy("dump")
    (whole,) = tool("debug", "summary", dump, "--json").json
    file = file_of(dump, "graph_execution_traces")
    data = bytearray(file.read_bytes())
    data[40] ^= 1
    file.write_bytes(data)
    result = tool("debug", "summary", dump, "--json")
    counts = result.json[0]["counts"]
    assert counts["graph_execution_traces"] == whole["counts"]["graph_execution_traces"] - 1
    assert (whole["mode"], whole["damage"]) == ("FULL_TENSOR", [])
    assert f"{file}: byte 0: a record fails its checksum" in result.err


def test_events_are_in_order_and_can_be_filtered():
    every = tool("debug", "events", DUMP, "--json").json
    (run,) = tool("debug", "summary", DUMP, "--json").json
    assert len(every) == run["counts"]["execution"] + run["counts"]["graph_execution_traces"]
    bad = tool("debug", "events", DUMP, "--bad", "--limit", 2, "--json").json
    assert bad == [event for event in every if event["bad"]][:2]
    assert bad[0]["op_type"] == "Log"
    assert {row[3] for row in tool("debug", "events", DUMP, "--op", "^Log$").rows} == {"Log"}


def test_stack_of_a_graph_op_and_of_an_eager_one():
    for dump, op, line in ((DUMP, "Log", 16), (SAMPLES / "debug/eager_div", "RealDiv", 8)):
        frames = tool("debug", "stack", dump, op, "--json").json
        assert [frame["line"] for frame in frames if frame["user"]][-1] == line
    assert "Did you mean 'Log'?" in tool("debug", "stack", DUMP, "Logg", code=1).err


def test_tensor_of_a_call():
    tool("debug", "tensor", DUMP, "Log", "--call", 4, "-o", "log.npy")
    array = np.load("log.npy")
    assert (array.dtype, array.shape, np.isneginf(array).sum()) == (np.float32, (4, 3), 2)
    printed = tool("debug", "tensor", DUMP, "Log", "--call", 4).rows
    assert np.array_equal(np.array(printed, np.float32), array)
    assert "last call is" in tool("debug", "tensor", DUMP, "Log", "--call", 99, code=1).err


def test_tensor_needs_full_values():
    result = tool("debug", "tensor", SAMPLES / "debug/eager_div", "RealDiv", code=2)
    assert "FULL_TENSOR" in result.err


@pytest.mark.parametrize("keep", [False, True])
def test_redact_leaves_nothing_private(keep):
    tool("debug", "redact", DUMP, "-o", "out", *["--keep-user-source"] * keep)
    files = list(Path("out").iterdir())
    everything = b"".join(file.name.encode() + file.read_bytes() for file in files)
    assert b"trainer-0" not in everything
    assert b"/srv" not in everything
    assert (b"CULPRIT" in everything) == keep
    traces = events_of(file_of(Path("out"), "graph_execution_traces"))
    assert {len(t.graph_execution_trace.tensor_proto.tensor_content) for t in traces} <= {0, 88}
    first = tool("debug", "nan", "out", "--json", code=1).json["findings"][0]
    assert (first["op_type"], first["file_path"], first["line"]) == ("Log", "log_zero.py", 16)


def test_redact_does_not_write_over_a_dump(copy):
    dump = copy("dump")
    assert "already holds a dump" in tool("debug", "redact", dump, "-o", dump, code=2).err


def test_a_directory_without_a_dump():
    assert "no Debugger V2 dump" in tool("debug", "nan", EXAMPLES / "model", code=2).err
