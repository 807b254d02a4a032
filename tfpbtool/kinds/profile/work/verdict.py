"""A host's time, step by step: the typical step, what happens rarely, and which of them limits."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from tfpbtool.kinds.profile.intervals import Mask
from tfpbtool.kinds.profile.work import vocabulary as words
from tfpbtool.kinds.profile.work.causes import LESS_WORK, TimeCause, find_cause
from tfpbtool.kinds.profile.work.host import Host
from tfpbtool.kinds.profile.work.idle import Activity, Bound, TimeBreakdown, TimeUse
from tfpbtool.kinds.profile.work.pace import StepClasses
from tfpbtool.kinds.profile.work.tracks import Spans, find_spans_named

# A verdict names every share above this. A healthy step loses up to as much to its dispatch.
_NAMED_SHARE = 0.1
# And it advises on every share above this, from which xprof calls a job highly input-bound.
_ADVISED_SHARE = 0.2
# Rare work is listed from this share of what the steps typically take. Less is mostly noise.
_LISTED_SHARE = 0.01

Occasion = Literal["before", "warm-up", "steps", "validation", "after"]


class StepShare(NamedTuple):
    """One part of the typical step. `activity` is the kind of work or wait, or else host code."""

    use: TimeUse
    activity: Activity
    time_ps: int
    share: float


class TypicalStep(NamedTuple):
    """The mean of the typical steps. A profile without steps has its whole window here."""

    count: int  # type: ignore[assignment]
    time_ps: int
    busy_share: float
    shares: list[StepShare]  # the largest first
    causes: list[tuple[TimeCause, float]]  # what limits it, and then the other shares that matter


class RareWork(NamedTuple):
    """Something that the typical step does not do."""

    occasion: Occasion
    steps: list[int]  # the numbers of the steps that hold it
    time_ps: int  # beyond what those steps would typically take
    cause: TimeCause


class Bottleneck(NamedTuple):
    """What limits a host's steps, and what to try."""

    cause: TimeCause
    advice: str
    typical: TypicalStep | None = None
    rare: tuple[RareWork, ...] = ()  # the longest first
    limiting: RareWork | None = None  # the rare work that is the cause, if any is
    notable: RareWork | None = None  # or else the longest, if it matters

    @property
    def bound(self) -> Bound:
        return self.cause.use.bound


def _judge_unknown(text: str, advice: str) -> Bottleneck:
    return Bottleneck(TimeCause(TimeUse.UNKNOWN, text, 0, None, advice), advice)


def judge_without_work(host: Host) -> Bottleneck:
    if not host.tracks:
        advice = "Start the profiler before the steps run, and stop it after they have finished."
        return _judge_unknown("the profile has no events, so the capture failed", advice)
    advice = (
        "If the job uses a GPU or TPU, the profiler did not reach it: look in the job's log "
        "for errors from CUPTI or the TPU's runtime."
    )
    if host.lacks_its_accelerator:
        text = "the job used an accelerator, but none of its work was recorded"
        return _judge_unknown(text, advice)
    return _judge_unknown("no work of a device was recorded, neither kernels nor ops", advice)


def judge(spent: TimeBreakdown) -> Bottleneck:
    """Weigh the typical step against what happens in a few steps."""
    host, classes = spent.host, spent.host.step_classes
    window = host.find_window(spent.device)
    if classes and (usual := classes.steps.find_spans(classes.is_typical) & window):
        typical = _describe_typical(spent, usual, int(classes.is_typical.sum()), classes.typical_ps)
        typical_time = typical.time_ps * classes.steps.count
        rare = sorted(_find_rare_work(spent, classes, typical), key=lambda each: -each.time_ps)
        rare = [each for each in rare if each.time_ps > _LISTED_SHARE * typical_time]
    else:
        typical, rare = _describe_typical(spent, window, 1, window.length), []
        typical_time = window.length
    cause = typical.causes[0][0]
    stalls = [each for each in rare if each.occasion == "steps"]
    rare_time = sum(each.time_ps for each in rare)
    main_share = sum(each.share for each in typical.shares if each.use is cause.use)
    if stalls and stalls[0].time_ps > main_share * typical_time:
        found = Bottleneck(stalls[0].cause, _advise_on_stall(stalls[0]), limiting=stalls[0])
    else:
        found = Bottleneck(cause, _advise(typical, rare_time / (rare_time + typical_time or 1)))
        if rare and rare[0].time_ps > _ADVISED_SHARE * (rare[0].time_ps + typical_time):
            found = found._replace(notable=rare[0])
            if rare[0].occasion == "steps":
                more = _advise_for(rare[0].cause, _advise_on_stall(rare[0]))
                found = found._replace(advice=f"{found.advice} {more}")
    if found.cause.use is not TimeUse.COMPUTE and host.has_lost_events:
        advice = "Record fewer steps, so that the profiler can keep all their events."
        return _judge_unknown(
            "the profiler dropped events, so the device may only seem idle", advice
        )
    if found.cause.use is TimeUse.UNKNOWN:
        text = f"the {spent.device.platform} is idle, and no host thread was recorded to say why"
        found = _judge_unknown(text, found.cause.advice)
    return found._replace(typical=typical, rare=tuple(rare))


def _describe_typical(spent: TimeBreakdown, window: Spans, count: int, time: int) -> TypicalStep:
    parts = {use: spent.find_time(use, window) for use in TimeUse}
    shares = {use: spans.length / window.length for use, spans in parts.items()}
    main = _choose_limit(spent.host, shares, window)
    others = [use for use in shares if use is not main and shares[use] > _NAMED_SHARE]
    causes = []
    for use in [main, *sorted(others, key=lambda use: -shares[use])]:
        if use is TimeUse.COMPUTE and use is not main:
            continue  # the verdict gives the device's busy time anyway
        cause = find_cause(spent, use, window, count)
        if use is not main and cause.time_ps <= _NAMED_SHARE * window.length:
            cause = cause._replace(text=use.label, time_ps=parts[use].length, culprit=None)
        causes.append((cause, cause.time_ps / window.length))
    times = {(use, Activity(use.label)): spans.length for use, spans in parts.items()}
    del times[TimeUse.HOST, Activity(TimeUse.HOST.label)]
    for activity, own in spent.measure_host_code(window).items():
        times[TimeUse.HOST, activity] = own
    rows = [
        StepShare(use, activity, own * time // window.length, own / window.length)
        for (use, activity), own in sorted(times.items(), key=lambda item: -item[1])
        if own
    ]
    busy = (spent.device.busy & window).length / window.length
    return TypicalStep(count, time, busy, rows, causes)


def _choose_limit(host: Host, shares: dict[TimeUse, float], window: Spans) -> TimeUse:
    """The largest use of the time. Compute needs most of it, and no input that sets the pace."""
    work = [TimeUse.COMPUTE, TimeUse.COLLECTIVE]
    waits = [use for use in shares if use not in work]
    is_working = 2 * sum(shares[use] for use in work) > 1
    largest = max(work if is_working else waits, key=shares.__getitem__)
    if shares[TimeUse.INPUT] > _NAMED_SHARE:
        # A pipeline that runs beside the rest, and still is waited for, is the slower of the two.
        feeding = find_spans_named(host.threads, words.INPUT_STAGE) & window
        if feeding.length > shares[largest] * window.length:
            return TimeUse.INPUT
    return largest


def _advise(typical: TypicalStep, rare_share: float) -> str:
    (main, _), *others = typical.causes
    computing = sum(each.share for each in typical.shares if each.use is TimeUse.COMPUTE)
    if main.use is TimeUse.COMPUTE and computing * (1 - rare_share) >= 1 - _NAMED_SHARE:
        return f"Only less or cheaper work will help: {LESS_WORK}"
    further = [_advise_for(each, each.advice) for each, share in others if share > _ADVISED_SHARE]
    return " ".join([main.advice, *further])


def _advise_for(cause: TimeCause, advice: str) -> str:
    return f"For {cause.text}: {advice[0].lower()}{advice[1:]}"


def _advise_on_stall(stall: RareWork) -> str:
    if stall.cause.use is TimeUse.COMPILE:
        return stall.cause.advice
    if stall.cause.use is TimeUse.INPUT:
        return (
            "The input stalls now and then, as when an epoch begins or a file is opened. `repeat` "
            "the data set before `shuffle`, `interleave` its files, and `prefetch` more."
        )
    advice = "Do that work less often, or in the background."
    if stall.cause.culprit is None:
        return f"{advice} Saving, logging and validating are the usual ones; no event says which."
    return advice


def _find_rare_work(
    spent: TimeBreakdown, classes: StepClasses, typical: TypicalStep
) -> Iterator[RareWork]:
    steps = classes.steps
    usual = Counter(dict.fromkeys(TimeUse, 0))
    for part in typical.shares:
        usual[part.use] += part.time_ps
    if classes.is_warm_up.any():
        yield _explain_steps(spent, classes, usual, classes.is_warm_up)._replace(occasion="warm-up")
    # Steps that are about equally late mostly have one cause, so those are explained together.
    sizes = np.log2(np.maximum(steps.durations - classes.typical_ps, 1)).astype(int)
    groups = [classes.is_stalled & (sizes == size) for size in set(sizes[classes.is_stalled])]
    alike: dict[str, Mask] = defaultdict(lambda: np.zeros(steps.count, bool))
    for group in groups:
        alike[_explain_steps(spent, classes, usual, group).cause.text] |= group
    for group in (classes.is_compiling, *alike.values()):
        if group.any():
            yield _explain_steps(spent, classes, usual, group)
    if steps.validation:
        cause = TimeCause(TimeUse.HOST, "validation", steps.validation.length, None, "")
        yield RareWork("validation", [], cause.time_ps, cause)
    yield from _explain_outside(spent, classes)


def _explain_steps(
    spent: TimeBreakdown, classes: StepClasses, usual: Counter[TimeUse], is_chosen: Mask
) -> RareWork:
    """Blame the use of time that these steps have most of, beyond what typical steps have."""
    steps, count = classes.steps, int(is_chosen.sum())
    window = steps.find_spans(is_chosen)
    use = max(usual, key=lambda use: spent.find_time(use, window).length - count * usual[use])
    numbers = [steps.numbers[n] for n in np.flatnonzero(is_chosen)]
    time = max(window.length - count * classes.typical_ps, 0)
    return RareWork("steps", numbers, time, _find_whole_cause(spent, use, window, count))


def _find_whole_cause(spent: TimeBreakdown, use: TimeUse, window: Spans, count: int) -> TimeCause:
    """A cause that can stand for all of the time, as one op among many cannot."""
    cause = find_cause(spent, use, window, count)
    return cause._replace(text="other work of the device") if use is TimeUse.COMPUTE else cause


def _explain_outside(spent: TimeBreakdown, classes: StepClasses) -> Iterator[RareWork]:
    """What the loop's thread did before the first step and after the last, if that took long."""
    thread, steps = spent.host.main_thread, classes.steps
    if thread is None:
        return
    start, end = thread.starts.min(), thread.ends.max()
    for position in thread.find_named(words.PROFILER):
        if thread.starts[position] < steps.bounds[0]:
            start = max(start, thread.ends[position])
        else:
            end = min(end, thread.starts[position])
    sides: dict[Occasion, Spans] = {
        "before": Spans.between(start, steps.bounds[0]) - steps.validation,
        "after": Spans.between(steps.bounds[-1], end) - steps.validation,
    }
    for occasion, window in sides.items():
        if window.length > max(classes.typical_ps, _NAMED_SHARE * steps.span.length):
            use = max(spent.uses, key=lambda use: spent.find_time(use, window).length)
            yield RareWork(occasion, [], window.length, _find_whole_cause(spent, use, window, 1))
