"""The fast paths equal plain ones, and damaged profiles never give a traceback."""

from pathlib import Path

import numpy as np
import pytest
from harness import EXAMPLES, SAMPLES, tool
from hypothesis import example, given
from hypothesis import strategies as st

from tfpbtool.kinds.profile import intervals
from tfpbtool.kinds.profile.export import assign_lanes
from tfpbtool.kinds.profile.reading import events as event_reading
from tfpbtool.kinds.profile.reading.events import PlaneStats, read_columns
from tfpbtool.kinds.profile.work.tracks import Spans
from tfpbtool.schema.generated.profile_view_pb2 import PlaneView, SpaceView
from tfpbtool.schema.generated.xplane_pb2 import XEvent, XStatMetadata
from tfpbtool.schema.varints import encode_varint

pytestmark = pytest.mark.fuzz

numbers = st.sampled_from([0, 1, 2, -1, -(2**63), 2**63 - 1]) | st.integers(-5, 10**12)
stats = st.lists(
    st.fixed_dictionaries({"metadata_id": numbers, "int64_value": numbers}), max_size=2
)
usual = {"metadata_id": numbers, "duration_ps": numbers, "stats": stats}
# As a library writes them, with no zeros outside the oneof.
written = st.one_of(
    st.builds(XEvent, **usual, **{choice: numbers}).map(XEvent.SerializeToString)
    for choice in ("offset_ps", "num_occurrences")
)
# As the format allows: explicit zeros, any order, a field twice, and unknown fields.
by_hand = st.lists(st.tuples(st.sampled_from([1, 2, 3, 5, 9]), numbers), max_size=5).map(
    lambda fields: b"".join(
        encode_varint(number << 3) + encode_varint(n % 2**64) for number, n in fields
    )
)


@given(st.lists(written, max_size=8) | st.lists(written | by_hand, max_size=4))
@example([b"\x10\x07\x28\x01"])  # num_occurrences takes the place of offset_ps
@example([b"\x10\x07\x10\x08", b"\x18\x05"])  # as many offsets as events, but not one each
@example([b"\x08\x01\x10\x00", b"\x08\x00\x10\x05\x18\x00", b"\x10\x09\x18\x04"])
def test_columns_equal_the_plain_reader(events):
    plain = [
        [e.metadata_id, e.offset_ps, e.duration_ps, e.num_occurrences]
        for e in map(XEvent.FromString, events)
    ]
    assert np.column_stack(read_columns(events)).tolist() == plain


def test_recorded_events_take_the_fast_path(monkeypatch):
    monkeypatch.delattr(event_reading, "read_one_by_one")
    view = SpaceView.FromString((EXAMPLES / "train.xplane.pb").read_bytes())
    found = [read_columns(line.events[:]) for plane in view.planes for line in plane.lines]
    assert sum(len(durations) for _, _, durations, _ in found) == 1569


spans = st.lists(st.tuples(st.integers(-3, 12), st.integers(-1, 12)), max_size=14)


@given(spans)
@example([(0, 10), (1, 5), (2, 2)])  # nested
@example([(0, 10), (1, 5), (4, 4), (5, 1), (9, 5)])  # straddling
@example([(0, 5), (0, 5), (0, 5), (5, 5)])  # equal, and touching
@example([(0, 5), (0, 0), (2, 0), (5, 0)])  # of no length
def test_busy_and_self_time_equal_a_count_of_ticks(found):
    starts, durations = np.array(found, np.int64).reshape(-1, 2).T
    ticks = [set(range(start, start + duration)) for start, duration in found]
    assert intervals.measure_covered(starts, durations) == len(set().union(*ticks))
    wanted = [
        found[n][1]
        - len(set().union(*(t for m, t in enumerate(ticks) if t < own or (t == own and m > n))))
        for n, own in enumerate(ticks)
    ]
    assert intervals.measure_self_times(starts, durations).tolist() == wanted


def as_spans(found):
    starts, durations = np.array(found, np.int64).reshape(-1, 2).T
    return Spans.of(starts, starts + durations)


def ticks_of(found):
    return {tick for a, b in zip(found.starts, found.ends, strict=True) for tick in range(a, b)}


@given(spans, spans)
def test_spans_equal_sets_of_ticks(one, other):
    a, b = as_spans(one), as_spans(other)
    x, y = ({t for start, n in side for t in range(start, start + n)} for side in (one, other))
    for result, wanted in [(a, x), (a & b, x & y), (a - b, x - y), (Spans.union([a, b]), x | y)]:
        assert (ticks_of(result), result.length) == (wanted, len(wanted))
        assert (result.starts[1:] > result.ends[:-1]).all()
    times = np.arange(-5, 30)
    assert a.measure_before(times).tolist() == [sum(tick < time for tick in x) for time in times]


@given(spans)
def test_no_events_of_one_lane_partly_overlap(found):
    starts, durations = np.array(found, np.int64).reshape(-1, 2).T
    ends = intervals.ends_of(starts, durations)
    events = list(zip(assign_lanes(starts, ends), starts, ends, strict=True))
    for lane, start, end in events:
        assert not any(lane == own and start < a < end < b for own, a, b in events)


stat_ids = st.sampled_from([0, 1, 2, -(2**63)])
any_stats = st.one_of(
    st.fixed_dictionaries({"metadata_id": stat_ids, field: values})
    for field, values in {
        "int64_value": numbers,
        "uint64_value": st.sampled_from([0, 7, 2**63, 2**64 - 1]),
        "str_value": st.text(max_size=2),
    }.items()
) | st.fixed_dictionaries({"metadata_id": stat_ids})


@given(st.lists(st.lists(any_stats, max_size=3), max_size=4))
def test_stats_in_bulk_equal_the_plain_reader(found):
    plane = PlaneView(
        stat_metadata={key: XStatMetadata(name=str(key)) for key in (0, 1, 2, -(2**63))}
    )
    events = [XEvent(stats=own).SerializeToString() for own in found]
    plain = [
        {str(s["metadata_id"]): "".join(str(s[k]) for k in s if "value" in k) for s in own}
        for own in found
    ]
    reader = PlaneStats(plane, "file")
    assert list(reader.read_table(events).drop_repeats().group_by_event()) == plain
    assert reader.read_column(events, "1") == [own.get("1", "") for own in plain]


COMMANDS = [
    "resource list {}",
    "resource show {} --json",
    "profile top {}",
    "profile export {}",
    "profile summary {}",
    "profile summary {} --pretty",
    "resource list {} --pretty",
    "resource show {} --pretty",
    "profile ops {} --by layer --pretty",
    "profile diff {0} {0} --threshold 1%",
    "profile trim {} --min-duration 25ps --window 5ps:",
    "profile merge {0} {0}",
]


def survives(file):
    for command in COMMANDS:
        result = tool(*command.format(file).split(), code=None)
        failures = (2, 3) if "diff" in command else (2,)
        assert result.code == 0 or (result.code in failures and file in result.err), command


@pytest.fixture
def originals(small):
    """Short files, so that damage often lands on structure."""
    tool("profile", "trim", EXAMPLES / "train.xplane.pb", "--window=:400us", "-o", "a.xplane.pb")
    legacy = SAMPLES / "profile/tf21_legacy.trace"
    tool("profile", "trim", legacy, "--min-duration=150us", "-o", "a.trace")
    gpu = SAMPLES / "profile/slow_input.xplane.pb"
    tool("profile", "trim", gpu, "--window=45ms:52ms", "--min-duration=9us", "-o", "g.xplane.pb")
    tool("unset", "g.xplane.pb", 'planes[name="/host:metadata"]', "-i")
    files = [
        small(),
        Path("g.xplane.pb"),
        Path("a.xplane.pb"),
        Path("a.trace"),
        SAMPLES / "graph/resource.pb",
    ]
    return [(f"bad.{file.name}", file.read_bytes()) for file in files]


@given(random=st.randoms(use_true_random=True))
def test_cut_and_flipped_files(originals, random):
    name, data = random.choice(originals)
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        data[random.randrange(len(data))] ^= 1 << random.randrange(8)
    Path(name).write_bytes(data[: random.randrange(len(data))] if random.random() < 0.2 else data)
    survives(name)


@given(events=st.lists(written | by_hand, max_size=6), timestamp=numbers)
def test_extreme_numbers(events, timestamp):
    lines = [{"name": "main", "events": events, "timestamp_ns": timestamp}]
    view = SpaceView(planes=[{"name": "/host:CPU", "lines": lines}])
    Path("odd.xplane.pb").write_bytes(view.SerializeToString())
    survives("odd.xplane.pb")


def test_an_end_beyond_64_bits_is_cut_to_fit():
    starts, durations = np.array([0, 1, 1]), np.array([2, 2**63 - 1, 2])
    assert intervals.measure_covered(starts, durations) == 2**63 - 1
    assert intervals.measure_self_times(starts, durations).tolist() == [2, 2**63 - 3, 2]
