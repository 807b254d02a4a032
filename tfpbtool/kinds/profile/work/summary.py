"""One screen about a capture: its steps, its devices, and what they wait for."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from tfpbtool.errors import listing
from tfpbtool.kinds.profile.resources import HostCapture
from tfpbtool.kinds.profile.work import verdict
from tfpbtool.kinds.profile.work.devices import Device, WorkType
from tfpbtool.kinds.profile.work.host import Host, split_hosts
from tfpbtool.kinds.profile.work.idle import Activity, TimeBreakdown
from tfpbtool.kinds.profile.work.ops import Ops, rank_telling_ops
from tfpbtool.kinds.profile.work.steps import Steps
from tfpbtool.kinds.profile.work.verdict import Bottleneck

_STRAGGLING = 1.1  # times the other hosts' median
_NO_STEPS = (
    "No steps were found{}. Mark them with `jax.profiler.StepTraceAnnotation` or "
    "`tf.profiler.experimental.Trace(name, step_num=n)`."
)


class Usage(NamedTuple):
    """A device's window. Where kinds of work overlap, compute counts first, then collectives."""

    file: str
    device: str
    window_ps: int
    busy_ps: int
    compute_ps: int
    copy_ps: int
    collective_ps: int
    peak_bytes: int | None
    host: str


class Pace(NamedTuple):
    """How fast one host steps.

    `own_ps` is a host's mean step without its collectives, in which it waits for the others.
    """

    host: str
    steps: int | None
    mean_ps: int | None
    own_ps: int | None


class ProfileSummary(NamedTuple):
    """What `profile summary` prints.

    `devices`, `hosts` and `ops` are of all hosts. The rest is of `host`, the slowest.
    """

    verdict: Bottleneck
    host: str
    platform: str | None
    steps: Steps | None
    idle: list[tuple[Activity, int]]
    devices: list[Usage]
    hosts: list[Pace]
    straggler: str | None
    ops: Ops
    missing: list[str]


def summarise(profiles: Sequence[HostCapture]) -> ProfileSummary:
    hosts = list(split_hosts(profiles))
    usages = {device: _measure_usage(host, device) for host in hosts for device in host.devices}
    paces = {host: _measure_pace(host, usages) for host in hosts}
    slowest = max(hosts, key=lambda host: (bool(host.devices), paces[host].own_ps or 0))
    windows = {device: host.find_window(device) for host in hosts for device in host.devices}
    ops = rank_telling_ops(windows)
    device = slowest.main_device
    found, idle = verdict.judge_without_work(slowest), []
    if device and usages[device].window_ps:
        spent = TimeBreakdown(slowest, device)
        found, idle = verdict.judge(spent), spent.list_idle(windows[device])
    return ProfileSummary(
        verdict=found,
        host=slowest.name,
        platform=device.platform if device else None,
        steps=slowest.steps,
        idle=idle,
        devices=list(usages.values()),
        hosts=list(paces.values()),
        straggler=_find_straggler(list(paces.values())),
        ops=ops,
        missing=_describe_missing(hosts),
    )


def _measure_usage(host: Host, device: Device) -> Usage:
    window = host.find_window(device)
    busy, computing = (device.busy & window).length, device.doing[WorkType.COMPUTE]
    compute = (computing & window).length
    collective = ((device.doing[WorkType.COLLECTIVE] & window) - computing).length
    copy = busy - compute - collective
    peak = host.peaks.get(device.name)
    return Usage(
        host.file, device.name, window.length, busy, compute, copy, collective, peak, host.name
    )


def _measure_pace(host: Host, usages: dict[Device, Usage]) -> Pace:
    if not (steps := host.steps):
        return Pace(host.name, None, None, None)
    waited = usages[host.main_device].collective_ps if host.main_device else 0
    return Pace(host.name, steps.count, steps.mean, max(steps.mean - waited // steps.count, 0))


def _find_straggler(paces: list[Pace]) -> str | None:
    known = sorted((pace.own_ps, pace.host) for pace in paces if pace.own_ps is not None)
    if len(known) < 2:
        return None
    *others, (time, host) = known
    return host if time > _STRAGGLING * median(own for own, _ in others) else None


def _describe_missing(hosts: list[Host]) -> list[str]:
    recorded = [host for host in hosts if host.tracks]
    lacking = {
        "No events were recorded{}.": [host for host in hosts if not host.tracks],
        "No work of a GPU or TPU was recorded{}.": [h for h in recorded if not h.accelerators],
        _NO_STEPS: [host for host in recorded if not host.steps],
    }
    sentences = [
        sentence.format("" if own == hosts else f" on {listing(host.name for host in own)}")
        for sentence, own in lacking.items()
        if own
    ]
    sentences += dict.fromkeys(
        f"It is unclear which loop trains: {host.steps.describe_rivals()}."
        for host in hosts
        if host.steps and host.steps.rivals
    )
    complaints = dict.fromkeys(text for host in hosts for text in host.complaints)
    return sentences + [f"The profiler reported: {text}" for text in complaints]
