"""Resources and events as they are stored, and what is written from whole profiles."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import groupby

from tfpbtool.cli.output.figures import draw_bar, format_duration, format_size
from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Part
from tfpbtool.cli.output.view import Row, View
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.cli.views.profile.names import fit_name, format_percent, print_name_table, shorten
from tfpbtool.errors import plural
from tfpbtool.kinds.profile.edits.merge import Merged
from tfpbtool.kinds.profile.edits.trim import Trimmed
from tfpbtool.kinds.profile.export import Exported
from tfpbtool.kinds.profile.listing import Occurrence, Ranking, ResourceDetails, ResourceList, Total
from tfpbtool.kinds.profile.resources import Resource
from tfpbtool.kinds.profile.work.host import measure_busy_shares

_BAR_WIDTH = 10
_LONGEST_NAME = 160
_LONGEST_STAT = 60


class ResourceListView(View[ResourceList]):
    """The output of `resource list`: each thread or stream with its busy time."""

    def iter_rows(self) -> Iterator[Row]:
        return (resource.as_dict() for resource in self.result.resources)

    def for_people(self, screen: Screen) -> None:
        resources = self.result.resources
        columns: list[Column[Resource]] = [
            Column("id", lambda resource: resource.resource_id, right=True),
            Column("name", _format_resource_name, folds=True),
            Column("events", _format_event_count, right=True),
            Column("busy", _format_busy_time, right=True),
            Column("of the window", self._draw_bar),
        ]
        if self.result.order != "id" or not resources:  # devices are mixed, so each row names one
            columns.insert(0, Column("device", lambda each: each.device_id, "dim", right=True))
            screen.print_table(resources, columns, empty="No resources.")
        else:
            by_device = groupby(resources, lambda each: (each.file, each.device_id, each.device))
            for (file, device_id, device), own in screen.separate(by_device):
                if device is not None:
                    where = f", {file}" if len(self.result.profiles) > 1 else ""
                    screen.say((device, "bold"), (f"  device {device_id}{where}", "dim"))
                screen.print_table(own, columns)
        if self._shares:
            legend = "The window is the steps, or else the device's first to last work."
            screen.say((legend, "dim"))

    @cached_property
    def _shares(self) -> dict[Resource, float]:
        return measure_busy_shares(self.result.profiles)

    def _draw_bar(self, resource: Resource) -> Part:
        if (share := self._shares.get(resource)) is None:
            return ""
        style = "dim" if resource.is_derived else "green"
        return f"{draw_bar(share, _BAR_WIDTH)} {format_percent(share):>6}", style


def _format_resource_name(resource: Resource) -> Part:
    name = shorten(resource.name, _LONGEST_NAME)
    return (f"{name} (derived)", "dim") if resource.is_derived else (name, "cyan")


def _format_event_count(resource: Resource) -> str:
    return "" if resource.count is None else f"{resource.span.occurrences:,}"


def _format_busy_time(resource: Resource) -> str:
    return "" if resource.count is None else format_duration(resource.span.busy)


class ResourceDetailsView(View[ResourceDetails]):
    """The output of `resource show`: a resource's longest events."""

    def iter_rows(self) -> Iterator[Row]:
        for resource, events in self.result.resources:
            row = resource.as_dict()
            derived = row.pop("derived")  # it is the later column, so it goes last
            yield row | {"longest": [event._asdict() for event in events], "derived": derived}

    def for_people(self, screen: Screen) -> None:
        for resource, events in screen.separate(self.result.resources):
            derived = ", derived" if resource.is_derived else ""
            title = f"  resource {resource.resource_id}{derived}"
            screen.say((resource.name or "(no name)", "bold"), title)
            if resource.device is not None:
                screen.say(f"on {resource.device} (device {resource.device_id}) in {resource.file}")
            if resource.count is not None:
                count = plural(resource.span.occurrences, "event")
                screen.say(f"{count}, busy for {_format_busy_time(resource)}")
            if events:
                screen.say()
                screen.say((f"{'took':>9} {'start':>9}  longest events", "bold"))
            for event in events:
                _show_event(screen, event)


def _show_event(screen: Screen, event: Occurrence) -> None:
    if event.start_ps is None:
        start = f"{event.occurrences:,} in all"
    else:
        start = format_duration(event.start_ps)
    figures = f"{format_duration(event.duration_ps):>9} {start:>9}  "
    name = fit_name(event.name, screen.width - len(figures))
    screen.print_lines([[figures, (name, "cyan")]])
    if event.stats:
        screen.say((_format_stats(event.stats), "dim"), indent=len(figures))


def _format_stats(stats: Mapping[str, str]) -> str:
    return "  ".join(f"{name}={shorten(text, _LONGEST_STAT)}" for name, text in stats.items())


class RankingView(View[Ranking]):
    """The output of `profile top`: time by event name."""

    def iter_rows(self) -> Iterator[Row]:
        return (total._asdict() for total in self.result.totals[: self.result.limit])

    def for_people(self, screen: Screen) -> None:
        totals = self.result.totals
        if not totals:
            screen.say(("No events.", "dim"))
        figures: list[Column[Total]] = [
            Column("count", lambda total: f"{total.count:,}", right=True),
            Column("total", lambda total: format_duration(total.total_ps), right=True),
            Column("self", lambda total: format_duration(total.self_ps), right=True),
        ]
        print_name_table(
            screen, totals, "event", lambda total: total.name, figures, self.result.limit
        )

    def print_afterword(self, messages: Messages) -> None:
        if len(self.result.sources) > 1:
            *others, last = self.result.sources
            messages.remark(
                f"This raw view adds {', '.join(others)} and {last} lines together. "
                "`tfpbtool profile ops` counts work once."
            )


class ExportedView(View[Exported]):
    """The output of `profile export`."""

    def for_pipe(self, pipe: Stream) -> None:
        if self.result.outcome.printouts:
            pipe.require_pipe("Give -o OUT.json or OUT.json.gz, or use a pipe.")
        OutcomeView(self.result.outcome).print_to(pipe)


class TrimmedView(View[Trimmed]):
    """The output of `profile trim`: what was kept, and the space saved."""

    def for_pipe(self, pipe: Stream) -> None:
        OutcomeView(self.result.outcome).print_to(pipe)
        before, after = self.result.events
        old, new = self.result.sizes
        summary = (
            f"{after:,} of {plural(before, 'event')}: "
            f"{format_size(old)} to {format_size(new)}, "
            f"which saves {format_percent(1 - new / (old or 1))}."
        )
        if self.result.is_dry_run:
            pipe.say(f"Would keep {summary}")
        else:
            pipe.messages.remark(f"Kept {summary}")


class MergedView(View[Merged]):
    """The output of `profile merge`."""

    def for_pipe(self, pipe: Stream) -> None:
        OutcomeView(self.result.outcome).print_to(pipe)
        if self.result.is_dry_run:
            files = plural(self.result.file_count, "file")
            pipe.say(f"Would write {format_size(self.result.size)} from {files}.")
