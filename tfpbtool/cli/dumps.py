"""What the three debugger groups share: PATH is a dump, a file of one, or a bare message."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from tfpbtool.cli.completing import from_file
from tfpbtool.cli.editing import Edit, editing_all
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.debug.runs import Run, find_runs, is_dump
from tfpbtool.document.loading import load
from tfpbtool.document.model import Document
from tfpbtool.errors import Refused, Unreadable
from tfpbtool.files import places
from tfpbtool.files.source import Source

path = click.argument("path", type=PLACE)
run = click.option(
    "--run",
    metavar="TEXT",
    shell_complete=from_file(lambda file, *_: (run.name for run in find_runs(file))),
    help="Only the runs whose prefix or id contains this.",
)


def runs(place: str, text: str | None) -> list[Run]:
    """A dump has one type and encoding, so --type and --from can only agree with it."""
    wanted, encoding = settings.overrides
    held = ("DebugEvent", "DebugMetadata", "SourceFile")
    if (wanted and wanted.name not in held) or encoding not in (None, "tfrecord"):
        cause = "a dump holds DebugEvent records as tfrecord"
        raise Unreadable(cause, "Leave out --type and --from.", place)
    return find_runs(place, text)


def open_message(source: Source, bare_type: str, editing: bool = False) -> Document:
    """A bare message, or DebugEvents that hold such."""
    return load(
        source, settings.overrides, [bare_type, "DebugEvent"], bare_type if editing else None
    )


@contextmanager
def editing_runs(
    place: str, run_text: str | None, suffix: str, bare_type: str
) -> Iterator[list[tuple[str | None, Edit]]]:
    """The file with this suffix of each chosen run, with the run's name."""
    files: dict[str, str | None] = {place: None}
    if is_dump(place):
        files = {r.files[suffix].place: r.name for r in runs(place, run_text) if suffix in r.files}
        if not files:
            raise Refused(f"the run has no .{suffix} file", file=place)
        place = place if places.is_directory(place) else next(iter(files))
    with editing_all(
        place, list(files), lambda s: open_message(s, bare_type, editing=True)
    ) as edits:
        yield list(zip(files.values(), edits, strict=True))
