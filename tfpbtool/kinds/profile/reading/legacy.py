"""The legacy Trace, and a bare Device or Resource, as the model."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from google.protobuf.message import Message

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.errors import Refused, warn
from tfpbtool.kinds.profile.intervals import Mask
from tfpbtool.kinds.profile.resources import Events, HostCapture, Label, Resource, StatTable
from tfpbtool.schema.generated.trace_events_pb2 import Device, Trace, TraceEvent
from tfpbtool.schema.generated.trace_events_pb2 import Resource as ResourceMessage
from tfpbtool.schema.reflect import as_type

_INT64_MAX = 2**63 - 1


@dataclass(eq=False)
class LegacyResource(Resource):
    """A Resource message of a legacy Trace, with its events.

    `owner` is the Device whose map holds the Resource `message`, if there is one.
    """

    message: ResourceMessage | None
    owner: Device | None = None
    stored: list[TraceEvent] = field(default_factory=list, repr=False)

    def read_events(self) -> Events:
        kinds: dict[str, int] = {}
        origin = min((event.timestamp_ps for event in self.stored), default=0)
        rows = [
            (
                kinds.setdefault(event.name, len(kinds)),
                min(event.timestamp_ps - origin, _INT64_MAX),
                min(event.duration_ps, _INT64_MAX),
            )
            for event in self.stored
        ]
        names, starts, durations = np.array(rows, np.int64).reshape(-1, 3).T
        return Events(names, starts, durations, dict(enumerate(map(Label, kinds))), origin, {})

    def read_stat_table(self, positions: Ints) -> StatTable:
        return StatTable.of([sorted(self.stored[n].args.items()) for n in positions.tolist()])

    def rename(self, name: str) -> None:
        self._get_declared().name = name

    def renumber(self, resource_id: int) -> None:
        self._get_declared().resource_id = resource_id
        if self.owner is not None and resource_id != self.resource_id:
            self.owner.resources[resource_id].CopyFrom(self._get_declared())
            del self.owner.resources[self.resource_id]
            self.message = self.owner.resources[resource_id]
        for event in self.stored:
            event.resource_id = resource_id

    def remove(self) -> None:
        if self.device is None:
            raise Refused("a bare Resource cannot be removed from itself")
        if self.owner is not None and self.resource_id in self.owner.resources:
            del self.owner.resources[self.resource_id]
        self.stored = []

    def keep_events(self, kept: Mask) -> None:
        self.stored = list(compress(self.stored, kept.tolist()))

    def _get_declared(self) -> ResourceMessage:
        if self.message is None:
            raise Refused(f"resource {self.resource_id} has events, but no entry to change")
        return self.message


@dataclass
class Legacy(HostCapture):
    """A legacy Trace, or a bare Device or Resource, as a profile."""

    trace: Trace = field(default_factory=Trace)
    _events: list[TraceEvent] = field(default_factory=list)

    @classmethod
    def of(cls, message: Message, file: str) -> "Legacy":
        if isinstance(message, ResourceMessage):
            return cls(
                file,
                [
                    LegacyResource(
                        file, None, None, message.resource_id, message.name, None, message
                    )
                ],
            )
        if isinstance(message, Device):
            return cls(file, list(_list_entries(message, message.device_id, file)))
        trace = as_type(message, Trace)
        devices = trace.devices
        events = list(trace.trace_events)
        entries = {
            (device_id, entry.resource_id): entry
            for device_id in devices
            for entry in _list_entries(devices[device_id], device_id, file)
        }
        for event in events:
            key = event.device_id, event.resource_id
            if key not in entries:
                warn(f"{file}: some events have a device or resource id that dangles")
                device = devices[key[0]].name if key[0] in devices else ""
                entries[key] = LegacyResource(file, key[0], device, key[1], "", 0, None)
            entries[key].stored.append(event)
        for entry in entries.values():
            entry.count = len(entry.stored)
        return cls(file, list(entries.values()), None, (), trace, events)

    def remove_devices(self, device_ids: set[int | None]) -> None:
        super().remove_devices(device_ids)
        for key in set(self.trace.devices).intersection(device_ids):
            del self.trace.devices[key]

    def settle(self, drop_unused_metadata: bool = False) -> None:
        kept = {
            id(e)
            for entry in self.resources
            if isinstance(entry, LegacyResource)
            for e in entry.stored
        }
        if len(kept) < len(self._events):
            survivors = type(self.trace)(trace_events=[e for e in self._events if id(e) in kept])
            self.trace.ClearField("trace_events")
            self.trace.MergeFrom(survivors)


def _list_entries(device: Device, device_id: int, file: str) -> Iterator[LegacyResource]:
    for key in sorted(device.resources):
        resource = device.resources[key]
        yield LegacyResource(
            file, device_id, device.name, key, resource.name, None, resource, device
        )
