"""The loops of a profile, and which of them trains.

A loop shows as something that happens once in each step: a marker, a run of an XLA program, or a
call. A job has other loops beside the one that trains, above all for validation.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.kinds.profile.intervals import Mask
from tfpbtool.kinds.profile.work import vocabulary as words
from tfpbtool.kinds.profile.work.devices import Device
from tfpbtool.kinds.profile.work.tracks import Spans, Track, find_spans_named

# Setting a job up runs many a program once or twice.
_MIN_REPEATS = 3
# Outside jit each op is a program, so a JAX step without it runs dozens of them. Among more than
# this many runs for each of its own, a program is the step only with this share of their time.
_CROWD = 5
_MAIN_PROGRAM_SHARE = 0.8
# A program whose runs are shorter than this share of the main one's is a helper, such as one that
# splits a random key, and cannot be the training step.
_RIVAL_SHARE = 0.1


class StepCandidate(NamedTuple):
    """Something that a loop does once a step: a marker, a run of a program, or a call.

    `number` is a marker's own, and `track` holds the event, if there is a single one.
    """

    start: int
    end: int
    name: str
    number: int | None = None
    track: Track | None = None


Rounds = list[StepCandidate]


class Loop(NamedTuple):
    """The loop that is taken to train. `rivals` names other loops that could as well be that."""

    rounds: Rounds
    rivals: tuple[str, ...] = ()


def _make_candidates(track: Track, positions: Ints) -> Iterator[StepCandidate]:
    columns = (column[positions].tolist() for column in (track.starts, track.ends, track.codes))
    for start, end, code in zip(*columns, strict=True):
        if end > start:
            yield StepCandidate(start, end, track.labels[code].name, None, track)


def _sort_by_start(rounds: Iterable[StepCandidate]) -> Rounds:
    return sorted(rounds, key=lambda each: (each.start, -each.end))


def _find_last_number(text: str) -> int | None:
    found = re.search(r"(\d{1,18})\D*$", text)
    return int(found[1]) if found else None


def list_starts(rounds: Rounds) -> Ints:
    return np.array([each.start for each in rounds], np.int64)


def list_ends(rounds: Rounds) -> Ints:
    return np.array([each.end for each in rounds], np.int64)


def find_spans(rounds: Rounds) -> Spans:
    return Spans.of(list_starts(rounds), list_ends(rounds))


def _sum_time(rounds: Rounds) -> int:
    return sum(each.end - each.start for each in rounds)


def _group_by_name(rounds: Iterable[StepCandidate]) -> list[Rounds]:
    groups = defaultdict(list)
    for each in rounds:
        groups[each.name].append(each)
    return [_sort_by_start(group) for group in groups.values()]


def keep_where(rounds: Rounds, is_kept: Mask) -> Rounds:
    return list(compress(rounds, is_kept.tolist()))


def keep_outside(rounds: Rounds, spans: Spans) -> Rounds:
    """The rounds that lie mostly outside the spans."""
    if not spans:
        return rounds
    starts, ends = list_starts(rounds), list_ends(rounds)
    return keep_where(rounds, 2 * spans.measure_overlaps(starts, ends) <= ends - starts)


def is_training(name: str) -> bool:
    return bool(words.TRAINING.search(name))


def is_validation(name: str) -> bool:
    return bool(words.VALIDATION.search(name)) and not is_training(name)


def _is_part_of(other: Rounds, main: Rounds) -> bool:
    """Whether `other` happens in most steps of `main`."""
    owners = np.searchsorted(list_starts(main), list_starts(other), "right")
    return len(main) > 1 and 2 * len(np.unique(owners)) > len(main) + 1


def _keep_likeliest(groups: list[Rounds]) -> list[Rounds]:
    """The loops whose names say that they train, or else those that do not say otherwise."""
    repeated = [own for own in groups if len(own) >= _MIN_REPEATS]
    return (
        [own for own in repeated if is_training(own[0].name)]
        or [own for own in groups if not is_validation(own[0].name)]
        or groups
    )


def find_named_validation(rounds: Rounds, main: Rounds) -> Rounds:
    """The rounds whose names say that they validate, unless they are a part of the usual step."""
    named = _group_by_name(each for each in rounds if each.name != main[0].name)
    groups = [own for own in named if is_validation(own[0].name) and not _is_part_of(own, main)]
    return [each for own in groups for each in own]


def keep_interrupting(rounds: Rounds, main: Rounds) -> Rounds:
    """The rounds for which the main loop pauses: not those around it, or on a thread beside it."""
    starts, ends, main_starts = list_starts(rounds), list_ends(rounds), list_starts(main)
    is_around = np.searchsorted(main_starts, ends) > np.searchsorted(main_starts, starts)
    is_elsewhere = np.array([each.track is not main[0].track for each in rounds], bool)
    is_beside = is_elsewhere & find_spans(main).meets(starts, ends)
    return keep_where(rounds, ~(is_around | is_beside))


def find_device_markers(device: Device) -> Rounds:
    """The events of an accelerator's line `Steps`."""
    lines = [track for track in device.tracks if track.resource.recorded_name == "Steps"]
    return _sort_by_start(
        _number_marker(each, each.name)
        for track in lines
        for each in _make_candidates(track, np.arange(len(track.codes)))
    )


def find_markers(threads: Sequence[Track]) -> Rounds:
    """The host's step markers, of every name."""
    for stat in ("step_num", "step_name"):
        found = []
        for track in threads:
            positions = track.find_with_codes(track.read_usual(stat))
            positions = positions[track.ends[positions] > track.starts[positions]]
            texts = track.resource.read_stat(stat, positions)
            pairs = zip(_make_candidates(track, positions), texts, strict=True)
            found += [_number_marker(each, text) for each, text in pairs if text]
        if found:
            return found
    return []


def _number_marker(marker: StepCandidate, text: str) -> StepCandidate:
    name = re.sub(r"[ _]?\d+$", "", marker.name) or "step"
    return marker._replace(name=name, number=_find_last_number(text))


def choose_markers(markers: Rounds) -> Loop:
    """The markers of the training step: by their name, or else the ones that last longest."""
    groups = _keep_likeliest([_keep_once_each(own) for own in _group_by_name(markers)])
    inner = [own for own in groups if not any(_is_around(own, other) for other in groups)]
    main = max(inner, key=_sum_time)
    rivals = [
        own[0].name
        for own in inner
        if own is not main and not (_is_part_of(own, main) and _is_part_of(main, own))
    ]
    return Loop(main, tuple(rivals))


def _is_around(outer: Rounds, inner: Rounds) -> bool:
    """Whether most of `outer` hold several of `inner`, as epochs hold steps."""
    starts = list_starts(inner)
    held = np.searchsorted(starts, list_ends(outer)) - np.searchsorted(starts, list_starts(outer))
    return len(inner) > len(outer) and bool(np.median(held) > 1)


def _keep_once_each(rounds: Rounds) -> Rounds:
    """One step can be marked on several threads at once."""
    kept: Rounds = []
    for each in rounds:
        if kept and each.number == kept[-1].number and each.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(each.end, kept[-1].end))
        else:
            kept.append(each)
    return kept


def find_program_runs(threads: Sequence[Track], busiest: Device, compiling: Spans) -> Rounds:
    """The runs of every XLA program."""
    if busiest.platform == "TPU":
        return list(_find_tpu_runs(busiest))
    if busiest.platform == "CPU":
        return list(_find_cpu_runs(busiest))
    return list(_find_gpu_launches(threads, compiling))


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


def count_replicas(runs: Rounds, threads: Sequence[Track], devices: Sequence[Device]) -> int:
    """How many launches one run has: one for each GPU, though not all may have been recorded."""
    module = runs[0].name
    call = re.compile(rf"^PjitFunction\({re.escape(module.partition('_')[2])}\)$")
    calls = sum(len(track.find_outermost(track.find_named(call))) for track in threads)
    if calls and len(runs) % calls == 0:
        return len(runs) // calls
    return sum(_has_run(device, module) for device in devices) or 1


def _has_run(device: Device, module: str) -> bool:
    return any(module in work.track.read_usual("hlo_module").values() for work in device.work)


def find_function_calls(threads: Sequence[Track]) -> Rounds:
    """The calls of every tf.function."""
    found: Rounds = []
    for track in threads:
        calls = track.find_with_codes(track.read_usual("tf_function_call"))
        found += _make_candidates(track, track.find_outermost(calls))
    return found


def choose_program(runs: Rounds) -> Loop:
    """The runs of the main program or function. They are none where no program stands out.

    Programs that ran equally often are one loop, and the main loop takes longest.
    """
    programs = _group_by_name(runs)
    repeated = [own for own in programs if len(own) >= _MIN_REPEATS]
    if not repeated and len(programs) != 1:
        return Loop([])
    candidates = _keep_likeliest(repeated or programs)
    times: Counter[int] = Counter()
    for own in candidates:
        times[len(own)] += _sum_time(own)
    count, time = times.most_common(1)[0]
    main = max((own for own in candidates if len(own) == count), key=_sum_time)
    if sum(map(len, candidates)) > _CROWD * count:
        is_main = _sum_time(main) > _MAIN_PROGRAM_SHARE * times.total()
    else:
        is_main = 2 * time > times.total()
    if not is_main or words.ONE_OP.search(main[0].name):
        return Loop([])
    shortest = _RIVAL_SHARE * _sum_time(main) / count
    others = [
        own
        for own in candidates
        if not (own is main or _is_part_of(own, main) or words.ONE_OP.search(own[0].name))
    ]
    return Loop(main, tuple(own[0].name for own in others if _sum_time(own) > shortest * len(own)))


def find_validation_graphs(threads: Sequence[Track], marked: Rounds, compiling: Spans) -> Loop:
    """The runs of TensorFlow's graphs that learn nothing, and only follow a fresh iterator.

    Keras gives its two steps one name, so this is how its validation shows. There are rivals where
    nothing but the order says which graph trains.
    """
    fresh = find_spans_named(threads, words.NEW_ITERATOR).starts
    named = [(track, track.find_codes_named(words.GRAPH_RUN)) for track in threads]
    if not len(fresh) or sum(len(codes) for _, codes in named) < 2:
        return Loop([])
    graphs = _group_by_name(
        each._replace(name=words.GRAPH_RUN.sub("", each.name))
        for track, codes in named
        for each in _make_candidates(track, track.find_with_codes(codes))
    )
    # A function that is traced anew has another graph each time.
    graphs = [own for own in graphs if keep_outside(own, compiling)]
    if not graphs:
        return Loop([])
    signs = find_spans_named(threads, words.GRADIENT_OP) or find_spans(marked)
    learning = [own for own in graphs if is_training(own[0].name) or find_spans(own) & signs]
    first = min(graphs, key=lambda own: (len(own) < _MIN_REPEATS, own[0].start))
    trained = np.sort(np.concatenate([list_starts(own) for own in learning or [first]]))
    found = [own for own in graphs if _only_follows(own, fresh, trained)]
    rivals = () if learning else tuple(own[0].name for own in found)
    return Loop([each for own in found for each in own], rivals)


def _only_follows(rounds: Rounds, these: Ints, those: Ints) -> bool:
    """Whether at each round's start, one of `these` moments is more recent than all of `those`."""
    never, starts = np.iinfo(np.int64).min, list_starts(rounds)
    this, that = (
        np.append(never, moments)[np.searchsorted(moments, starts, "right")]
        for moments in (these, those)
    )
    return bool((this > that).all())


def find_batch_calls(threads: Sequence[Track], busy: Spans) -> Rounds:
    """The calls for a batch, without further replicas' and one that found the data's end."""
    calls: Rounds = []
    for track in threads:
        name = track.resource.recorded_name
        if words.INPUT_CONSUMER_THREAD.search(name) or not words.INPUT_THREAD.search(name):
            calls += _make_candidates(track, track.find_named(words.NEXT_BATCH))
    calls = _sort_by_start(calls)
    if not (calls and busy):
        return calls
    done = busy.measure_before(list_starts(calls))
    # A call found the end if no work followed it, before the profile's end or a fresh iterator.
    fresh = find_spans_named(threads, words.NEW_ITERATOR)
    is_used = done < busy.measure_before(fresh.find_next_starts(list_starts(calls)))
    calls, done = keep_where(calls, is_used), done[is_used]
    return keep_where(calls, np.diff(done, prepend=-1) > 0)
