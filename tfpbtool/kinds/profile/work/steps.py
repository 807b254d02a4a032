"""A host's training steps: where each begins and ends, and the validation between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.errors import listing
from tfpbtool.kinds.profile.intervals import Mask
from tfpbtool.kinds.profile.work import loops
from tfpbtool.kinds.profile.work.devices import Device
from tfpbtool.kinds.profile.work.loops import Loop, Rounds, list_ends, list_starts
from tfpbtool.kinds.profile.work.tracks import EVER, Spans, Track


@dataclass
class Steps:
    """Step n lasts from `bounds[n]` to `bounds[n + 1]`, less any validation in that time."""

    bounds: Ints
    numbers: list[int]
    name: str  # of the marker, program or call
    source: str  # how they were found, in words
    validation: Spans  # also that before the first step and after the last
    rivals: tuple[str, ...]  # other loops that could as well be the one that trains
    is_whole_loop: bool = False  # they were seen in the host's loop, and so hold all of it
    may_hold_others_work: bool = False  # nothing links a device's work to the step that began it
    missing_ps: int = 0  # what the last step lacks: the usual gap from one marker to the next
    thread: Track | None = None  # where they were marked, if on the host
    device: Device | None = None  # or if on a device

    @property
    def count(self) -> int:
        return len(self.numbers)

    @cached_property
    def durations(self) -> Ints:
        return np.diff(self.bounds) - np.diff(self.validation.measure_before(self.bounds))

    @cached_property
    def span(self) -> Spans:
        return Spans.between(self.bounds[0], self.bounds[-1]) - self.validation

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

    def describe_rivals(self) -> str:
        rivals = listing(f"`{name}`" for name in self.rivals)
        return f"{self.source}, or {rivals}. Mark the training step with the name `train`"

    def measure_each(self, spans: Spans) -> Ints:
        """How much of the spans lies in each step."""
        return np.diff((spans - self.validation).measure_before(self.bounds))

    def find_spans(self, is_chosen: Mask) -> Spans:
        return Spans.of(self.bounds[:-1][is_chosen], self.bounds[1:][is_chosen]) - self.validation


class StepFinder:
    """Finds one host's steps from the best evidence that there is."""

    def __init__(self, threads: Sequence[Track], devices: list[Device], compiling: Spans) -> None:
        self._threads, self._devices = threads, devices
        self._busiest = max(devices, key=lambda device: device.busy.length, default=None)
        self._runs: Rounds = []
        if self._busiest:
            self._runs = loops.find_program_runs(threads, self._busiest, compiling)
        self._calls = loops.find_function_calls(threads)
        self._markers = loops.find_markers(threads)
        self._marked = self._choose_markers()
        self._graphs = loops.find_validation_graphs(threads, self._marked.rounds, compiling)

    def find_steps(self) -> Steps | None:
        if found := [steps for each in self._devices if (steps := self._read_device_steps(each))]:
            return max(found, key=lambda steps: steps.mean)
        if self._marked.rounds:
            return self._read_marked_steps()
        if self._program.rounds:
            return self._read_program_steps()
        return self._read_called_steps()

    @property
    def compiled_step(self) -> str | None:
        """The name of the main program or tf.function, if there is one."""
        rounds = self._function.rounds or self._program.rounds
        return rounds[0].name if rounds else None

    def _choose_markers(self) -> Loop:
        """None are chosen if only the validation is marked, and the training shows otherwise."""
        if not self._markers:
            return Loop([])
        marked = loops.choose_markers(self._markers)
        if loops.is_validation(marked.rounds[0].name):
            names = {each.name for each in self._runs + self._calls}
            return Loop([]) if any(map(loops.is_training, names)) else marked
        return marked

    @cached_property
    def _program(self) -> Loop:
        loop = loops.choose_program(self._drop_validation_graphs(self._runs))
        if loop.rounds and self._busiest and self._busiest.platform == "GPU":
            replicas = loops.count_replicas(loop.rounds, self._threads, self._devices)
            return loop._replace(rounds=loop.rounds[::replicas])
        return loop

    @cached_property
    def _function(self) -> Loop:
        return loops.choose_program(self._drop_validation_graphs(self._calls))

    def _drop_validation_graphs(self, rounds: Rounds) -> Rounds:
        graphs = loops.find_spans(self._graphs.rounds)
        return loops.keep_where(rounds, ~graphs.meets(list_starts(rounds), list_ends(rounds)))

    def _find_validation(self, main: Rounds) -> Spans:
        """When something validated, by any of the signs for that."""
        if loops.is_validation(main[0].name):
            return Spans.between(0, 0)
        marked = [each for each in self._markers if loops.is_validation(each.name)]
        on_host = marked + loops.find_named_validation(self._calls, main)
        if main[0].track in self._threads:
            on_host = loops.keep_interrupting(on_host, main)
        runs = loops.find_named_validation(self._runs, main)
        return loops.find_spans(on_host + runs + self._graphs.rounds)

    def _read_device_steps(self, device: Device) -> Steps | None:
        markers = loops.find_device_markers(device)
        if not markers:
            return None
        loop = loops.choose_markers(markers)
        # A TPU numbers its steps without a name, so there the programs tell what each one does.
        runs = loops.find_named_validation(self._runs, self._program.rounds or loop.rounds)
        runs += loops.find_named_validation(markers, loop.rounds)
        validating = loops.find_spans(runs)
        rounds = loops.keep_outside(loop.rounds, validating) or loop.rounds
        loop = Loop(rounds, loop.rivals or self._program.rivals)
        source = f"the line `Steps` of {device.name}"
        return replace(_make_steps(loop, list_ends(rounds), validating, source), device=device)

    def _read_marked_steps(self) -> Steps:
        """A marker covers only the dispatch, which can run far ahead of the device."""
        marked = self._marked.rounds
        validating = self._find_validation(marked)
        ends = self._find_launched_until(marked, validating)
        if ends is None:
            ends = self._find_run_until(marked)
        outstanding = self._find_ends_of_work(validating) if ends is None else []
        if ends is None:
            # Nothing links work to its step, so the last step gets all that is still to come.
            ends = list_ends(marked)
            ends[-1] = max([ends[-1], *outstanding])
        return replace(
            _make_steps(self._marked, ends, validating, f"the markers `{marked[0].name}`"),
            bounds=_find_bounds(marked, ends),
            is_whole_loop=True,
            may_hold_others_work=bool(outstanding),
            missing_ps=_measure_usual_gap(list_starts(marked)[1:] - ends[:-1]),
            thread=marked[0].track,
        )

    def _find_run_until(self, marked: Rounds) -> Ints | None:
        """When each marker's runs had ended, if each has as many runs of the main program."""
        runs = self._program.rounds
        per_step, spare = divmod(len(runs), len(marked))
        if spare or not per_step or self._program.rivals:
            return None
        return np.maximum(list_ends(marked), list_ends(runs[per_step - 1 :: per_step]))

    def _find_ends_of_work(self, validating: Spans) -> list[int]:
        """When the training ended on each device that works behind the host's back."""
        if runs := self._program.rounds:
            return [runs[-1].end]
        busy = [each.busy - validating for each in self._devices if each.platform != "CPU"]
        return [int(spans.ends[-1]) for spans in busy if spans]

    def _read_program_steps(self) -> Steps:
        runs = self._program.rounds
        validating = self._find_validation(runs)
        launched = self._find_launched_until(runs, validating)
        loop = Loop(runs, self._program.rivals + self._graphs.rivals)
        ends = list_ends(runs) if launched is None else launched
        return _make_steps(loop, ends, validating, f"the runs of `{runs[0].name}`")

    def _read_called_steps(self) -> Steps | None:
        busy = Spans.union(device.busy for device in self._devices)
        batches, calls = loops.find_batch_calls(self._threads, busy), self._function.rounds
        if not (batches or calls):
            return None
        validating = self._find_validation(calls or batches)
        batches, fetching = _split_batches(batches, loops.find_spans(calls), validating)
        validating = Spans.union([validating, fetching])
        if not (rounds := batches or calls):
            return None
        source = "the calls for a batch" if batches else f"the calls of `{calls[0].name}`"
        ends = self._find_launched_until(rounds, validating)
        if ends is None:
            ends = _find_followed_until(rounds, busy, validating)
        loop = Loop(rounds, self._function.rivals + self._graphs.rivals)
        return replace(_make_steps(loop, ends, validating, source), is_whole_loop=True)

    def _find_launched_until(self, rounds: Rounds, validating: Spans) -> Ints | None:
        """When each round and the kernels that it launched had ended, if the profile links them."""
        gpus = [device for device in self._devices if device.platform == "GPU"]
        launches: dict[str, int] = {}
        for track in self._threads if gpus else ():
            positions = track.find_with_codes(track.read_usual("correlation_id"))
            ids = track.resource.read_stat("correlation_id", positions)
            launches.update(zip(ids, track.starts[positions].tolist(), strict=True))
        launches.pop("", None)
        if not launches:
            return None
        starts, ends = list_starts(rounds), list_ends(rounds)
        limits = _find_limits(rounds, validating)
        # What is launched long after the last round, such as an evaluation, is no part of it.
        limits[-1] = min(limits[-1], ends[-1] + _measure_usual_gap(starts[1:] - ends[:-1]) + 1)
        for track in (work.track for device in gpus for work in device.work):
            ids = track.resource.read_stat("correlation_id", np.arange(len(track.codes)))
            # A kernel whose launch was not recorded goes by its own start.
            times = np.array(list(map(launches.get, ids, track.starts.tolist())), np.int64)
            owners = np.searchsorted(starts, times, "right") - 1
            is_inside = (owners >= 0) & (times < limits[owners])
            np.maximum.at(ends, owners[is_inside], track.ends[is_inside])
        return ends


def _make_steps(loop: Loop, ends: Ints, validating: Spans, source: str) -> Steps:
    """Steps around rounds that are only a part of them. `ends` are those of the rounds' work."""
    rounds = loop.rounds
    ends = np.maximum.accumulate(ends)  # a round can end inside one that another thread began
    numbers = [n if each.number is None else each.number for n, each in enumerate(rounds)]
    validation = _widen_validation(rounds, ends, validating)
    bounds = _add_lead(rounds, ends, validation)
    return Steps(bounds, numbers, rounds[0].name, source, validation, loop.rivals)


def _split_batches(batches: Rounds, training: Spans, validating: Spans) -> tuple[Rounds, Spans]:
    """The calls for a training batch, and the time of those that validation follows."""
    starts = list_starts(batches)
    is_other = validating.find_next_starts(starts) < training.find_next_starts(starts)
    # A call can also lie inside the function that it feeds.
    is_other &= bool(training) & ~training.meets(starts, starts + 1)
    is_other |= validating.meets(starts, starts + 1)
    return loops.keep_where(batches, ~is_other), loops.find_spans(
        loops.keep_where(batches, is_other)
    )


def _measure_usual_gap(gaps: Ints) -> int:
    return int(np.median(np.maximum(gaps, 0))) if len(gaps) else 0


def _widen_validation(rounds: Rounds, ends: Ints, validating: Spans) -> Spans:
    """Each whole pass of validation, with its waits for data and the making of its iterator.

    Between two rounds, that is all the time by which they lie further apart than usual.
    """
    if not validating:
        return validating
    starts = list_starts(rounds)
    owners, firsts = np.unique(np.searchsorted(starts, validating.starts, "right"), True)
    begins, stops = validating.starts[firsts], validating.ends[np.append(firsts[1:], 0) - 1]
    is_plain = ~np.isin(np.arange(1, len(rounds)), owners)
    usual_gap = _measure_usual_gap((starts[1:] - ends[:-1])[is_plain])
    for n, after in enumerate(owners.tolist()):
        if not after or begins[n] < rounds[after - 1].end:
            continue
        # Where every step validates, nothing says which part of a gap is the step's own.
        begins[n] = ends[after - 1] if is_plain.any() else max(begins[n], ends[after - 1])
        if after < len(rounds) and is_plain.any():
            stops[n] = max(stops[n], starts[after] - usual_gap)
    return Spans.of(begins, stops)


def _find_bounds(rounds: Rounds, ends: Ints) -> Ints:
    """No step begins before the one before it has ended."""
    starts = list_starts(rounds)
    return np.maximum.accumulate(
        np.maximum(np.append(starts, starts[0]), np.append(starts[0], ends))
    )


def _add_lead(rounds: Rounds, ends: Ints, validation: Spans) -> Ints:
    """Bounds that give each round the gap before it.

    There is one gap fewer than there are rounds. Unless the usual gap is added before the first,
    a short capture seems faster than a long one.
    """
    bounds = _find_bounds(rounds, ends)
    gaps = np.maximum(bounds[1:-1] - ends[:-1], 0)
    own_gaps = gaps - validation.measure_overlaps(bounds[1:-1] - gaps, bounds[1:-1])
    bounds[:-1] -= np.append(_measure_usual_gap(own_gaps), gaps)
    return bounds


def _find_limits(rounds: Rounds, validating: Spans) -> Ints:
    """Until when work can begin for each round: up to the next, unless validation comes first.

    Setting that up runs ops too, so there a round has only as long as is usual.
    """
    starts, ends = list_starts(rounds), list_ends(rounds)
    following, validations = np.append(starts[1:], EVER), validating.find_next_starts(starts)
    usual_ends = ends + _measure_usual_gap(starts[1:] - ends[:-1]) + 1
    return np.where(validations < following, np.minimum(validations, usual_ends), following)


def _find_followed_until(rounds: Rounds, busy: Spans, validating: Spans) -> Ints:
    """When the work after each round ends. The last round gets as long as the longest had."""
    starts = list_starts(rounds)
    longest = np.diff(starts).max() if len(rounds) > 1 else busy.hull.length
    limits = _find_limits(rounds, validating)
    limits[-1] = min(limits[-1], starts[-1] + longest)
    last_ends = np.append(starts[0], busy.ends)[np.searchsorted(busy.starts, limits)]
    return np.maximum(list_ends(rounds), np.minimum(last_ends, limits))
