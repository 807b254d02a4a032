"""Events as they are stored: each resource's busy time and longest events, and time by name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfpbtool import progress
from tfpbtool.encoding.binary.columns import Ints, find_distinct, is_dense
from tfpbtool.kinds.profile.resources import HostCapture, Resource

Order = Literal["busy", "events", "name", "id"]

Codes = NDArray[np.int32]


class ResourceList(NamedTuple):
    """What `resource list` prints.

    `resources` are those that were asked for, of all in `profiles`.
    """

    resources: list[Resource]
    profiles: Sequence[HostCapture]
    order: Order


class Occurrence(NamedTuple):
    """One stored event. An aggregate has no start."""

    name: str
    start_ps: int | None
    duration_ps: int
    stats: Mapping[str, str]
    occurrences: int


class ResourceDetails(NamedTuple):
    """Each resource with its longest events."""

    resources: list[tuple[Resource, list[Occurrence]]]


def list_resources(
    resources: Sequence[Resource], profiles: Sequence[HostCapture], order: Order = "id"
) -> ResourceList:
    spans = {resource: resource.span for resource in track(resources, "Measuring")}
    ordered = list(resources)
    if order == "name":
        ordered.sort(key=lambda resource: resource.name)
    elif order == "events":
        ordered.sort(key=lambda resource: -spans[resource].occurrences)
    elif order == "busy":
        ordered.sort(key=lambda resource: -spans[resource].busy)
    return ResourceList(ordered, profiles, order)


def describe_resources(resources: Sequence[Resource], limit: int) -> ResourceDetails:
    return ResourceDetails([(resource, _find_longest(resource, limit)) for resource in resources])


def _find_longest(resource: Resource, limit: int) -> list[Occurrence]:
    kinds, starts, durations, labels, origin, aggregates = resource.read_events()
    positions = np.argsort(-durations, kind="stable")[:limit]
    return [
        Occurrence(
            labels[int(kinds[n])].name,
            None if n in aggregates else origin + int(starts[n]),
            int(durations[n]),
            stats,
            aggregates.get(n, 1),
        )
        for n, stats in zip(positions.tolist(), resource.read_stats(positions), strict=True)
    ]


def encode_column(column: Ints | Codes) -> tuple[list[int], Codes]:
    """The values that occur, and the column as *codes*: positions in that list."""
    column = column.astype(np.int64, copy=False)
    values = find_distinct(column)
    if not is_dense(column):
        return values.tolist(), np.searchsorted(values, column).astype(np.int32)
    table = np.empty(values[-1] + 1, np.int32)
    table[values] = np.arange(len(values))
    return values.tolist(), table[column]


def sum_by(codes: Codes, count: int, values: Ints) -> list[int]:
    """For each of `count` codes, the exact sum of its values."""
    sums = np.zeros(count, np.int64)
    np.add.at(sums, codes, values)
    found: list[int] = sums.tolist()
    return found


def count_occurrences(codes: Codes, count: int, aggregates: Mapping[int, int]) -> list[int]:
    """For each of `count` codes, its events. An aggregate counts as all that it stands for."""
    found: list[int] = np.bincount(codes, minlength=count).tolist()
    for position, number in aggregates.items():
        found[codes[position]] += number - 1
    return found


class Total(NamedTuple):
    """The time of all events with one name."""

    name: str
    count: int  # type: ignore[assignment]
    total_ps: int
    self_ps: int


class Ranking(NamedTuple):
    """What `profile top` prints.

    `limit` is how many names the user asked for, and `sources` what the lines are of.
    """

    totals: list[Total]
    limit: int | None
    sources: list[str]


def track(resources: Sequence[Resource], description: str) -> Iterator[Resource]:
    """The resources one by one, with progress by their events."""
    with progress.task(description, sum(resource.count or 0 for resource in resources)) as advance:
        for resource in resources:
            yield resource
            advance(resource.count or 0)


def sum_by_name(resources: Sequence[Resource]) -> list[Total]:
    """The time of each event name, the largest first. Several ids can share a name."""
    sums: dict[str, list[int]] = {}
    for resource in track(resources, "Adding up events"):
        events = resource.read_events()
        kinds, codes = encode_column(events.kinds)
        columns = (
            count_occurrences(codes, len(kinds), events.aggregates),
            sum_by(codes, len(kinds), events.durations),
            sum_by(codes, len(kinds), events.self_times()),
        )
        for kind, *row in zip(kinds, *columns, strict=True):
            name = events.labels[kind].name
            sums[name] = [a + b for a, b in zip(sums.get(name, (0, 0, 0)), row, strict=True)]
    return sorted(
        (Total(name, *row) for name, row in sums.items()), key=lambda t: (-t.total_ps, t.name)
    )


def rank(
    resources: Sequence[Resource], pattern: re.Pattern[str] | None, by_self: bool, limit: int | None
) -> Ranking:
    found = [total for total in sum_by_name(resources) if not pattern or pattern.search(total.name)]
    if by_self:
        found.sort(key=lambda total: -total.self_ps)
    sources = {_name_source(resource) for resource in resources if resource.count}
    return Ranking(found, limit, sorted(sources, reverse=True))


def _name_source(resource: Resource) -> str:
    if resource.is_derived:
        return "derived"
    return "device" if resource.accelerator else "host"
