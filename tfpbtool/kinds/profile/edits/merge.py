"""Several hosts' profiles as one, on one clock."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Generic, NamedTuple, TypeVar

from tfpbtool import progress
from tfpbtool.document.editing.editor import EditOptions, Editor
from tfpbtool.document.editing.results import Outcome
from tfpbtool.encoding.encodings import BINARY
from tfpbtool.errors import Refused, listing, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.profile.edits.remap import Remap, Target
from tfpbtool.kinds.profile.hosts import host_name, labelled, owners
from tfpbtool.kinds.profile.reading import (
    WHOLE,
    as_view,
    metadata,
    open_profile,
    profile_files,
    viewing,
)
from tfpbtool.kinds.profile.reading.xspace import line_id
from tfpbtool.schema.generated.profile_view_pb2 import PlaneView, SpaceView
from tfpbtool.schema.generated.trace_events_pb2 import Trace
from tfpbtool.schema.reflect import as_type, unknown_bytes

M = TypeVar("M", SpaceView, Trace)


@dataclass
class Host(Generic[M]):
    file: str
    message: M

    @property
    def name(self) -> str:
        recorded = self.message.hostnames if isinstance(self.message, SpaceView) else ()
        return host_name(self.file, recorded)


class Merged(NamedTuple):
    outcome: Outcome
    is_dry_run: bool
    file_count: int
    size: int


def merge_files(editor: Editor, named: Sequence[str]) -> Merged:
    """Make one profile of these files or log directories, which must be of one type."""
    files = [file for place in named for file in profile_files(place)]
    documents = [open_profile(editor.loader, Source(file), WHOLE) for file in files]
    if len({document.descriptor for document in documents}) > 1:
        raise Refused("an XSpace and a legacy trace cannot be merged")
    if len(set(files)) < len(files):
        warn("a file is given twice, so its events are there twice")
    first = documents[0]
    options = EditOptions(has_preview=False)
    with editor.create_message(first.descriptor, BINARY, first.view, options) as edit:
        if isinstance(edit.message, Trace):
            traces = [Host(each.name, as_type(each.message, Trace)) for each in documents]
            merge_traces(edit.message, traces)
        else:
            with viewing(edit.message) as merged:
                merge_spaces(merged, [Host(each.name, as_view(each.message)) for each in documents])
    return Merged(editor.outcome, editor.destination.dry_run, len(documents), edit.size)


def merge_spaces(merged: SpaceView, hosts: Sequence[Host[SpaceView]]) -> None:
    """Fill the SpaceView `merged`. The hosts' messages are used up."""
    starts = [metadata.session_time(host.message, "profile_start_time") for host in hosts]
    stops = [metadata.session_time(host.message, "profile_stop_time") for host in hosts]
    unknown = [host.file for host, start in zip(hosts, starts, strict=True) if not start]
    if len(hosts) > 1 and unknown:
        warn(f"no start time is recorded in {listing(unknown)}, so its clock is not shifted")
    zero = min(filter(None, starts), default=0)
    total = sum(
        len(line.events) for host in hosts for plane in host.message.planes for line in plane.lines
    )
    targets: dict[str, Target] = {}
    if len(hosts) > 1:
        _label(hosts)
    with progress.task("Merging", total) as advance:
        for host, start in zip(hosts, starts, strict=True):
            _shift(host, (start or zero) - zero)
            _add_host(merged, targets, host, advance)
    times = {"profile_start_time": zero, "profile_stop_time": max(filter(None, stops), default=0)}
    for name, time in times.items():
        for stat in metadata.session_stats(merged, name):
            setattr(stat, stat.WhichOneof("value"), time)


def _label(hosts: Sequence[Host[SpaceView]]) -> None:
    """Put its host's name after each line's. xprof would lose a plane that was renamed."""
    seen: Counter[str] = Counter()
    for host in hosts:
        lines = [line for plane in host.message.planes for line in plane.lines]
        if merged_before := owners([line.display_name for line in lines]):
            seen.update(set(merged_before))
            continue
        seen[host.name] += 1
        name = host.name if seen[host.name] == 1 else f"{host.name} #{seen[host.name]}"
        for line in lines:
            line.display_name = labelled(line.display_name or line.name, name)


def _shift(host: Host[SpaceView], nanoseconds: int) -> None:
    for line in (line for plane in host.message.planes for line in plane.lines):
        if line.timestamp_ns + nanoseconds >= 2**63:
            raise Refused("its start time is too far from the others for one clock", file=host.file)
        line.timestamp_ns += nanoseconds


def _add_host(
    merged: SpaceView,
    targets: dict[str, Target],
    host: Host[SpaceView],
    advance: progress.Advance,
) -> None:
    earlier = {plane.name for plane in merged.planes}
    for plane in host.message.planes:
        is_device = plane.name.startswith("/device:")
        if plane.name in earlier and not is_device:  # xprof reads only the first of such planes
            with metadata.parsing_events(plane.name, host.file):
                _join(targets[plane.name], plane, advance)
            continue
        if is_device and earlier:
            plane.id = _free(
                plane.id, {p.id for p in merged.planes if p.name.startswith("/device:")}
            )
        merged.planes.append(plane)
        if not is_device and plane.name not in targets:
            targets[plane.name] = Target(merged.planes[-1], host.file)
        advance(sum(len(line.events) for line in plane.lines))
    host.message.ClearField("planes")
    merged.MergeFrom(host.message)


def _join(into: Target, plane: PlaneView, advance: progress.Advance) -> None:
    remap, target = Remap(plane, into), into.plane
    taken = into.line_ids
    for line in plane.lines:
        if not taken.isdisjoint((line_id(line), line.id)):
            line.id = next(into.spare_line_ids) if line_id(line) in taken else line_id(line)
            line.display_id = 0
        taken |= {line_id(line), line.id}
        events = [event for some in metadata.slices(line) for event in map(remap.event, some)]
        line.ClearField("events")
        target.lines.append(line)
        target.lines[-1].events.extend(events)
        advance(len(events))
    present = {stat.metadata_id for stat in target.stats}
    target.stats.extend(s for s in remap.stats(plane.stats) if s.metadata_id not in present)
    target.MergeFromString(unknown_bytes(plane))


def _free(wanted: int, taken: Container[int]) -> int:
    return next(number for number in chain([wanted], count()) if number not in taken)


def merge_traces(merged: Trace, hosts: Sequence[Host[Trace]]) -> None:
    if len(hosts) > 1:
        warn("a legacy trace records no start time, so the clocks are not aligned")
    for host in hosts:
        trace, ids = host.message, dict[int, int]()
        for key in sorted({*trace.devices, *(event.device_id for event in trace.trace_events)}):
            ids[key] = _free(key, merged.devices)
            device = merged.devices[ids[key]]
            device.CopyFrom(trace.devices[key])
            device.device_id = ids[key]
            device.name += f" ({host.name})" if len(hosts) > 1 else ""
        for event in trace.trace_events:
            event.device_id = ids[event.device_id]
        trace.ClearField("devices")
        merged.MergeFrom(trace)
