"""Commands that read any message: `show`, `identify`, `get`, `diff` and `types`."""

from collections.abc import Iterable, Iterator
from typing import Any

import click
from google.protobuf.message import Message

from tfpbtool.cli import options, report, terminal
from tfpbtool.cli.base import command
from tfpbtool.cli.main import NO, TROUBLE
from tfpbtool.cli.messages import field_paths, open_any
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.cli.report import Column
from tfpbtool.cli.views import changes
from tfpbtool.cli.views import message as view
from tfpbtool.document.loading import detect, load_like
from tfpbtool.document.model import Document
from tfpbtool.encoding.binary import wire_fault
from tfpbtool.encoding.cluster_json import other_key_differences
from tfpbtool.encoding.text import to_text
from tfpbtool.errors import NotFound, Trouble, about
from tfpbtool.fields import query, values
from tfpbtool.fields.path import At, compile_path
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.schema.names import all_types, find_type
from tfpbtool.schema.reflect import type_name


@command(
    "show",
    "show examples/model",
    "show examples/cluster.pb --to text",
    "show --raw examples/function.pb",
)
@options.file
@click.option("--raw", is_flag=True, help="Decode by field number, without a schema.")
@options.to
@options.reports
def show(file: str, raw: bool) -> None:
    """Show a file in the best way for its type.

    A model gets a summary; --to text prints every field.
    """
    files = layout.files_meant(file)
    if files != [file] and layout.is_dump_file(files[0]) and not (raw or settings.to_encoding):
        from tfpbtool.cli.views.debug import summary
        from tfpbtool.debug.runs import find_runs

        summary(find_runs(file))
        return
    for source in map(Source, files):
        with about(source.name):
            if raw:
                view.without_schema(source, detect(source, settings.overrides).encoding)
            else:
                _show(open_any(source))


def _show(document: Document) -> None:
    encoding = "json" if settings.json else settings.to_encoding
    if encoding is None:
        view.best(document)
    elif encoding == "text":
        view.as_text(document)
    elif encoding in ("json", "jsonl"):
        view.as_json(document, one_line=document.is_stream or encoding == "jsonl")
    else:
        raise Trouble(f"`show` does not print {encoding}", f"Use `convert --to {encoding}`.")


@command("identify", "identify examples/cluster.pb examples/model examples/train.xplane.pb")
@click.argument("files", metavar="FILE...", type=PLACE, nargs=-1, required=True)
@options.reports
def identify(files: tuple[str, ...]) -> int:
    """Name each file's type and encoding. Exits 1 if one has none."""
    rows, failed = [], False
    for file in files:
        try:
            rows += [_identity(Source(found)) for found in layout.files_meant(file)]
        except Trouble as trouble:
            terminal.error(trouble)
            failed = True
    columns = [
        Column("file", "file", folds=True),
        Column("type", lambda row: (row["type"] or "?").removeprefix("tensorflow."), "cyan"),
        Column("encoding", "encoding"),
        *([Column("note", "note", "yellow", folds=True)] if any(r["note"] for r in rows) else []),
    ]
    report.rows(rows, columns)
    return TROUBLE if failed else 0 if all(row["type"] for row in rows) else NO


def _identity(source: Source) -> dict[str, Any]:
    found = detect(source, settings.overrides)
    if settings.type_name and found.fault and not found.descriptor:
        raise Trouble(found.fault.cause, found.fault.remedy, source.name)
    note = found.fault and found.fault.cause.removeprefix("this is ")
    if not note and found.encoding == "binary" and found.message is None:  # judged by its start
        note = wire_fault(source.read())
    return {
        "file": source.name,
        "type": found.descriptor and found.descriptor.full_name,
        "encoding": found.encoding,
        "candidates": list(found.candidates),
        "note": note,
    }


@command(
    "get",
    "get examples/cluster.pb 'job[name=worker].tasks[2]'",
    "get examples/cluster.pb 'job[*].name'",
    "get examples/model 'meta_graphs[0].graph_def.node' --count",
)
@options.file
@click.argument("path_text", metavar="PATH", shell_complete=field_paths)
@click.option("--count", is_flag=True, help="Print how many values there are.")
@click.option("--exists", is_flag=True, help="Print nothing, and exit 0 if it is set, or else 1.")
@click.option("--verbatim", is_flag=True, help="Leave tabs, newlines and backslashes unescaped.")
@options.reports
def get(file: str, path_text: str, count: bool, exists: bool, verbatim: bool) -> int:
    """Print the values at a path. Exits 1 if there is no such key or index.

    \b
    job[0].name             a field of a list's element; -1 is the last
    job[name=worker].tasks  the elements that have this value
    job[*].name             every element
    attr[T], attr["a]b"].s  a map's key, bare or quoted
    [3].source_file         record 3 of a stream
    .                       the whole message
    """
    if count and exists:
        raise click.UsageError("--count and --exists cannot be used together.")
    documents = [open_any(Source(meant)) for meant in layout.files_meant(file)]
    stream = documents[0].is_stream or len(documents) > 1
    with about(file if documents[1:] else documents[0].name):
        path = compile_path(path_text, documents[0].descriptor, stream)
        if documents[1:] and isinstance(path.records, At):
            raise Trouble("an index counts the records of one file", "Name a file in it.")
        records = (record for document in documents for record in document.messages())
        found = query.values(records, path, stream)
        if exists:
            return 0 if _any_set(found) else NO
        if count:
            terminal.write(f"{sum(value.exists for value in found)}\n")
        elif settings.json:
            report.as_json(query.as_json(list(found), path, stream))
        else:
            _print(found, verbatim)
    return 0


def _any_set(found: Iterator[query.Value]) -> bool:
    try:
        return any(value.exists for value in found)
    except NotFound:
        return False


def _print(found: Iterable[query.Value], verbatim: bool) -> None:
    after_message = False
    for field, value, _, key in found:
        if isinstance(value, Message) and key is None:
            view.text("\n" * after_message + to_text(value, unknown_fields=True))
            after_message = True
            continue
        cells = [values.bare(field, value)] if key is None else [key, values.bare(field, value)]
        if verbatim or terminal.is_terminal():
            terminal.write("\t".join(map(report.plain, cells)) + "\n")
        else:
            report.piped([cells])


@command("diff", "diff examples/cluster.pb examples/cluster.pbtxt")
@click.argument("a", type=PLACE)
@click.argument("b", type=PLACE)
@options.reports
def diff(a: str, b: str) -> int:
    """Compare two files by field, in any encodings. Exits 1 if they differ."""
    sources = Source(layout.single_file(a)), Source(layout.single_file(b))
    first, second = load_like(*sources, settings.overrides)
    old, new = ([message for _, message in d.messages()] for d in (first, second))
    found = list(changes.between(old, new, first.is_stream or second.is_stream))
    if {first.encoding, second.encoding} == {"tf-config"}:
        found += other_key_differences(first.source.read(), second.source.read())
    if terminal.is_fancy():
        report.diff_lines(changes.field_lines(found))
        if not found:
            terminal.say(("The messages are the same.", "dim"))
    else:
        report.rows(map(changes.row, found), [])
    return NO if found else 0


@command("types", "types", "types ClusterDef")
@click.argument("name", required=False, shell_complete=options.type_names)
@options.as_json
def types(name: str | None) -> None:
    """List the known message types, or the fields of one."""
    if name is None:
        rows = [{"name": d.full_name, "fields": len(d.fields)} for d in all_types()]
        report.rows(
            rows, [Column("type", "name", folds=True), Column("fields", "fields", right=True)]
        )
        return
    fields = [
        {
            "name": field.name,
            "number": field.number,
            "type": type_name(field),
            "oneof": field.containing_oneof and field.containing_oneof.name,
        }
        for field in find_type(name).fields
    ]
    columns = [
        Column("field", "name", "cyan", folds=True),
        Column("number", "number", right=True),
        Column("type", "type", folds=True),
        Column("oneof", "oneof", "dim"),
    ]
    report.rows(fields, columns, empty="It has no fields.")
