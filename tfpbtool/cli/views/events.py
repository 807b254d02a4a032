"""The scalars of an event file."""

from collections.abc import Iterator
from math import isfinite

from tfpbtool.cli.output.figures import draw_sparkline
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.view import Row, SummaryView, to_json_number
from tfpbtool.errors import listing, plural
from tfpbtool.kinds.events.summary import EventsSummary, Scalar

_SPARKLINE_WIDTH = 16


class EventFileView(SummaryView[EventsSummary]):
    """The output of `show` on an event file: the course of each scalar."""

    def iter_rows(self) -> Iterator[Row]:
        for scalar in self.result.scalars:
            yield {
                "tag": scalar.tag,
                "count": len(scalar.values),
                "last_step": scalar.last_step,
                "last": to_json_number(scalar.values[-1]),
                "min": scalar.lowest,
                "max": scalar.highest,
                "first_bad_step": scalar.first_bad_step,
            }

    def as_object(self) -> Row:
        summary = self.result
        return {
            "file": summary.file,
            "records": summary.records,
            "scalars": list(self.iter_rows()),
            "other_tags": summary.other_tags,
            "other_events": dict(summary.other_events),
        }

    def for_people(self, screen: Screen) -> None:
        summary = self.result
        screen.say((summary.file, "bold"), f": {plural(summary.records, 'event')}")
        screen.say()
        columns: list[Column[Scalar]] = [
            Column("scalar", lambda scalar: scalar.tag, "cyan", folds=True),
            Column("count", lambda scalar: f"{len(scalar.values):,}", right=True),
            Column("step", lambda scalar: str(scalar.last_step), right=True),
            Column("last", lambda scalar: _number(scalar.values[-1]), right=True),
            Column("min", lambda scalar: _number(scalar.lowest), right=True),
            Column("max", lambda scalar: _number(scalar.highest), right=True),
            Column("course", lambda scalar: draw_sparkline(scalar.values, _SPARKLINE_WIDTH)),
        ]
        screen.print_table(summary.scalars, columns, empty="There are no scalars.")
        if facts := list(self._list_other_facts()):
            screen.say()
            screen.print_facts(facts)

    def _list_other_facts(self) -> Iterator[tuple[str, str | tuple[str, str]]]:
        for scalar in self.result.scalars:
            if scalar.first_bad_step is not None:
                yield "not finite", (f"{scalar.tag}, first at step {scalar.first_bad_step}", "red")
        for plugin, tags in self.result.other_tags.items():
            yield plugin, listing(tags, 5)
        if others := self.result.other_events:
            yield "other events", ", ".join(f"{what} {count:,}" for what, count in others.items())


def _number(value: float | None) -> tuple[str, str]:
    if value is None:
        return "", ""
    return f"{value:.4g}", "" if isfinite(value) else "red"
