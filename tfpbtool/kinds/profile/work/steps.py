"""A host's steps, found from what a training loop does once in each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.kinds.profile.work import vocabulary as words
from tfpbtool.kinds.profile.work.devices import Device
from tfpbtool.kinds.profile.work.tracks import Spans, Track

_MIN_REPEATS = 3
_CROWD = 5  # runs of any program, for each of the main one


class StepCandidate(NamedTuple):
    """Something that a loop does once a step: a marker, a run of a program, or a call.

    `number` is a marker's own, and `track` holds the event, if there is a single one.
    """

    start: int
    end: int
    name: str
    number: int | None = None
    track: Track | None = None


def _make_candidates(track: Track, positions: Ints) -> Iterator[StepCandidate]:
    columns = (column[positions].tolist() for column in (track.starts, track.ends, track.codes))
    for start, end, code in zip(*columns, strict=True):
        if end > start:
            yield StepCandidate(start, end, track.labels[code].name, None, track)


def _sort_by_start(rounds: Sequence[StepCandidate]) -> list[StepCandidate]:
    return sorted(rounds, key=lambda each: (each.start, -each.end))


def _find_last_number(text: str) -> int | None:
    found = re.search(r"(\d{1,18})\D*$", text)
    return int(found[1]) if found else None


def find_device_steps(device: Device) -> list[StepCandidate]:
    """The events of an accelerator's line `Steps`."""
    lines = [track for track in device.tracks if track.resource.recorded_name == "Steps"]
    found = [
        each for track in lines for each in _make_candidates(track, np.arange(len(track.codes)))
    ]
    return _sort_by_start([each._replace(number=_find_last_number(each.name)) for each in found])


def find_markers(threads: Sequence[Track]) -> list[StepCandidate]:
    """The host's step markers. Of several names, such as train and test, the main one's."""
    for stat in ("step_num", "step_name"):
        groups = defaultdict(list)
        for track in threads:
            positions = track.find_with_codes(track.read_usual(stat))
            positions = positions[track.ends[positions] > track.starts[positions]]
            texts = track.resource.read_stat(stat, positions)
            for each, text in zip(_make_candidates(track, positions), texts, strict=True):
                if text:
                    name = re.sub(r"[ _]?\d+$", "", each.name) or "step"
                    groups[name].append(each._replace(name=name, number=_find_last_number(text)))
        if groups:
            return max(map(_keep_once_each, groups.values()), key=_weigh_markers)
    return []


def _keep_once_each(rounds: list[StepCandidate]) -> list[StepCandidate]:
    """One step can be marked on several threads at once."""
    kept: list[StepCandidate] = []
    for each in _sort_by_start(rounds):
        if kept and each.number == kept[-1].number and each.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(each.end, kept[-1].end))
        else:
            kept.append(each)
    return kept


def _weigh_markers(rounds: list[StepCandidate]) -> float:
    """Mostly their time. Their number lets steps win over the epochs around them."""
    return float(_sum_time(rounds) * len(rounds) ** 0.5)


def _sum_time(rounds: Sequence[StepCandidate]) -> int:
    return sum(each.end - each.start for each in rounds)


def find_program_runs(
    threads: Sequence[Track], devices: Sequence[Device], compiling: Spans
) -> list[StepCandidate]:
    """The runs of the XLA program that takes most of the time, if one does."""
    if not devices:
        return []
    busiest = max(devices, key=lambda device: device.busy.length)
    if busiest.platform == "TPU":
        return _find_main(list(_find_tpu_runs(busiest)))
    if busiest.platform == "CPU":
        return _find_main(list(_find_cpu_runs(busiest)))
    runs = _find_main(list(_find_gpu_launches(threads, compiling)))
    return runs[:: _count_replicas(runs, threads, devices)] if runs else []


def _find_tpu_runs(device: Device) -> Iterator[StepCandidate]:
    for track in device.tracks:
        if track.resource.recorded_name == "XLA Modules":
            for each in _make_candidates(track, np.arange(len(track.codes))):
                yield each._replace(name=re.sub(r"\(\d+\)$", "", each.name))


def _find_cpu_runs(device: Device) -> Iterator[StepCandidate]:
    """Find the runs of XLA programs on the CPU.

    Only their ops are recorded, each with the id of its run.
    """
    runs: dict[tuple[str, str], tuple[int, int]] = {}
    for work in device.work:
        track = work.track
        positions = track.find_with_codes(work.natures.keys() & track.read_usual("run_id").keys())
        keys = zip(
            *(track.resource.read_stat(s, positions) for s in ("hlo_module", "run_id")), strict=True
        )
        times = zip(track.starts[positions].tolist(), track.ends[positions].tolist(), strict=True)
        for key, (start, end) in zip(keys, times, strict=True):
            first, last = runs.get(key, (start, end))
            runs[key] = min(first, start), max(last, end)
    return (StepCandidate(start, end, module) for (module, _), (start, end) in runs.items())


def _find_gpu_launches(threads: Sequence[Track], compiling: Spans) -> Iterator[StepCandidate]:
    """Find the launches of XLA programs on a GPU.

    Without the trial runs with which the compiler tunes its kernels.
    """
    for track in threads:
        positions = track.find_named(words.GPU_PROGRAM)
        is_trial = compiling.measure_overlaps(track.starts[positions], track.ends[positions]) > 0
        for each in _make_candidates(track, positions[~is_trial]):
            yield each._replace(name=words.GPU_PROGRAM.sub("", each.name))


def _count_replicas(
    runs: list[StepCandidate], threads: Sequence[Track], devices: Sequence[Device]
) -> int:
    """How many launches one run has: one for each GPU, though not all may have been recorded."""
    module = runs[0].name
    call = re.compile(rf"^PjitFunction\({re.escape(module.partition('_')[2])}\)$")
    calls = sum(len(track.find_outermost(track.find_named(call))) for track in threads)
    if calls and len(runs) % calls == 0:
        return len(runs) // calls
    return sum(_has_run(device, module) for device in devices) or 1


def _has_run(device: Device, module: str) -> bool:
    return any(module in work.track.read_usual("hlo_module").values() for work in device.work)


def find_function_calls(threads: Sequence[Track]) -> list[StepCandidate]:
    """The calls of the main tf.function."""
    found: list[StepCandidate] = []
    for track in threads:
        calls = track.find_with_codes(track.read_usual("tf_function_call"))
        found += _make_candidates(track, track.find_outermost(calls))
    return _find_main(found)


def _find_main(runs: list[StepCandidate]) -> list[StepCandidate]:
    """Programs that ran equally often are one loop. The main loop takes over half of the time."""
    programs = defaultdict(list)
    for each in runs:
        programs[each.name].append(each)
    repeated = [own for own in programs.values() if len(own) >= _MIN_REPEATS]
    candidates = repeated or list(programs.values())
    loops: Counter[int] = Counter()
    for own in candidates:
        loops[len(own)] += _sum_time(own)
    if not loops or (not repeated and len(candidates) > 1):
        return []
    count, time = loops.most_common(1)[0]
    main = max((own for own in candidates if len(own) == count), key=_sum_time)
    # Outside jit each op is a program, and none of those is a step.
    is_crowded = sum(map(len, candidates)) > _CROWD * count
    is_main = _sum_time(main) > 0.8 * loops.total() if is_crowded else 2 * time > loops.total()
    if not is_main or words.ONE_OP.search(main[0].name):
        return []
    return _sort_by_start(main)


def find_batch_calls(threads: Sequence[Track], busy: Spans) -> list[StepCandidate]:
    """The calls for a batch, without further replicas' and one that found the data's end."""
    calls: list[StepCandidate] = []
    for track in threads:
        name = track.resource.recorded_name
        if words.INPUT_CONSUMER_THREAD.search(name) or not words.INPUT_THREAD.search(name):
            calls += _make_candidates(track, track.find_named(words.NEXT_BATCH))
    calls = _sort_by_start(calls)
    if not (calls and busy):
        return calls
    done = busy.measure_before(np.array([each.start for each in calls]))
    is_first = np.append(True, np.diff(done) > 0) & (done < busy.length)
    return [each for each, kept in zip(calls, is_first.tolist(), strict=True) if kept]


@dataclass
class Steps:
    """Step n lasts from `bounds[n]` to `bounds[n + 1]`. `source` says how they were found.

    `is_whole_loop` says that they were seen in the host's loop, and so hold all of it. `thread` or
    `device` is where they were marked, if they were.
    """

    bounds: Ints
    numbers: list[int]
    source: str
    is_whole_loop: bool = False
    thread: Track | None = None
    device: Device | None = None

    @property
    def count(self) -> int:
        return len(self.numbers)

    @property
    def durations(self) -> Ints:
        return np.diff(self.bounds)

    @property
    def span(self) -> Spans:
        return Spans.between(self.bounds[0], self.bounds[-1])

    @property
    def mean(self) -> int:
        return self.span.length // self.count

    @property
    def median(self) -> int:
        return int(np.median(self.durations))

    @property
    def longest(self) -> int:
        return int(self.durations.max())

    @property
    def slowest(self) -> int:
        return self.numbers[int(self.durations.argmax())]


def find_steps(threads: Sequence[Track], devices: list[Device], compiling: Spans) -> Steps | None:
    """From the best evidence that there is, or None."""
    if on_devices := [steps for device in devices if (steps := _read_device_steps(device))]:
        return max(on_devices, key=lambda steps: steps.mean)
    if marked := find_markers(threads):
        ends = _ends_of_marked(marked, threads, devices, compiling)
        source = f"the markers `{marked[0].name}`"
        bounds, thread = _find_bounds(marked, ends), marked[0].track
        return Steps(bounds, _list_numbers(marked), source, is_whole_loop=True, thread=thread)
    if runs := find_program_runs(threads, devices, compiling):
        launched = _find_launched_until(runs, threads, devices)
        bounds = _add_lead(runs, _ends(runs) if launched is None else launched)
        return Steps(bounds, _list_numbers(runs), f"the runs of `{runs[0].name}`")
    busy = Spans.union(device.busy for device in devices)
    calls, source = find_batch_calls(threads, busy), "the calls for a batch"
    if not calls:
        calls = find_function_calls(threads)
        if not calls:
            return None
        source = f"the calls of `{calls[0].name}`"
    launched = _find_launched_until(calls, threads, devices)
    bounds = _add_lead(calls, _find_followed_until(calls, busy) if launched is None else launched)
    return Steps(bounds, _list_numbers(calls), source, is_whole_loop=True)


def _read_device_steps(device: Device) -> Steps | None:
    marked = find_device_steps(device)
    if not marked:
        return None
    bounds = _add_lead(marked, _ends(marked))
    return Steps(bounds, _list_numbers(marked), f"the line `Steps` of {device.name}", device=device)


def _starts(found: Sequence[StepCandidate]) -> Ints:
    return np.array([each.start for each in found], np.int64)


def _ends(found: Sequence[StepCandidate]) -> Ints:
    return np.array([each.end for each in found], np.int64)


def _list_numbers(found: Sequence[StepCandidate]) -> list[int]:
    return [n if each.number is None else each.number for n, each in enumerate(found)]


def _find_bounds(found: Sequence[StepCandidate], ends: Ints) -> Ints:
    """No step begins before the one before it has ended."""
    starts = _starts(found)
    return np.maximum.accumulate(
        np.maximum(np.append(starts, starts[0]), np.append(starts[0], ends))
    )


def _add_lead(found: Sequence[StepCandidate], ends: Ints) -> Ints:
    """Bounds for rounds that are only a part of their steps.

    There is one gap fewer than there are rounds. Unless the usual gap is added before the first,
    a short capture seems faster than a long one.
    """
    bounds = _find_bounds(found, ends)
    if len(found) > 1:
        gaps = np.maximum(bounds[1:-1] - ends[:-1], 0)
        bounds[:-1] -= np.append(int(np.median(gaps)), gaps)
    return bounds


def _find_followed_until(found: list[StepCandidate], busy: Spans) -> Ints:
    """When the work after each round ends. The last round gets as long as the longest had."""
    starts = _starts(found)
    longest = np.diff(starts).max() if len(found) > 1 else busy.hull.length
    limits = np.append(starts[1:], starts[-1] + longest)
    last_ends = np.append(starts[0], busy.ends)[np.searchsorted(busy.starts, limits)]
    return np.maximum(_ends(found), np.minimum(last_ends, limits))


def _ends_of_marked(
    marked: list[StepCandidate], threads: Sequence[Track], devices: list[Device], compiling: Spans
) -> Ints:
    """A marker covers only the dispatch, which can run far ahead of the device."""
    if (launched := _find_launched_until(marked, threads, devices)) is not None:
        return launched
    ends = _ends(marked)
    runs = find_program_runs(threads, devices, compiling)
    per_step, spare = divmod(len(runs), len(marked))
    if per_step and not spare:
        return np.maximum(ends, _ends(runs[per_step - 1 :: per_step]))
    # Nothing links work to its step, so the last step gets all that is still to come.
    if runs:
        outstanding = [runs[-1].end]
    else:
        outstanding = [d.busy.ends[-1] for d in devices if d.platform != "CPU" and d.busy]
    ends[-1] = max([ends[-1], *outstanding])
    return ends


def _find_launched_until(
    found: Sequence[StepCandidate], threads: Sequence[Track], devices: list[Device]
) -> Ints | None:
    """When each round and the kernels that it launched had ended, if the profile links them."""
    kernels = [work.track for device in devices if device.platform == "GPU" for work in device.work]
    launches: dict[str, int] = {}
    for track in threads if kernels else ():
        positions = track.find_with_codes(track.read_usual("correlation_id"))
        ids = track.resource.read_stat("correlation_id", positions)
        launches.update(zip(ids, track.starts[positions].tolist(), strict=True))
    launches.pop("", None)
    if not launches:
        return None
    starts, ends = _starts(found), _ends(found)
    # What is launched long after the last round, such as an evaluation, is no part of it.
    latest = ends[-1]
    if len(found) > 1:
        latest += np.median(np.maximum(starts[1:] - ends[:-1], 0))
    for track in kernels:
        ids = track.resource.read_stat("correlation_id", np.arange(len(track.codes)))
        # A kernel whose launch was not recorded goes by its own start.
        times = np.array(list(map(launches.get, ids, track.starts.tolist())), np.int64)
        is_inside = (times >= starts[0]) & (times <= latest)
        owners = np.searchsorted(starts, times[is_inside], "right") - 1
        np.maximum.at(ends, owners, track.ends[is_inside])
    return ends
