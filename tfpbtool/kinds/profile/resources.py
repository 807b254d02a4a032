"""The model: a profile has resources (threads and streams), and a resource has events."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.errors import NotFound, did_you_mean
from tfpbtool.files import places
from tfpbtool.kinds.profile import intervals
from tfpbtool.kinds.profile.intervals import Mask
from tfpbtool.kinds.profile.runs import PROFILE_ENDING

Stat = tuple[str, str]  # its name, and its value as text

MEMORY_EVENTS = ("MemoryAllocation", "MemoryDeallocation")


class StatTable(NamedTuple):
    """The stats of many events at once. Events mostly repeat them, so each is held once.

    Of `size` events, number `owners[n]` has `stats[codes[n]]`. The owners rise.
    """

    size: int
    stats: list[Stat]
    owners: Ints
    codes: Ints

    @classmethod
    def shared(cls, groups: Sequence[Sequence[Stat]], members: Ints) -> "StatTable":
        """Event n has the stats `groups[members[n]]`."""
        sizes = np.array(list(map(len, groups)), np.int64)
        counts = sizes[members]
        owners = np.repeat(np.arange(len(members)), counts)
        codes = np.arange(len(owners)) + (np.cumsum(sizes)[members] - np.cumsum(counts))[owners]
        return cls(len(members), [stat for group in groups for stat in group], owners, codes)

    @classmethod
    def of(cls, groups: Sequence[Sequence[Stat]]) -> "StatTable":
        """One event for each group of stats."""
        return cls.shared(groups, np.arange(len(groups)))

    def join(self, other: "StatTable") -> "StatTable":
        """Each event's stats here, followed by those in `other`."""
        owners = np.append(self.owners, other.owners)
        codes = np.append(self.codes, other.codes + len(self.stats))
        order = np.argsort(owners, kind="stable")
        return StatTable(self.size, self.stats + other.stats, owners[order], codes[order])

    def drop_repeats(self) -> "StatTable":
        """As in a dict, a name that an event repeats has its first place and its last value."""
        numbers: dict[str, int] = {}
        names = np.array([numbers.setdefault(name, len(numbers)) for name, _ in self.stats], int)
        keys = self.owners * len(numbers) + names[self.codes]
        order = np.argsort(keys, kind="stable")
        firsts = order[np.diff(keys[order], prepend=-1) != 0]
        lasts = order[np.diff(keys[order], append=-1) != 0]
        codes = np.full(len(keys), -1)
        codes[firsts] = self.codes[lasts]
        return StatTable(self.size, self.stats, self.owners[codes >= 0], codes[codes >= 0])

    def group_by_event(self) -> Iterator[Mapping[str, str]]:
        stats = [self.stats[code] for code in self.codes.tolist()]
        bounds = np.searchsorted(self.owners, np.arange(self.size + 1)).tolist()
        return (dict(stats[start:end]) for start, end in pairwise(bounds))


class Label(NamedTuple):
    """What a kind of event is called. A viewer shows `display` instead, if there is one."""

    name: str
    display: str = ""


class Events(NamedTuple):
    """Columns in stored order. Times are picoseconds after `origin`, which may exceed 64 bits.

    An aggregate has no start. `aggregates` has the position of each, and how many it stands for.
    """

    kinds: Ints
    starts: Ints
    durations: Ints
    labels: Mapping[int, Label]
    origin: int
    aggregates: Mapping[int, int]

    def has_start(self) -> Mask:
        found = np.ones(len(self.kinds), bool)
        found[list(self.aggregates)] = False
        return found

    def timed_durations(self) -> Ints:
        """The durations, with 0 for an aggregate, which takes up no place on the timeline."""
        return self.durations * self.has_start() if self.aggregates else self.durations

    def self_times(self) -> Ints:
        timed = self.timed_durations()
        found = intervals.measure_self_times(self.starts, timed)
        return found + self.durations - timed if self.aggregates else found


class EventSpan(NamedTuple):
    """A resource's events: their number and busy time, the first start and the last end."""

    occurrences: int
    busy: int
    start: int | None
    end: int | None


@dataclass(eq=False)
class Resource(ABC):
    """A thread or stream. `count` is its stored events. A bare Resource has none, and no device."""

    file: str
    device_id: int | None
    device: str | None
    resource_id: int
    name: str
    count: int | None

    @abstractmethod
    def read_events(self) -> Events: ...

    @abstractmethod
    def read_stat_table(self, positions: Ints) -> StatTable:
        """The stats of the events at these positions."""

    def read_stats(self, positions: Ints) -> Iterator[Mapping[str, str]]:
        """The same, event by event."""
        return self.read_stat_table(positions).group_by_event()

    def read_stat(self, name: str, positions: Ints) -> list[str]:
        """One stat of the events at these positions, with "" where there is none."""
        return [stats.get(name, "") for stats in self.read_stats(positions)]

    @property
    def recorded_name(self) -> str:
        """The name that the profiler gave it, which tells what it holds, even after a rename."""
        return self.name

    @property
    def accelerator(self) -> str | None:
        """`GPU` or `TPU`, if the resource is on one."""
        found = re.search(r"/device:(GPU|TPU):", self.device or "")
        return found[1] if found else None

    @property
    def is_derived(self) -> bool:
        """Whether it is a line of an accelerator that only retells or annotates its work."""
        if self.accelerator == "GPU":
            return not self.recorded_name.lower().startswith("stream")
        return self.accelerator == "TPU" and self.recorded_name != "XLA Ops"

    @abstractmethod
    def rename(self, name: str) -> None: ...

    @abstractmethod
    def renumber(self, resource_id: int) -> None: ...

    @abstractmethod
    def remove(self) -> None: ...

    @abstractmethod
    def keep_events(self, kept: Mask) -> None: ...

    @cached_property
    def span(self) -> EventSpan:
        events = self.read_events()
        has_start = events.has_start()
        starts, durations = events.starts[has_start], events.durations[has_start]
        occurrences = len(starts) + sum(events.aggregates.values())
        busy = intervals.measure_covered(starts, durations) + int(
            events.durations[~has_start].sum()
        )
        if not len(starts):
            return EventSpan(occurrences, busy, None, None)
        start, end = int(starts.min()), int(intervals.ends_of(starts, durations).max())
        return EventSpan(occurrences, busy, events.origin + start, events.origin + end)

    def as_dict(self) -> dict[str, object]:
        return {
            "file": self.file,
            "device_id": self.device_id,
            "device": self.device,
            "resource_id": self.resource_id,
            "name": self.name,
            "events": None if self.count is None else self.span.occurrences,
            "busy_ps": None if self.count is None else self.span.busy,
            "derived": self.is_derived,
        }

    def __str__(self) -> str:
        return f"{self.resource_id} '{self.name}'" + (f" on {self.device}" if self.device else "")


@dataclass
class HostCapture:
    """One host's file. Its times count from `start_ns`, an epoch time, if that is recorded."""

    file: str
    resources: list[Resource]
    start_ns: int | None = None
    hostnames: Sequence[str] = ()
    complaints: Sequence[str] = field(default=(), kw_only=True)  # recorded errors and warnings

    def remove_devices(self, device_ids: set[int | None]) -> None:
        for resource in self.resources:
            if resource.device_id in device_ids:
                resource.remove()

    def settle(self, drop_unused_metadata: bool = False) -> None:
        """Carry out removals. They wait for this, so that positions hold until then."""


def keep_on_device(resources: Sequence[Resource], device: str | None) -> list[Resource]:
    """The resources of the device with this id, name, or part of a name such as `GPU:0`."""
    if device is None:
        return list(resources)
    wanted = device.lower()
    matches = [
        [r for r in resources if str(r.device_id) == device],
        [r for r in resources if r.device == device],
        [
            r
            for r in resources
            if (r.device or "").lower().endswith(wanted) and not device.isdigit()
        ],
        [r for r in resources if wanted in (r.device or "").lower() and not device.isdigit()],
    ]
    if found := next(filter(None, matches), None):
        return found
    names = dict.fromkeys(resource.device for resource in resources if resource.device)
    raise NotFound(f"there is no device '{device}'", did_you_mean(device, names))


def find_by_id_or_name(resources: Sequence[Resource], text: str | None) -> list[Resource]:
    """The resources with this id or, failing that, this name."""
    if text is None:
        return list(resources)
    by_id = [resource for resource in resources if str(resource.resource_id) == text]
    if found := by_id or [resource for resource in resources if resource.name == text]:
        return found
    words = (str(r.resource_id) if text.isdigit() else r.name for r in resources)
    raise NotFound(f"there is no resource '{text}'", did_you_mean(text, words))


def choose_host_name(file: str, recorded: Sequence[str]) -> str:
    """The recorded host name, or else the file's."""
    if recorded and recorded[0]:
        return recorded[0]
    return re.sub(PROFILE_ENDING, "", places.get_base_name(file))


def label_line(line_name: str, host: str) -> str:
    return f"{line_name} ({host})"


def find_owners(line_names: Sequence[str]) -> list[str]:
    """The host of each line if these are the lines of a merge, and otherwise nothing."""
    found = [match[1] for name in line_names if (match := re.fullmatch(r".* \((.+)\)", name))]
    return found if len(found) == len(line_names) and len(set(found)) > 1 else []


def group_by_host(profile: HostCapture) -> dict[str, list[Resource]]:
    """The resources of each host in one file."""
    resources = profile.resources
    names = find_owners([each.name for each in resources if each.name != each.recorded_name])
    if not names or len(names) < len(resources):
        return {choose_host_name(profile.file, profile.hostnames): resources}
    found: dict[str, list[Resource]] = {}
    for name, resource in zip(names, resources, strict=True):
        found.setdefault(name, []).append(resource)
    return found
