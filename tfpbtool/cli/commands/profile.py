"""`profile`"""

from typing import Any

import click

from tfpbtool.cli import delivery, options, profiles, report, terminal, units
from tfpbtool.cli.base import group
from tfpbtool.cli.editing import creating, editing_all
from tfpbtool.cli.main import NO
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.cli.report import Column
from tfpbtool.cli.views.profile import name_column, time_column
from tfpbtool.document.model import Document
from tfpbtool.errors import Refused, plural, warn
from tfpbtool.files.source import Source
from tfpbtool.profile import merge as merging
from tfpbtool.profile.export import chrome_trace
from tfpbtool.profile.reading import WHOLE, as_view, changing, open_profile, profile_files, viewing
from tfpbtool.profile.totals import growths, totals
from tfpbtool.profile.trim import Window
from tfpbtool.profile.trim import trim as trim_events
from tfpbtool.profile.waiting import causes_first

_TERMINAL_ROWS = 20
# Past this size a splice would need more time and memory than keeping the map order is worth.
_MOST_SPLICED_BYTES = 8 << 20

_limit = click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help=f"How many names. If not given, {_TERMINAL_ROWS} on a terminal, and otherwise all.",
)


@group("profile", "profile top examples/train.xplane.pb")
def profile() -> None:
    """Rank, export, trim, merge and compare profiles.

    FILE is an *.xplane.pb, a legacy *.trace, or a log directory, which means its newest run.
    """


def _open(source: Source) -> Document:
    return open_profile(source, settings.overrides, WHOLE)


def _report(found: list[Any], limit: int | None, columns: list[Column]) -> None:
    limit = _TERMINAL_ROWS if limit is None and terminal.is_fancy() else limit
    report.rows((row._asdict() for row in found[:limit]), columns, empty="No events.")
    if terminal.is_fancy() and found[limit:]:
        terminal.say((f"and {plural(len(found[limit:]), 'more name')}; see --limit", "dim"))


@profile.command(examples=["profile top examples/train.xplane.pb --limit 5"])
@options.file
@profiles.device
@click.option(
    "--resource", metavar="R", shell_complete=profiles.resource_names, help="Only this id or name."
)
@_limit
@click.option("--self", "by_self", is_flag=True, help="Rank by self time instead.")
@options.reports
def top(
    file: str, device: str | None, resource: str | None, limit: int | None, by_self: bool
) -> None:
    """Rank event names by total time. Self time leaves out nested events."""
    found = totals(profiles.chosen(file, device, resource, WHOLE))
    if by_self:
        found.sort(key=lambda total: -total.self_ps)
    count = Column("count", lambda row: f"{row['count']:,}", right=True)
    _report(
        found,
        limit,
        [name_column(), count, time_column("total", "total_ps"), time_column("self", "self_ps")],
    )


@profile.command(examples=["profile export examples/train.xplane.pb -o trace.json.gz"])
@options.file
@options.output
@options.reads
def export(file: str) -> None:
    """Write every event as Chrome trace JSON, for Perfetto."""
    if not settings.output and terminal.is_terminal():
        raise click.UsageError("give -o OUT.json or OUT.json.gz, or use a pipe.")
    delivery.require_other_file(file)
    delivery.to_output(chrome_trace(profiles.read(file, WHOLE)), binary=False)


@profile.command(
    examples=["profile trim examples/train.xplane.pb --min-duration 10us -o small.xplane.pb"]
)
@options.file
@click.option(
    "--min-duration", type=units.TIME, default="0", help="Drop shorter events, as in 10us."
)
@click.option("--window", type=units.WINDOW, help="Keep events that overlap this, as in 2s:3s.")
@click.option(
    "--device",
    "devices",
    metavar="D",
    multiple=True,
    shell_complete=profiles.device_names,
    help="Keep only this device.",
)
@options.edits
def trim(file: str, min_duration: int, window: Window | None, devices: tuple[str, ...]) -> None:
    """Drop events, and the metadata that nothing uses any more."""
    before = after = 0
    with editing_all(file, profile_files(file), _open) as edits:
        for edit in edits:
            edit.canonical = len(edit.document.source.read()) > _MOST_SPLICED_BYTES
            edit.previews = False
            if edit.canonical:
                edit.document.snapshot = None  # which only a splice needs
            with changing(edit.message, edit.document.name, drop_unused_metadata=True) as host:
                before += sum(resource.count or 0 for resource in host.resources)
                after += trim_events(host, min_duration, window, devices)
    old, new = sum(len(e.document.source.read()) for e in edits), sum(e.size for e in edits)
    summary = (
        f"{'Would keep' if settings.dry_run else 'Kept'} {after:,} of {plural(before, 'event')}: "
        f"{units.size(old)} to {units.size(new)}, which saves {1 - new / (old or 1):.0%}."
    )
    (terminal.say if settings.dry_run else terminal.tell)(summary)


@profile.command(
    examples=[
        "profile merge examples/train.xplane.pb examples/train_host1.xplane.pb -o both.xplane.pb"
    ]
)
@click.argument("files", metavar="FILE...", type=PLACE, nargs=-1, required=True)
@options.creates
@options.reads
def merge(files: tuple[str, ...]) -> None:
    """Put several hosts in one profile, on one clock."""
    documents = [_open(Source(found)) for file in files for found in profile_files(file)]
    if len({document.descriptor for document in documents}) > 1:
        raise Refused("an XSpace and a legacy trace cannot be merged")
    if len({document.name for document in documents}) < len(documents):
        warn("a file is given twice, so its events are there twice")
    first = documents[0]
    with creating(first.descriptor, "binary", first.view) as edit:
        edit.previews = False
        if first.descriptor.name == "Trace":
            merging.merge_traces(edit.message, [merging.Host(d.name, d.message) for d in documents])
        else:
            with viewing(edit.message) as merged:
                merging.merge_spaces(
                    merged, [merging.Host(d.name, as_view(d.message)) for d in documents]
                )
    if settings.dry_run:
        terminal.say(f"Would write {units.size(edit.size)} from {plural(len(documents), 'file')}.")


def _growth(row: Any) -> tuple[str, str]:
    sign = "+" if row["growth_ps"] > 0 else ""
    return sign + units.duration(row["growth_ps"]), "bold red" if row["regressed"] else ""


def _share(row: Any) -> str:
    return (
        f"{row['share']:+,.0%}" if row["share"] is not None else "new" if row["new_self_ps"] else ""
    )


@profile.command(
    examples=["profile diff examples/train.xplane.pb examples/train_slow.xplane.pb --threshold 10%"]
)
@click.argument("a", type=PLACE)
@click.argument("b", type=PLACE)
@click.option(
    "--threshold", type=units.SHARE, help="Exit 1 if a name grew by more than this, as in 10%."
)
@click.option(
    "--min-time", type=units.TIME, default="1ms", help="And by more than this; 1ms if not given."
)
@profiles.device
@_limit
@options.reports
def diff(
    a: str, b: str, threshold: float | None, min_time: int, device: str | None, limit: int | None
) -> int:
    """Compare self time by event name, the largest growth first.

    An event that grew by waiting for an op on another thread comes after that op.
    """
    old = totals(profiles.chosen(a, device, types=WHOLE))
    resources = profiles.chosen(b, device, types=WHOLE)
    found = causes_first(growths(old, totals(resources), threshold, min_time), resources)
    columns = [
        name_column(),
        time_column("before", "old_self_ps"),
        time_column("after", "new_self_ps"),
        Column("growth", _growth, right=True),
        Column("", _share, right=True),
    ]
    _report(found, limit, columns)
    if regressed := sum(growth.regressed for growth in found):
        limits = f"{100 * (threshold or 0):g}% and {units.duration(min_time)}"
        terminal.tell(f"{plural(regressed, 'name')} grew by more than {limits}.")
    return NO if regressed else 0
