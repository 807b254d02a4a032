"""Chrome trace JSON, which Perfetto opens. It is written piece by piece."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, groupby
from typing import NamedTuple

from tfpbtool import progress
from tfpbtool.document.editing.results import Destination, Outcome, StdoutContent
from tfpbtool.document.editing.save import OutputWriter
from tfpbtool.document.loading import Loader
from tfpbtool.errors import warn
from tfpbtool.files import places
from tfpbtool.kinds.profile.hosts import by_host, labelled
from tfpbtool.kinds.profile.raw.entries import Entries
from tfpbtool.kinds.profile.reading import WHOLE, load_profiles
from tfpbtool.kinds.profile.resources import Profile, Resource

_PIDS_PER_HOST = 1000
_BATCH_EVENTS = 8192


class Exported(NamedTuple):
    outcome: Outcome


def export(loader: Loader, place: str, destination: Destination) -> Exported:
    """Deliver the profile of each host at `place` as one trace."""
    writer = OutputWriter(loader.catalog, destination)
    writer.require_other_file(place)
    destination.require_fitting_name("Chrome trace JSON", [".json", ".txt"], "Name it *.json.")
    writer.send(StdoutContent(chrome_trace(load_profiles(loader, place, WHOLE)), is_binary=False))
    return Exported(writer.outcome)


def chrome_trace(profiles: Sequence[Profile]) -> Iterator[bytes]:
    yield b'{"displayTimeUnit":"ns","metadata":{"highres-ticks":true},"traceEvents":['
    total = sum(resource.count or 0 for profile in profiles for resource in profile.resources)
    with progress.task("Exporting", total) as advance:
        texts = _texts(profiles, advance)
        yield next(texts, "").removeprefix(",").encode()
        yield from map(str.encode, texts)
    yield b"\n]}\n"


def _texts(profiles: Sequence[Profile], advance: progress.Advance) -> Iterator[str]:
    """The entries, each after a comma. Several hosts get processes of their own, on one clock."""
    zero = min((profile.start_ns for profile in profiles if profile.start_ns), default=0)
    for number, profile in enumerate(profiles):
        shift = (profile.start_ns or zero) - zero
        host = f" ({places.base_name(profile.file)})" if len(profiles) > 1 else ""
        owners = {each: name for name, own in by_host(profile).items() for each in own}
        is_merged = len(set(owners.values())) > 1
        for (device_id, device), group in groupby(
            profile.resources, lambda r: (r.device_id, r.device)
        ):
            resources = list(group)
            name = f"{device}{host}"
            if is_merged and resources[0].accelerator:
                name = labelled(name, owners[resources[0]])
            pid = (device_id or 0) + number * _PIDS_PER_HOST
            yield _naming("process", {"pid": pid}, name, pid)
            threads = _Threads(resources)
            for resource in resources:
                yield from _resource(resource, pid, threads, shift, advance)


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


def _naming(what: str, ids: Mapping[str, int], name: str, index: int) -> str:
    return "".join(
        ",\n" + json.dumps({"ph": "M", **ids, "name": f"{what}_{key}", "args": {key: value}})
        for key, value in (("name", name), ("sort_index", index))
    )


def _resource(
    resource: Resource, pid: int, threads: _Threads, shift: int, advance: progress.Advance
) -> Iterator[str]:
    entries = Entries(resource, shift)
    if entries.precedes_zero:
        warn(f"{resource.file}: Perfetto will drop the events of {resource} that precede time 0")
    lane_ids = []
    for lane in range(entries.lane_count):
        tid = threads.take(resource.resource_id)
        name = f"{resource.name} (overlap {lane})" if lane else resource.name
        yield _naming("thread", {"pid": pid, "tid": tid}, name, resource.resource_id)
        lane_ids.append(f'"pid":{pid},"tid":{tid}')
    positions = range(resource.count or 0)
    for first in positions[::_BATCH_EVENTS]:
        part = positions[first : first + _BATCH_EVENTS]
        yield entries.text(part, lane_ids)
        advance(len(part))
