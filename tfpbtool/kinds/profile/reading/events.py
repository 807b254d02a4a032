"""Serialized XEvents as columns, their stats, and the metadata that names both."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count

import numpy as np
from google.protobuf.message import DecodeError

from tfpbtool.encoding.binary.columns import Ints, as_array, find_distinct, take_after_markers
from tfpbtool.errors import Unreadable, warn
from tfpbtool.kinds.profile.listing import encode_column
from tfpbtool.kinds.profile.resources import Stat, StatTable
from tfpbtool.schema.generated.profile_view_pb2 import (
    EventColumns,
    EventStats,
    LineView,
    PlaneView,
    SpaceView,
    StatColumns,
    StatsView,
)
from tfpbtool.schema.generated.xplane_pb2 import XEvent, XStat
from tfpbtool.schema.varints import encode_varint

_RARE = -(2**63)
_FIELDS = ("metadata_id", "offset_ps", "duration_ps")
# The marker value of each field, in the order of trying. proto3 writes no zero, so that is a
# short marker which no event holds. The offset is in a oneof, so it can be 0, but is seldom 1.
_MARKERS = [(0, 1, 0), (_RARE, _RARE, _RARE)]

_END_ID = -(2**63)
_END_STAT = XStat(metadata_id=_END_ID)
_END_EVENT = XEvent(stats=[_END_STAT]).SerializeToString()
_END = _END_STAT.SerializeToString()
_END_COLUMNS = (
    _END
    + XStat(uint64_value=-_END_ID).SerializeToString()
    + XStat(int64_value=_END_ID).SerializeToString()
)

_SLICE_EVENTS = 1 << 13


def read_columns(events: Sequence[bytes]) -> list[Ints]:
    found = (read_by_column(events, markers) for markers in _MARKERS)
    return next(filter(None, found), None) or read_one_by_one(events)


def read_one_by_one(events: Sequence[bytes]) -> list[Ints]:
    """The plain reader, to which `read_by_column` must be equal."""
    parsed = list(map(XEvent.FromString, events))
    fields = (*_FIELDS, "num_occurrences")
    return [np.array([getattr(event, field) for event in parsed], np.int64) for field in fields]


def read_by_column(events: Sequence[bytes], markers: tuple[int, ...]) -> list[Ints] | None:
    """None if these markers cannot tell the events apart."""
    separator = b"".join(
        encode_varint(number << 3) + encode_varint(marker % 2**64)
        for number, marker in enumerate(markers, 1)
    )
    try:
        parsed = EventColumns.FromString(separator.join([b"", *events, b""]))
    except DecodeError:
        return None
    if parsed.num_occurrences:  # it replaces an offset before it, which columns cannot show
        return None
    found = []
    for field, marker in zip(_FIELDS, markers, strict=True):
        column = take_after_markers(as_array(getattr(parsed, field)), marker, len(events))
        if column is None:
            return None
        found.append(column)
    return [*found, np.broadcast_to(np.int64(0), len(events))]


class PlaneStats:
    """Gives the stats of a plane's events as text."""

    def __init__(self, plane: PlaneView, file: str) -> None:
        self._plane, self._file = plane, file
        self._names = {key: found.name for key, found in plane.stat_metadata.items()}
        self._ids: dict[str, list[int]] = {}
        for key, name in self._names.items():
            self._ids.setdefault(name, []).append(key)
        self._shared: dict[int, list[Stat]] = {}

    def read_table(self, events: Sequence[bytes]) -> StatTable:
        """The stats that an event's metadata gives to all of its kind, and then its own."""
        if not self._has_shared:
            return self._read_own(events)
        kinds, codes = encode_column(read_columns(events)[0])
        shared = StatTable.shared(list(map(self._read_of_kind, kinds)), codes.astype(np.int64))
        return shared.join(self._read_own(events))

    @cached_property
    def _has_shared(self) -> bool:
        return any(found.stats for found in self._plane.event_metadata.values())

    def _read_own(self, events: Sequence[bytes]) -> StatTable:
        stats = StatsView.FromString(_END_EVENT.join([*events, b""])).stats[:]
        numbers: dict[bytes, int] = defaultdict(count().__next__, {_END: -1})
        codes = np.fromiter(map(numbers.__getitem__, stats), np.int64, len(stats))
        is_end = codes < 0
        if is_end.sum() != len(events):  # some event holds the marker itself
            parsed = map(XEvent.FromString, events)
            return StatTable.of([list(map(self._read_named, event.stats)) for event in parsed])
        del numbers[_END]
        named = self._read_all_named(list(numbers))
        return StatTable(
            len(events), named, np.cumsum(is_end, dtype=np.int64)[~is_end], codes[~is_end]
        )

    def get_ids(self, name: str) -> list[int]:
        return self._ids.get(name, [])

    def read_column(self, events: Sequence[bytes], name: str) -> list[str]:
        """One of each event's own stats, or "" where it has none of this name."""
        joined = _END_EVENT.join([*events, b""])
        stats = StatsView.FromString(joined).stats
        ids = as_array(EventStats.FromString(joined).stats.metadata_id)
        ends = np.flatnonzero(ids == _END_ID)
        if len(ids) != len(stats) or len(ends) != len(events):  # an id of 0 is left off the wire
            return [own.get(name, "") for own in self._read_own(events).group_by_event()]
        positions = np.flatnonzero(np.isin(ids, self.get_ids(name)))
        found = [stats[position] for position in positions.tolist()]
        different = list(set(found))
        known = dict(zip(different, self._read_all_named(different), strict=True))
        texts = [""] * len(events)
        for owner, stat in zip(np.searchsorted(ends, positions).tolist(), found, strict=True):
            texts[owner] = known[stat][1]
        return texts

    def _read_of_kind(self, kind: int) -> list[Stat]:
        if kind not in self._shared:
            found = self._plane.event_metadata.get(kind)
            self._shared[kind] = list(map(self._read_named, found.stats if found else ()))
        return self._shared[kind]

    def _read_all_named(self, stats: list[bytes]) -> list[Stat]:
        """Most stats that differ are ids and sizes, so integers are read in columns."""
        parsed = StatColumns.FromString(_END_COLUMNS.join([b"", *stats, b""]))
        fields = (parsed.metadata_id, parsed.uint64_value, parsed.int64_value)
        keys, unsigned, signed = (
            take_after_markers(as_array(f), _END_ID, len(stats)) for f in fields
        )
        if keys is None or unsigned is None or signed is None:
            return [self._read_named(XStat.FromString(stat)) for stat in stats]
        names = map(self._get_name, keys.tolist())
        numbers = np.where(signed, signed.astype(object), unsigned.view(np.uint64).astype(object))
        return [
            (name, str(number)) if number else self._read_named(XStat.FromString(stat))
            for name, number, stat in zip(names, numbers.tolist(), stats, strict=True)
        ]

    def _read_named(self, stat: XStat) -> Stat:
        name, field = self._get_name(stat.metadata_id), stat.WhichOneof("value")
        if field == "ref_value":
            return name, self._get_name(stat.ref_value)
        if field == "bytes_value":
            return name, f"<{len(stat.bytes_value)} bytes>"
        return name, str(getattr(stat, field)) if field else ""

    def _get_name(self, key: int) -> str:
        if key not in self._names:
            warn(f"{self._file}: some stats of {self._plane.name} have metadata ids that dangle")
            self._names[key] = f"<stat {key}>"
        return self._names[key]


def cut_slices(line: LineView, positions: Ints | None = None) -> Iterator[list[bytes]]:
    """A line's events, or those at `positions`, some thousands at a time, which bounds memory."""
    if positions is None:
        starts = range(0, len(line.events), _SLICE_EVENTS)
        return (line.events[start : start + _SLICE_EVENTS] for start in starts)
    starts = range(0, len(positions), _SLICE_EVENTS)
    return (pick_events(line, positions[start : start + _SLICE_EVENTS]) for start in starts)


def pick_events(line: LineView, positions: Ints) -> list[bytes]:
    events = line.events
    if len(positions) and (np.diff(positions) == 1).all():  # a slice is several times faster
        return events[int(positions[0]) : int(positions[-1]) + 1]
    return [events[position] for position in positions.tolist()]


@contextmanager
def explain_parse_errors(owner: object, file: str) -> Iterator[None]:
    """Turn a failure to parse events into trouble. They stay bytes until they are needed."""
    try:
        yield
    except (DecodeError, UnicodeDecodeError) as error:
        remedy = "`tfpbtool repair` saves what is intact."
        raise Unreadable(f"an event of {owner} is damaged", remedy, file) from error


def read_session_stats(view: SpaceView, name: str) -> Iterator[XStat]:
    for plane in view.planes:
        for stat in plane.stats if plane.name == "Task Environment" else ():
            found = plane.stat_metadata.get(stat.metadata_id)
            if (
                found
                and found.name == name
                and stat.WhichOneof("value") in ("uint64_value", "int64_value")
            ):
                yield stat


def read_session_time(view: SpaceView, name: str) -> int | None:
    """A time of the session in epoch nanoseconds, if the value can be such a time."""
    times = (stat.uint64_value or stat.int64_value for stat in read_session_stats(view, name))
    return next((time for time in times if 0 < time < 2**63), None)


def find_used_ids(plane: PlaneView, file: str) -> tuple[set[int], set[int]]:
    """The ids of event metadata and of stat metadata that something refers to."""
    kinds: set[int] = set()
    stats: set[int] = set()
    with explain_parse_errors(plane.name, file):
        for events in (events for line in plane.lines for events in cut_slices(line)):
            kinds.update(find_distinct(read_columns(events)[0]).tolist())
            used = EventStats.FromString(b"".join(events)).stats
            stats.update(find_distinct(as_array(used.metadata_id)).tolist(), used.ref_value)
    pending = list(kinds)
    while pending:
        found = plane.event_metadata.get(pending.pop())
        fresh = set(found.child_id if found else ()) - kinds
        kinds |= fresh
        pending += fresh
    described = (plane.event_metadata[kind] for kind in kinds if kind in plane.event_metadata)
    for own_stats in (plane.stats, *(found.stats for found in described)):
        stats.update(key for stat in own_stats for key in (stat.metadata_id, stat.ref_value))
    return kinds, stats


def drop_unused(plane: PlaneView, file: str) -> None:
    kinds, stats = find_used_ids(plane, file)
    for kind in set(plane.event_metadata) - kinds:
        del plane.event_metadata[kind]
    # An id of 0 is left off the wire, so its use cannot be seen.
    for key in set(plane.stat_metadata) - stats - {0}:
        del plane.stat_metadata[key]
