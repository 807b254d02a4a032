"""`profile top`, `export`, `trim`, `merge` and `diff`."""

import gzip
import json
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, tool

from tfpbtool.schema.generated.profile_view_pb2 import SpaceView
from tfpbtool.schema.generated.xplane_pb2 import XSpace

TRAIN, HOST1, SLOW = (EXAMPLES / f"train{end}.xplane.pb" for end in ("", "_host1", "_slow"))
LEGACY = SAMPLES / "profile/tf21_legacy.trace"
OUT = Path("out.xplane.pb")


def top(file, *options):
    return [tuple(row.values()) for row in tool("profile", "top", file, "--json", *options).json]


def events(file):
    """Each exported event's name, start, duration and stats. Times are picoseconds."""
    result = tool("profile", "export", file)
    assert "warning" not in result.err
    return Counter(
        (e["name"], e["ts"] * 10**6, e.get("dur", 0) * 10**6, tuple(e["args"].items()))
        for e in json.loads(result.data, parse_float=Decimal)["traceEvents"]
        if e["ph"] != "M"
    )


def stored(file):
    """Each event's name, start and duration, exact to the picosecond."""
    rows = tool("resource", "show", file, "--json").json
    return {(e["name"], e["start_ps"], e["duration_ps"]) for row in rows for e in row["longest"]}


def space(file):
    return XSpace.FromString(Path(file).read_bytes())


def test_top(small):
    outer, kernel, mark = ("outer", 1, 100, 70), ("kernel", 1, 70, 70), ("mark", 1, 0, 0)
    assert top(small()) == [outer, kernel, ("inner", 2, 50, 50), mark]
    assert top(small(), "--device", "GPU") == [kernel]
    assert top(small(), "--resource", "main") == [outer, ("inner", 1, 30, 30), mark]
    assert top(small(), "--limit", 1) == [outer]


def test_top_of_recorded_files(logs):
    assert top(TRAIN)[0][:3] == ("train", 20, 33495274000)
    assert top(LEGACY)[0][:3] == (" __inference_train_step_58", 20, 2991000000)
    assert top(logs)[0][:3] == ("train", 40, 33495274000 + 69432343000)
    assert sum(row[3] for row in top(TRAIN, "--resource", "python")) == 33495274000
    assert top(SLOW, "--self")[0][3] == max(row[3] for row in top(SLOW))


def test_export(small):
    longer = ("ps: 100 ", "ps: 100999 "), ("10 duration_ps: 30", "10000 duration_ps: 30000")
    tool("profile", "export", small(*longer, ("ps: 70", "ps: 7000")), "-o", "t.json.gz")
    found = json.loads(gzip.decompress(Path("t.json.gz").read_bytes()))["traceEvents"]
    main, stats = {"pid": 701, "tid": 1}, {"long_name": "inner", "step": "0"}
    for entry in [
        {"ph": "M", "pid": 3, "name": "process_name", "args": {"name": "/device:GPU:0"}},
        {"ph": "M", **main, "name": "thread_name", "args": {"name": "main"}},
        {"ph": "X", **main, "name": "outer", "ts": 0, "dur": 0.1, "args": {"kind": "shared text"}},
        {"ph": "X", **main, "name": "in", "ts": 0.01, "dur": 0.03, "args": stats},
        {"ph": "i", "s": "t", **main, "name": "mark", "ts": 0, "args": {}},
        {"ph": "X", "pid": 3, "tid": 1, "name": "kernel", "ts": 0.001, "dur": 0.007, "args": {}},
    ]:
        assert entry in found


def test_export_has_every_event(logs):
    assert [events(file).total() for file in (TRAIN, LEGACY, logs)] == [1569, 652, 2 * 1569]


def test_epoch_times_stay_exact(small):
    file = small(("timestamp_ns: 1\n", "timestamp_ns: 1700000000000000001\n"))
    assert ("kernel", 1700000000000000001000, 0, ()) in events(file)


def test_export_never_replaces_its_input(small):
    assert "input" in tool("profile", "export", small(), "-o", "small.xplane.pb", code=2).err


@pytest.mark.parametrize(
    ("options", "starts"),
    [
        ("--min-duration 30ps", [0, 10, 1005]),
        ("--window 40ps:500ps", [0, 200]),
        ("--window 200ps:", [200, 500, 1005]),
        ("--window :10ps", [0]),
        ("--window 1ns:2ns --min-duration 1ps", [1005]),
        ("--device GPU", [1005]),
        ("--min-duration 1s", []),
    ],
)
def test_trim(small, options, starts):
    result = tool("profile", "trim", small(), *options.split(), "-o", OUT)
    assert f"{len(starts)} of 5 events" in result.err
    assert stored(OUT) == {event for event in stored(small()) if event[1] in starts}


def test_trim_keeps_just_the_metadata_in_use(small):
    tool("profile", "trim", small(), "--min-duration", "100ps", "-o", OUT)
    host, gpu, *without_lines = space(OUT).planes
    assert (set(host.event_metadata), set(host.stat_metadata)) == ({1, 5}, {1, 2, 4})
    assert not gpu.event_metadata
    assert without_lines == space(small()).planes[2:]


@pytest.mark.parametrize("file", [TRAIN, LEGACY], ids=["xspace", "trace"])
def test_trim_recorded_files(copy, file):
    trimmed = copy(file)
    assert "Would keep" in tool("profile", "trim", trimmed, "--min-duration=10us", "--dry-run").out
    assert trimmed.read_bytes() == file.read_bytes()
    tool("profile", "trim", trimmed, "--min-duration", "10us", "-i")
    assert events(trimmed) == {e: count for e, count in events(file).items() if e[2] >= 10**7}
    assert trimmed.stat().st_size < file.stat().st_size


def test_trim_a_log_directory(logs):
    tool("profile", "trim", logs, "--min-duration", "1ms", "-o", "less")
    assert events("less") == {e: count for e, count in events(logs).items() if e[2] >= 10**9}


@pytest.mark.parametrize("option", ["--min-duration=10", "--window=3s:2s", "--device=TPU"])
def test_trim_refuses(small, option):
    assert (
        option.partition("=")[2] in tool("profile", "trim", small(), option, "-o", OUT, code=2).err
    )
    assert not OUT.exists()


def test_unknown_fields_survive(small):
    unknown, file = b"\xf8\x07\x2a", small()
    view = SpaceView.FromString(file.read_bytes())
    view.planes[0].lines[0].events[0] += unknown
    for message in (view, view.planes[0], view.planes[0].lines[0]):
        message.MergeFromString(unknown)
    file.write_bytes(view.SerializeToString())
    tool("profile", "trim", file, "--min-duration", "100ps", "-i")
    tool("resource", "remove", file, 3, "-i")
    assert file.read_bytes().count(unknown) == 4
    assert tool("profile", "merge", file, file).data.count(unknown) == 8


def test_merge_remaps_ids_and_aligns_clocks(small):
    renamed = [('"outer"', '"other"'), ('"shared text"', '"own text"'), ('"child"', '"kid"')]
    later = small(("1700000000000000000", "1700000000000000007"), *renamed, name="b.xplane.pb")
    tool("profile", "merge", later, small(), "-o", OUT)
    shifted = Counter((name, start + 7000, *rest) for name, start, *rest in events(later))
    assert events(OUT) == events(small()) + shifted
    rows = tool("resource", "list", OUT).rows
    assert len({(row[1], row[3]) for row in rows}) == 8
    assert {row[1] for row in rows} == {"1", "3", "701"}
    assert {"main (b)", "main (small)"} <= {row[4] for row in rows}
    host, _, _, environment, _ = space(OUT).planes
    known = host.event_metadata
    assert all(key == found.id for key, found in [*known.items(), *host.stat_metadata.items()])
    children = {
        found.name: known[child].name for found in known.values() for child in found.child_id
    }
    assert children == {"outer": "child", "other": "kid"}
    assert [stat.uint64_value for stat in environment.stats] == [1700000000000000000]


def test_merge_recorded_hosts(logs):
    tool("profile", "merge", logs, "-o", OUT)
    assert events(OUT) == events(logs)
    assert top(OUT) == top(logs)
    assert space(OUT).hostnames == ["trainer-0", "trainer-1"]


def test_merge_legacy_traces():
    assert "not aligned" in tool("profile", "merge", LEGACY, LEGACY, "-o", "both.trace").err
    assert events("both.trace") == events(LEGACY) + events(LEGACY)
    assert len(tool("resource", "list", "both.trace").rows) == 10
    assert "legacy" in tool("profile", "merge", LEGACY, TRAIN, "-o", OUT, code=2).err


def test_merge_without_a_start_time(small):
    other = small(("profile_start_time", "something"), name="b.xplane.pb")
    assert "b.xplane.pb" in tool("profile", "merge", small(), other, "-o", OUT).err
    assert events(OUT) == events(small()) + events(other)


def test_merge_refuses_a_time_that_does_not_fit(small):
    late = [("1700000", "1800000"), ("timestamp_ns: 1", f"timestamp_ns: {2**63 - 1}")]
    other = small(*late, name="b.xplane.pb")
    assert "b.xplane.pb" in tool("profile", "merge", small(), other, "-o", OUT, code=2).err


def test_corpus_trim_and_merge(corpus):
    files = [
        corpus / f"profile/public/{n}.xplane.pb" for n in ("rocm_jax08_conv", "gpu_te_attention")
    ]
    for file in [*files, corpus / "profile/own/jax_train.xplane.pb"]:
        tool("profile", "trim", file, "--min-duration", "10us", "-o", OUT)
        assert events(OUT) == {e: count for e, count in events(file).items() if e[2] >= 10**7}
    tool("profile", "merge", *files, "-o", OUT)
    merged, apart = (
        Counter((name, *rest) for file in side for name, _, *rest in events(file).elements())
        for side in ([OUT], files)
    )
    assert merged == apart


def test_diff_puts_the_slow_op_first():
    assert tool("profile", "diff", TRAIN, SLOW).rows[0][0] == "augment/mix:MatMul"
    assert (
        tool("profile", "diff", TRAIN, SLOW, "--threshold", "10%", "--limit", 0, code=1).out == ""
    )


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("--min-time 0", 0),
        ("--threshold 10%", 0),
        ("--threshold 49% --min-time 34ps", 1),
        ("--threshold 50% --min-time 34ps", 0),
        ("--threshold 49% --min-time 35ps", 0),
        ("--threshold 0% --min-time 0 --device CPU", 0),
    ],
)
def test_diff_gate(small, options, code):
    slower = small(("duration_ps: 70", "duration_ps: 105"), name="b.xplane.pb")
    rows = tool("profile", "diff", small(), slower, "--json", *options.split(), code=code).json
    assert [row["name"] for row in rows if row["regressed"]] == ["kernel"] * code
    tool("profile", "diff", slower, small(), *options.split())


def test_diff_counts_a_new_name_as_growth(small):
    other = small(('"kernel"', '"fused"'), name="b.xplane.pb")
    rows = tool("profile", "diff", small(), other, "--threshold=900%", "--min-time=0", code=1).rows
    assert (rows[0][:4], rows[-1][:4]) == (["fused", "0", "70", "70"], ["kernel", "70", "0", "-70"])


def test_dangling_ids_give_a_warning(small):
    file = small(
        ("metadata_id: 2 offset", "metadata_id: 6 offset"), ("ref_value: 2", "ref_value: 9")
    )
    for command in (
        "resource list",
        "resource show",
        "profile top",
        "profile export",
        "profile trim",
    ):
        assert "dangle" in tool(*command.split(), file).err, command
    other = small(('"mark"', '"new"'), ('"step"', '"fresh"'), name="b.xplane.pb")
    for files in ([file, other], [other, file]):
        tool("profile", "merge", *files, "-o", OUT)
        assert [row[1:3] for row in top(OUT) if row[0].startswith("<")] == [(1, 30)]


@pytest.mark.parametrize("tail", [b"\x08\xff", b"\x22\x01\xff"], ids=["event", "stat"])
@pytest.mark.parametrize("command", ["export", "trim", "merge"])
@pytest.mark.parametrize("padding", [0, 17 << 20])  # a big file is not parsed whole at first
def test_a_damaged_event_is_an_error(small, command, tail, padding):
    view = SpaceView.FromString(TRAIN.read_bytes())
    view.planes.add(name="/host:padding").stats.add(bytes_value=bytes(padding))
    max(view.planes, key=lambda plane: len(plane.lines)).lines[-1].events[-1] += tail
    Path("bad.xplane.pb").write_bytes(view.SerializeToString())
    first = [small()] if command == "merge" else []
    result = tool("profile", command, *first, "bad.xplane.pb", "-o", "out", code=2)
    assert "bad.xplane.pb" in result.err
    assert not Path("out").exists()
