"""Which events are work, and when each device was at it."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.kinds.profile.work import vocabulary as words
from tfpbtool.kinds.profile.work.tracks import Spans, Track


class WorkType(Enum):
    """What kind of work an event is."""

    COMPUTE = auto()
    COLLECTIVE = auto()
    HOST_COPY = auto()  # between the host and the device
    DEVICE_COPY = auto()
    INPUT = auto()  # an op of tf.data, which feeds the model and is no part of it


@dataclass
class Work:
    """The events of a track that are work: those whose codes are in `natures`."""

    track: Track
    natures: dict[int, WorkType]
    can_nest: bool = False  # a loop's event then holds those of its body
    excess: Ints | None = None  # for each of the track's events, the time that is not its own

    def measure_times(self, positions: Ints) -> Ints:
        """The time of these events, with no piece of work counted twice."""
        if self.can_nest:
            return self.track.self_times(positions) + self.track.measure_aggregate_times(positions)
        durations = self.track.measure_durations(positions)
        return durations if self.excess is None else durations - self.excess[positions]

    def find_spans(self, nature: WorkType) -> Spans:
        """When it did such work. A loop does not compute while its body copies or exchanges."""
        spans = self.track.find_spans(self.find_positions(nature))
        if self.can_nest and nature is WorkType.COMPUTE:
            for other in (WorkType.COLLECTIVE, WorkType.HOST_COPY, WorkType.DEVICE_COPY):
                spans -= self.find_spans(other)
        return spans

    def find_positions(self, nature: WorkType | None = None) -> Ints:
        codes = (code for code, own in self.natures.items() if nature in (None, own))
        return self.track.find_with_codes(codes)


@dataclass(eq=False)
class Device:
    """Something that ran the model's ops.

    `platform` is GPU, TPU or CPU. `tracks` are all its lines, derived ones too.
    """

    name: str
    platform: str
    tracks: list[Track]
    work: list[Work]

    @cached_property
    def doing(self) -> dict[WorkType, Spans]:
        return {
            nature: Spans.union(work.find_spans(nature) for work in self.work)
            for nature in WorkType
            if nature is not WorkType.INPUT
        }

    @cached_property
    def busy(self) -> Spans:
        return Spans.union(self.doing.values())

    def keep_work(self, nature: WorkType, pattern: re.Pattern[str] | None = None) -> "Device":
        """With only the work of one kind, in whose names the pattern is found."""
        work = []
        for each in self.work:
            codes = each.track.find_codes_named(pattern) if pattern else each.natures
            natures = {code: nature for code in codes if each.natures.get(code) is nature}
            if natures:
                work.append(replace(each, natures=natures))
        return replace(self, work=work)


def find_accelerators(tracks: Sequence[Track]) -> list[Device]:
    """The GPUs and TPUs that did any work."""
    devices: dict[int | None, Device] = {}
    for track in tracks:
        resource = track.resource
        if platform := resource.accelerator:
            fresh = Device(resource.device or "", platform, [], [])
            device = devices.setdefault(resource.device_id, fresh)
            device.tracks.append(track)
            if not resource.is_derived:
                device.work.append(Work(track, _classify_codes(track), can_nest=platform == "TPU"))
    return [device for device in devices.values() if device.work]


def _classify_codes(track: Track) -> dict[int, WorkType]:
    """A TPU's op also has a category, which tells what a fusion is."""
    pairs = zip(track.labels, track.first_stats, strict=True)
    natures = (classify_op(label.name, stats.get("hlo_category", "")) for label, stats in pairs)
    return dict(enumerate(natures))


def classify_op(*names: str) -> WorkType:
    for pattern, nature in (
        (words.COLLECTIVE, WorkType.COLLECTIVE),
        (words.HOST_COPY, WorkType.HOST_COPY),
        (words.DEVICE_COPY, WorkType.DEVICE_COPY),
    ):
        if any(map(pattern.search, names)):
            return nature
    return WorkType.COMPUTE


def as_device(threads: Sequence[Track]) -> Device | None:
    """None if the threads ran no ops."""
    work = _find_xla_work(threads)
    # Some of JAX's own events are spelled like TensorFlow's ops.
    if any(len(track.find_named(words.JAX_CALL)) for track in threads):
        work += [each for each in _find_graph_work(threads, True) if _is_input(each.track)]
    else:
        work += _find_graph_work(threads, has_xla_ops=bool(work))
        work += _find_eager_work(threads, work)
    if not work:
        return None
    return Device(work[0].track.resource.device or "", "CPU", list(threads), work)


def _is_input(track: Track) -> bool:
    return bool(words.INPUT_THREAD.search(track.resource.recorded_name))


def _find_xla_work(threads: Sequence[Track]) -> list[Work]:
    """Find XLA's ops on the host's threads.

    Without the launches of kernels, and the loops and calls that hold other ops.
    """
    work = []
    for track in threads:
        natures = {
            code: classify_op(track.labels[code].name)
            for code in track.read_usual("hlo_op")
            if code not in track.read_usual("correlation_id")
            and not words.HLO_WRAPPER.search(track.labels[code].name)
        }
        if natures:
            work.append(Work(track, natures))
    ends: dict[str, int] = {}
    for track in threads if work else ():
        positions = track.find_named(words.HLO_END)
        ids = track.resource.read_stat("_c", positions)
        ends.update(zip(ids, track.starts[positions].tolist(), strict=True))
    ends.pop("", None)
    recorded = Spans.union(each.track.find_spans(each.find_positions()) for each in work)
    return [_extend_until_finished(each, ends, recorded) for each in work]


def _extend_until_finished(work: Work, ends: dict[str, int], recorded: Spans) -> Work:
    """An op that XLA hands to a thread pool lasts until the event that marks its end.

    That mark can come late, so of the added time, the op gets only what no other op has.
    """
    track, positions = copy(work.track), work.find_positions()
    pairs = zip(
        track.resource.read_stat("_p", positions), track.ends[positions].tolist(), strict=True
    )
    track.ends = track.ends.copy()
    track.ends[positions] = [max(end, ends.get(key, end)) for key, end in pairs]
    return Work(track, work.natures, excess=recorded.measure_overlaps(work.track.ends, track.ends))


def _find_graph_work(threads: Sequence[Track], has_xla_ops: bool) -> list[Work]:
    wrappers = [words.TF_WRAPPER, words.TF_XLA_LAUNCH] if has_xla_ops else [words.TF_WRAPPER]
    work = []
    for track in threads:
        names = {code: track.labels[code].name for code in track.find_codes_named(words.TF_OP)}
        # A legacy trace names an op by its type alone, and has the rest in a stat.
        names |= track.read_usual("long name")
        natures = {
            code: _classify_tf_op(track, name)
            for code, name in names.items()
            if words.TF_OP.search(name) and not any(each.search(name) for each in wrappers)
        }
        if natures:
            work.append(Work(track, natures, can_nest=True))
    return work


def _classify_tf_op(track: Track, name: str) -> WorkType:
    if _is_input(track) or words.TF_INPUT_OP.search(name):
        return WorkType.INPUT
    return classify_op(name)


def _find_eager_work(threads: Sequence[Track], others: list[Work]) -> list[Work]:
    """An eager op has no event but its dispatch. That is too rough, unless such ops are the job."""
    recorded = {each.track.labels[code].name for each in others for code in each.natures}
    work = []
    for track in threads:
        natures = {
            code: WorkType.COMPUTE
            for code in track.find_codes_named(words.EAGER_OP)
            if _classify_tf_op(track, track.labels[code].name) is not WorkType.INPUT
            and words.EAGER_OP.sub(r"\1:\1", track.labels[code].name) not in recorded
        }
        if natures:
            work.append(Work(track, natures, can_nest=True))
    return work if work and _compute_time(work) > _compute_time(others) else []


def _compute_time(work: list[Work]) -> int:
    return sum(
        int(each.track.measure_durations(each.find_positions(WorkType.COMPUTE)).sum())
        for each in work
    )
