"""Several hosts' profiles as one, on one clock."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Generic, NamedTuple, TypeVar

from tfpbtool import progress
from tfpbtool.document.editing.editor import EditOptions, Editor
from tfpbtool.document.editing.results import Outcome
from tfpbtool.encoding.encodings import BINARY
from tfpbtool.errors import Refused, listing, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.profile.reading import (
    WHOLE,
    as_view,
    find_profile_files,
    open_profile,
    view_space,
)
from tfpbtool.kinds.profile.reading.events import (
    cut_slices,
    explain_parse_errors,
    find_used_ids,
    read_session_stats,
    read_session_time,
)
from tfpbtool.kinds.profile.reading.xspace import get_line_id
from tfpbtool.kinds.profile.resources import choose_host_name, find_owners, label_line
from tfpbtool.schema.generated.profile_view_pb2 import PlaneView, SpaceView
from tfpbtool.schema.generated.trace_events_pb2 import Trace
from tfpbtool.schema.generated.xplane_pb2 import XEvent, XEventMetadata, XStat, XStatMetadata
from tfpbtool.schema.reflect import as_type, copy_message, get_unknown_bytes, to_canonical

Entry = TypeVar("Entry", XEventMetadata, XStatMetadata)

M = TypeVar("M", SpaceView, Trace)


class TargetPlane:
    """A plane that others move into. Its spare ids are unused, even by a reference that dangles."""

    def __init__(self, plane: PlaneView, file: str) -> None:
        kinds, stats = find_used_ids(plane, file)
        self.plane = plane
        self.spare_event_ids = _iter_unused_ids({*kinds, *plane.event_metadata})
        self.spare_stat_ids = _iter_unused_ids({*stats, *plane.stat_metadata})
        self.line_ids = {number for line in plane.lines for number in (get_line_id(line), line.id)}
        self.spare_line_ids = _iter_unused_ids(self.line_ids)
        self.known_events, self.known_stats = (
            _index_by_content(plane.event_metadata),
            _index_by_content(plane.stat_metadata),
        )


class Remap:
    """Copies the metadata of `plane` into a target, sharing what is equal. An id that dangles
    gets a new one that dangles too, rather than another event's name."""

    def __init__(self, plane: PlaneView, into: TargetPlane) -> None:
        target = into.plane
        self._stat_ids: dict[int, int] = defaultdict(into.spare_stat_ids.__next__)
        self._event_ids: dict[int, int] = defaultdict(into.spare_event_ids.__next__)
        _move(plane.stat_metadata, target.stat_metadata, self._stat_ids, into.known_stats)
        for found in plane.event_metadata.values():
            self.remap_stats(found.stats)
        if not plane.lines:  # such a plane's ids are those of programs, which other planes name
            for key in set(plane.event_metadata) - set(target.event_metadata):
                target.event_metadata[key].CopyFrom(plane.event_metadata[key])
            return
        for key in _move(
            plane.event_metadata, target.event_metadata, self._event_ids, into.known_events
        ):
            children = target.event_metadata[key].child_id
            children[:] = [self._event_ids[child] for child in children]

    def remap_stats(self, stats: Sequence[XStat]) -> Sequence[XStat]:
        for stat in stats:
            stat.metadata_id = self._stat_ids[stat.metadata_id]
            if stat.HasField("ref_value"):
                stat.ref_value = self._stat_ids[stat.ref_value]
        return stats

    def remap_event(self, serialized: bytes) -> bytes:
        event = XEvent.FromString(serialized)
        event.metadata_id = self._event_ids[event.metadata_id]
        self.remap_stats(event.stats)
        return event.SerializeToString()


def _iter_unused_ids(taken: set[int]) -> Iterator[int]:
    return (number for number in count(1) if number not in taken)


def _index_by_content(entries: Mapping[int, Entry]) -> dict[bytes, int]:
    """The lowest id of each content."""
    return {_get_content(entries[key]): key for key in sorted(entries, reverse=True)}


def _move(
    source: Mapping[int, Entry],
    target: Mapping[int, Entry],
    ids: dict[int, int],
    known: dict[bytes, int],
) -> list[int]:
    """Fill `ids`, and give those of the entries that are new in `target`."""
    added = []
    for key in sorted(source):
        entry = source[key]
        if (content := _get_content(entry)) in known and not getattr(entry, "child_id", ()):
            ids[key] = known[content]
        else:
            target[ids[key]].CopyFrom(entry)
            target[ids[key]].id = ids[key]
            added.append(ids[key])
    for key in reversed(added):
        if not getattr(target[key], "child_id", ()):
            known[_get_content(target[key])] = key
    return added


def _get_content(entry: Entry) -> bytes:
    without_id = copy_message(entry)
    without_id.id = 0
    return to_canonical(without_id)


@dataclass
class HostProfile(Generic[M]):
    """One input of a merge."""

    file: str
    message: M

    @property
    def name(self) -> str:
        recorded = self.message.hostnames if isinstance(self.message, SpaceView) else ()
        return choose_host_name(self.file, recorded)


class Merged(NamedTuple):
    """What `profile merge` wrote."""

    outcome: Outcome
    is_dry_run: bool
    file_count: int
    size: int


def merge_files(editor: Editor, named: Sequence[str]) -> Merged:
    """Make one profile of these files or log directories, which must be of one type."""
    files = [file for place in named for file in find_profile_files(place)]
    documents = [open_profile(editor.loader, Source(file), WHOLE) for file in files]
    if len({document.descriptor for document in documents}) > 1:
        raise Refused("an XSpace and a legacy trace cannot be merged")
    if len(set(files)) < len(files):
        warn("a file is given twice, so its events are there twice")
    first = documents[0]
    options = EditOptions(has_preview=False)
    with editor.create_message(first.descriptor, BINARY, first.view, options) as edit:
        if isinstance(edit.message, Trace):
            traces = [HostProfile(each.name, as_type(each.message, Trace)) for each in documents]
            merge_traces(edit.message, traces)
        else:
            with view_space(edit.message) as merged:
                merge_spaces(
                    merged, [HostProfile(each.name, as_view(each.message)) for each in documents]
                )
    return Merged(editor.outcome, editor.destination.dry_run, len(documents), edit.size)


def merge_spaces(merged: SpaceView, hosts: Sequence[HostProfile[SpaceView]]) -> None:
    """Fill the SpaceView `merged`. The hosts' messages are used up."""
    starts = [read_session_time(host.message, "profile_start_time") for host in hosts]
    stops = [read_session_time(host.message, "profile_stop_time") for host in hosts]
    unknown = [host.file for host, start in zip(hosts, starts, strict=True) if not start]
    if len(hosts) > 1 and unknown:
        warn(f"no start time is recorded in {listing(unknown)}, so its clock is not shifted")
    zero = min(filter(None, starts), default=0)
    total = sum(
        len(line.events) for host in hosts for plane in host.message.planes for line in plane.lines
    )
    targets: dict[str, TargetPlane] = {}
    if len(hosts) > 1:
        _label_lines(hosts)
    with progress.task("Merging", total) as advance:
        for host, start in zip(hosts, starts, strict=True):
            _shift(host, (start or zero) - zero)
            _add_host(merged, targets, host, advance)
    times = {"profile_start_time": zero, "profile_stop_time": max(filter(None, stops), default=0)}
    for name, time in times.items():
        for stat in read_session_stats(merged, name):
            setattr(stat, stat.WhichOneof("value"), time)


def _label_lines(hosts: Sequence[HostProfile[SpaceView]]) -> None:
    """Put its host's name after each line's. xprof would lose a plane that was renamed."""
    seen: Counter[str] = Counter()
    for host in hosts:
        lines = [line for plane in host.message.planes for line in plane.lines]
        if merged_before := find_owners([line.display_name for line in lines]):
            seen.update(set(merged_before))
            continue
        seen[host.name] += 1
        name = host.name if seen[host.name] == 1 else f"{host.name} #{seen[host.name]}"
        for line in lines:
            line.display_name = label_line(line.display_name or line.name, name)


def _shift(host: HostProfile[SpaceView], nanoseconds: int) -> None:
    for line in (line for plane in host.message.planes for line in plane.lines):
        if line.timestamp_ns + nanoseconds >= 2**63:
            raise Refused("its start time is too far from the others for one clock", file=host.file)
        line.timestamp_ns += nanoseconds


def _add_host(
    merged: SpaceView,
    targets: dict[str, TargetPlane],
    host: HostProfile[SpaceView],
    advance: progress.Advance,
) -> None:
    earlier = {plane.name for plane in merged.planes}
    for plane in host.message.planes:
        is_device = plane.name.startswith("/device:")
        if plane.name in earlier and not is_device:  # xprof reads only the first of such planes
            with explain_parse_errors(plane.name, host.file):
                _join(targets[plane.name], plane, advance)
            continue
        if is_device and earlier:
            plane.id = _find_free_id(
                plane.id, {p.id for p in merged.planes if p.name.startswith("/device:")}
            )
        merged.planes.append(plane)
        if not is_device and plane.name not in targets:
            targets[plane.name] = TargetPlane(merged.planes[-1], host.file)
        advance(sum(len(line.events) for line in plane.lines))
    host.message.ClearField("planes")
    merged.MergeFrom(host.message)


def _join(into: TargetPlane, plane: PlaneView, advance: progress.Advance) -> None:
    remap, target = Remap(plane, into), into.plane
    taken = into.line_ids
    for line in plane.lines:
        if not taken.isdisjoint((get_line_id(line), line.id)):
            line.id = next(into.spare_line_ids) if get_line_id(line) in taken else get_line_id(line)
            line.display_id = 0
        taken |= {get_line_id(line), line.id}
        events = [event for some in cut_slices(line) for event in map(remap.remap_event, some)]
        line.ClearField("events")
        target.lines.append(line)
        target.lines[-1].events.extend(events)
        advance(len(events))
    present = {stat.metadata_id for stat in target.stats}
    target.stats.extend(s for s in remap.remap_stats(plane.stats) if s.metadata_id not in present)
    target.MergeFromString(get_unknown_bytes(plane))


def _find_free_id(wanted: int, taken: Container[int]) -> int:
    return next(number for number in chain([wanted], count()) if number not in taken)


def merge_traces(merged: Trace, hosts: Sequence[HostProfile[Trace]]) -> None:
    if len(hosts) > 1:
        warn("a legacy trace records no start time, so the clocks are not aligned")
    for host in hosts:
        trace, ids = host.message, dict[int, int]()
        for key in sorted({*trace.devices, *(event.device_id for event in trace.trace_events)}):
            ids[key] = _find_free_id(key, merged.devices)
            device = merged.devices[ids[key]]
            device.CopyFrom(trace.devices[key])
            device.device_id = ids[key]
            device.name += f" ({host.name})" if len(hosts) > 1 else ""
        for event in trace.trace_events:
            event.device_id = ids[event.device_id]
        trace.ClearField("devices")
        merged.MergeFrom(trace)
