"""A host's resources on one clock, and the sets of moments at which their events ran."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count

import numpy as np

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.kinds.profile import intervals
from tfpbtool.kinds.profile.listing import encode_column, sum_by, track
from tfpbtool.kinds.profile.resources import Events, Resource

EVER = 2**62

_LATEST = 2**60  # 13 days; only damage gives more, and sums of such times must fit 64 bits


@dataclass(frozen=True, eq=False)
class Spans:
    """Intervals that rise and do not touch."""

    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, starts: Ints, ends: Ints) -> "Spans":
        """All that these intervals cover."""
        is_real = ends > starts
        if not is_real.any():
            return cls(starts[:0], ends[:0])
        # Where the gaps lie does not depend on which end goes with which start.
        starts, ends = starts[is_real], ends[is_real]
        starts.sort(kind="stable")
        ends.sort(kind="stable")
        gaps = np.flatnonzero(starts[1:] > ends[:-1])
        return cls(starts[np.append(0, gaps + 1)], ends[np.append(gaps, -1)])

    @classmethod
    def between(cls, start: int, end: int) -> "Spans":
        return cls.of(np.array([start], np.int64), np.array([end], np.int64))

    @classmethod
    def union(cls, parts: Iterable["Spans"]) -> "Spans":
        filled = [part for part in parts if part]
        if len(filled) < 2:
            return filled[0] if filled else cls.between(0, 0)
        starts = np.concatenate([part.starts for part in filled])
        return cls.of(starts, np.concatenate([part.ends for part in filled]))

    def __bool__(self) -> bool:
        return len(self.starts) > 0

    def __invert__(self) -> "Spans":
        return Spans(np.append(-EVER, self.ends), np.append(self.starts, EVER))

    def __and__(self, other: "Spans") -> "Spans":
        if len(self.starts) > len(other.starts):
            return other & self
        # Each interval here meets a run of the other's, and gives one piece with each of those.
        firsts = np.searchsorted(other.ends, self.starts, "right")
        counts = np.searchsorted(other.starts, self.ends) - firsts
        own = np.repeat(np.arange(len(counts)), counts)
        met = np.arange(len(own)) + (firsts - np.cumsum(counts) + counts)[own]
        starts = np.maximum(self.starts[own], other.starts[met])
        return Spans(starts, np.minimum(self.ends[own], other.ends[met]))

    def __sub__(self, other: "Spans") -> "Spans":
        return self & ~other if other else self

    @cached_property
    def length(self) -> int:
        return int((self.ends - self.starts).sum())

    @property
    def hull(self) -> "Spans":
        """From the first moment to the last."""
        return Spans(self.starts[:1], self.ends[-1:])

    @cached_property
    def _totals(self) -> Ints:
        return np.append(0, np.cumsum(self.ends - self.starts))

    def measure_before(self, times: Ints) -> Ints:
        """How much of the set precedes each time: a clock that runs only within the set."""
        begun = np.searchsorted(self.starts, times, "right")
        still_to_run = np.maximum(np.append(-EVER, self.ends)[begun] - times, 0)
        found: Ints = self._totals[begun] - still_to_run
        return found

    def measure_overlaps(self, starts: Ints, ends: Ints) -> Ints:
        """How much of the set lies within each of these intervals."""
        return self.measure_before(ends) - self.measure_before(starts)

    def find_next_starts(self, times: Ints) -> Ints:
        """When the first interval after each time begins, or else a time that never comes."""
        return np.append(self.starts, EVER)[np.searchsorted(self.starts, times, "right")]

    def meets(self, starts: Ints, ends: Ints) -> intervals.Mask:
        """Which of these intervals reach into the set, or lie in it with no length."""
        following = np.searchsorted(self.ends, starts, "right")
        found: intervals.Mask = np.append(self.starts, EVER)[following] < ends
        return found


class Track:
    """One resource's events. An event's *code* is the position of its label in `labels`.

    Methods take and give positions of events. An aggregate ends where it starts.
    """

    def __init__(self, resource: Resource, events: Events, zero: int) -> None:
        self.resource = resource
        kinds, self.codes = encode_column(events.kinds)
        self.labels = [events.labels[kind] for kind in kinds]
        self._names = [label.name for label in self.labels]
        self._found: dict[re.Pattern[str], list[int]] = {}
        self._usual: dict[str, dict[int, str]] = {}
        self.aggregates = events.aggregates
        self._aggregate_times = {n: int(events.durations[n]) for n in events.aggregates}
        self.starts: Ints = events.starts.clip(-_LATEST, _LATEST)
        self.starts += max(-_LATEST, min(events.origin - zero, _LATEST))
        self.ends: Ints = self.starts + events.timed_durations().clip(0, _LATEST)

    def find_with_codes(self, codes: Iterable[int]) -> Ints:
        is_wanted = np.zeros(len(self.labels), bool)
        is_wanted[list(codes)] = True
        if not is_wanted.any():
            return np.empty(0, np.int64)
        return np.flatnonzero(is_wanted[self.codes])

    def find_named(self, pattern: re.Pattern[str]) -> Ints:
        return self.find_with_codes(self.find_codes_named(pattern))

    def find_codes_named(self, pattern: re.Pattern[str]) -> list[int]:
        """Those in whose name the pattern is found."""
        if pattern not in self._found:
            matches = map(pattern.search, self._names)
            self._found[pattern] = list(compress(count(), matches))
        return self._found[pattern]

    def read_usual(self, stat: str) -> dict[int, str]:
        """A stat of each code that has it, as its first or else its last event gives it."""
        if stat not in self._usual:
            texts = self.resource.read_stat(stat, self._samples)
            pairs = zip(self.codes[self._samples].tolist(), texts, strict=True)
            self._usual[stat] = dict(reversed(list(compress(pairs, texts))))
        return self._usual[stat]

    @cached_property
    def _samples(self) -> Ints:
        """Each code's first and last event. A marker can bear the name of a function inside it."""
        positions = np.arange(len(self.codes))
        firsts, lasts = np.full(len(self.labels), len(positions)), np.zeros(len(self.labels), int)
        np.minimum.at(firsts, self.codes, positions)
        np.maximum.at(lasts, self.codes, positions)
        return np.sort(np.append(firsts, lasts[lasts > firsts]))

    @cached_property
    def first_stats(self) -> list[Mapping[str, str]]:
        """For each code, all stats of its first event, with those of its metadata."""
        _, firsts = np.unique(self.codes[self._samples], return_index=True)
        return list(self.resource.read_stats(self._samples[firsts]))

    def find_spans(self, positions: Ints | None = None) -> Spans:
        if positions is None:
            return Spans.of(self.starts, self.ends)
        return Spans.of(self.starts[positions], self.ends[positions])

    def measure_durations(self, positions: Ints) -> Ints:
        return (
            self.ends[positions] - self.starts[positions] + self.measure_aggregate_times(positions)
        )

    def measure_aggregate_times(self, positions: Ints) -> Ints:
        """The duration of each of these events that is an aggregate, and 0 for the others."""
        if not self.aggregates:
            return np.zeros(len(positions), np.int64)
        return np.array([self._aggregate_times.get(n, 0) for n in positions.tolist()], np.int64)

    def self_times(self, positions: Ints, within: Spans | None = None) -> Ints:
        """Each event's time `within`, less that of the other events given that lie inside it."""
        starts, ends = self.starts[positions], self.ends[positions]
        if within is None:
            return intervals.measure_self_times(starts, ends - starts)
        order = intervals.sort_outer_first(
            starts, ends
        )  # which settles the ties that the clock makes
        starts, ends = within.measure_before(starts[order]), within.measure_before(ends[order])
        found = np.zeros(len(positions), np.int64)
        found[order] = intervals.measure_self_times(starts, ends - starts)
        return found

    def find_outermost(self, positions: Ints) -> Ints:
        """Those of these events that lie inside no other of them, by start."""
        order = positions[intervals.sort_outer_first(self.starts[positions], self.ends[positions])]
        ends = self.ends[order]
        reached = np.append(-2 * _LATEST, np.maximum.accumulate(ends))
        return order[np.flatnonzero(ends > reached[:-1])]

    def sum_by_name(self, positions: Ints, values: Ints) -> dict[str, int]:
        """The sum of these events' values for each name that has any."""
        found: dict[str, int] = {}
        sums = sum_by(self.codes[positions], len(self.labels), values)
        for label, value in zip(self.labels, sums, strict=True):
            if value:
                found[label.name] = found.get(label.name, 0) + value
        return found


def make_tracks(resources: Sequence[Resource]) -> list[Track]:
    """The resources that have events. Their clock starts from the first one's origin."""
    tracks: list[Track] = []
    zero = None
    for resource in track([each for each in resources if each.count], "Reading events"):
        events = resource.read_events()
        if zero is None:
            zero = events.origin
        tracks.append(Track(resource, events, zero))
    return tracks


def find_spans_named(tracks: Iterable[Track], pattern: re.Pattern[str]) -> Spans:
    return Spans.union(track.find_spans(track.find_named(pattern)) for track in tracks)
