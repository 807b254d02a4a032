"""`profile`"""

import re

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import group
from tfpbtool.cli.commands.resource import complete_device_names, complete_resource_names, device
from tfpbtool.cli.options import PLACE
from tfpbtool.cli.views.profile.gate import ProfileComparisonView
from tfpbtool.cli.views.profile.names import TERMINAL_ROWS
from tfpbtool.cli.views.profile.raw import ExportedView, MergedView, RankingView, TrimmedView
from tfpbtool.cli.views.profile.work import OpsView, ProfileSummaryView
from tfpbtool.document.editing.editor import Editor
from tfpbtool.document.editing.results import Destination
from tfpbtool.document.loading import Loader
from tfpbtool.kinds.profile import export as exporting
from tfpbtool.kinds.profile.edits.merge import merge_files
from tfpbtool.kinds.profile.edits.trim import Cut, Window, trim_files
from tfpbtool.kinds.profile.gate import Gates, compare
from tfpbtool.kinds.profile.listing import rank
from tfpbtool.kinds.profile.reading import WHOLE, choose_resources, load_profiles, load_resources
from tfpbtool.kinds.profile.work.host import split_hosts
from tfpbtool.kinds.profile.work.ops import Grouping, rank_ops_of_hosts
from tfpbtool.kinds.profile.work.summary import summarise

_limit = click.option(
    "--limit",
    type=click.IntRange(0),
    metavar="N",
    help=f"How many names. If not given, {TERMINAL_ROWS} on a terminal, and otherwise all.",
)


@group("profile", "profile summary examples/train.xplane.pb")
def profile() -> None:
    """Say why a step is slow; compare, export, trim and merge profiles.

    FILE is an *.xplane.pb, a legacy *.trace, or a log directory, which means its newest run.
    """


@profile.command(examples=["profile summary examples/train_slow.xplane.pb"])
@options.file
@options.reports
def summary(loader: Loader, file: str) -> ProfileSummaryView:
    """Say what the steps wait for, and what to try.

    Then the steps, where a typical one goes, what happens once or rarely, each device's time and
    peak memory, and the top ops.
    """
    return ProfileSummaryView(summarise(load_profiles(loader, file, WHOLE)))


@profile.command(examples=["profile ops examples/train.xplane.pb --by layer"])
@options.file
@click.option(
    "--by",
    "grouping",
    type=click.Choice(["op", "kernel", "layer"]),
    default="op",
    help="What to add up by; op if not given.",
)
@device
@_limit
@options.reports
def ops(
    loader: Loader, file: str, grouping: Grouping, device: str | None, limit: int | None
) -> OpsView:
    """Rank the work itself, each piece counted once."""
    profiles = load_profiles(loader, file, WHOLE)
    chosen = None if device is None else set(choose_resources(profiles, file, device))
    return OpsView(rank_ops_of_hosts(list(split_hosts(profiles)), chosen, grouping, limit))


@profile.command(
    examples=[
        "profile top examples/train.xplane.pb --limit 5",
        "profile top examples/train.xplane.pb --name MatMul",
    ]
)
@options.file
@device
@click.option(
    "--resource",
    metavar="R",
    shell_complete=complete_resource_names,
    help="Only this id or name.",
)
@click.option("--name", "pattern", type=options.REGEX, help="Only names in which this is found.")
@_limit
@click.option("--self", "by_self", is_flag=True, help="Rank by self time instead.")
@options.reports
def top(
    loader: Loader,
    file: str,
    device: str | None,
    resource: str | None,
    pattern: re.Pattern[str] | None,
    limit: int | None,
    by_self: bool,
) -> RankingView:
    """Rank every stored event by name. Self time leaves out nested events.

    This is the raw view, in which a kernel can count several times. `profile ops` counts it once.
    """
    return RankingView(
        rank(load_resources(loader, file, device, resource, WHOLE), pattern, by_self, limit)
    )


@profile.command(examples=["profile export examples/train.xplane.pb -o trace.json.gz"])
@options.file
@options.output
@options.reads
def export(loader: Loader, destination: Destination, file: str) -> ExportedView:
    """Write every event as Chrome trace JSON, for Perfetto."""
    return ExportedView(exporting.export(loader, file, destination))


@profile.command(
    examples=["profile trim examples/train.xplane.pb --min-duration 10us -o small.xplane.pb"]
)
@options.file
@click.option(
    "--min-duration", type=options.TIME, default="0", help="Drop shorter events, as in 10us."
)
@click.option("--window", type=options.WINDOW, help="Keep events that overlap this, as in 2s:3s.")
@click.option(
    "--device",
    "devices",
    metavar="D",
    multiple=True,
    shell_complete=complete_device_names,
    help="Keep only this device.",
)
@click.option("--keep-memory", is_flag=True, help="Keep memory events, which have no length.")
@options.edits
def trim(
    editor: Editor,
    file: str,
    min_duration: int,
    window: Window | None,
    devices: tuple[str, ...],
    keep_memory: bool,
) -> TrimmedView:
    """Drop events, and the metadata that nothing uses any more."""
    return TrimmedView(trim_files(editor, file, Cut(min_duration, window, devices, keep_memory)))


@profile.command(
    examples=[
        "profile merge examples/train.xplane.pb examples/train_host1.xplane.pb -o both.xplane.pb"
    ]
)
@click.argument("files", metavar="FILE...", type=PLACE, nargs=-1, required=True)
@options.creates_from_files
def merge(editor: Editor, files: tuple[str, ...]) -> MergedView:
    """Put several hosts in one profile, on one clock."""
    return MergedView(merge_files(editor, files))


@profile.command(
    examples=[
        "profile diff examples/train.xplane.pb examples/train_slow.xplane.pb --step-threshold 5%"
    ]
)
@click.argument("a", type=PLACE)
@click.argument("b", type=PLACE)
@click.option(
    "--step-threshold",
    type=options.SHARE,
    help="Exit 1 if the training step grew by more than this, as in 5%. The gate to use.",
)
@click.option(
    "--threshold", type=options.SHARE, help="Exit 1 if a name grew by more than this, as in 10%."
)
@click.option(
    "--min-time", type=options.TIME, default="1ms", help="And by more than this; 1ms if not given."
)
@device
@_limit
@options.reports
def diff(
    loader: Loader,
    a: str,
    b: str,
    step_threshold: float | None,
    threshold: float | None,
    min_time: int,
    device: str | None,
    limit: int | None,
) -> ProfileComparisonView:
    """Compare the training step, and self time by event name.

    The largest growth comes first, and work before the frames that wait for it. Runs of different
    lengths are compared per step. A gate exits 3 if one side lacks steps, events or a device,
    or if it is unclear which loop trains.
    """
    return ProfileComparisonView(
        compare(loader, a, b, device, Gates(step_threshold, threshold, min_time), limit)
    )
