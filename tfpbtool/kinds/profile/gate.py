"""Two captures compared: the figures of each, what grew, and whether that passes the gates."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tfpbtool.document.loading import Loader
from tfpbtool.errors import NotFound, plural
from tfpbtool.kinds.profile.reading import WHOLE, FailedCapture, choose_resources, load_profiles
from tfpbtool.kinds.profile.resources import HostCapture, Resource
from tfpbtool.kinds.profile.work.host import Host, split_hosts
from tfpbtool.kinds.profile.work.loops import is_validation
from tfpbtool.kinds.profile.work.pace import StepClasses
from tfpbtool.kinds.profile.work.tracks import Spans

# A number that stands alone, or ends a name as in dense_1 and fusion.12. Not f32, or 128x64.
_ID = re.compile(r"(?:[_. ]|(?<![\w-])-?)\d+(?![^\W_])")
_NUMBER = re.compile(r"(?<![^\W_])\d+(?![^\W_])")


class NameMatch(NamedTuple):
    """The names of each run that are compared as one, under `name`."""

    name: str
    old: list[str]
    new: list[str]


def match_names(old: Collection[str], new: Collection[str]) -> Iterator[NameMatch]:
    """Names that differ only in numbers are pooled, unless both runs have just the same ones."""
    families: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((old, new)):
        for name in sorted(names):
            families[_ID.sub("", name)][side].append(name)
    for before, after in families.values():
        if before == after or not (before and after):
            yield from (NameMatch(name, [name], [name]) for name in before or after)
        elif len(after) == 1:
            yield NameMatch(after[0], before, after)
        else:
            yield NameMatch(_NUMBER.sub("*", max(after, key=len)), before, after)


class StepPace(NamedTuple):
    """How fast one host trains. No time here holds validation, or a step that compiles."""

    source: str
    count: int  # type: ignore[assignment]
    typical_ps: int  # the mean without the stalls
    median_ps: int
    mean_ps: int  # with the stalls
    stalls: list[int]  # the numbers of those steps
    stalled_ps: int  # what they take beyond typical steps
    recompiles: int  # how many steps compile after the warm-up
    is_compiling: bool  # so many do that they are the typical ones, and the times hold them
    is_validation: bool  # there is no loop but one that validates


def _measure_pace(host: Host, classes: StepClasses) -> StepPace:
    steps = classes.steps
    steady = steps.durations[classes.is_typical | classes.is_stalled]
    compiles = (steps.measure_each(host.compiling) > 0) & ~classes.is_warm_up
    return StepPace(
        source=steps.source,
        count=len(steady),
        typical_ps=classes.typical_ps,
        median_ps=int(np.median(steady)),
        mean_ps=int(steady.mean()),
        stalls=[steps.numbers[n] for n in np.flatnonzero(classes.is_stalled)],
        stalled_ps=int((steps.durations[classes.is_stalled] - classes.typical_ps).sum()),
        recompiles=int(compiles.sum()),
        is_compiling=bool((compiles & classes.is_typical).any()),
        is_validation=is_validation(steps.name),
    )


@dataclass
class Measures:
    """Self time by event name: in all, in a mean step, and while a device did the real work."""

    place: str
    self_times: Counter[str] = field(default_factory=Counter)
    per_step: Counter[str] = field(default_factory=Counter)
    waiting: Counter[str] = field(default_factory=Counter)
    work: set[str] = field(default_factory=set)
    devices: Counter[str] = field(default_factory=Counter)  # how many of each platform
    steps: int | None = None  # those of the slowest host
    pace: StepPace | None = None
    rivals: str | None = None  # in words, the loops that could each be the one that trains
    has_lost_events: bool = False
    fault: str | None = None  # why nothing could be measured


def measure(place: str, profiles: Sequence[HostCapture], chosen: Collection[Resource]) -> Measures:
    """Steps are those of the whole capture. The rest is of the `chosen` resources."""
    found = Measures(place)
    for host in split_hosts(profiles):
        _add_times(found, host, chosen)
        found.has_lost_events |= host.has_lost_events
        present = [d.platform for d in host.accelerators if d.tracks[0].resource in chosen]
        if any(track.resource in chosen for track in host.threads):
            present.append("host")
        found.devices.update(present)
        if classes := host.step_classes:
            pace = _measure_pace(host, classes)
            if pace.mean_ps > (found.pace.mean_ps if found.pace else 0):
                found.steps, found.pace = classes.steps.count, pace
            if classes.steps.rivals:
                found.rivals = classes.steps.describe_rivals()
    return found


def _add_times(found: Measures, host: Host, chosen: Collection[Resource]) -> None:
    busy = Spans.union(device.busy for device in host.devices)
    for work in (work for device in host.devices for work in device.work):
        found.work.update(work.track.labels[code].name for code in work.natures)
    classes = host.step_classes
    stepping = _find_stepping(host, classes) if classes else None
    in_steps: Counter[str] = Counter()
    for track in host.tracks:
        if track.resource not in chosen:
            continue
        every = np.arange(len(track.codes))
        aggregated = track.measure_aggregate_times(every)
        found.self_times.update({label.name: 0 for label in track.labels})
        found.self_times.update(track.sum_by_name(every, track.self_times(every) + aggregated))
        found.waiting.update(track.sum_by_name(every, track.self_times(every, busy)))
        if stepping is not None:
            times = track.self_times(every, stepping)
            in_steps.update(track.sum_by_name(every, times + aggregated))
    if classes:
        count = int((~classes.is_warm_up).sum())
        found.per_step.update({name: time // count for name, time in in_steps.items()})


def _find_stepping(host: Host, classes: StepClasses) -> Spans:
    """The steps, without what happens once: the warm-up, and the profiler's own start."""
    steps = classes.steps
    whole = Spans.union(map(host.find_window, host.devices)) if steps.device else steps.span
    return whole - steps.find_spans(classes.is_warm_up)


class Gates(NamedTuple):
    """A name fails if it grew by more than both `threshold` and `min_time`."""

    step_threshold: float | None
    threshold: float | None
    min_time: int

    @property
    def is_set(self) -> bool:
        return self.step_threshold is not None or self.threshold is not None


class Growth(NamedTuple):
    """How one event name's time changed between two captures.

    `share` is the growth as a part of the old time, and None for a name that took none.

    The figures for a mean step are None unless both sides have steps.
    """

    name: str
    old_self_ps: int
    new_self_ps: int
    growth_ps: int
    share: float | None
    regressed: bool
    old_step_ps: int | None
    new_step_ps: int | None
    step_growth_ps: int | None
    step_share: float | None
    waits: bool


class StepChange(NamedTuple):
    """How the training step changed, by the figure that decides."""

    figure: str
    old_ps: int
    new_ps: int
    is_regressed: bool = False
    doubt: str | None = None  # why a step that did not grow cannot pass either

    @property
    def share(self) -> float:
        return _compute_share(self.old_ps, self.new_ps) or 0


def _compare_steps(old: StepPace, new: StepPace, threshold: float | None) -> StepChange:
    """A step fails if the typical one grew, or if stalls that recur raise the mean."""
    typical = StepChange("typical step", old.typical_ps, new.typical_ps)
    if threshold is None:
        return typical

    def has_grown(before: float, after: float) -> bool:
        return after > (1 + threshold) * before

    is_mean_slower = has_grown(old.mean_ps, new.mean_ps)
    # A stall that shrank can count as typical, so one more figure must agree.
    is_confirmed = is_mean_slower or has_grown(old.median_ps, new.median_ps)
    if is_confirmed and has_grown(old.typical_ps, new.typical_ps):
        return typical._replace(is_regressed=True)
    mean = StepChange("mean step, with its stalls,", old.mean_ps, new.mean_ps)
    if is_mean_slower and len(new.stalls) > 1:
        return mean._replace(is_regressed=True)
    if is_mean_slower and new.stalls and has_grown(old.stalled_ps, new.stalled_ps):
        doubt = (
            f"stalls in step {new.stalls[0]}, and one stall does not show how often that happens"
        )
        return typical._replace(doubt=doubt)
    if new.recompiles > max(old.recompiles, 1):
        return typical._replace(doubt=f"compiles in {new.recompiles} steps after its warm-up")
    return mean if has_grown(old.typical_ps, new.typical_ps) else typical


class ProfileComparison(NamedTuple):
    """What `profile diff` found.

    `lacks` says what one side does not have, for want of which there is no answer.
    """

    growths: list[Growth]
    old: Measures
    new: Measures
    gates: Gates
    is_per_step: bool
    lacks: list[str]
    limit: int | None

    @property
    def step(self) -> StepChange | None:
        if self.old.pace and self.new.pace:
            return _compare_steps(self.old.pace, self.new.pace, self.gates.step_threshold)
        return None


def compare(
    loader: Loader, a: str, b: str, device: str | None, gates: Gates, limit: int | None
) -> ProfileComparison:
    old, new = _measure_sides(loader, (a, b), device, gates)
    is_per_step = bool(old.steps and new.steps and old.steps != new.steps)
    lacks = _lacks(old, new, gates) + _lacks(new, old, gates)
    judged = gates._replace(threshold=None) if lacks else gates
    pairs = match_names(old.self_times, new.self_times)
    growths = [_measure_growth(match, old, new, judged, is_per_step) for match in pairs]

    def rank(growth: Growth) -> tuple[bool, bool, int, str]:
        amount = (growth.step_growth_ps or 0) if is_per_step else growth.growth_ps
        return amount <= 0, growth.waits, -amount, growth.name

    return ProfileComparison(sorted(growths, key=rank), old, new, gates, is_per_step, lacks, limit)


def _measure_sides(
    loader: Loader, places: tuple[str, str], device: str | None, gates: Gates
) -> list[Measures]:
    """To a gate, an empty file or a device that one side lacks is a failed capture."""
    sides, faults = [], []
    for place in places:
        try:
            profiles = load_profiles(loader, place, WHOLE)
            sides.append(measure(place, profiles, set(choose_resources(profiles, place, device))))
        except (FailedCapture, NotFound) as fault:
            if not gates.is_set:
                raise
            sides.append(Measures(place, fault=fault.cause))
            faults.append(fault)
    if len(faults) == len(places) and all(isinstance(fault, NotFound) for fault in faults):
        raise faults[0]
    return sides


def _lacks(side: Measures, other: Measures, gates: Gates) -> list[str]:
    if side.fault:
        return [f"{side.place}: {side.fault}"]
    if not side.self_times:
        return [f"{side.place} has no events, so the capture failed"]
    found = [
        f"{side.place} has events of {plural(side.devices[platform], platform)}, "
        f"and {other.place} of {other.devices[platform]}"
        for platform in other.devices - side.devices
    ]
    if other.work and not side.work and not found:
        found.append(f"{side.place} has no kernels or ops")
    if side.has_lost_events and gates.threshold is not None:
        found.append(f"the profiler dropped events of {side.place}")
    # Totals say nothing if only one side tells how many steps they are of.
    if not side.steps and (other.steps or gates.step_threshold is not None):
        found.append(f"{side.place} has no steps")
    if gates.step_threshold is not None and side.pace and other.pace:
        if side.rivals:
            found.append(f"it is unclear which loop of {side.place} trains: {side.rivals}")
        if side.pace.is_compiling:
            found.append(f"most steps of {side.place} compile")
        if side.pace.is_validation and not other.pace.is_validation:
            found.append(f"{side.place} has no training steps, only {side.pace.source}")
    return found


def _measure_growth(
    match: NameMatch, old: Measures, new: Measures, gates: Gates, is_per_step: bool
) -> Growth:
    def sums(before: Counter[str], after: Counter[str]) -> tuple[int, int]:
        return sum(before[name] for name in match.old), sum(after[name] for name in match.new)

    a, b = sums(old.self_times, new.self_times)
    step_a, step_b = sums(old.per_step, new.per_step)
    waited_a, waited_b = sums(old.waiting, new.waiting)
    before, after = a, b
    if is_per_step and old.steps and new.steps:
        # As many steps of each as the shorter run has, so that --min-time keeps its meaning.
        steps = min(old.steps, new.steps)
        before, after = step_a * steps, step_b * steps
        waited_a, waited_b = waited_a * steps // old.steps, waited_b * steps // new.steps
    grown = after - before
    regressed = gates.threshold is not None and grown > max(
        gates.min_time, gates.threshold * before
    )
    waits = new.work.isdisjoint(match.new) and 0 < grown < 2 * (waited_b - waited_a)
    totals = (match.name, a, b, b - a, _compute_share(a, b), regressed)
    if not (old.steps and new.steps):
        return Growth(*totals, None, None, None, None, waits)
    return Growth(*totals, step_a, step_b, step_b - step_a, _compute_share(step_a, step_b), waits)


def _compute_share(old: int | None, new: int | None) -> float | None:
    return (new - old) / old if old and new is not None else None
