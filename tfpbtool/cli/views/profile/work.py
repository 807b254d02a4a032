"""The summary of a profile, and its ops."""

from collections.abc import Callable, Iterator, Sequence

from tfpbtool.cli.output.figures import draw_sparkline, format_duration, format_size
from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Part
from tfpbtool.cli.output.view import Row, View
from tfpbtool.cli.views.profile.names import format_percent, print_name_table, shorten
from tfpbtool.cli.views.profile.raw import ResourceListView
from tfpbtool.errors import plural
from tfpbtool.kinds.profile.kind import Glance
from tfpbtool.kinds.profile.listing import list_resources
from tfpbtool.kinds.profile.work.idle import Activity
from tfpbtool.kinds.profile.work.ops import Ops, OpTime
from tfpbtool.kinds.profile.work.steps import Steps
from tfpbtool.kinds.profile.work.summary import ProfileSummary, Usage, summarise

_ROWS = 5
_MAX_DEVICES = 16
_BAR_WIDTH = 16
_LONGEST_CULPRIT = 60
_OP_FIGURES: list[Column[OpTime]] = [
    Column("count", lambda op: f"{op.count:,}", right=True),
    Column("total", lambda op: format_duration(op.total_ps), right=True),
    Column("mean", lambda op: format_duration(op.mean_ps), right=True),
    Column("share", lambda op: format_percent(op.share), right=True),
]
_FILLS: dict[str, Callable[[Usage], int]] = {
    "█ compute": lambda usage: usage.compute_ps,
    "▓ copy": lambda usage: usage.copy_ps,
    "▒ coll.": lambda usage: usage.collective_ps,
    "· idle": lambda usage: usage.window_ps - usage.busy_ps,
}


class OpsView(View[Ops]):
    """The output of `profile ops`: the work by op, kernel or layer."""

    def iter_rows(self) -> Iterator[Row]:
        return (op._asdict() for op in self.result.ops[: self.result.limit])

    def for_people(self, screen: Screen) -> None:
        ops, grouping, limit, _ = self.result
        print_name_table(screen, ops, grouping, lambda op: op.name, _OP_FIGURES, limit)

    def print_afterword(self, messages: Messages) -> None:
        for note in self.result.notes:
            messages.remark(note)


class ProfileSummaryView(View[ProfileSummary]):
    """The output of `profile summary`: what the steps wait for, and the figures behind that."""

    def for_json(self, out: JsonStream) -> None:
        out.print_value(self._collect_values())

    def for_pipe(self, pipe: Stream) -> None:
        """Each line starts with a key of the JSON. A list has a line for each of its items."""
        for key, value in self._collect_values().items():
            for item in value if isinstance(value, list) else [value]:
                pipe.print_rows([[key, *item.values()] if isinstance(item, dict) else [key, item]])

    def _collect_values(self) -> Row:
        summary, culprit = self.result, self.result.verdict.culprit
        return {
            "bound": summary.verdict.bound,
            "reason": _describe_reason(summary),
            "culprit": culprit.name if culprit else None,
            "advice": summary.verdict.advice,
            "steps": _collect_step_values(summary.steps) if summary.steps else None,
            "devices": [usage._asdict() for usage in summary.devices],
            "idle": [{"name": str(activity), "idle_ps": time} for activity, time in summary.idle],
            "culprit_at": culprit.place if culprit else None,
            "ops": [op._asdict() for op in summary.ops.ops[:_ROWS]],
            "hosts": [pace._asdict() for pace in summary.hosts],
            "straggler": summary.straggler,
            "missing": summary.missing,
        }

    def for_people(self, screen: Screen) -> None:
        summary = self.result
        screen.say((_describe_reason(summary), "bold"))
        screen.say(summary.verdict.advice)
        if summary.steps:
            screen.say()
            _show_steps(screen, summary.steps, summary.host if len(summary.hosts) > 1 else None)
        if summary.devices:
            screen.say()
            _show_devices(screen, summary.devices, len(summary.hosts) > 1)
        if summary.idle and summary.usage:
            screen.say()
            _show_idle(screen, summary.idle, summary.usage.window_ps, summary.platform)
        if summary.ops.ops:
            screen.say()
            title = f"top {summary.ops.grouping}s"
            print_name_table(
                screen, summary.ops.ops[:_ROWS], title, lambda op: op.name, _OP_FIGURES
            )
        for sentence in summary.missing:
            screen.say((sentence, "dim"))


def _describe_reason(summary: ProfileSummary) -> str:
    verdict, usage, steps = summary.verdict, summary.usage, summary.steps
    if verdict.bound == "unknown" or usage is None:
        return f"{verdict.headline}: {verdict.cause}."
    busy = usage.busy_ps / usage.window_ps
    whole = (
        f"each {format_duration(steps.mean)} step" if steps else format_duration(usage.window_ps)
    )
    is_the_rest = not verdict.is_work and 0.95 <= verdict.share / (1 - busy or 1) <= 1
    cause = verdict.cause
    if verdict.culprit:
        cause = cause.replace(verdict.culprit.name, shorten(verdict.culprit.name, _LONGEST_CULPRIT))
    reason = (
        f"{verdict.headline}: the {summary.platform} works {format_percent(busy)} of {whole}; "
        f"{cause} takes {'the rest' if is_the_rest else format_percent(verdict.share)}."
    )
    return reason + _describe_hosts(summary)


def _describe_hosts(summary: ProfileSummary) -> str:
    times = sorted(pace.own_ps for pace in summary.hosts if pace.own_ps is not None)
    if summary.straggler:
        return (
            f" The straggler is {summary.straggler}, with {format_duration(times[-1])} a step "
            f"outside collectives; the fastest host needs {format_duration(times[0])}."
        )
    return f" None of the {len(times)} hosts straggles." if len(times) > 1 else ""


def _collect_step_values(steps: Steps) -> Row:
    return {
        "count": steps.count,
        "mean_ps": steps.mean,
        "median_ps": steps.median,
        "max_ps": steps.longest,
        "slowest": steps.slowest,
        "source": steps.source,
    }


def _show_steps(screen: Screen, steps: Steps, host: str | None) -> None:
    where = f" on {host}" if host else ""
    screen.say((plural(steps.count, "step") + where, "bold"), (f", by {steps.source}", "dim"))
    if steps.count > 1:
        mean, median, longest = map(format_duration, (steps.mean, steps.median, steps.longest))
        figures = f"  mean {mean}, median {median}, slowest {longest} (step {steps.slowest})"
        room = max(screen.width - len(figures), _BAR_WIDTH)
        line = draw_sparkline(steps.durations.tolist(), room, from_zero=True)
        screen.say((line, "green"), figures)


def _show_devices(screen: Screen, usages: Sequence[Usage], with_hosts: bool) -> None:
    def name(usage: Usage) -> str:
        device = usage.device.partition(":")[2]
        return f"{usage.host} {device}" if with_hosts else device

    def share_of(time: Callable[[Usage], int]) -> Callable[[Usage], str]:
        return lambda usage: format_percent(time(usage) / (usage.window_ps or 1))

    columns: list[Column[Usage]] = [
        Column("device", name, "cyan", folds=True),
        Column("", _draw_bar),
    ]
    columns += [Column(title, share_of(time), right=True) for title, time in _FILLS.items()]
    if any(usage.peak_bytes is not None for usage in usages):
        columns.append(Column("peak memory", _format_peak, right=True))
    screen.print_table(usages[:_MAX_DEVICES], columns)
    if more := usages[_MAX_DEVICES:]:
        screen.say((f"and {plural(len(more), 'more device')}; see --json", "dim"))


def _draw_bar(usage: Usage) -> Part:
    bar, passed = "", 0
    for title, time in _FILLS.items():
        passed += time(usage)
        bar = bar.ljust(round(_BAR_WIDTH * passed / (usage.window_ps or 1)), title[0])
    return bar, "green"


def _format_peak(usage: Usage) -> str:
    return "" if usage.peak_bytes is None else format_size(usage.peak_bytes)


def _show_idle(
    screen: Screen, idle: list[tuple[Activity, int]], window: int, platform: str | None
) -> None:
    figures: list[Column[tuple[Activity, int]]] = [
        Column("time", lambda item: format_duration(item[1]), right=True),
        Column("share", lambda item: format_percent(item[1] / window), right=True),
    ]
    title = "while no op ran" if platform == "CPU" else f"while the {platform} was idle"
    shown = [item for item in idle[:_ROWS] if item is idle[0] or 200 * item[1] > window]
    print_name_table(screen, shown, title, lambda item: str(item[0]), figures)


class GlanceView(View[Glance]):
    """What `show` gives for a profile, or for a capture of several hosts."""

    def for_people(self, screen: Screen) -> None:
        ProfileSummaryView(summarise(list(self.result.profiles))).for_people(screen)

    def for_json(self, out: JsonStream) -> None:
        ProfileSummaryView(summarise(list(self.result.profiles))).for_json(out)

    def for_pipe(self, pipe: Stream) -> None:
        for profile in self.result.profiles:
            ResourceListView(list_resources(profile.resources, [profile])).for_pipe(pipe)
