"""Resources and their events."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from tfpbtool.cli import report, terminal, units
from tfpbtool.cli.report import Column
from tfpbtool.errors import plural
from tfpbtool.profile.model import Resource
from tfpbtool.profile.totals import longest, tracked

_BAR_WIDTH = 10
_LONGEST_NAME = 160


def time_column(title: str, key: str) -> Column:
    return Column(
        title, lambda row: "" if row[key] is None else units.duration(row[key]), right=True
    )


def name_column(title: str = "event") -> Column:
    """Kernel names can run to thousands of characters. A pipe has them whole."""

    def shortened(row: Any) -> str:
        name: str = row["name"]
        return name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "…"

    return Column(title, shortened, "cyan", folds=True)


def resources(found: Sequence[Resource], order: str = "id") -> None:
    rows = [resource.as_dict() for resource in tracked(found, "Measuring")]
    if order != "id":
        key = {"busy": "busy_ps"}.get(order, order)
        rows.sort(key=lambda row: row[key] if key == "name" else -(row[key] or 0))
    if not terminal.is_fancy() or not rows:
        report.rows(rows, [], empty="No resources.")
        return
    lengths = {file: _length(list(own)) for file, own in groupby(found, lambda r: r.file)}
    columns = [
        Column("id", "resource_id", right=True),
        name_column("name"),
        Column(
            "events", lambda row: "" if row["events"] is None else f"{row['events']:,}", right=True
        ),
        time_column("busy", "busy_ps"),
        Column("", lambda row: _bar(row["busy_ps"], lengths[row["file"]]), "green"),
    ]
    if order != "id":  # then devices are mixed, and each row names its own
        report.table(rows, [Column("device", "device_id", "dim", right=True), *columns])
        return
    by_device = groupby(rows, lambda row: (row["file"], row["device_id"], row["device"]))
    for number, ((file, device_id, device), own) in enumerate(by_device):
        terminal.say_lines([[]] * bool(number))
        if device is not None:
            where = f", {file}" if len(lengths) > 1 else ""
            terminal.say((device, "bold"), (f"  device {device_id}{where}", "dim"))
        report.table(own, columns)


def _length(own: Sequence[Resource]) -> int:
    """How long a file's resources were in use, without the gaps between the hosts of a merge."""
    spans = sorted(
        (start, end)
        for _, start, end in (r.span for r in own)
        if start is not None and end is not None
    )
    length, reached = 0, spans[0][0] if spans else 0
    for start, end in spans:
        length, reached = length + max(end - max(start, reached), 0), max(reached, end)
    return length


def _bar(busy: int | None, length: int) -> str:
    if busy is None or length <= 0:
        return ""
    full, part = divmod(round(min(busy / length, 1) * _BAR_WIDTH * 8), 8)
    return f"{'█' * full + ' ▏▎▍▌▋▊▉'[part].strip():<{_BAR_WIDTH}} {busy / length:4.0%}"


def details(found: Sequence[Resource], limit: int) -> None:
    rows: list[dict[str, Any]] = [
        r.as_dict() | {"longest": [event._asdict() for event in longest(r, limit)]} for r in found
    ]
    if not terminal.is_fancy():
        report.rows(rows, [])
        return
    for number, row in enumerate(rows):
        terminal.say_lines([[]] * bool(number))
        terminal.say((row["name"] or "(no name)", "bold"), f"  resource {row['resource_id']}")
        if row["device"] is not None:
            terminal.say(f"on {row['device']} (device {row['device_id']}) in {row['file']}")
        if row["events"] is not None:
            terminal.say(
                f"{plural(row['events'], 'event')}, busy for {units.duration(row['busy_ps'])}"
            )
        columns = [
            name_column("longest events"),
            time_column("start", "start_ps"),
            time_column("took", "duration_ps"),
        ]
        report.table(row["longest"], columns)
