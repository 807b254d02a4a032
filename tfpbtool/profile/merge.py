"""Several hosts' profiles as one, on one clock."""

import re
from collections.abc import Container, Sequence
from itertools import count
from typing import Any, NamedTuple

from tfpbtool import progress
from tfpbtool.encoding.compare import unknown_bytes
from tfpbtool.errors import Refused, listing, warn
from tfpbtool.files import places
from tfpbtool.profile import metadata
from tfpbtool.profile.remap import Remap, Target
from tfpbtool.profile.xspace import line_id


class Host(NamedTuple):
    file: str
    message: Any

    @property
    def name(self) -> str:
        stem = re.sub(r"(?i)\.(xplane\.pb|trace)(\.gz)?$", "", places.base_name(self.file))
        return str(next(iter(getattr(self.message, "hostnames", ())), stem))


def merge_spaces(merged: Any, hosts: Sequence[Host]) -> None:
    """Fill the SpaceView `merged`. The hosts' messages are used up."""
    starts = [metadata.session_time(host.message, "profile_start_time") for host in hosts]
    stops = [metadata.session_time(host.message, "profile_stop_time") for host in hosts]
    if len(hosts) > 1 and (
        unknown := [h.file for h, start in zip(hosts, starts, strict=True) if not start]
    ):
        warn(f"no start time is recorded in {listing(unknown)}, so its clock is not shifted")
    zero = min(filter(None, starts), default=0)
    total = sum(
        len(line.events) for host in hosts for plane in host.message.planes for line in plane.lines
    )
    targets: dict[str, Target] = {}
    with progress.task("Merging", total) as advance:
        for host, start in zip(hosts, starts, strict=True):
            _shift(host, (start or zero) - zero)
            _add_host(merged, targets, host, len(hosts) > 1, advance)
    times = {"profile_start_time": zero, "profile_stop_time": max(filter(None, stops), default=0)}
    for name, time in times.items():
        for stat in metadata.session_stats(merged, name):
            setattr(stat, stat.WhichOneof("value"), time)


def _shift(host: Host, nanoseconds: int) -> None:
    for line in (line for plane in host.message.planes for line in plane.lines):
        if line.timestamp_ns + nanoseconds >= 2**63:
            raise Refused("its start time is too far from the others for one clock", file=host.file)
        line.timestamp_ns += nanoseconds


def _add_host(
    merged: Any, targets: dict[str, Target], host: Host, label: bool, advance: progress.Advance
) -> None:
    earlier = {plane.name for plane in merged.planes}
    for plane in host.message.planes:
        is_device = plane.name.startswith("/device:")
        for line in plane.lines if label and not is_device else ():
            line.display_name = f"{line.display_name or line.name} ({host.name})"
        if plane.name in earlier and not is_device:  # xprof reads only the first of such planes
            with metadata.parsing_events(plane.name, host.file):
                _join(targets[plane.name], plane, advance)
            continue
        if is_device and earlier:
            plane.id = _free(
                plane.id, {p.id for p in merged.planes if p.name.startswith("/device:")}, 0
            )
        merged.planes.append(plane)
        targets.setdefault(plane.name, Target(merged.planes[-1], host.file))
        advance(sum(len(line.events) for line in plane.lines))
    host.message.ClearField("planes")
    merged.MergeFrom(host.message)


def _join(into: Target, plane: Any, advance: progress.Advance) -> None:
    remap, target = Remap(plane, into), into.plane
    taken = {number for line in target.lines for number in (line_id(line), line.id)}
    for line in plane.lines:
        if not taken.isdisjoint((line_id(line), line.id)):
            line.id, line.display_id = _free(line_id(line), taken, 1), 0
        taken |= {line_id(line), line.id}
        events = [event for some in metadata.slices(line) for event in map(remap.event, some)]
        line.ClearField("events")
        target.lines.append(line)
        target.lines[-1].events.extend(events)
        advance(len(events))
    present = {stat.metadata_id for stat in target.stats}
    target.stats.extend(s for s in remap.stats(plane.stats) if s.metadata_id not in present)
    target.MergeFromString(unknown_bytes(plane))


def _free(wanted: int, taken: Container[int], first: int) -> int:
    return (
        next(number for number in count(first) if number not in taken)
        if wanted in taken
        else wanted
    )


def merge_traces(merged: Any, hosts: Sequence[Host]) -> None:
    if len(hosts) > 1:
        warn("a legacy trace records no start time, so the clocks are not aligned")
    for host in hosts:
        trace, ids = host.message, dict[int, int]()
        for key in sorted({*trace.devices, *(event.device_id for event in trace.trace_events)}):
            ids[key] = _free(key, merged.devices, 0)
            device = merged.devices[ids[key]]
            device.CopyFrom(trace.devices[key])
            device.device_id = ids[key]
            device.name += f" ({host.name})" if len(hosts) > 1 else ""
        for event in trace.trace_events:
            event.device_id = ids[event.device_id]
        trace.ClearField("devices")
        merged.MergeFrom(trace)
