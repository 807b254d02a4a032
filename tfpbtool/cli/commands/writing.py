"""Commands that write any message."""

from functools import partial

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import command
from tfpbtool.cli.completion import complete_field_paths, complete_new_paths
from tfpbtool.cli.options import PLACE
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.document.editing.by_hand import edit_by_hand
from tfpbtool.document.editing.editor import Editor
from tfpbtool.message.edits import Append, Assign, FileLayout, Unset
from tfpbtool.message.path import split_assignment


def _run_editor(text: bytes) -> bytes:
    answer: bytes = click.edit(text, extension=".pbtxt", require_save=False)  # type: ignore[call-overload,assignment,unused-ignore]
    return answer


@command(
    "set",
    "set examples/cluster.pbtxt 'job[name=ps].tasks[0]=ps9.example:2222' --dry-run",
    "set examples/function.pb signature.name=renamed -o renamed.pb",
)
@options.file
@click.argument(
    "assignments",
    metavar="PATH=VALUE...",
    nargs=-1,
    required=True,
    shell_complete=complete_field_paths,
)
@options.edits
def set_(editor: Editor, file: str, assignments: tuple[str, ...]) -> OutcomeView:
    """Set fields, list elements or map entries.

    VALUE is a bare scalar or enum name, or a message as text format or JSON. `get --help`
    explains PATH.
    """
    editor.apply(file, partial(Assign, assignments=list(map(split_assignment, assignments))))
    return OutcomeView(editor.outcome)


@command("append", """append examples/cluster.pbtxt job 'name: "evaluator"' --dry-run""")
@options.file
@click.argument("path_text", metavar="PATH", shell_complete=complete_field_paths)
@click.argument("values", metavar="VALUE...", nargs=-1, required=True)
@options.edits
def append(editor: Editor, file: str, path_text: str, values: tuple[str, ...]) -> OutcomeView:
    """Add values to the end of a list. With PATH `.`, add records to a stream."""
    editor.apply(file, partial(Append, path_text=path_text, values=values))
    return OutcomeView(editor.outcome)


@command("unset", "unset examples/cluster.pbtxt 'job[name=ps]' --dry-run")
@options.file
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, shell_complete=complete_field_paths
)
@options.edits
def unset(editor: Editor, file: str, paths: tuple[str, ...]) -> OutcomeView:
    """Clear fields or oneofs, or remove elements, entries or records."""
    editor.apply(file, partial(Unset, path_texts=paths))
    return OutcomeView(editor.outcome)


@command("merge", "merge examples/attrs.pbtxt examples/attrs.pbtxt")
@options.file
@click.argument("others", metavar="OTHER...", type=PLACE, nargs=-1, required=True)
@options.compression
@options.edits
def merge(editor: Editor, file: str, others: tuple[str, ...]) -> OutcomeView:
    """Merge other files in, by protobuf's rules.

    Lists are joined, and other values and map entries replaced. A stream gains the records,
    whatever they hold.
    """
    editor.apply(file, merged=others)
    return OutcomeView(editor.outcome)


@command("new", "new Resource name=main resource_id=7", "new ClusterDef -o empty.pb")
@click.argument("name", metavar="TYPE", shell_complete=options.complete_type_names)
@click.argument(
    "assignments", metavar="[PATH=VALUE]...", nargs=-1, shell_complete=complete_new_paths
)
@options.schema
@options.creates
def new(editor: Editor, name: str, assignments: tuple[str, ...]) -> OutcomeView:
    """Make a message. It is written as text unless told otherwise."""
    descriptor = editor.loader.find_type(name)
    with editor.create_message(descriptor) as edit:
        operation = Assign(FileLayout(descriptor), map(split_assignment, assignments), grow=True)
        operation.apply(0, edit.message, edit.pairing)
        operation.finish()
    return OutcomeView(editor.outcome)


@command("edit", "edit examples/cluster.pb -o edited.pb")
@options.file
@options.edits
def edit_(editor: Editor, file: str) -> OutcomeView:
    """Edit a file as text in $EDITOR, and save it in place."""
    if not editor.destination.output:
        editor = Editor(editor.loader, editor.destination._replace(in_place=True))
    edit_by_hand(editor, file, _run_editor)
    return OutcomeView(editor.outcome)


@command(
    "convert",
    "convert examples/cluster.pb --to tf-config",
    "convert examples/function.pb -o function.pbtxt",
)
@options.file
@click.option("--canonical", is_flag=True, help="Write so that equal messages give equal bytes.")
@options.compression
@options.edits
def convert(editor: Editor, file: str, canonical: bool) -> OutcomeView:
    """Write a file in another encoding or compression. Refuses to lose anything."""
    editor.apply(file, rewrite=canonical)
    return OutcomeView(editor.outcome)
