"""The watch of `debug record`, on samples that grow as a running program's dump does."""

import json
from pathlib import Path

import pytest
from dumps import events_of, file_of, rewrite
from harness import EXAMPLES, SAMPLES
from hypothesis import given
from hypothesis import strategies as st

from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.kinds.debug.recording import watch as watch_module
from tfpbtool.kinds.debug.recording.live_scan import GrowingFile
from tfpbtool.kinds.debug.recording.watch import RunWatch


@given(st.lists(st.binary(max_size=40)), st.lists(st.integers(1, 90), min_size=1))
def test_a_growing_file_gives_each_record_once_however_it_is_written(payloads, sizes):
    data, file = b"".join(map(frame, payloads)), Path("records")
    growing, seen, end = GrowingFile(file), [], 0
    for size in [*sizes, len(data)]:
        # What has been read is wiped, so that a second reading would fail.
        file.write_bytes(bytes(end) + data[end : end + size])
        end = min(end + size, len(data))
        seen += [payload for batch in growing for payload in batch.payloads]
    assert seen == payloads


def first_harm(dump):
    """After how many executions the watch would stop the program, or None."""
    run, flushed = RunWatch(dump), 0
    for count, event in enumerate(events_of(file_of(dump, "execution")), 1):
        flushed += len(frame(event.SerializeToString()))
        if run.sees_harm(flushed):
            return count
    return None


def test_a_ruined_variable_stops_it_in_that_very_call():
    events = events_of(file_of(EXAMPLES / "dump", "execution"))
    calls = [n for n, event in enumerate(events, 1) if "train_step" in event.execution.op_type]
    assert first_harm(EXAMPLES / "dump") == calls[3]


def test_a_mask_does_not_stop_it(monkeypatch):
    monkeypatch.setattr(watch_module, "_SUSPECT_SECONDS", 0)
    assert first_harm(SAMPLES / "debug/mask_only") is None


def eager_dump(dump, *executions):
    """Each execution is a time, a line, an op type, input ids and an output: its id and badness."""
    file = file_of(dump, "execution")
    events = []
    for time, line, op_type, inputs, output in executions:
        event = type(events_of(file)[0])(wall_time=time)
        record = event.execution
        record.op_type, record.tensor_debug_mode = op_type, "CONCISE_HEALTH"
        record.input_tensor_ids[:] = inputs
        record.code_location.stack_frame_ids.append(f"line {line}")
        if output:
            record.output_tensor_ids.append(output[0])
            counts = [-1, 1, output[1] == "inf", 0, output[1] == "nan"]
            record.tensor_protos.add(
                dtype="DT_DOUBLE",
                tensor_shape={"dim": [{"size": 5}]},
                double_val=map(float, counts),
            )
        events.append(event)
    rewrite(file, events)
    return dump


MAKE_INF, MAKE_NAN = (1, 1, "Log", [], (1, "inf")), (1, 1, "Log", [], (1, "nan"))
STORE, ABSORB = (1, 2, "AssignVariableOp", [9, 1], None), (2, 2, "Exp", [1], (2, "finite"))
SOON_AGAIN, LATER_AGAIN = ((time, 1, "Log", [], (3, "finite")) for time in (2, 9))
LATER_ELSEWHERE = (9, 5, "Log", [], (3, "finite"))
READ_INF, READ_NAN = ((1, 1, "ReadVariableOp", [9], (1, kind)) for kind in ("inf", "nan"))
READ_AGAIN = (9, 1, "ReadVariableOp", [9], (3, "finite"))


@pytest.mark.parametrize(
    ("executions", "stops_after"),
    [
        ([MAKE_INF, LATER_ELSEWHERE], None),
        ([MAKE_INF, SOON_AGAIN], None),
        ([MAKE_INF, LATER_AGAIN], 2),
        ([MAKE_INF, ABSORB, LATER_AGAIN], None),
        ([MAKE_NAN, STORE], 2),
        ([READ_INF, READ_AGAIN], None),
        ([READ_NAN, READ_AGAIN], 2),
        ([MAKE_INF, STORE, LATER_ELSEWHERE], None),
        ([MAKE_INF, STORE, (9, 2, "AssignVariableOp", [9, 8], None)], 3),
    ],
)
@pytest.mark.filterwarnings("ignore:.*some stack frames")  # these have made-up ones
def test_a_suspect_counts_once_its_line_comes_again(executions, stops_after, copy):
    assert first_harm(eager_dump(copy("debug/eager_div"), *executions)) == stops_after


def test_harm_is_seen_in_a_call_that_does_not_end(copy, monkeypatch):
    monkeypatch.setattr(watch_module, "_LONG_CALL_SECONDS", 0)
    assert RunWatch(EXAMPLES / "dump").sees_harm(flushed_bytes=0)
    assert not RunWatch(SAMPLES / "debug/mask_only").sees_harm(flushed_bytes=0)


def test_a_mask_does_not_stop_it_wherever_its_traces_are_split(copy, monkeypatch):
    monkeypatch.setattr(watch_module, "_LONG_CALL_SECONDS", 0)
    monkeypatch.setattr(watch_module, "_SUSPECT_SECONDS", 0)
    dump = copy("debug/mask_only")
    file = file_of(dump, "graph_execution_traces")
    traces = events_of(file)
    for count in range(1, 30):
        rewrite(file, traces[:count])
        watch = RunWatch(dump)
        assert not watch.sees_harm(flushed_bytes=0), count
        rewrite(file, traces)
        assert not watch.sees_harm(file_of(dump, "execution").stat().st_size), count


def test_no_healthy_sample_is_stopped(corpus, monkeypatch):
    monkeypatch.setattr(watch_module, "_SUSPECT_SECONDS", 0)
    expected = json.loads((corpus / "nan/expected.json").read_text())
    healthy = [name for name, answer in expected.items() if answer["verdict"] == "clean"]
    assert healthy
    assert [name for name in healthy if first_harm(corpus / "nan/dumps" / name)] == []


def test_loss_scaling_that_never_recovers_is_stopped(corpus, monkeypatch):
    monkeypatch.setattr(watch_module, "_SKIPS_IN_A_ROW", 6)  # the sample is short
    assert first_harm(corpus / "nan/dumps/loss_scale_stuck")
