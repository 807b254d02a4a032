"""Profiles and their parts as a kind of file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tfpbtool.document.kind import (
    Evidence,
    FileType,
    FolderOverview,
    Kind,
    LoadDocument,
    Lookalike,
    Overview,
    are_words,
    grade,
)
from tfpbtool.encoding.encodings import JSON
from tfpbtool.files.source import Source
from tfpbtool.kinds.profile.runs import find_newest_run
from tfpbtool.schema.pool import get_short_name

if TYPE_CHECKING:
    from tfpbtool.document.document import Document
    from tfpbtool.kinds.profile.resources import HostCapture
    from tfpbtool.schema.generated.trace_events_pb2 import Device, Resource, Trace
    from tfpbtool.schema.generated.xplane_pb2 import XSpace


_LOOKALIKES = (
    Lookalike(
        rb'\s*\{.{0,2000}?"(traceEvents|displayTimeUnit)"\s*:(?!\s*\[\s*\{[^{}]*"(device|resource)Id)'
        rb'|\s*\[\s*\{.{0,500}?"ph"\s*:',
        JSON,
        "Chrome trace JSON",
        "Open it in Perfetto, or use the .xplane.pb beside it.",
        in_any_charset=True,
    ),
)


def judge_space(space: XSpace) -> Evidence:
    planes = space.planes
    is_known = any(p.name.startswith(("/", "Task Env")) or p.event_metadata for p in planes)
    return grade(planes and are_words(*(plane.name for plane in planes)), is_known)


def judge_trace(trace: Trace) -> Evidence:
    devices = trace.devices.values()
    is_known = any(device.resources or _is_device_name(device.name) for device in devices)
    return grade(devices or trace.trace_events, is_known)


def judge_device(device: Device) -> Evidence:
    names = [resource.name for resource in device.resources.values()]
    return grade(are_words(device.name, *names), any(names) or _is_device_name(device.name))


def judge_resource(resource: Resource) -> Evidence:
    is_numbered = resource.resource_id or resource.sort_index
    is_named = resource.name and not _is_device_name(resource.name)
    return grade(are_words(resource.name), is_named and is_numbered)


def _is_device_name(name: str) -> bool:
    return name.startswith(("/host:", "/device:", "/job:"))


XSPACE = FileType("profiler.XSpace", "xplane", judge_space, r".*\.xplane\.pb", is_often_big=True)
TRACE = FileType("profiler.Trace", "trace_events", judge_trace, r".*\.trace")
DEVICE = FileType("profiler.Device", "trace_events", judge_device)
RESOURCE = FileType("profiler.Resource", "trace_events", judge_resource)


class Glance(NamedTuple):
    """What `show` gives: people get a summary and a pipe the resources, so neither is made yet."""

    profiles: Iterable[HostCapture]


class ProfileKind(Kind):
    """Profiles: XSpace, the legacy Trace, and their parts."""

    types = (XSPACE, TRACE, DEVICE, RESOURCE)
    binary_suffixes = (".trace",)
    lookalikes = _LOOKALIKES
    folder_noun = "profile"

    def find_files(self, folder: str) -> list[str]:
        return find_newest_run(folder)

    def make_overview(self, document: Document) -> Overview | None:
        if get_short_name(document.descriptor) not in (XSPACE.name, TRACE.name):
            return None
        from tfpbtool.kinds.profile.reading import read_profile

        return Overview(document, Glance([read_profile(document)]), lists_unknown_fields=False)

    def make_folder_overview(
        self, folder: str, files: Sequence[str], load: LoadDocument
    ) -> FolderOverview | None:
        from tfpbtool.kinds.profile.reading import read_profile

        if len(files) == 1:
            return None
        documents = (
            load(Source(file), [file_type.name for file_type in self.types]) for file in files
        )
        return FolderOverview(Glance(map(read_profile, documents)), only_for_people=True)

    def is_cache(self, name: str) -> bool:
        """xprof answers from these, even when the profile beside them has changed."""
        return name.endswith(".SSTABLE") or ".op_stats" in name
