"""The batched column reader, held equal to the plain one, and fuzzing of whole dumps."""

import os
import random

import numpy as np
import pytest
from dumps import events_of, file_of, rewrite
from harness import tool
from hypothesis import given
from hypothesis import strategies as st

from tfpbtool.encoding.records.tfrecord import RecordBatch, frame, split_batches
from tfpbtool.kinds.debug import executions, finiteness
from tfpbtool.kinds.debug.runs import Run
from tfpbtool.schema.generated.debug_event_pb2 import FULL_TENSOR, DebugEvent

pytestmark = pytest.mark.fuzz
ROUNDS = int(os.environ.get("TFPBTOOL_FUZZ_ROUNDS", "60"))
DTYPES = {1: "<f4", 2: "<f8", 3: "<i4", 19: "<f2"}


@st.composite
def trace_events(draw, mode, odd):
    """With `odd`, fields may be absent or of another mode, as in a file that mixes writers."""
    mode = draw(st.sampled_from([mode, 0, 1, 2, 7])) if odd else mode
    if mode in finiteness.SUMMARIES:
        size, dtype = finiteness.SUMMARIES[mode][0], 2
        values = draw(st.lists(st.sampled_from([0, 0, 0, 3]), min_size=size, max_size=size))
    else:
        dtype = draw(st.sampled_from(list(DTYPES)))
        numbers = [0, 1] if dtype == 3 else [0, 1, np.inf, -np.inf, np.nan]
        values = draw(st.lists(st.sampled_from(numbers), min_size=0 if odd else 1, max_size=4))
    tensor = {
        "dtype": dtype,
        "tensor_shape": {"dim": [{"size": len(values)}]},
        "tensor_content": np.array(values, DTYPES[dtype]).tobytes(),
    }
    trace = {
        "tfdbg_context_id": draw(st.sampled_from(["g", "h", *[""] * odd])),
        "op_name": draw(st.sampled_from(["a", "b", *[""] * odd])),
        "output_slot": draw(st.sampled_from([0, 0, 1, 7, *[-1] * odd])),
        "tensor_debug_mode": mode,
        "tensor_proto": tensor,
    }
    return DebugEvent(
        wall_time=draw(st.sampled_from([1.5, 2.5, *[0] * odd])), graph_execution_trace=trace
    )


@given(st.data(), st.sampled_from([1, 2, 3, 4, 5, FULL_TENSOR]), st.booleans())
def test_columns_equal_the_plain_reader(data, mode, odd):
    events = data.draw(st.lists(trace_events(mode, odd), min_size=1, max_size=8))
    batch = RecordBatch(0, [event.SerializeToString() for event in events])
    plain, fast = executions.read_one_by_one(Run("", ""), batch), executions.read_by_column(batch)
    assert odd or fast is not None
    assert plain.keys == [executions.get_key(event.graph_execution_trace) for event in events]
    if fast is not None:
        assert (fast.times.tolist(), fast.kinds.tolist()) == (
            plain.times.tolist(),
            plain.kinds.tolist(),
        )


def test_a_file_that_grew_since_its_size_was_taken_is_not_damaged():
    records = [frame(bytes(40))] * 3
    assert [type(item) for item in split_batches(records, size=60)] == [RecordBatch] * 3


def damaged_bytes(data, pick):
    at = pick.randrange(len(data) or 1)
    return pick.choice(
        [data[:at], data[:at] + bytes([pick.randrange(256)]) + data[at + 1 :], data[at:]]
    )


def damage_content(file, pick):
    """Damage inside records that keep good checksums, so that ids dangle and values are odd."""
    events = events_of(file)
    for event in pick.sample(events, min(len(events), 8)):
        changed = DebugEvent()
        try:
            changed.ParseFromString(damaged_bytes(event.SerializeToString(), pick))
        except Exception:
            changed.Clear()
        event.CopyFrom(changed)
    rewrite(file, events)


@pytest.mark.parametrize(
    "name", ["dump", "debug/nested_overflow", "debug/eager_div", "debug/cond_gradient"]
)
def test_no_command_crashes_on_a_damaged_dump(copy, name):
    dump, pick = copy(name), random.Random(name)
    commands = [
        ["debug", "nan", dump, "--color", "always"],
        ["debug", "summary", dump],
        ["debug", "events", dump, "--bad"],
        ["debug", "history", dump, "Log"],
        ["debug", "stack", dump, "Log"],
        ["debug", "tensor", dump, "Log"],
        ["debug-meta", "check", dump],
        ["sourcefile", "grep", dump, "tf"],
    ]
    for _ in range(ROUNDS // 4):
        suffix = pick.choice(
            [
                "graphs",
                "execution",
                "graph_execution_traces",
                "stack_frames",
                "source_files",
                "metadata",
            ]
        )
        file = file_of(dump, suffix)
        original = file.read_bytes()
        if pick.random() < 0.3:
            file.write_bytes(damaged_bytes(original, pick))
        else:
            damage_content(file, pick)
        for command in commands:
            assert tool(*command, code=None).code in (0, 1, 2, 3)
        file.write_bytes(original)
