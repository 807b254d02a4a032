"""What a host's steps are bound by, who is to blame, and what to try."""

import re
from collections import Counter
from typing import NamedTuple

from tfpbtool.kinds.profile.work import vocabulary as words
from tfpbtool.kinds.profile.work.devices import Device, WorkType
from tfpbtool.kinds.profile.work.host import Host, find_traced_calls
from tfpbtool.kinds.profile.work.idle import (
    UNRECORDED,
    Activity,
    Bound,
    TimeBreakdown,
    make_activity,
    split_frames,
)
from tfpbtool.kinds.profile.work.ops import OpTime
from tfpbtool.kinds.profile.work.tracks import Spans

_MANY_DISPATCHES = 20  # in one step
_STALL = 3  # times the median step

# Ops that the CPU runs like any other, but that compute nothing of the model.
_CHORES = {
    "Python": (words.PYTHON_OP, "The graph calls back into Python. Use ops, or call it less."),
    "files": (words.FILE_OP, "Read and write less often, or in the background."),
}


def advise_on_host_code(host: Host, account: TimeBreakdown, top: Activity) -> str:
    """Say what to try when the device waits for host code.

    `top` is what the host did for longest.
    """
    steps = host.steps
    if dispatches := _count_many_dispatches(host, account):
        return (
            f"The host starts {dispatches:,} ops one by one. Put the whole step under `jax.jit` "
            "or `tf.function`."
        )
    if steps and steps.longest > _STALL * steps.median and _is_mostly_one_step(host, account):
        return f"Step {steps.slowest} stalls. Do that work less often, or in the background."
    if top.name == UNRECORDED:
        return (
            "No event says which code that is. Record with python_tracer_level=1, or name the "
            "step's parts with `tf.profiler.experimental.Trace` or `jax.profiler.TraceAnnotation`."
        )
    if words.BLOCKING.search(top.name):
        return (
            "The host is waiting too, for other threads or devices. `tfpbtool profile top` "
            "shows what those did."
        )
    if _waits_for_threads(host, account):
        return (
            "It waits for another thread or process, which cannot keep up. Speed that up, or add "
            "workers. `tfpbtool profile top` shows what the threads did."
        )
    if top.place or not _is_dispatch(host, top):
        return "Make it faster, or run it in the background, a step ahead of the device."
    return "Give each step more work, with larger batches or several steps in one call."


def _waits_for_threads(host: Host, account: TimeBreakdown) -> bool:
    thread, waiting = host.main_thread, account.parts["host"]
    if thread is None:
        return False
    return (
        2 * (thread.find_spans(thread.find_named(words.THREAD_WAIT)) & waiting).length
        > waiting.length
    )


def _is_dispatch(host: Host, activity: Activity) -> bool:
    """Whether it is the framework starting work, rather than something that the user named."""
    functions = (
        track.labels[code].name
        for track in host.threads
        for code in track.read_usual("tf_function_call")
    )
    return bool(words.RUNTIME.search(activity.name)) or activity.name in functions


def _is_mostly_one_step(host: Host, account: TimeBreakdown) -> bool:
    if not host.steps:
        return False
    bounds, waiting = host.steps.bounds, account.parts["host"]
    return bool(2 * waiting.measure_overlaps(bounds[:-1], bounds[1:]).max() > waiting.length)


def _count_many_dispatches(host: Host, account: TimeBreakdown) -> int:
    """How many ops the host started, if there are so many that this takes its time."""
    thread, waiting = host.main_thread, account.parts["host"]
    if thread is None:
        return 0
    calls = thread.find_outermost(thread.find_named(words.DISPATCH))
    calls = calls[account.window.measure_overlaps(thread.starts[calls], thread.ends[calls]) > 0]
    is_many = len(calls) > _MANY_DISPATCHES * (host.steps.count if host.steps else 3)
    is_costly = 10 * thread.find_spans(calls).length > waiting.length
    return len(calls) if is_many and is_costly else 0


class Bottleneck(NamedTuple):
    """What limits a host's steps, and what to try.

    `share` is the part of the window that goes to `cause`, which is the culprit or holds it.
    """

    bound: Bound
    headline: str
    cause: str
    share: float
    culprit: Activity | None
    advice: str
    is_work: bool = False  # the cause lies in the device's busy time, rather than in the rest


def judge_unknown(cause: str, advice: str) -> Bottleneck:
    return Bottleneck("unknown", "Unknown", cause, 0, None, advice)


def judge_without_work(host: Host) -> Bottleneck:
    if not host.tracks:
        advice = "Start the profiler before the steps run, and stop it after they have finished."
        return judge_unknown("the profile has no events, so the capture failed", advice)
    advice = (
        "If the job uses a GPU or TPU, the profiler did not reach it: look in the job's log "
        "for errors from CUPTI or the TPU's runtime."
    )
    if host.lacks_its_accelerator:
        return judge_unknown(
            "the job used an accelerator, but none of its work was recorded", advice
        )
    return judge_unknown("no work of a device was recorded, neither kernels nor ops", advice)


def judge(host: Host, device: Device, account: TimeBreakdown, ops: list[OpTime]) -> Bottleneck:
    bound = max(account.parts, key=lambda each: account.parts[each].length)
    time = account.parts[bound]
    share = time.length / account.window.length
    if bound == "compute":
        return _judge_chore(ops, share) or _compute(device, account, ops[0])
    if host.has_lost_events:
        advice = "Record fewer steps, so that the profiler can keep all their events."
        return judge_unknown(
            "the profiler dropped events, so the device may only seem idle", advice
        )
    if bound == "transfer" and words.INFEED.search(ops[0].name):
        advice = "The host feeds the TPU too slowly. Speed up its input pipeline, and prefetch."
        infeed = Activity(ops[0].name)
        return Bottleneck(
            "input", "Waiting for input", quote_activity(infeed), share, infeed, advice, True
        )
    if bound == "host":
        return _judge_host(host, account, share)
    if bound == "input":
        stage = _find_slowest_stage(host, time)
        advice = (
            "Give `map` and `interleave` num_parallel_calls=tf.data.AUTOTUNE, `cache` what "
            "repeats, end with `prefetch`, and keep Python code out of the pipeline."
        )
        cause = f"tf.data's `{stage}`" if stage else "tf.data"
        return Bottleneck(bound, "Waiting for input", cause, share, stage, advice)
    if bound == "transfer":
        caller = _find_caller(host, words.STAGING)
        advice = "Copy less or in a smaller type, keep data on the device, or copy a step ahead."
        cause = f"copying for {quote_activity(caller)}" if caller else "copying to or from the host"
        is_work = 2 * (time & device.busy).length > time.length
        return Bottleneck(bound, "Waiting for copies", cause, share, caller, advice, is_work)
    if bound == "compile":
        function = _find_compiled(host)
        advice = (
            "If this is not the warm-up, keep shapes and static arguments the same in every "
            "step: pad the batches, and pass changing numbers as arrays."
        )
        cause = f"compiling {quote_activity(function)}" if function else "compiling"
        return Bottleneck(bound, "Waiting for the compiler", cause, share, function, advice)
    cause = f"the {device.platform} is mostly idle, and no host thread was recorded to say why"
    return judge_unknown(cause, "Record again with host_tracer_level=2.")


def quote_activity(activity: Activity) -> str:
    return f"`{activity.name}` ({activity.place})" if activity.place else f"`{activity.name}`"


def _judge_chore(ops: list[OpTime], busy: float) -> Bottleneck | None:
    """The verdict if most of the work is one of the `_CHORES`."""
    for name, (pattern, advice) in _CHORES.items():
        chores = [op for op in ops if pattern.search(op.name)]
        if sum(op.share for op in chores) > 0.5:
            top, share = Activity(chores[0].name), chores[0].share * busy
            return Bottleneck(
                "host", f"Bound by {name}", quote_activity(top), share, top, advice, True
            )
    return None


def _compute(device: Device, account: TimeBreakdown, top: OpTime) -> Bottleneck:
    window, computing = account.window, device.doing[WorkType.COMPUTE]
    talking = ((device.doing[WorkType.COLLECTIVE] & window) - computing).length
    if talking > (computing & window).length:
        advice = "Look for a slow host or link, or do more work for each exchange."
        share = talking / window.length
        return Bottleneck(
            "compute", "Bound by collectives", "exchanging", share, Activity(top.name), advice, True
        )
    share = top.share * account.parts["compute"].length / window.length
    advice = (
        "Only less or cheaper work will help: try a lower precision, and start from the top of "
        "`tfpbtool profile ops`."
    )
    return Bottleneck(
        "compute", "Bound by compute", f"`{top.name}`", share, Activity(top.name), advice, True
    )


def _judge_host(host: Host, account: TimeBreakdown, share: float) -> Bottleneck:
    top, time = account.host_code.most_common(1)[0]
    is_named = top.name != UNRECORDED and 3 * time > account.parts["host"].length
    culprit = top if is_named else None
    cause = quote_activity(top) if is_named else "host code"
    if is_named:
        share = time / account.window.length
    advice = advise_on_host_code(host, account, top)
    return Bottleneck("host", "Waiting for the host", cause, share, culprit, advice)


def _find_slowest_stage(host: Host, waiting: Spans) -> Activity | None:
    """The stage nearest to the source that runs for most of the wait. Later ones wait for it."""
    times: Counter[str] = Counter()
    for track in host.threads:
        positions = track.find_named(words.INPUT_STAGE)
        overlaps = waiting.measure_overlaps(track.starts[positions], track.ends[positions])
        times.update(track.sum_by_name(positions, overlaps))
    slow = [name.split("::") for name, time in times.items() if 2 * time > waiting.length]
    return Activity(max(slow, key=len)[-1]) if slow else None


def _find_caller(host: Host, pattern: re.Pattern[str]) -> Activity | None:
    """The user's function from which most of such events come."""
    thread = host.main_thread
    if thread is None:
        return None
    frames = thread.find_with_codes(split_frames(thread)[0])
    times = thread.self_times(frames, thread.find_spans(thread.find_named(pattern)))
    return _find_longest(Counter(thread.sum_by_name(frames, times)))


def _find_compiled(host: Host) -> Activity | None:
    """The function whose calls compile for longest."""
    times: Counter[str] = Counter()
    for track in host.threads:
        for calls in (
            track.find_outermost(track.find_named(words.JAX_CALL)),
            find_traced_calls(track),
        ):
            overlaps = host.compiling.measure_overlaps(track.starts[calls], track.ends[calls])
            for name, time in track.sum_by_name(calls, overlaps).items():
                times[words.JAX_CALL.sub(r"\1", name)] += time
    return _find_longest(times)


def _find_longest(times: Counter[str]) -> Activity | None:
    return make_activity(times.most_common(1)[0][0]) if times else None
