"""`debug-meta`"""

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import group
from tfpbtool.cli.commands import dump_options
from tfpbtool.cli.views.debug_meta import MetadataCheckView, MetadataView
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.document.editing.editor import Editor
from tfpbtool.document.loading import Loader
from tfpbtool.kinds.debug.metadata import (
    FILE_VERSION,
    check_metadata,
    create_metadata,
    read_metadata,
    set_metadata,
)

_fields = options.combine(
    click.option("--tensorflow-version", metavar="V", help="Such as 2.15.0."),
    click.option("--file-version", metavar="V", help=f"TensorFlow writes {FILE_VERSION}."),
    click.option("--run-id", "tfdbg_run_id", metavar="ID", help="The run's id."),
)


@group("debug-meta", "debug-meta show examples/dump")
def debug_meta() -> None:
    """Show, check and edit the metadata of debugger runs.

    PATH is a dump directory, any one file of a run, or a bare DebugMetadata.
    """


@debug_meta.command(examples=["debug-meta show examples/dump --json"])
@dump_options.path
@dump_options.run
@options.reports
def show(loader: Loader, path: str, run: str | None) -> MetadataView:
    """Show each run's TensorFlow version, file version and id."""
    return MetadataView(read_metadata(loader, path, run))


@debug_meta.command(examples=["debug-meta check examples/dump --tensorflow '>=2.15,<3'"])
@dump_options.path
@click.option(
    "--tensorflow", "specifier", metavar="SPECIFIER", help="Require a version: '>=2.15,<3'."
)
@dump_options.run
@options.reports
def check(loader: Loader, path: str, specifier: str | None, run: str | None) -> MetadataCheckView:
    """Check the versions. Exits 1 if one is wrong, and 3 if some could not be read."""
    return MetadataCheckView(check_metadata(read_metadata(loader, path, run), specifier))


@debug_meta.command(examples=["debug-meta new --tensorflow-version 2.15.0 --run-id 5ca1ab1e"])
@_fields
@options.creates
def new(editor: Editor, **fields: str | None) -> OutcomeView:
    """Make a bare DebugMetadata."""
    create_metadata(editor, fields)
    return OutcomeView(editor.outcome)


@debug_meta.command("set", examples=["debug-meta set examples/dump --run-id 5ca1ab1e --dry-run"])
@dump_options.path
@_fields
@dump_options.run
@options.every
@options.edits
def set_(
    editor: Editor, path: str, run: str | None, every: bool, **fields: str | None
) -> OutcomeView:
    """Change the metadata."""
    if all(value is None for value in fields.values()):
        raise click.UsageError("give --tensorflow-version, --file-version or --run-id.")
    set_metadata(editor, path, run, every, fields)
    return OutcomeView(editor.outcome)
