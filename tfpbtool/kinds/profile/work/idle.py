"""Where a window went: the device's work, and what the host did while the device was idle."""

import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Literal, NamedTuple

import numpy as np

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.kinds.profile.work import vocabulary as words
from tfpbtool.kinds.profile.work.devices import Device, WorkType
from tfpbtool.kinds.profile.work.host import Host
from tfpbtool.kinds.profile.work.tracks import Spans, Track, find_spans_named

# The files through which a program enters a library. What runs beneath them is found by nesting.
_JAX = (
    "api|api_util|array|array_methods|array_constructors|array_creation|basearray|core|dispatch"
    "|dtypes|lax|lax_numpy|linear_util|mesh|pjit|profiler|pxla|reductions|sharding_impls"
    "|source_info_util|stages|traceback_util|tree|tree_util|ufunc_api|ufuncs|xla_bridge"
)
_TENSORFLOW = (
    r"\w+_ops(_impl)?|backprop|constant_op|context|deprecation|distribute_lib|execute|input_lib"
    "|nest|ops|override_binary_operator|polymorphic_function|profiler_v2|tensor|tensor_shape"
    "|traceback_utils|variables|callback_list|epoch_iterator|progbar|progbar_logger|tensorboard"
)
_NUMPY = r"_\w+|arrayprint|fromnumeric|function_base|linalg|multiarray|npyio|numeric|shape_base"
_FRAMEWORK_FILE = re.compile(rf"({_JAX}|{_TENSORFLOW})\.py")
_LIBRARY_FILE = re.compile(rf"({_JAX}|{_TENSORFLOW}|{_NUMPY})\.py|<.*>")
# Those of the files above whose names people give to their own files too.
_COMMON_FILE = re.compile(
    r"(api|array|context|core|dispatch|execute|mesh|ops|stages|tensor|tree|variables)\.py"
)
# A library's functions that can take long, and yet call nothing that is recorded: private ones, and
# JAX's `block_until_ready` and `try_to_block`, which wait in C++.
_LIBRARY_FUNCTION = re.compile(r"[_<].*|.*block.*")

Bound = Literal["compute", "input", "host", "transfer", "compile", "unknown"]


class TimeUse(Enum):
    """What a moment goes to. Each has its `bound`, a headline for a verdict, and a short label."""

    COMPUTE = "compute", "Bound by compute", "computing"
    COLLECTIVE = "compute", "Bound by collectives", "exchanging"
    DEVICE_COPY = "transfer", "Bound by copies", "copying within the device"
    TRANSFER = "transfer", "Waiting for copies", "copying between host and device"
    INPUT = "input", "Waiting for input", "waiting for tf.data"
    INFEED = "input", "Waiting for input", "waiting for the infeed"
    COMPILE = "compile", "Waiting for the compiler", "compiling"
    PYTHON = "host", "Bound by Python", "ops that call Python"
    FILES = "host", "Bound by files", "ops that use files"
    HOST = "host", "Waiting for the host", "host code"
    UNKNOWN = "unknown", "Unknown", "(no event recorded)"

    def __init__(self, bound: Bound, headline: str, label: str) -> None:
        self.bound, self.headline, self.label = bound, headline, label


UNRECORDED = TimeUse.UNKNOWN.label
_WAITS = (TimeUse.COMPILE, TimeUse.INPUT, TimeUse.TRANSFER, TimeUse.UNKNOWN)
# A frame that may be a library's is named only if it holds this share of what is to be explained.
_TELLING_SHARE = 0.2


class PythonFrame(NamedTuple):
    """A Python function, as a profile names it."""

    file: str
    line: str
    function: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def has_library_name(self) -> bool:
        is_standard = self.file.removesuffix(".py") in sys.stdlib_module_names
        is_typed_in = self.file.startswith(("<stdin", "<string", "<ipython"))
        return is_standard or (bool(_LIBRARY_FILE.fullmatch(self.file)) and not is_typed_in)


def frame_of(name: str) -> PythonFrame | None:
    found = words.PYTHON_FRAME.search(name)
    return PythonFrame(*found.groups()) if found else None


def split_frames(track: Track) -> tuple[list[int], list[int]]:
    """The codes of the user's frames, and of those that could be the user's or a library's.

    A file is the user's if one of its frames runs with no library's frame around it. A name such
    as core.py can stand for two files, so there each function is judged alone.
    """
    frames = {n: frame for n, (name, _) in enumerate(track.labels) if (frame := frame_of(name))}
    library = {code for code, frame in frames.items() if frame.has_library_name}
    namesakes = _find_namesakes(track, {code: frames[code] for code in library})
    library -= namesakes
    # A comprehension or lambda is no name to blame. Its time goes to the function around it.
    others = [n for n in frames if n not in library and not frames[n].function.startswith("<")]
    positions = track.find_with_codes(others)
    starts, ends = track.starts[positions], track.ends[positions]
    in_library = (
        track.find_spans(track.find_with_codes(library)).measure_overlaps(starts, starts + 1) > 0
    )
    on_top = set(track.codes[positions[~in_library & (ends > starts)]].tolist())
    files = {frames[code].file for code in on_top}
    own = [code for code in others if frames[code].file in files]
    own += namesakes.difference(own)
    return own, sorted(set(others).difference(own))


def _find_namesakes(track: Track, frames: dict[int, PythonFrame]) -> set[int]:
    """The user's among frames with a library's name: no framework runs around or inside them."""
    common = {code for code, frame in frames.items() if _COMMON_FILE.fullmatch(frame.file)}
    public = {code for code in common if not _LIBRARY_FUNCTION.fullmatch(frames[code].function)}
    if not public:
        return set()
    framework = [
        code
        for code, frame in frames.items()
        if code not in common and _FRAMEWORK_FILE.fullmatch(frame.file)
    ]
    for pattern in (words.RUNTIME, words.STAGING, words.BLOCKING):
        framework += track.find_codes_named(pattern)
    positions = track.find_with_codes(public)
    starts, ends = track.starts[positions], track.ends[positions]
    overlaps = track.find_spans(track.find_with_codes(framework)).measure_overlaps(starts, ends)
    return public.difference(track.codes[positions[overlaps > 0]].tolist())


class Activity(NamedTuple):
    """Something that the host did. `place` is a file and line."""

    name: str
    place: str | None = None

    def __str__(self) -> str:
        return f"{self.name} ({self.place})" if self.place else self.name


def split_time(host: Host, device: Device) -> dict[TimeUse, Spans]:
    """Give each moment to one use: to the device's work, or else to what it waits for."""
    doing = device.doing
    working = {
        TimeUse.COMPUTE: doing[WorkType.COMPUTE],
        TimeUse.COLLECTIVE: doing[WorkType.COLLECTIVE],
        TimeUse.INFEED: device.keep_work(WorkType.HOST_COPY, words.INFEED).busy,
        TimeUse.TRANSFER: doing[WorkType.HOST_COPY],
        TimeUse.DEVICE_COPY: doing[WorkType.DEVICE_COPY],
    }
    claims = [*working.items(), *_find_waits(host).items()]
    if device.platform == "CPU":  # there, an op can compile, call Python or use files
        claims[:0] = [
            (TimeUse.COMPILE, find_spans_named(host.threads, words.COMPILING)),
            (TimeUse.PYTHON, device.keep_work(WorkType.COMPUTE, words.PYTHON_OP).busy),
            (TimeUse.FILES, device.keep_work(WorkType.COMPUTE, words.FILE_OP).busy),
        ]
    nothing = Spans.between(0, 0)
    uses, free = dict.fromkeys(TimeUse, nothing), ~nothing
    for use, spans in claims:
        if spans:
            uses[use] = Spans.union([uses[use], spans & free])
            free -= spans
    uses[TimeUse.HOST if host.main_thread else TimeUse.UNKNOWN] = free
    return uses


def _find_waits(host: Host) -> dict[TimeUse, Spans]:
    return {
        TimeUse.COMPILE: host.compiling,
        TimeUse.INPUT: _find_input_waits(host.threads),
        TimeUse.TRANSFER: find_spans_named(host.threads, words.STAGING),
    }


def _find_input_waits(threads: Sequence[Track]) -> Spans:
    """The waits for a batch, for a fresh iterator, and for the threads of the old one to end."""
    waits = find_spans_named(threads, words.INPUT_WAIT)
    fresh = find_spans_named(threads, words.NEW_ITERATOR).starts
    if not len(fresh):
        return waits
    switching = Spans.of(fresh, find_spans_named(threads, words.NEXT_BATCH).find_next_starts(fresh))
    return Spans.union([waits, switching & find_spans_named(threads, words.RELEASING)])


class TimeBreakdown:
    """What one device's time went to, and what the host's loop did meanwhile."""

    def __init__(self, host: Host, device: Device) -> None:
        self.host, self.device = host, device
        self.uses = split_time(host, device)
        self._within: dict[tuple[TimeUse, Spans], Spans] = {}
        self._activities: dict[Spans, Counter[Activity]] = {}
        if thread := host.main_thread:
            self.own_frames, self._doubtful_frames = split_frames(thread)
            self._outermost = thread.find_outermost(_find_within_steps(host, thread))

    def find_time(self, use: TimeUse, window: Spans) -> Spans:
        """The part of the window that goes to one use."""
        if (use, window) not in self._within:
            self._within[use, window] = self.uses[use] & window
        return self._within[use, window]

    def measure_host_code(self, window: Spans) -> Counter[Activity]:
        """What the host's code did in the window, while the device waited for it."""
        if window not in self._activities:
            time = self.find_time(TimeUse.HOST, window)
            self._activities[window] = self._measure_activities(time)
        return self._activities[window]

    def list_idle(self, window: Spans) -> list[tuple[Activity, int]]:
        """What the host did while the device was idle, the longest first."""
        found = self.measure_host_code(window).copy()
        for use in _WAITS:
            waiting = self.find_time(use, window)
            if use is TimeUse.TRANSFER:
                waiting -= self.device.busy
            found[Activity(use.label)] += waiting.length
        return (+found).most_common()

    def _measure_activities(self, time: Spans) -> Counter[Activity]:
        """Share out `time`: to the user's innermost function, or else to the outermost event."""
        found: Counter[Activity] = Counter()
        thread = self.host.main_thread
        if thread is None:
            return found

        def measure(positions: Ints) -> tuple[dict[str, int], Spans]:
            if not len(positions):
                return {}, time
            positions = positions[time.meets(thread.starts[positions], thread.ends[positions])]
            times = thread.sum_by_name(positions, thread.self_times(positions, time))
            return times, time - thread.find_spans(positions)

        times, time = measure(thread.find_with_codes(self.own_frames))
        _add(found, times)
        times, _ = measure(thread.find_with_codes(self._doubtful_frames))
        least = _TELLING_SHARE * time.length
        telling = [n for n in self._doubtful_frames if times.get(thread.labels[n].name, 0) > least]
        for positions in (thread.find_with_codes(telling), self._outermost):
            times, time = measure(positions)
            _add(found, times)
        found[Activity(UNRECORDED)] = time.length
        return +found


def _find_within_steps(host: Host, thread: Track) -> Ints:
    """The events that are neither a step's marker nor around a whole step."""
    is_kept = np.ones(len(thread.codes), bool)
    for stat in ("step_num", "step_name"):
        marked = thread.find_with_codes(thread.read_usual(stat))
        is_kept[marked] &= np.array(
            [not text for text in thread.resource.read_stat(stat, marked)], bool
        )
    if host.steps:
        bounds = host.steps.bounds
        held = np.searchsorted(bounds, thread.ends) - np.searchsorted(
            bounds, thread.starts, "right"
        )
        is_kept &= held < 2
    return np.flatnonzero(is_kept)


def _add(found: Counter[Activity], times: Mapping[str, int]) -> None:
    for name, time in times.items():
        found[make_activity(name)] += time


def make_activity(event_name: str) -> Activity:
    if frame := frame_of(event_name):
        return Activity(frame.function, frame.place)
    if event_name.startswith("$"):  # a function written in C, after its module
        return Activity(event_name[1:].replace(" ", ".", 1))
    return Activity(event_name)
