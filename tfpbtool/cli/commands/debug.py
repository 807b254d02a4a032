"""`debug`: recording a program, and the questions about its dump."""

import re

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import group
from tfpbtool.cli.commands import dump_options
from tfpbtool.cli.completion import complete_from_file
from tfpbtool.cli.options import PLACE
from tfpbtool.cli.views.debug import (
    DumpSummaryView,
    EventsView,
    HistoryView,
    RecordedValueView,
    RedactedView,
    StacksView,
)
from tfpbtool.cli.views.nan import AnswerView, RecordingView
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.document.editing.results import Destination, StdoutContent
from tfpbtool.document.editing.save import OutputWriter
from tfpbtool.document.loading import Loader
from tfpbtool.errors import about
from tfpbtool.kinds.debug import lookup
from tfpbtool.kinds.debug.events import EventFilter, list_events
from tfpbtool.kinds.debug.lookup import read_op_history
from tfpbtool.kinds.debug.nan.answer import find_nan
from tfpbtool.kinds.debug.redact import redact as write_redacted
from tfpbtool.kinds.debug.runs import find_runs, open_runs
from tfpbtool.kinds.debug.summary import summarise

_dump = options.combine(
    click.argument("path", metavar="DIR", type=PLACE), dump_options.run, options.reports
)
_op = options.combine(
    click.argument(
        "op",
        shell_complete=complete_from_file(
            lambda file, *_: (n for r in find_runs(file) for n in lookup.list_op_names(r))
        ),
    ),
    click.option("--function", metavar="NAME", help="The op of this function, or `eager`."),
)
_call = click.option(
    "--call", type=click.IntRange(1), metavar="N", help="In the Nth call; else the first."
)

_MODES = ["FULL_HEALTH", "FULL_TENSOR", "CONCISE_HEALTH", "CURT_HEALTH", "SHAPE", "NO_TENSOR"]


@group(
    "debug",
    "debug record -- python examples/train.py",
    "debug nan examples/dump",
    "debug summary examples/dump",
)
def debug() -> None:
    """Record a program, and find where its NaN came from.

    Start with `record`, which makes a Debugger V2 dump. For the other commands, DIR is such a
    dump's directory, or any one file of a run.
    """


@debug.command(
    examples=[
        "debug record -- python examples/train.py",
        "debug record -o dump --mode FULL_TENSOR -- python examples/train.py",
    ],
    context_settings={"allow_interspersed_args": False},
)
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...", type=options.PLACE)
@click.option(
    "-o",
    "--output",
    "folder",
    type=options.PLACE,
    metavar="DIR",
    help="A new or empty directory for the dump; else tfdbg-dump.",
)
@click.option(
    "--mode",
    type=click.Choice(_MODES, case_sensitive=False),
    default=_MODES[0],
    metavar="MODE",
    help="FULL_HEALTH (the default) counts each tensor's bad values. FULL_TENSOR keeps the values.",
)
@click.option("--keep-going", is_flag=True, help="Let the program run on after a harmful value.")
@click.option(
    "--max-gb",
    type=click.FloatRange(0, min_open=True),
    metavar="N",
    help="Stop once the dump has this size, as under a quota.",
)
@options.as_json
def record(
    command: tuple[str, ...], folder: str | None, mode: str, keep_going: bool, max_gb: float | None
) -> RecordingView:
    """Run a Python program with recording on, and report as `nan` does.

    The program needs no change, and its Python needs TensorFlow but not tfpbtool. It is stopped
    soon after a bad value has ruined its weights, and its output goes to standard error.

    Exits 1 if there is a harmful value, 0 if there is none, and 3 if the program failed first
    or the dump cannot tell.
    """
    from tfpbtool.kinds.debug.recording import session  # here, so that the others start sooner

    return RecordingView(session.record(command, folder, mode, keep_going, max_gb and max_gb * 1e9))


@debug.command(examples=["debug summary examples/dump"])
@_dump
def summary(loader: Loader, path: str, run: str | None) -> DumpSummaryView:
    """Show each run's mode, counts, damage and busiest ops."""
    return DumpSummaryView(summarise(open_runs(loader, path, run)))


@debug.command(examples=["debug nan examples/dump", "debug nan examples/dump --json"])
@_dump
@click.option("--strict", is_flag=True, help="Count absorbed values as findings.")
def nan(loader: Loader, path: str, run: str | None, strict: bool) -> AnswerView:
    """Find where the first harmful NaN or infinity was made.

    Exits 1 if there is one, 0 if the dump is clean, and 3 if the dump cannot tell.
    """
    with about(path):
        return AnswerView(find_nan(open_runs(loader, path, run), strict))


@debug.command(
    examples=[
        "debug events examples/dump --bad --limit 5",
        "debug events examples/dump --op '^Log'",
        "debug events examples/dump --call 4",
    ]
)
@_dump
@click.option(
    "--op", "pattern", type=options.REGEX, default="", help="Only ops whose type or name has this."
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
) -> EventsView:
    """List eager and graph events in the order of time."""
    return EventsView(
        list_events(open_runs(loader, path, run), EventFilter(pattern, bad, call), limit)
    )


@debug.command(examples=["debug history examples/dump Log"])
@_dump
@_op
def history(
    loader: Loader, path: str, run: str | None, op: str, function: str | None
) -> HistoryView:
    """Show one op's value in each call, to see how it grew or when it went bad.

    OP is a name or type, with :SLOT for another output than the first. The least and greatest
    elements need the mode FULL_TENSOR.
    """
    with about(path):
        return HistoryView(read_op_history(open_runs(loader, path, run), op, function))


@debug.command(examples=["debug stack examples/dump Log"])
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
) -> StacksView:
    """Show the Python stack that created an op. OP is its name or type."""
    with about(path):
        return StacksView(
            lookup.find_op_stacks(open_runs(loader, path, run), op, function, call, with_libraries)
        )


@debug.command(
    examples=[
        "debug tensor examples/dump Log --call 4",
        "debug tensor examples/dump Log -o log.npy",
    ]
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
) -> RecordedValueView | OutcomeView:
    """Print a value that FULL_TENSOR recorded, or save it as .npy.

    OP is a name or type, with :SLOT for another output than the first.
    """
    with about(path):
        value = lookup.read_full_value(open_runs(loader, path, run), op, function, call, iteration)
        if not destination.output:
            return RecordedValueView(value)
        destination.require_fitting_name("a NumPy array", [".npy"], "Name it *.npy.")
        writer = OutputWriter(loader.catalog, destination)
        writer.send(StdoutContent([value.as_npy()], is_binary=True))
    return OutcomeView(writer.outcome)


@debug.command(examples=["debug redact examples/dump -o report"])
@_dump
@click.option(
    "-o", "--output", "folder", type=PLACE, required=True, metavar="OUT", help="A new directory."
)
@click.option("--keep-user-source", is_flag=True, help="Keep the text of your own files.")
def redact(
    loader: Loader, path: str, run: str | None, folder: str, keep_user_source: bool
) -> RedactedView:
    """Copy a dump without source text, hosts, directories or full values.

    Op, function and base file names stay, so that `debug nan` gives the same answer.
    """
    return RedactedView(write_redacted(open_runs(loader, path, run), folder, keep_user_source))
