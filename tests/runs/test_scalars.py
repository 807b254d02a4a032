"""`scalars`"""

import csv
import io
import math
import struct
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st
from logs import make_scalar, write_events, write_log
from servers import web_server

import tfpbtool
from tfpbtool.encoding.records.tfrecord import frame

RESUMED = SAMPLES / "runs" / "resumed-with-step-going-back"
SCALARS = {"plugin_data": {"plugin_name": "scalars"}}


def read(*arguments, keys=("step", "attempt")):
    return [tuple(row[key] for key in keys) for row in tool("scalars", *arguments, "--json").json]


def test_a_restart_replaces_the_steps_that_it_went_back_over():
    first, second = [(n, 1) for n in range(1, 91)], [(n, 2) for n in range(41, 121)]
    assert read(RESUMED, "--tag", "^loss$") == first[:40] + second
    assert read(RESUMED, "--tag", "^loss$", "--all-attempts") == first + second
    assert "attempt 1 is replaced from step 41" in tool("scalars", RESUMED, "--pretty").out


def test_files_that_go_on_or_run_side_by_side_are_one_attempt():
    write_log("on", 1, 1000, loss=[3, 2])
    write_log("on", 3, 2000, loss=[1])
    assert read("on") == [(1, 1), (2, 1), (3, 1)]
    write_log("workers", 1, 1000, loss=[1] * 2000)
    write_log("workers", 1, 1001, loss=[2] * 2000)
    assert read("workers") == [(n, 1) for n in range(1, 2001) for _ in "12"]


def test_steps_that_go_back_within_a_file_restart_their_own_tag_alone():
    steps = [("a", 1), ("b", 1), ("a", 2), ("a", 1), ("b", 2)]
    write_events(".", [make_scalar(tag, step, 1) for tag, step in steps])
    assert read(".", keys=("tag", "step", "attempt")) == [("a", 1, 2), ("b", 1, 1), ("b", 2, 1)]


def test_runs_are_named_as_in_tensorboard():
    file = write_log("a/train", loss=[1])
    write_log("b", loss=[2])
    assert read(".", keys=["run"]) == [("a/train",), ("b",)]
    assert read("b", keys=["run"]) == read(file, keys=["run"]) == [(".",)]
    assert read("a", "b/", keys=["run"]) == read("[ab]", keys=["run"]) == [("a/train",), ("b",)]


def test_every_form_has_the_same_values():
    rows = tool("scalars", RESUMED, "--all-attempts", "--json").json
    texts = [[str(cell) for cell in row.values()] for row in rows]
    assert tool("scalars", RESUMED, "--all-attempts").rows == texts
    table = list(csv.reader(io.StringIO(tool("scalars", RESUMED, "--all-attempts", "--csv").out)))
    assert table == [["run", "tag", "step", "wall_time", "value", "attempt"], *texts]
    assert {"NaN", "Infinity"} <= {row[4] for row in texts}
    loaded = tfpbtool.load_scalars(RESUMED, all_attempts=True)
    assert [repr(row["value"]) for row in loaded] == [repr(float(row["value"])) for row in rows]


def test_tags_stay_text_in_a_spreadsheet():
    write_log(".", **{"=1+1": [-1], 'a,"b"\nc': [1]})
    table = list(csv.reader(io.StringIO(tool("scalars", ".", "--csv").out)))
    assert [(row[1], row[4]) for row in table[1:]] == [("'=1+1", "-1.0"), ('a,"b"\nc', "1.0")]


def make_value(tag, form, number):
    tensors = {
        "content": {"dtype": "DT_FLOAT", "tensor_content": struct.pack("<f", number)},
        "listed": {"dtype": "DT_FLOAT", "float_val": [number]},
        "double": {"dtype": "DT_DOUBLE", "double_val": [number]},
    }
    if form in tensors:
        return {"tag": tag, "tensor": tensors[form], "metadata": SCALARS}
    return {"tag": tag, **({"simple_value": number} if form == "simple" else {"histo": {"sum": 1}})}


VALUES = st.tuples(
    st.sampled_from(["a", "b", "é" * 70, "é" * 70 + "x"]),
    st.sampled_from(["simple", "content", "listed", "double", "histogram"]),
    st.floats(width=32, allow_nan=False),
)


@given(st.lists(st.lists(VALUES, max_size=4), max_size=20))
def test_each_way_to_store_a_number_is_read(events):
    events = [*events, [("a", "simple", 0.0)]]
    summaries = [{"value": [make_value(*value) for value in values]} for values in events]
    write_events(".", [{"step": n, "summary": summary} for n, summary in enumerate(summaries)])
    logged = [
        (tag, step, number)
        for step, values in enumerate(events)
        for tag, form, number in values
        if form != "histogram"
    ]
    found = [(row["tag"], row["step"], row["value"]) for row in tfpbtool.load_scalars(".")]
    assert found == sorted(logged, key=lambda row: row[0])


def test_damage_is_warned_of_and_the_rest_is_read():
    file = write_log(".", loss=[1, 2, 3])
    whole = file.read_bytes()
    file.write_bytes(frame(b"\x2a\x05no") + whole[:-3])
    result = tool("scalars", ".")
    assert [row[2] for row in result.rows] == ["1", "2"]
    assert "byte 0: a record is no Event" in result.err
    assert "the last record is cut off" in result.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("gap", [",", ";", "\t"])
def test_a_csv_logger_file_is_a_run(encoding, gap):
    lines = ["epoch,loss,val_loss", "0,2.5,NA", "1,nan,1.5", "1,0.5,1", "2,0"]
    Path("history.CSV").write_bytes("\r\n".join(lines).replace(",", gap).encode(encoding))
    assert read(".", "--tag", "val", keys=("run", "step", "wall_time", "value")) == [
        ("history.CSV", 1, None, 1.5),
        ("history.CSV", 1, None, 1.0),
    ]
    assert math.isnan(tfpbtool.load_scalars("history.CSV", "^loss")[1]["value"])


def test_decimal_commas_are_read_between_semicolons():
    Path("log.csv").write_text("epoch;loss\n0;2,5\n")
    assert read(".", keys=["value"]) == [(2.5,)]


def test_a_table_beside_event_files_is_left_out():
    runs = read(SAMPLES / "runs" / "crashed-mid-save", keys=["run"])
    assert set(runs) == {("logs/train",)}


def test_what_has_no_scalars_says_so():
    assert "Did you mean 'loss'?" in tool("scalars", RESUMED, "--tag", "lsos", code=1).err
    assert "holds no log" in tool("scalars", EXAMPLES / "model", code=2).err
    assert "where Event is needed" in tool("scalars", EXAMPLES / "cluster.pb", code=2).err
    assert "no such file" in tool("scalars", "events.out.tfevents.1", code=2).err


def test_standard_input_a_url_and_a_pool_give_the_same():
    file = write_log("one", loss=[1, 2])
    assert tool("scalars", "-", stdin=file.read_bytes()).out == tool("scalars", "one").out
    expected = tool("scalars", RESUMED).out
    assert tool("scalars", RESUMED, "--jobs", "2").out == expected
    with web_server(RESUMED) as server:
        assert tool("scalars", server.url + "/").out == expected
