"""Where a window went: the device's work, and what the host did while the device was idle."""

import re
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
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
# A library's functions that can take long, and yet call nothing that is recorded.
_LIBRARY_FUNCTION = re.compile(r"[_<].*|.*block.*")

Bound = Literal["compute", "input", "host", "transfer", "compile", "unknown"]

UNRECORDED = "(no event recorded)"
_WAITS: dict[Bound, str] = {
    "compile": "compiling",
    "input": "waiting for tf.data",
    "transfer": "copying between host and device",
    "unknown": UNRECORDED,
}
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


@dataclass
class TimeBreakdown:
    """Where the time of one device's window went.

    `parts` shares out the window. `idle` has the host's activities, the longest first.
    """

    window: Spans
    parts: dict[Bound, Spans]
    idle: list[tuple[Activity, int]]
    host_code: Counter[Activity]  # what `parts["host"]` is made of


def break_down_time(host: Host, device: Device) -> TimeBreakdown:
    window = host.find_window(device)
    busy = device.busy & window
    if device.platform == "CPU":  # there, compiling can happen inside an op
        busy -= find_spans_named(host.threads, words.COMPILING)
    copies = (device.doing[WorkType.HOST_COPY] & window) - device.doing[WorkType.COMPUTE]
    rest = window - busy
    waits: dict[Bound, Spans] = {}
    causes: dict[Bound, Spans] = {
        "compile": host.compiling,
        "input": find_spans_named(host.threads, words.INPUT_WAIT),
        "transfer": find_spans_named(host.threads, words.STAGING),
    }
    for bound, spans in causes.items():
        waits[bound] = rest & spans
        rest -= spans
    thread = host.main_thread
    waits["host" if thread else "unknown"] = rest
    host_code = measure_activities(host, thread, rest) if thread else Counter()
    idle = host_code + Counter({Activity(_WAITS[b]): waits[b].length for b in _WAITS if b in waits})
    waits["transfer"] = Spans.union([waits["transfer"], copies])
    return TimeBreakdown(window, {"compute": busy - copies, **waits}, idle.most_common(), host_code)


def measure_activities(host: Host, thread: Track, time: Spans) -> Counter[Activity]:
    """Shares out `time`: to the user's innermost function, or else to the outermost event."""
    found: Counter[Activity] = Counter()
    own, doubtful = split_frames(thread)
    positions = thread.find_with_codes(own)
    _add(found, thread.sum_by_name(positions, thread.self_times(positions, time)))
    time -= thread.find_spans(positions)

    positions = thread.find_with_codes(doubtful)
    spent = thread.sum_by_name(positions, thread.self_times(positions, time))
    least = _TELLING_SHARE * time.length
    positions = thread.find_with_codes(
        n for n in doubtful if spent.get(thread.labels[n].name, 0) > least
    )
    _add(found, thread.sum_by_name(positions, thread.self_times(positions, time)))
    time -= thread.find_spans(positions)

    positions = thread.find_outermost(_find_within_steps(host, thread))
    _add(found, thread.sum_by_name(positions, thread.self_times(positions, time)))
    found[Activity(UNRECORDED)] = (time - thread.find_spans(positions)).length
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
