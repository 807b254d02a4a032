"""XSpace as the model. It is read as a SpaceView, in which events stay bytes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count

import numpy as np

from tfpbtool.encoding.binary.columns import Ints, find_distinct
from tfpbtool.errors import Refused, warn
from tfpbtool.kinds.profile.intervals import Mask
from tfpbtool.kinds.profile.reading.events import (
    PlaneStats,
    cut_slices,
    drop_unused,
    explain_parse_errors,
    pick_events,
    read_columns,
    read_session_time,
)
from tfpbtool.kinds.profile.resources import Events, HostCapture, Label, Resource, StatTable
from tfpbtool.schema.generated.profile_view_pb2 import LineView, PlaneView, SpaceView

ID_MASK = 0xFFFFFFFF


class _Labels(dict[int, Label]):
    """What the lines of one plane share: the names of their events and stats."""

    def __init__(self, plane: PlaneView, file: str) -> None:
        self.plane, self.file = plane, file

    @cached_property
    def stats(self) -> PlaneStats:
        return PlaneStats(self.plane, self.file)

    @cached_property
    def repeats_names(self) -> bool:
        return any(line.display_name == line.name for line in self.plane.lines)

    def learn(self, kinds: list[int]) -> None:
        for kind in set(kinds).difference(self):
            if (found := self.plane.event_metadata.get(kind)) is None:
                warn(f"{self.file}: some events of {self.plane.name} have metadata ids that dangle")
            self[kind] = (
                Label(found.name, found.display_name) if found else Label(f"<event {kind}>")
            )


@dataclass(eq=False)
class Line(Resource):
    """A line of an XSpace as a resource."""

    line: LineView
    labels: _Labels = field(repr=False)
    removed: bool = False

    @property
    def recorded_name(self) -> str:
        return self.line.name or self.name

    def read_events(self) -> Events:
        kinds, starts, durations = (np.empty(len(self.line.events), np.int64) for _ in range(3))
        aggregates: dict[int, int] = {}
        done = 0
        with explain_parse_errors(self, self.file):
            for events in cut_slices(self.line):
                part = slice(done, done + len(events))
                kinds[part], starts[part], durations[part], counts = read_columns(events)
                aggregates.update((done + int(n), int(counts[n])) for n in np.flatnonzero(counts))
                done += len(events)
        self.labels.learn(find_distinct(kinds).tolist())
        origin = self.line.timestamp_ns * 1000
        return Events(kinds, starts, durations, self.labels, origin, aggregates)

    def read_stat_table(self, positions: Ints) -> StatTable:
        with explain_parse_errors(self, self.file):
            return self.labels.stats.read_table(pick_events(self.line, positions))

    def read_stat(self, name: str, positions: Ints) -> list[str]:
        if not self.labels.stats.get_ids(name):
            return [""] * len(positions)
        with explain_parse_errors(self, self.file):
            parts = cut_slices(self.line, positions)
            return [
                text for events in parts for text in self.labels.stats.read_column(events, name)
            ]

    def rename(self, name: str) -> None:
        """xprof's analyses look a line up by `name`, so only `display_name` changes."""
        if not name and self.line.name:
            raise Refused("a line of an XSpace cannot be given an empty name")
        if name == self.name:
            return
        # Some writers repeat `name` there. Going back to it is written as the other lines are.
        is_plain = name == self.line.name and not self.labels.repeats_names
        self.line.display_name = "" if is_plain else name

    def renumber(self, resource_id: int) -> None:
        if resource_id == 0:  # a display_id of 0 means that there is none
            self.line.id = 0
        if resource_id != self.resource_id:
            self.line.display_id = 0 if resource_id == self.line.id & ID_MASK else resource_id

    def remove(self) -> None:
        self.removed = True

    def keep_events(self, kept: Mask) -> None:
        if not kept.all():
            survivors = list(compress(self.line.events, kept.tolist()))
            self.line.ClearField("events")
            self.line.events.extend(survivors)


@dataclass
class Space(HostCapture):
    """An XSpace as a profile."""

    view: SpaceView = field(default_factory=SpaceView)
    _planes: list[list[Line]] = field(default_factory=list)
    _removed_planes: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, view: SpaceView, file: str) -> "Space":
        planes = [
            _read_lines(plane, device_id, file)
            for plane, device_id in zip(view.planes, assign_device_ids(view.planes), strict=True)
        ]
        resources: list[Resource] = [line for lines in planes for line in lines]
        start = read_session_time(view, "profile_start_time")
        complaints = [*view.errors, *view.warnings]
        return cls(file, resources, start, view.hostnames[:], view, planes, complaints=complaints)

    def remove_devices(self, device_ids: set[int | None]) -> None:
        numbered = enumerate(self._planes)
        self._removed_planes |= {
            n for n, lines in numbered if lines and lines[0].device_id in device_ids
        }

    def settle(self, drop_unused_metadata: bool = False) -> None:
        for number, lines in reversed(list(enumerate(self._planes))):
            if number in self._removed_planes:
                del self.view.planes[number]
                continue
            for index in reversed([index for index, line in enumerate(lines) if line.removed]):
                del self.view.planes[number].lines[index]
            if lines and drop_unused_metadata:  # a plane without lines is all metadata
                drop_unused(self.view.planes[number], self.file)


def _read_lines(plane: PlaneView, device_id: int | None, file: str) -> list[Line]:
    labels = _Labels(plane, file)
    return [
        Line(
            file,
            device_id,
            plane.name,
            get_line_id(line),
            line.display_name or line.name,
            len(line.events),
            line,
            labels,
        )
        for line in plane.lines
    ]


def get_line_id(line: LineView) -> int:
    return int(line.display_id or line.id) & ID_MASK


def assign_device_ids(planes: Sequence[PlaneView]) -> list[int | None]:
    """Each plane's device id, as xprof numbers them, or else the first free from 801."""
    hosts = sorted(
        (plane.name, n) for n, plane in enumerate(planes) if plane.name.startswith("/host:CPU")
    )
    wanted = {n: 701 + rank for rank, (_, n) in enumerate(hosts)}
    for n, plane in enumerate(planes):
        if re.match("/device:(GPU|TPU):", plane.name) and 0 <= plane.id < 500:
            wanted[n] = 1 + plane.id
        elif plane.name.startswith("/device:CUSTOM:") and 0 <= plane.id < 200:
            wanted[n] = 501 + plane.id
    ids: list[int | None] = []
    taken: set[int | None] = {None}
    reserved = set(wanted.values())
    spare = (number for number in count(801) if number not in reserved)
    for n, plane in enumerate(planes):
        if not plane.lines:
            ids.append(None)
        elif wanted.get(n) in taken:
            ids.append(next(spare))
        else:
            ids.append(wanted[n])
        taken.add(ids[-1])
    return ids
