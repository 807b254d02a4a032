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
from tfpbtool.kinds.profile.work.causes import TimeCause
from tfpbtool.kinds.profile.work.idle import TimeUse
from tfpbtool.kinds.profile.work.ops import Ops, OpTime
from tfpbtool.kinds.profile.work.steps import Steps
from tfpbtool.kinds.profile.work.summary import ProfileSummary, Usage, summarise
from tfpbtool.kinds.profile.work.verdict import RareWork, StepShare, TypicalStep

_ROWS = 5
_MAX_DEVICES = 16
_BAR_WIDTH = 16
_LONGEST_CULPRIT = 60
_MAX_LISTED_STEPS = 4
_LEAST_SHOWN_SHARE = 0.005
_ALMOST_ALL = 0.95  # of the idle time, which is then called "the rest"
_OCCASIONS = {
    "before": "before the first step",
    "warm-up": "in the warm-up",
    "validation": "outside the steps",
    "after": "after the last step",
}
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
        summary, culprit = self.result, self.result.verdict.cause.culprit
        shares = summary.verdict.typical.shares if summary.verdict.typical else []
        return {
            "bound": summary.verdict.bound,
            "reason": _describe_reason(summary),
            "culprit": culprit.name if culprit else None,
            "advice": summary.verdict.advice,
            "steps": _collect_step_values(summary),
            "devices": [usage._asdict() for usage in summary.devices],
            "idle": [{"name": str(activity), "idle_ps": time} for activity, time in summary.idle],
            "culprit_at": culprit.place if culprit else None,
            "ops": [op._asdict() for op in summary.ops.ops[:_ROWS]],
            "hosts": [pace._asdict() for pace in summary.hosts],
            "straggler": summary.straggler,
            "missing": summary.missing,
            "typical": [_collect_share_values(part) for part in shares],
            "rare": [_collect_rare_values(work) for work in summary.verdict.rare],
        }

    def for_people(self, screen: Screen) -> None:
        summary = self.result
        screen.say((_describe_reason(summary), "bold"))
        screen.say(summary.verdict.advice)
        if summary.steps:
            screen.say()
            _show_steps(screen, summary.steps, summary.host if len(summary.hosts) > 1 else None)
        if summary.verdict.typical:
            screen.say()
            _show_typical(screen, summary.verdict.typical, summary.steps is not None)
        if summary.verdict.rare:
            screen.say()
            _show_rare(screen, summary.verdict.rare)
        if summary.devices:
            screen.say()
            if summary.verdict.rare:
                screen.say(("Over the whole window, not only the typical steps:", "dim"))
            _show_devices(screen, summary.devices, len(summary.hosts) > 1)
        if summary.ops.ops:
            screen.say()
            title = f"top {summary.ops.grouping}s"
            print_name_table(
                screen, summary.ops.ops[:_ROWS], title, lambda op: op.name, _OP_FIGURES
            )
        for sentence in summary.missing:
            screen.say((sentence, "dim"))


def _describe_reason(summary: ProfileSummary) -> str:
    verdict, typical = summary.verdict, summary.verdict.typical
    headline = verdict.cause.use.headline
    if verdict.bound == "unknown" or typical is None:
        return f"{headline}: {verdict.cause.text}."
    step = _describe_typical(summary, typical)
    if verdict.limiting:
        reason = f"{headline}: {_describe_rare(verdict.limiting)}. Otherwise {step}."
    elif verdict.notable:
        reason = f"{headline}: {step}. Apart from that, {_describe_rare(verdict.notable)}."
    else:
        reason = f"{headline}: {step}."
    return reason + _describe_hosts(summary)


def _describe_typical(summary: ProfileSummary, typical: TypicalStep) -> str:
    whole = format_duration(typical.time_ps)
    if summary.steps:
        whole = f"{'each' if typical.count == summary.steps.count else 'a typical'} {whole} step"
    (main, share), *others = typical.causes
    is_waiting = main.use in (TimeUse.HOST, TimeUse.INPUT, TimeUse.COMPILE)
    is_the_rest = is_waiting and not others and share >= _ALMOST_ALL * (1 - typical.busy_share)
    shares = [f"{_name_cause(main)} takes {'the rest' if is_the_rest else format_percent(share)}"]
    shares += [f"{_name_cause(cause)} {format_percent(own)}" for cause, own in others]
    busy = format_percent(typical.busy_share)
    return f"the {summary.platform} works {busy} of {whole}; {', and '.join(shares)}"


def _name_cause(cause: TimeCause) -> str:
    if cause.culprit is None:
        return cause.text
    return cause.text.replace(cause.culprit.name, shorten(cause.culprit.name, _LONGEST_CULPRIT))


def _describe_rare(rare: RareWork) -> str:
    time = format_duration(rare.time_ps)
    if rare.occasion == "validation":
        return f"validation takes {time}"
    verb = "adds" if rare.steps else "takes"
    where = _describe_occasion(rare)
    if rare.occasion == "steps" and len(rare.steps) == 1:
        where = f"once, {where}"
    return f"{_name_cause(rare.cause)} {verb} {time} {where}"


def _describe_occasion(rare: RareWork) -> str:
    if rare.occasion != "steps":
        return _OCCASIONS[rare.occasion]
    if len(rare.steps) > _MAX_LISTED_STEPS:
        return f"in {len(rare.steps):,} steps"
    return f"in step{'s' * (len(rare.steps) > 1)} {', '.join(map(str, rare.steps))}"


def _describe_hosts(summary: ProfileSummary) -> str:
    times = sorted(pace.own_ps for pace in summary.hosts if pace.own_ps is not None)
    if summary.straggler:
        return (
            f" The straggler is {summary.straggler}, with {format_duration(times[-1])} a step "
            f"outside collectives; the fastest host needs {format_duration(times[0])}."
        )
    return f" None of the {len(times)} hosts straggles." if len(times) > 1 else ""


def _collect_step_values(summary: ProfileSummary) -> Row | None:
    steps, typical = summary.steps, summary.verdict.typical
    if steps is None:
        return None
    return {
        "count": steps.count,
        "mean_ps": steps.mean,
        "median_ps": steps.median,
        "max_ps": steps.longest,
        "slowest": steps.slowest,
        "source": steps.source,
        "typical_ps": typical.time_ps if typical else None,
        "times_ps": steps.durations.tolist(),
    }


def _collect_share_values(part: StepShare) -> Row:
    return {
        "name": str(part.activity),
        "bound": part.use.bound,
        "time_ps": part.time_ps,
        "share": part.share,
    }


def _collect_rare_values(rare: RareWork) -> Row:
    return {
        "name": _name_rare(rare),
        "when": rare.occasion,
        "time_ps": rare.time_ps,
        "steps": rare.steps,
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


def _show_typical(screen: Screen, typical: TypicalStep, has_steps: bool) -> None:
    figures: list[Column[StepShare]] = [
        Column("time", lambda part: format_duration(part.time_ps), right=True),
        Column("share", lambda part: format_percent(part.share), right=True),
    ]
    shown = [part for part in typical.shares[:_ROWS] if part.share > _LEAST_SHOWN_SHARE]
    title = "a typical step" if has_steps else "the whole window"
    print_name_table(screen, shown, title, lambda part: str(part.activity), figures)


def _show_rare(screen: Screen, rare: Sequence[RareWork]) -> None:
    figures: list[Column[RareWork]] = [
        Column("time", lambda work: format_duration(work.time_ps), right=True),
        Column("when", _describe_occasion),
    ]
    print_name_table(screen, rare[:_ROWS], "once or rarely", _name_rare, figures)


def _name_rare(rare: RareWork) -> str:
    return rare.cause.text.replace("`", "")


class GlanceView(View[Glance]):
    """What `show` gives for a profile, or for a capture of several hosts."""

    def for_people(self, screen: Screen) -> None:
        ProfileSummaryView(summarise(list(self.result.profiles))).for_people(screen)

    def for_json(self, out: JsonStream) -> None:
        ProfileSummaryView(summarise(list(self.result.profiles))).for_json(out)

    def for_pipe(self, pipe: Stream) -> None:
        for profile in self.result.profiles:
            ResourceListView(list_resources(profile.resources, [profile])).for_pipe(pipe)
