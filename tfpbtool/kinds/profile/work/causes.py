"""Who is to blame for one share of the time, and what to try about it."""

from collections import Counter
from typing import NamedTuple

from tfpbtool.kinds.profile.work import vocabulary as words
from tfpbtool.kinds.profile.work.devices import WorkType
from tfpbtool.kinds.profile.work.host import Host, find_traced_calls
from tfpbtool.kinds.profile.work.idle import (
    UNRECORDED,
    Activity,
    TimeBreakdown,
    TimeUse,
    make_activity,
)
from tfpbtool.kinds.profile.work.ops import rank_telling_ops
from tfpbtool.kinds.profile.work.tracks import Spans

# In one step. A compiled step is one dispatch, and its batch and metrics take a few more.
_MANY_DISPATCHES = 20
# Dispatches are to blame only with this share of the host's time. Python's part of each is unseen.
_DISPATCH_SHARE = 0.1
# One activity is the culprit only with this share of the host's time.
_CULPRIT_SHARE = 1 / 3

LESS_WORK = "try a lower precision, and start from the top of `tfpbtool profile ops`."
_ADVICE = {
    TimeUse.COMPUTE: f"Less or cheaper work will help: {LESS_WORK}",
    TimeUse.COLLECTIVE: "Look for a slow host or link, or do more work for each exchange.",
    TimeUse.DEVICE_COPY: (
        "The device moves data within its own memory. Donate the buffers that a step replaces, "
        "and keep layouts and shardings the same between ops."
    ),
    TimeUse.TRANSFER: (
        "Copy less or in a smaller type, keep data on the device, or copy a step ahead."
    ),
    TimeUse.INPUT: (
        "Give `map` and `interleave` num_parallel_calls=tf.data.AUTOTUNE, `cache` what "
        "repeats, end with `prefetch`, and keep Python code out of the pipeline."
    ),
    TimeUse.INFEED: "The host feeds the TPU too slowly. Speed up its input pipeline, and prefetch.",
    TimeUse.COMPILE: (
        "If this is not the warm-up, keep shapes and static arguments the same in every "
        "step: pad the batches, and pass changing numbers as arrays."
    ),
    TimeUse.PYTHON: "The graph calls back into Python. Use ops, or call it less.",
    TimeUse.FILES: "Read and write less often, or in the background.",
    TimeUse.UNKNOWN: "Record again with host_tracer_level=2.",
}
# The uses in which the device works, and which ops those are.
_WORK = {
    TimeUse.COMPUTE: (WorkType.COMPUTE, None),
    TimeUse.COLLECTIVE: (WorkType.COLLECTIVE, None),
    TimeUse.DEVICE_COPY: (WorkType.DEVICE_COPY, None),
    TimeUse.INFEED: (WorkType.HOST_COPY, words.INFEED),
    TimeUse.PYTHON: (WorkType.COMPUTE, words.PYTHON_OP),
    TimeUse.FILES: (WorkType.COMPUTE, words.FILE_OP),
}


class TimeCause(NamedTuple):
    """What one use of the time comes down to."""

    use: TimeUse
    text: str  # in words, which hold the culprit's name if that is what takes `time_ps`
    time_ps: int
    culprit: Activity | None
    advice: str


def find_cause(spent: TimeBreakdown, use: TimeUse, window: Spans, step_count: int) -> TimeCause:
    """Explain one use of the time in a window of so many steps."""
    host, time = spent.host, spent.find_time(use, window)
    if use is TimeUse.HOST:
        return _find_host_cause(spent, time, window, step_count)
    cause = TimeCause(use, use.label, time.length, None, _ADVICE[use])
    if use in _WORK:
        ops = rank_telling_ops({spent.device.keep_work(*_WORK[use]): window}).ops
        if not ops:
            return cause
        cause = cause._replace(culprit=Activity(ops[0].name))
        if use in (TimeUse.COLLECTIVE, TimeUse.DEVICE_COPY):
            return cause
        return cause._replace(text=f"`{ops[0].name}`", time_ps=round(ops[0].share * time.length))
    if use is TimeUse.INPUT and (stage := _find_slowest_stage(host, time)):
        return cause._replace(text=f"tf.data's `{stage}`", culprit=stage)
    if use is TimeUse.TRANSFER and (caller := _find_copier(spent, window)):
        return cause._replace(text=f"copying for {_quote(caller)}", culprit=caller)
    if use is TimeUse.COMPILE and (function := _find_compiled(host, window)):
        return cause._replace(text=f"compiling {_quote(function)}", culprit=function)
    return cause


def _quote(activity: Activity) -> str:
    return f"`{activity.name}` ({activity.place})" if activity.place else f"`{activity.name}`"


def _find_host_cause(
    spent: TimeBreakdown, time: Spans, window: Spans, step_count: int
) -> TimeCause:
    activities = spent.measure_host_code(window) or Counter({Activity(UNRECORDED): 0})
    top, longest = activities.most_common(1)[0]
    advice = _advise_on_dispatches(spent.host, time, window, step_count)
    advice = advice or _advise_on_host_code(spent.host, time, top)
    if _is_nameless(top) or longest <= _CULPRIT_SHARE * time.length:
        return TimeCause(TimeUse.HOST, TimeUse.HOST.label, time.length, None, advice)
    return TimeCause(TimeUse.HOST, _quote(top), longest, top, advice)


def _is_nameless(activity: Activity) -> bool:
    """Whether it names nothing that the user wrote or called, like `TFE_DeleteTensorHandle`."""
    name = activity.name
    return name == UNRECORDED or bool(
        words.RUNTIME.search(name) and not words.JAX_CALL.search(name)
    )


def _advise_on_dispatches(host: Host, time: Spans, window: Spans, step_count: int) -> str | None:
    """Say what to try if the host starts so many ops that this takes its time."""
    thread = host.main_thread
    if thread is None:
        return None
    calls = thread.find_named(words.DISPATCH)
    calls = thread.find_outermost(calls[window.meets(thread.starts[calls], thread.ends[calls])])
    is_costly = thread.find_spans(calls).length > _DISPATCH_SHARE * time.length
    if len(calls) <= _MANY_DISPATCHES * step_count or not is_costly:
        return None
    count = f"{len(calls) // step_count:,} ops a step" if host.steps else f"{len(calls):,} ops"
    if compiled := host.step_finder.compiled_step:
        return (
            f"Beside `{compiled}`, the host starts {count} one by one. Move them into it, or if "
            "they save or log, do that less often."
        )
    return (
        f"The host starts {count} one by one. Put the whole step under `jax.jit` or `tf.function`."
    )


def _advise_on_host_code(host: Host, time: Spans, top: Activity) -> str:
    """Say what to try about host code. `top` is what the host did for longest."""
    if words.BLOCKING.search(top.name):
        return (
            "The host is waiting too, for other threads or devices. `tfpbtool profile top` "
            "shows what those did."
        )
    if _waits_for_threads(host, time):
        return (
            "It waits for another thread or process, which cannot keep up. Speed that up, or add "
            "workers. `tfpbtool profile top` shows what the threads did."
        )
    if not top.place and _is_dispatch(host, top):
        return "Give each step more work, with larger batches or several steps in one call."
    if _is_nameless(top):
        return f"No event says which code that is. {_advise_on_naming(host)}"
    return "Make it faster, or run it in the background, a step ahead of the device."


def _advise_on_naming(host: Host) -> str:
    """TensorFlow records no Python frames, whatever its python_tracer_level."""
    if not any(track.find_codes_named(words.JAX_CALL) for track in host.threads):
        return 'Name the step\'s parts with `with tf.profiler.experimental.Trace("name"):`.'
    if any(track.find_codes_named(words.PYTHON_FRAME) for track in host.threads):
        return "Name the step's parts with `jax.profiler.TraceAnnotation`."
    return "Record with JAX's python_tracer_level=1, or use `jax.profiler.TraceAnnotation`."


def _waits_for_threads(host: Host, time: Spans) -> bool:
    thread = host.main_thread
    if thread is None:
        return False
    return 2 * (thread.find_spans(thread.find_named(words.THREAD_WAIT)) & time).length > time.length


def _is_dispatch(host: Host, activity: Activity) -> bool:
    """Whether it is the framework starting work, rather than something that the user named."""
    functions = (
        track.labels[code].name
        for track in host.threads
        for code in track.read_usual("tf_function_call")
    )
    return bool(words.STARTING_OPS.search(activity.name)) or activity.name in functions


def _find_slowest_stage(host: Host, waiting: Spans) -> Activity | None:
    """The stage nearest to the source that runs for most of the wait. Later ones wait for it."""
    times: Counter[str] = Counter()
    for track in host.threads:
        positions = track.find_named(words.INPUT_STAGE)
        overlaps = waiting.measure_overlaps(track.starts[positions], track.ends[positions])
        times.update(track.sum_by_name(positions, overlaps))
    slow = [name.split("::") for name, time in times.items() if 2 * time > waiting.length]
    return Activity(max(slow, key=len)[-1]) if slow else None


def _find_copier(spent: TimeBreakdown, window: Spans) -> Activity | None:
    """The user's function that starts most of the copies."""
    thread = spent.host.main_thread
    if thread is None:
        return None
    frames = thread.find_with_codes(spent.own_frames)
    staging = thread.find_spans(thread.find_named(words.STAGING)) & window
    return _find_longest(Counter(thread.sum_by_name(frames, thread.self_times(frames, staging))))


def _find_compiled(host: Host, window: Spans) -> Activity | None:
    """The function whose calls compile for longest."""
    times: Counter[str] = Counter()
    compiling = host.compiling & window
    for track in host.threads:
        for calls in (
            track.find_outermost(track.find_named(words.JAX_CALL)),
            find_traced_calls(track),
        ):
            overlaps = compiling.measure_overlaps(track.starts[calls], track.ends[calls])
            for name, time in track.sum_by_name(calls, overlaps).items():
                times[words.JAX_CALL.sub(r"\1", name)] += time
    return _find_longest(times)


def _find_longest(times: Counter[str]) -> Activity | None:
    return make_activity(times.most_common(1)[0][0]) if times else None
