"""Commands that write any message."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import command
from tfpbtool.cli.editing import Edit, creating, editing
from tfpbtool.cli.editor import edit_by_hand
from tfpbtool.cli.messages import field_paths, new_paths, open_any
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.document.loading import load_as
from tfpbtool.fields.edits import Editor
from tfpbtool.fields.syntax import split_assignment
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.schema.names import find_type


def _editor_for(edit: Edit) -> Editor:
    return Editor(edit.draft, edit.document.descriptor, edit.document.is_stream)


@contextmanager
def _editor(file: str) -> Iterator[Editor]:
    with editing(file, open_any) as edit:
        yield _editor_for(edit)


@command(
    "set",
    "set examples/cluster.pbtxt 'job[name=ps].tasks[0]=ps9.example:2222' --dry-run",
    "set examples/function.pb signature.name=renamed -o renamed.pb",
)
@options.file
@click.argument(
    "assignments", metavar="PATH=VALUE...", nargs=-1, required=True, shell_complete=field_paths
)
@options.edits
def set_(file: str, assignments: tuple[str, ...]) -> None:
    """Set fields, list elements or map entries.

    VALUE is a bare scalar or enum name, or a message as text format or JSON. `get --help`
    explains PATH.
    """
    with _editor(file) as editor:
        for assignment in assignments:
            editor.set(*split_assignment(assignment))


@command("append", """append examples/cluster.pbtxt job 'name: "evaluator"' --dry-run""")
@options.file
@click.argument("path_text", metavar="PATH", shell_complete=field_paths)
@click.argument("values", metavar="VALUE...", nargs=-1, required=True)
@options.edits
def append(file: str, path_text: str, values: tuple[str, ...]) -> None:
    """Add values to the end of a list. With PATH `.`, add records to a stream."""
    with _editor(file) as editor:
        editor.append(path_text, values)


@command("unset", "unset examples/cluster.pbtxt 'job[name=ps]' --dry-run")
@options.file
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, shell_complete=field_paths)
@options.edits
def unset(file: str, paths: tuple[str, ...]) -> None:
    """Clear fields or oneofs, or remove elements, entries or records."""
    with _editor(file) as editor:
        editor.unset(paths)


@command("merge", "merge examples/attrs.pbtxt examples/attrs.pbtxt")
@options.file
@click.argument("others", metavar="OTHER...", type=PLACE, nargs=-1, required=True)
@options.edits
def merge(file: str, others: tuple[str, ...]) -> None:
    """Merge other files in, by protobuf's rules.

    Lists are joined, and other values and map entries replaced. A stream gains the records.
    """
    with _editor(file) as editor:
        for other in others:
            editor.merge(load_as(Source(layout.single_file(other)), editor.descriptor).originals)


@command("new", "new Resource name=main resource_id=7", "new ClusterDef -o empty.pb")
@click.argument("name", metavar="TYPE", shell_complete=options.type_names)
@click.argument("assignments", metavar="[PATH=VALUE]...", nargs=-1, shell_complete=new_paths)
@options.creates
def new(name: str, assignments: tuple[str, ...]) -> None:
    """Make a message. It is written as text unless told otherwise."""
    with creating(find_type(name)) as edit:
        for assignment in assignments:
            _editor_for(edit).set(*split_assignment(assignment), grow=True)


@command("edit", "edit examples/cluster.pb -o edited.pb")
@options.file
@options.edits
def edit_(file: str) -> None:
    """Edit a file as text in $EDITOR, and save it in place."""
    settings.in_place = settings.in_place or not settings.output
    with editing(file, open_any) as edit:
        edit_by_hand(edit)


@command(
    "convert",
    "convert examples/cluster.pb --to tf-config",
    "convert examples/function.pb -o function.pbtxt",
)
@options.file
@click.option("--canonical", is_flag=True, help="Write so that equal messages give equal bytes.")
@options.edits
def convert(file: str, canonical: bool) -> None:
    """Write a file in another encoding. Refuses to lose anything."""
    with editing(file, open_any) as edit:
        edit.canonical = canonical
