import json
import random
import shutil
from pathlib import Path, PurePosixPath

import pytest
from dumps import events_of, file_of, rewrite
from harness import EXAMPLES, SAMPLES, on_terminal, tool

DUMPS = SAMPLES / "debug"
EXIT_CODES = {"found": 1, "clean": 0, "unknown": 3}


def answer(dump, *options):
    result = tool("debug", "nan", dump, "--json", *options, code=None)
    assert result.code == EXIT_CODES[result.json["verdict"]]
    return result.json


def brief(found):
    first = found["findings"][0] if found["findings"] else {}
    return {
        "verdict": found["verdict"],
        "cause": first.get("cause"),
        "op_type": first.get("op_type"),
        "file": first.get("file_path") and PurePosixPath(first["file_path"]).name,
        "line": first.get("line"),
    }


def test_every_sample_gives_its_answer_and_so_does_its_redacted_copy(corpus):
    for name, expected in json.loads((corpus / "debug/expected.json").read_text()).items():
        dump = corpus / "debug/dumps" / name
        found = brief(answer(dump))
        assert found == {key: expected["nan"].get(key) for key in found}, name
        tool("debug", "redact", dump, "-o", name)
        assert brief(answer(name)) == found, name


@pytest.mark.parametrize(
    ("dump", "cause", "op_type", "line", "call"),
    [
        (EXAMPLES / "dump", "op", "Log", 16, 4),
        (DUMPS / "eager_div", "op", "RealDiv", 8, 3),
        (DUMPS / "nested_overflow", "op", "Exp", 8, 4),
        (DUMPS / "nan_input", "input", None, 22, 3),
    ],
)
def test_origin(dump, cause, op_type, line, call):
    first = answer(dump)["findings"][0]
    assert [first[key] for key in ("cause", "op_type", "line", "call")] == [
        cause,
        op_type,
        line,
        call,
    ]
    assert any("cannot make this" in doubt for doubt in first["inferred"]) == (cause == "input")


def test_finding_shows_what_went_in_and_out():
    first = answer(EXAMPLES / "dump")["findings"][0]
    assert first["inputs"] == [{"name": "mul:0", "value": "float32[4,3]: 2 zero, 10 positive"}]
    assert first["output"] == "float32[4,3]: 2 -inf, 10 positive"
    assert first["source"].startswith("features = tf.math.log(total)")


def test_a_mask_is_listed_and_counts_only_when_strict():
    plain, strict = answer(DUMPS / "mask_only"), answer(DUMPS / "mask_only", "--strict")
    assert (plain["verdict"], strict["verdict"]) == ("clean", "found")
    assert sum(op["count"] for op in plain["absorbed"]) == 18
    assert {op["kind"] for op in plain["absorbed"]} == {"-inf"}


def test_the_faulty_worker_is_named():
    found = answer(DUMPS / "two_workers")
    assert found["findings"][0]["run"].endswith("trainer-1")
    assert answer(DUMPS / "two_workers", "--run", "trainer-0")["verdict"] == "clean"


def test_of_two_faulty_workers_the_earlier_comes_first(copy):
    dump = copy("dump")
    for file in list(dump.iterdir()):
        twin = Path(shutil.copy(file, dump / file.name.replace("trainer-0", "trainer-9")))
        events = events_of(twin)
        for event in events:
            event.wall_time -= 100
        rewrite(twin, events)
    found = answer(dump)
    assert [finding["run"][-9:] for finding in found["findings"]] == ["trainer-9", "trainer-0"]
    assert "trainer-9 went bad first" in found["reason"]


@pytest.mark.parametrize("name", ["dump", "debug/nested_overflow", "debug/mask_only"])
def test_the_order_of_traces_within_a_call_does_not_matter(copy, name):
    dump = copy(name)
    before = brief(answer(dump))
    file, calls = file_of(dump, "graph_execution_traces"), events_of(file_of(dump, "execution"))
    shuffle = random.Random(1).random
    traces = events_of(file)
    traces.sort(key=lambda t: (sum(call.wall_time < t.wall_time for call in calls), shuffle()))
    rewrite(file, traces)
    assert brief(answer(dump)) == before


@pytest.mark.parametrize(
    "suffix", ["graphs", "stack_frames", "source_files", "execution", "metadata"]
)
def test_a_missing_file_leaves_the_op(copy, suffix):
    dump = copy("dump")
    file_of(dump, suffix).unlink()
    result = tool("debug", "nan", dump, "--json", code=1)
    assert result.json["findings"][0]["op_type"] == "Log"
    assert f".{suffix}: the file is missing" in result.err


def test_a_dump_that_is_still_being_written_is_never_clean(copy):
    dump = copy("debug/mask_only")
    file = file_of(dump, "graph_execution_traces")
    file.write_bytes(file.read_bytes()[:-9])
    found = answer(dump)
    assert found["verdict"] == "unknown"
    assert 'tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1' in found["record_with"]


def test_an_origin_that_left_the_buffer_is_not_guessed(copy):
    dump = copy("dump")
    file = file_of(dump, "graph_execution_traces")
    fifth_call = [e for e in events_of(file_of(dump, "execution")) if e.execution.graph_id][4]
    rewrite(file, [trace for trace in events_of(file) if trace.wall_time > fifth_call.wall_time])
    found = answer(dump)
    assert list(brief(found).values()) == ["found", "before_recording", None, None, None]
    assert found["record_with"]


def test_on_a_terminal_the_line_is_marked():
    shown = on_terminal("debug", "nan", EXAMPLES / "dump", env={"NO_COLOR": "1"})
    assert shown.code == 1
    assert "❱ 16     features = tf.math.log(total)" in shown.out
    assert "\x1b" not in shown.out
    assert max(map(len, shown.out.splitlines())) <= 80
