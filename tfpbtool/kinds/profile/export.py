"""Chrome trace JSON, which Perfetto opens. It is written piece by piece."""

import heapq
import json
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import count, groupby
from json.encoder import encode_basestring_ascii as quote
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfpbtool import progress
from tfpbtool.document.editing.results import Destination, Outcome, StdoutContent
from tfpbtool.document.editing.save import OutputWriter
from tfpbtool.document.loading import Loader
from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.errors import warn
from tfpbtool.files import places
from tfpbtool.kinds.profile.intervals import Nesting, ends_of, sort_outer_first
from tfpbtool.kinds.profile.listing import encode_column
from tfpbtool.kinds.profile.reading import WHOLE, load_profiles
from tfpbtool.kinds.profile.resources import (
    HostCapture,
    Resource,
    StatTable,
    group_by_host,
    label_line,
)

Texts = NDArray[np.object_]

_FRACTIONS = np.array([f".{n:03}".rstrip("0").rstrip(".") for n in range(1000)], object)

_PIDS_PER_HOST = 1000
_BATCH_EVENTS = 8192


def assign_lanes(starts: Ints, ends: Ints) -> Ints:
    """Each event's lane. That is 0, unless it begins inside an event there and ends after it."""
    lanes = np.zeros(len(starts), np.int64)
    order = sort_outer_first(starts, ends)
    starts, ends = starts[order], ends[order]
    if not Nesting(starts, ends).straddled.any():
        return lanes
    open_ends: list[int] = []  # of lane 0, the innermost last
    further: list[tuple[int, int]] = []  # a heap of when each further lane is free again
    for position, start, end in zip(order.tolist(), starts.tolist(), ends.tolist(), strict=True):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if not open_ends or end <= open_ends[-1]:
            open_ends.append(end)
            continue
        is_one_free = further and further[0][0] <= start
        lane = heapq.heappop(further)[1] if is_one_free else len(further) + 1
        heapq.heappush(further, (end, lane))
        lanes[position] = lane
    return lanes


class Entries:
    """One resource's events. `shift` moves them by so many nanoseconds."""

    def __init__(self, resource: Resource, shift: int) -> None:
        self._resource = resource
        self._events = events = resource.read_events()
        # Perfetto counts whole nanoseconds. If it did the rounding, neighbours could overlap.
        origin, rest = divmod(events.origin, 1000)
        self._origin = origin + shift
        self._starts, self._ends = (
            times // 1000 + (times % 1000 + rest) // 1000
            for times in (events.starts, ends_of(events.starts, events.durations))
        )
        self._lanes = assign_lanes(self._starts, self._ends)

    @property
    def lane_count(self) -> int:
        return int(self._lanes.max(initial=0)) + 1

    @property
    def precedes_zero(self) -> bool:
        return len(self._starts) > 0 and self._origin + int(self._starts.min()) < 0

    def format_part(self, part: range, lane_ids: Sequence[str]) -> str:
        """The entries of some events, each after a comma. `lane_ids` has the pid and tid."""
        positions = np.arange(part.start, part.stop)
        kinds, codes = encode_column(self._events.kinds[positions])
        labels = [self._events.labels[kind] for kind in kinds]
        names = [f',"name":{json.dumps(display or name)},"ts":' for name, display in labels]
        long_names = [[("long_name", name)] if display else [] for name, display in labels]
        stats = StatTable.shared(long_names, codes.astype(np.int64))
        stats = stats.join(self._resource.read_stat_table(positions))
        if aggregates := self._events.aggregates:
            counts = [
                [("num_occurrences", str(aggregates[n]))] if n in aggregates else [] for n in part
            ]
            stats = stats.join(StatTable.of(counts))
        columns = [
            self._get_phases(positions),
            np.array(lane_ids, object)[self._lanes[positions]],
            np.array(names, object)[codes],
            *_format_microseconds(self._starts[positions], self._origin),
        ]
        return _join(columns, stats.drop_repeats())

    def _get_phases(self, positions: Ints) -> Texts:
        lengths, codes = np.unique(
            self._ends[positions] - self._starts[positions], return_inverse=True
        )
        wholes, fractions = _format_microseconds(lengths, 0)
        phases: Texts = (',\n{"ph":"X","dur":' + wholes + fractions + ",")[codes]
        phases[self._events.durations[positions] == 0] = ',\n{"ph":"i","s":"t",'
        return phases


def _join(columns: list[Texts], table: StatTable) -> str:
    """Each event's texts in `columns`, and then its stats as the member `args`."""
    width = len(columns) + 2
    counts = np.bincount(table.owners, minlength=table.size)
    firsts = np.arange(table.size) * width + np.cumsum(counts) - counts
    pieces = np.empty(table.size * width + len(table.owners), object)
    for number, column in enumerate([*columns, ',"args":{']):
        pieces[firsts + number] = column
    members = np.array([f"{quote(name)}:{quote(text)}" for name, text in table.stats], object)
    places = np.arange(len(table.owners)) + (table.owners + 1) * width - 1
    pieces[places] = ("," + members)[table.codes]
    is_first = np.diff(table.owners, prepend=-1) != 0
    pieces[places[is_first]] = members[table.codes[is_first]]
    pieces[firsts + counts + width - 1] = "}}"
    return "".join(pieces.tolist())


def _format_microseconds(nanoseconds: Ints, origin: int) -> tuple[Texts, Texts]:
    """Whole parts and fractions. They are exact, which a float could not be for a large time."""
    base, rest = divmod(origin, 1000)
    wholes, fractions = np.divmod(nanoseconds + rest, 1000)
    wholes += base
    if wholes.min() < 0:
        texts = [str(Decimal(origin + time) / 1000) for time in nanoseconds.tolist()]
        return np.array(texts, object), np.full(len(texts), "", object)
    return np.array(list(map(str, wholes.tolist())), object), _FRACTIONS[fractions]


class Exported(NamedTuple):
    """What `profile export` wrote."""

    outcome: Outcome


def export(loader: Loader, place: str, destination: Destination) -> Exported:
    """Deliver the profile of each host at `place` as one trace."""
    writer = OutputWriter(loader.catalog, destination)
    writer.require_other_file(place)
    destination.require_fitting_name("Chrome trace JSON", [".json", ".txt"], "Name it *.json.")
    writer.send(
        StdoutContent(format_chrome_trace(load_profiles(loader, place, WHOLE)), is_binary=False)
    )
    return Exported(writer.outcome)


def format_chrome_trace(profiles: Sequence[HostCapture]) -> Iterator[bytes]:
    yield b'{"displayTimeUnit":"ns","metadata":{"highres-ticks":true},"traceEvents":['
    total = sum(resource.count or 0 for profile in profiles for resource in profile.resources)
    with progress.task("Exporting", total) as advance:
        texts = _format_entries(profiles, advance)
        yield next(texts, "").removeprefix(",").encode()
        yield from map(str.encode, texts)
    yield b"\n]}\n"


def _format_entries(profiles: Sequence[HostCapture], advance: progress.Advance) -> Iterator[str]:
    """The entries, each after a comma. Several hosts get processes of their own, on one clock."""
    zero = min((profile.start_ns for profile in profiles if profile.start_ns), default=0)
    for number, profile in enumerate(profiles):
        shift = (profile.start_ns or zero) - zero
        host = f" ({places.get_base_name(profile.file)})" if len(profiles) > 1 else ""
        owners = {each: name for name, own in group_by_host(profile).items() for each in own}
        is_merged = len(set(owners.values())) > 1
        for (device_id, device), group in groupby(
            profile.resources, lambda r: (r.device_id, r.device)
        ):
            resources = list(group)
            name = f"{device}{host}"
            if is_merged and resources[0].accelerator:
                name = label_line(name, owners[resources[0]])
            pid = (device_id or 0) + number * _PIDS_PER_HOST
            yield _format_naming("process", {"pid": pid}, name, pid)
            threads = _Threads(resources)
            for resource in resources:
                yield from _format_resource(resource, pid, threads, shift, advance)


class _Threads:
    """Hands out the thread ids of one process, each only once."""

    def __init__(self, resources: Sequence[Resource]) -> None:
        own = {resource.resource_id for resource in resources}
        self._spare = (number for number in count(1) if number not in own)
        self._given: set[int] = set()

    def take(self, wanted: int) -> int:
        tid = next(self._spare) if wanted in self._given else wanted
        self._given.add(tid)
        return tid


def _format_naming(what: str, ids: Mapping[str, int], name: str, index: int) -> str:
    return "".join(
        ",\n" + json.dumps({"ph": "M", **ids, "name": f"{what}_{key}", "args": {key: value}})
        for key, value in (("name", name), ("sort_index", index))
    )


def _format_resource(
    resource: Resource, pid: int, threads: _Threads, shift: int, advance: progress.Advance
) -> Iterator[str]:
    entries = Entries(resource, shift)
    if entries.precedes_zero:
        warn(f"{resource.file}: Perfetto will drop the events of {resource} that precede time 0")
    lane_ids = []
    for lane in range(entries.lane_count):
        tid = threads.take(resource.resource_id)
        name = f"{resource.name} (overlap {lane})" if lane else resource.name
        yield _format_naming("thread", {"pid": pid, "tid": tid}, name, resource.resource_id)
        lane_ids.append(f'"pid":{pid},"tid":{tid}')
    positions = range(resource.count or 0)
    for first in positions[::_BATCH_EVENTS]:
        part = positions[first : first + _BATCH_EVENTS]
        yield entries.format_part(part, lane_ids)
        advance(len(part))
