"""Dumps that real TensorFlow records, and real TensorFlow reading what we wrote."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from harness import SAMPLES, tool
from tensorflow.python.debug.lib.debug_events_reader import DebugDataReader

HERE = Path(__file__).parent
PROGRAMS = sorted((HERE / "faulty").glob("*.py"))


def recorded(program, mode="FULL_HEALTH", buffer=-1):
    command = [sys.executable, HERE / "record.py", program, "dump", mode, str(buffer)]
    subprocess.run(command, check=True, capture_output=True)
    return "dump"


@pytest.mark.parametrize(
    ("program", "mode"),
    [
        *((program, "FULL_HEALTH") for program in PROGRAMS),
        (HERE / "faulty/nested_loops.py", "CURT_HEALTH"),
        (HERE / "faulty/map_fn.py", "FULL_TENSOR"),
    ],
    ids=lambda value: getattr(value, "stem", value),
)
def test_the_planted_line_is_named(program, mode):
    lines = program.read_text().splitlines()
    (planted,) = [number for number, line in enumerate(lines, 1) if "# CULPRIT" in line]
    first = tool("debug", "nan", recorded(program, mode), "--json", code=1).json["findings"][0]
    assert (first["file_path"], first["line"]) == (str(program), planted)
    assert first["cause"] == ("input" if program.stem == "keras_bad_data" else "op")
    assert tool("sourcefile", "show", "dump", program).data == program.read_bytes()


def test_an_op_that_a_filter_hides_is_named_as_inferred(monkeypatch):
    monkeypatch.setenv("OP_REGEX", "Mul|AssignVariableOp")
    found = tool("debug", "nan", recorded(HERE / "faulty/mirrored.py"), "--json", code=1).json
    assert [found["findings"][0][key] for key in ("op_type", "line", "hidden")] == [
        "RealDiv",
        14,
        True,
    ]
    assert found["record_with"]


def test_a_small_buffer_loses_the_origin():
    dump = recorded(HERE / "faulty/mirrored.py", buffer=20)
    first = tool("debug", "nan", dump, "--json", code=1).json["findings"][0]
    assert first["cause"] == "before_recording"


def test_tensorflow_reads_an_edited_and_a_redacted_dump(copy):
    dump = copy("dump")
    tool("debug-meta", "set", dump, "--tensorflow-version", "2.99.0", "--run-id", "cafe", "-i")
    tool("sourcefile", "set", dump, "log_zero.py", "--line", 1, "# edited", "-i")
    tool("debug", "redact", dump, "-o", "redacted")
    with DebugDataReader(str(dump)) as reader, DebugDataReader("redacted") as redacted:
        reader.update()
        redacted.update()
        assert (reader.tensorflow_version(), reader.tfdbg_run_id()) == ("2.99.0", "cafe")
        assert reader.source_lines("trainer-0", "/srv/train/log_zero.py")[0] == "# edited"
        assert redacted.num_graph_execution_traces() == reader.num_graph_execution_traces() > 0


def assert_saved_equal(expected, *arguments):
    tool("debug", "tensor", *arguments, "-o", "value.npy")
    expected, ours = np.asarray(expected), np.load("value.npy")
    if expected.dtype.name in ("bfloat16", "object"):
        expected = expected.astype(bytes if expected.dtype == object else np.float32)
    assert (ours.dtype, ours.shape) == (expected.dtype, expected.shape), arguments
    np.testing.assert_array_equal(ours, expected)
    return expected.dtype.kind


def test_every_tensor_equals_what_tensorflow_reads():
    dump, calls, kinds = SAMPLES / "debug/odd_dtypes_full_tensor", {}, set()
    with DebugDataReader(str(dump)) as reader:
        reader.update()
        for digest in reader.graph_execution_traces(digest=True):
            function, op = (
                reader.graph_by_id(digest.graph_id).name,
                f"{digest.op_name}:{digest.output_slot}",
            )
            call = calls[function, op] = calls.get((function, op), 0) + 1
            # The reader's own decoding fails on strings, so TensorFlow's kernel does it.
            event = reader._reader.read_graph_execution_traces_event(digest.locator)
            tensor = event.graph_execution_trace.tensor_proto
            value = tf.io.parse_tensor(tensor.SerializeToString(), tensor.dtype).numpy()
            kinds.add(assert_saved_equal(value, dump, op, "--function", function, "--call", call))
        for digest in reader.executions(digest=True):
            call = calls[digest.op_type] = calls.get(digest.op_type, 0) + 1
            for slot, value in enumerate(reader.execution_to_tensor_values(digest)):
                op = f"{digest.op_type}:{slot}"
                kinds.add(
                    assert_saved_equal(value, dump, op, "--function", "eager", "--call", call)
                )
    assert kinds >= set("fiubcS")
