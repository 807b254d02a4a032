"""The `debug` commands that read a dump."""

import re

import click

from tfpbtool.cli import options, parsing
from tfpbtool.cli.base import command
from tfpbtool.cli.commands import dump_options
from tfpbtool.cli.completing import from_file
from tfpbtool.cli.options import PLACE
from tfpbtool.document.editing.results import Destination, Outcome, StdoutContent
from tfpbtool.document.editing.save import OutputWriter
from tfpbtool.document.loading import Loader
from tfpbtool.errors import about
from tfpbtool.kinds.debug import lookup
from tfpbtool.kinds.debug.events import EventFilter, EventList, list_events
from tfpbtool.kinds.debug.history import History, op_history
from tfpbtool.kinds.debug.lookup import OpStacks, RecordedValue
from tfpbtool.kinds.debug.nan.verdict import Answer, find_nan
from tfpbtool.kinds.debug.opening import open_runs
from tfpbtool.kinds.debug.redact import Redacted
from tfpbtool.kinds.debug.redact import redact as write_redacted
from tfpbtool.kinds.debug.runs import find_runs
from tfpbtool.kinds.debug.summary import DumpSummary, summarise

_dump = options.together(
    click.argument("path", metavar="DIR", type=PLACE), dump_options.run, options.reports
)
_op = options.together(
    click.argument(
        "op",
        shell_complete=from_file(
            lambda file, *_: (n for r in find_runs(file) for n in lookup.op_names(r))
        ),
    ),
    click.option("--function", metavar="NAME", help="The op of this function, or `eager`."),
)
_call = click.option(
    "--call", type=click.IntRange(1), metavar="N", help="In the Nth call; else the first."
)


@command("summary", "debug summary examples/dump")
@_dump
def summary(loader: Loader, path: str, run: str | None) -> DumpSummary:
    """Show each run's mode, counts, damage and busiest ops."""
    return summarise(open_runs(loader, path, run))


@command("nan", "debug nan examples/dump", "debug nan examples/dump --json")
@_dump
@click.option("--strict", is_flag=True, help="Count absorbed values as findings.")
def nan(loader: Loader, path: str, run: str | None, strict: bool) -> Answer:
    """Find where the first harmful NaN or infinity was made.

    Exits 1 if there is one, 0 if the dump is clean, and 3 if the dump cannot tell.
    """
    with about(path):
        return find_nan(open_runs(loader, path, run), strict)


@command(
    "events",
    "debug events examples/dump --bad --limit 5",
    "debug events examples/dump --op '^Log'",
    "debug events examples/dump --call 4",
)
@_dump
@click.option(
    "--op", "pattern", type=parsing.REGEX, default="", help="Only ops whose type or name has this."
)
@click.option("--bad", is_flag=True, help="Only values with NaN or infinity.")
@click.option(
    "--call", type=click.IntRange(1), metavar="N", help="Only a function's or eager op's Nth call."
)
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Stop after this many.")
def events(
    loader: Loader,
    path: str,
    run: str | None,
    pattern: re.Pattern[str],
    bad: bool,
    call: int | None,
    limit: int | None,
) -> EventList:
    """List eager and graph events in the order of time."""
    return list_events(open_runs(loader, path, run), EventFilter(pattern, bad, call), limit)


@command("history", "debug history examples/dump Log")
@_dump
@_op
def history(loader: Loader, path: str, run: str | None, op: str, function: str | None) -> History:
    """Show one op's value in each call, to see how it grew or when it went bad.

    OP is a name or type, with :SLOT for another output than the first. The least and greatest
    elements need the mode FULL_TENSOR.
    """
    with about(path):
        return op_history(open_runs(loader, path, run), op, function)


@command("stack", "debug stack examples/dump Log")
@_dump
@_op
@_call
@click.option(
    "--all", "with_libraries", is_flag=True, help="Show library frames on a terminal too."
)
def stack(
    loader: Loader,
    path: str,
    run: str | None,
    op: str,
    function: str | None,
    call: int | None,
    with_libraries: bool,
) -> OpStacks:
    """Show the Python stack that created an op. OP is its name or type."""
    with about(path):
        return lookup.op_stacks(open_runs(loader, path, run), op, function, call, with_libraries)


@command(
    "tensor",
    "debug tensor examples/dump Log --call 4",
    "debug tensor examples/dump Log -o log.npy",
)
@_dump
@_op
@_call
@click.option(
    "--iteration", type=click.IntRange(1), default=1, metavar="N", help="In a loop, the Nth value."
)
@options.output
def tensor(
    loader: Loader,
    destination: Destination,
    path: str,
    run: str | None,
    op: str,
    function: str | None,
    call: int | None,
    iteration: int,
) -> RecordedValue | Outcome:
    """Print a value that FULL_TENSOR recorded, or save it as .npy.

    OP is a name or type, with :SLOT for another output than the first.
    """
    with about(path):
        value = lookup.full_value(open_runs(loader, path, run), op, function, call, iteration)
        if not destination.output:
            return value
        destination.require_fitting_name("a NumPy array", [".npy"], "Name it *.npy.")
        writer = OutputWriter(loader.catalog, destination)
        writer.send(StdoutContent([value.as_npy()], is_binary=True))
    return writer.outcome


@command("redact", "debug redact examples/dump -o report")
@_dump
@click.option(
    "-o", "--output", "folder", type=PLACE, required=True, metavar="OUT", help="A new directory."
)
@click.option("--keep-user-source", is_flag=True, help="Keep the text of your own files.")
def redact(
    loader: Loader, path: str, run: str | None, folder: str, keep_user_source: bool
) -> Redacted:
    """Copy a dump without source text, hosts, directories or full values.

    Op, function and base file names stay, so that `debug nan` gives the same answer.
    """
    return write_redacted(open_runs(loader, path, run), folder, keep_user_source)


COMMANDS = [summary, nan, events, history, stack, tensor, redact]
