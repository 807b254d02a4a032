"""One host's part of a capture: its threads, devices and steps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.kinds.profile.resources import (
    MEMORY_EVENTS,
    HostCapture,
    Resource,
    choose_host_name,
    group_by_host,
)
from tfpbtool.kinds.profile.work import devices
from tfpbtool.kinds.profile.work import vocabulary as words
from tfpbtool.kinds.profile.work.devices import Device, as_device
from tfpbtool.kinds.profile.work.loops import find_device_markers
from tfpbtool.kinds.profile.work.pace import StepClasses, classify_steps
from tfpbtool.kinds.profile.work.steps import StepFinder, Steps
from tfpbtool.kinds.profile.work.tracks import Spans, Track, make_tracks

HOST = "/host:CPU"

_STATS = ("allocator_name", "index_on_host", "bytes_allocated", "bytes_reserved")


def find_memory_peaks(threads: Sequence[Track]) -> dict[str, int]:
    """By device name. The stat `peak_bytes_in_use` would reach back before the capture."""
    by_allocator: dict[tuple[str, str], int] = {}
    for track in threads:
        codes = (code for code, (name, _) in enumerate(track.labels) if name in MEMORY_EVENTS)
        positions = track.find_with_codes(codes)
        columns = (track.resource.read_stat(name, positions) for name in _STATS)
        for allocator, index, *sizes in zip(*columns, strict=True):
            held = sum(int(size) for size in sizes if size.isdecimal())
            by_allocator[allocator, index] = max(held, by_allocator.get((allocator, index), 0))
    found: dict[str, int] = {}
    for (allocator, index), held in by_allocator.items():
        device = _name_device(allocator, index)
        found[device] = max(held, found.get(device, 0))
    return found


def _name_device(allocator: str, index: str) -> str:
    if gpu := words.GPU_ALLOCATOR.search(allocator):
        return f"/device:GPU:{gpu[1]}"
    return f"/device:TPU:{index}" if index and not allocator else HOST


class Host:
    """One host's part of a capture: its threads, devices and steps."""

    def __init__(self, name: str, profile: HostCapture, resources: Sequence[Resource]) -> None:
        self.name, self.file, self.complaints = name, profile.file, profile.complaints
        self.has_lost_events = any(map(words.LOST_EVENTS.search, self.complaints))
        self.tracks = make_tracks(resources)
        self.threads = [t for t in self.tracks if "/host:" in (t.resource.device or "")]
        self.accelerators = devices.find_accelerators(self.tracks)

    @cached_property
    def cpu(self) -> Device | None:
        return as_device(self.threads)

    @cached_property
    def devices(self) -> list[Device]:
        """Those that ran the model. Beside an accelerator, the host's ops only launch kernels."""
        if self.accelerators or self.lacks_its_accelerator:
            return self.accelerators
        return [self.cpu] if self.cpu and self.cpu.busy else []

    @cached_property
    def peaks(self) -> dict[str, int]:
        return find_memory_peaks(self.threads)

    @cached_property
    def lacks_its_accelerator(self) -> bool:
        """Whether the host drove a GPU or TPU of which no work was recorded."""
        if self.accelerators:
            return False
        return any(device != HOST for device in self.peaks) or any(
            track.read_usual("correlation_id") or len(track.find_named(words.GPU_PROGRAM))
            for track in self.threads
        )

    @cached_property
    def compiling(self) -> Spans:
        """The time spent compiling, with the whole of each call that compiles or is traced anew."""
        parts = [track.find_spans(track.find_named(words.COMPILING)) for track in self.threads]
        compilers = Spans.union(parts)
        for track in self.threads:
            calls = track.find_named(words.JAX_CALL)
            holds_one = compilers.measure_overlaps(track.starts[calls], track.ends[calls]) > 0
            parts.append(track.find_spans(calls[holds_one]))
            parts.append(track.find_spans(find_traced_calls(track)))
        return Spans.union(parts)

    @cached_property
    def step_finder(self) -> StepFinder:
        return StepFinder(self.threads, self.devices, self.compiling)

    @cached_property
    def steps(self) -> Steps | None:
        return self.step_finder.find_steps()

    @cached_property
    def step_classes(self) -> StepClasses | None:
        busy = self.main_device.busy if self.main_device else Spans.between(0, 0)
        return classify_steps(self.steps, self.compiling, busy) if self.steps else None

    @cached_property
    def main_device(self) -> Device | None:
        if self.steps and self.steps.device:
            return self.steps.device
        return max(self.devices, key=lambda device: device.busy.length, default=None)

    @cached_property
    def main_thread(self) -> Track | None:
        """The one that runs the training loop."""
        if self.steps and self.steps.thread:
            return self.steps.thread
        patterns = (words.DISPATCH, words.PYTHON_FRAME)
        return max(
            self.threads,
            key=lambda track: [
                *(len(track.find_named(p)) for p in patterns),
                track.find_spans().length,
            ],
            default=None,
        )

    def find_window(self, device: Device | None) -> Spans:
        """The time to judge a device by: the steps, or else its first work to its last.

        The file's own span would mostly be the profiler starting and stopping.
        """
        if self.steps and self.steps.is_whole_loop:
            return self.steps.span
        if device is None:
            return Spans.union(track.find_spans() for track in self.tracks).hull
        if self.steps and (marked := find_device_markers(device)):
            whole = Spans.between(marked[0].start, max(each.end for each in marked))
            return whole - self.steps.validation
        return device.busy.hull - self.steps.validation if self.steps else device.busy.hull


def find_traced_calls(track: Track) -> Ints:
    """The calls of a tf.function in which it was traced."""
    calls = track.find_with_codes(track.read_usual("tf_function_call"))
    states = track.resource.read_stat("tf_function_call", calls)
    return calls[np.flatnonzero([state.startswith("traced") for state in states])]


def split_hosts(profiles: Sequence[HostCapture]) -> Iterator[Host]:
    """Where several files record one name, each host goes by the name of its file."""
    found = [(profile, *host) for profile in profiles for host in group_by_host(profile).items()]
    counts = Counter(name for _, name, _ in found)
    for profile, name, resources in found:
        yield Host(
            name if counts[name] == 1 else choose_host_name(profile.file, ()), profile, resources
        )


def measure_busy_shares(profiles: Sequence[HostCapture]) -> dict[Resource, float]:
    """How much of its device's window each resource is busy. Threads have the main device's."""
    shares = {}
    for host in split_hosts(profiles):
        windows = {track: host.find_window(d) for d in host.accelerators for track in d.tracks}
        main = host.find_window(host.main_device)
        for track in host.tracks:
            window = windows.get(track, main)
            if window and not track.aggregates:
                shares[track.resource] = (track.find_spans() & window).length / window.length
    return shares
