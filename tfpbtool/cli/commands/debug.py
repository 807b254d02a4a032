"""`debug`"""

import os
import re
from itertools import islice
from typing import Any

import click

from tfpbtool.cli import delivery, dumps, options, report, terminal, units
from tfpbtool.cli.base import group
from tfpbtool.cli.completing import from_file
from tfpbtool.cli.main import NO, UNKNOWN
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.cli.report import Column
from tfpbtool.cli.views import debug as view
from tfpbtool.cli.views import nan as nan_view
from tfpbtool.cli.views import tensor as tensor_view
from tfpbtool.debug import lookup
from tfpbtool.debug.events import events as read_events
from tfpbtool.debug.nan.verdict import find_nan
from tfpbtool.debug.redact import redact as write_redacted
from tfpbtool.debug.runs import find_runs
from tfpbtool.debug.stacks import Stacks
from tfpbtool.errors import about
from tfpbtool.files import layout

_dump = options.together(
    click.argument("path", metavar="DIR", type=PLACE), dumps.run, options.reports
)
_op = options.together(
    click.argument(
        "op",
        shell_complete=from_file(
            lambda file, *_: (n for r in find_runs(file) for n in lookup.op_names(r))
        ),
    ),
    click.option("--function", metavar="NAME", help="The op of this function, or `eager`."),
    click.option(
        "--call", type=click.IntRange(1), metavar="N", help="In the Nth call; else the first."
    ),
)


@group("debug", "debug nan examples/dump", "debug summary examples/dump")
def debug() -> None:
    """Ask a Debugger V2 dump where the NaN came from, and more.

    DIR is the directory given to enable_dump_debug_info, or any one file of a run.
    """


@debug.command(examples=["debug summary examples/dump"])
@_dump
def summary(path: str, run: str | None) -> None:
    """Show each run's mode, counts, damage and busiest ops."""
    view.summary(dumps.runs(path, run))


@debug.command(examples=["debug nan examples/dump", "debug nan examples/dump --json"])
@_dump
@click.option("--strict", is_flag=True, help="Count absorbed values as findings.")
def nan(path: str, run: str | None, strict: bool) -> int:
    """Find where the first harmful NaN or infinity was made.

    Exits 1 if there is one, 0 if the dump is clean, and 3 if the dump cannot tell.
    """
    with about(path):
        answer = find_nan(dumps.runs(path, run), strict)
    nan_view.show(answer)
    return {"found": NO, "clean": 0, "unknown": UNKNOWN}[answer.verdict]


@debug.command(
    examples=[
        "debug events examples/dump --bad --limit 5",
        "debug events examples/dump --op '^Log'",
    ]
)
@_dump
@click.option(
    "--op", "pattern", type=units.REGEX, default="", help="Only ops whose type or name has this."
)
@click.option("--bad", is_flag=True, help="Only values with NaN or infinity.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Stop after this many.")
def events(
    path: str, run: str | None, pattern: re.Pattern[str], bad: bool, limit: int | None
) -> None:
    """List eager and graph events in the order of time."""
    runs = dumps.runs(path, run)
    columns = [
        *([Column("run", lambda row: layout.short_run_name(row["run"]))] if runs[1:] else []),
        Column("time", lambda row: report.moment(row["wall_time"], "%H:%M:%S.%f")[:-3], "dim"),
        Column("kind", "kind"),
        Column("op", "op_name", "cyan", folds=True),
        Column("value", lambda row: (row["value"], "red" if row["bad"] else ""), folds=True),
    ]
    found = islice(read_events(runs, pattern, bad), limit)
    report.rows((event._asdict() for event in found), columns, empty="No events match.")


@debug.command(examples=["debug stack examples/dump Log"])
@_dump
@_op
@click.option(
    "--all", "with_libraries", is_flag=True, help="Show library frames on a terminal too."
)
def stack(
    path: str,
    run: str | None,
    op: str,
    function: str | None,
    call: int | None,
    with_libraries: bool,
) -> None:
    """Show the Python stack that created an op. OP is its name or type."""
    rows: list[dict[str, Any]] = []
    runs = dumps.runs(path, run)
    stacks = {found.name: Stacks(found) for found in runs}
    with about(path):
        for match in lookup.find_ops(runs, lookup.split_slot(op)[0], function):
            frames = stacks[match.run.name].frames(lookup.frame_ids(match, call))
            graph = match.op and match.op.graph.name
            rows += [
                {"run": match.run.name, "op_name": match.name, "graph": graph, **f._asdict()}
                for f in frames
            ]
            if terminal.is_fancy():
                terminal.say(
                    (str(match), "bold"), (f", run {match.run.name}" if runs[1:] else "", "dim")
                )
                view.stack(frames, with_libraries or not any(frame.user for frame in frames))
    if not terminal.is_fancy():
        report.rows(rows, [])


@debug.command(
    examples=[
        "debug tensor examples/dump Log --call 4",
        "debug tensor examples/dump Log -o log.npy",
    ]
)
@_dump
@_op
@click.option(
    "--iteration", type=click.IntRange(1), default=1, metavar="N", help="In a loop, the Nth value."
)
@options.output
def tensor(
    path: str, run: str | None, op: str, function: str | None, call: int | None, iteration: int
) -> None:
    """Print a value that FULL_TENSOR recorded, or save it as .npy.

    OP is a name or type, with :SLOT for another output than the first.
    """
    name, slot = lookup.split_slot(op)
    with about(path):
        matches = lookup.find_ops(dumps.runs(path, run), name, function)
        recording = lookup.full_value(matches, slot, call, iteration)
        if settings.output:
            delivery.to_output([tensor_view.as_npy(recording)], binary=True)
        else:
            tensor_view.show(op, recording)


@debug.command(examples=["debug redact examples/dump -o report"])
@_dump
@click.option(
    "-o", "--output", "folder", type=PLACE, required=True, metavar="OUT", help="A new directory."
)
@click.option("--keep-user-source", is_flag=True, help="Keep the text of your own files.")
def redact(path: str, run: str | None, folder: str, keep_user_source: bool) -> None:
    """Copy a dump without source text, hosts, directories or full values.

    Op, function and base file names stay, so that `debug nan` gives the same answer.
    """
    written = write_redacted(dumps.runs(path, run), folder, keep_user_source)
    rows = [{"path": file, "bytes": os.path.getsize(file)} for file in written]
    size = Column("size", lambda row: units.size(row["bytes"]), right=True)
    report.rows(rows, [Column("written", "path", folds=True), size])
