"""The best view of a message, whatever its type."""

import re
from collections.abc import Iterator
from typing import Any

from tfpbtool.cli import report, terminal
from tfpbtool.cli.options import settings
from tfpbtool.document.model import Document, split
from tfpbtool.encoding import raw
from tfpbtool.encoding.compare import describe_unknown, unknown_bytes, unknown_fields
from tfpbtool.encoding.proto_json import to_value
from tfpbtool.encoding.records import Record
from tfpbtool.encoding.text import to_text
from tfpbtool.errors import listing, warn
from tfpbtool.files.source import Source
from tfpbtool.graph.summary import SUMMARISED

_FIELD_LINE = re.compile(r"(\s*)([\w\[\]./]+)(.*)")


def best(document: Document) -> None:
    """Views are imported as they are needed, since some bring in numpy."""
    kind = document.descriptor.name
    if document.is_stream:
        as_text(document)
        return
    if kind in ("XSpace", "Trace"):
        from tfpbtool.cli.views.profile import resources
        from tfpbtool.profile.reading import read_profile

        resources(read_profile(document).resources)
        return
    if kind == "ClusterDef":
        from tfpbtool.cli.views import cluster
        from tfpbtool.cluster.reading import read, with_task

        cluster.show(read(with_task(document)), document.name)
    elif kind in SUMMARISED:
        from tfpbtool.cli.views import graph

        graph.summary(document.message, document.name)
    elif kind == "ArgAttrs" and terminal.is_fancy():
        from tfpbtool.cli.views import graph
        from tfpbtool.graph.arguments import arguments

        graph.arg_attrs(arguments([document.message]))
    elif kind == "SourceFile" and terminal.is_fancy():
        from tfpbtool.cli.views import source

        source.titled(document.message)
    else:
        as_text(document)
        return
    _unknown(document.message)


def _unknown(message: Any) -> None:
    owners = {path: owner for path, owner, _ in unknown_fields(message)}
    for path, owner in owners.items():
        where = path or message.DESCRIPTOR.name
        text = raw.one_line(unknown_bytes(owner))
        if terminal.is_fancy():
            terminal.say(("unknown fields", "yellow"), f" in {where}: {text}")
        else:
            report.piped([("unknown", where, text)])


def as_text(document: Document) -> None:
    for position, message in document.messages():
        heading = f"# record {position}\n" if document.is_stream else ""
        text(heading + to_text(message, unknown_fields=True))


def text(content: str) -> None:
    """Text format, with field names coloured for people."""
    if not terminal.is_fancy():
        terminal.write(content)
        return
    terminal.dismiss_progress()
    terminal.say_lines(map(_colored, content.split("\n")[:-1]))


def _colored(line: str) -> terminal.Line:
    if not (match := _FIELD_LINE.fullmatch(line)):
        return [(line, "dim" if line.startswith("#") else "")]
    return [match[1], (match[2], "yellow" if match[2].isdigit() else "cyan"), match[3]]


def as_json(document: Document, one_line: bool) -> None:
    if document.encoding == "tf-config":
        warn(
            f"{document.name}: this is its ClusterDef alone; `cluster show --json` has the task too"
        )
    for _, message in document.messages():
        if unknown := describe_unknown(message):
            warn(f"{document.name}: JSON leaves out {listing(unknown, 3)}")
        report.as_json(to_value(message), None if one_line else 2)


def without_schema(source: Source, encoding: str | None) -> None:
    stream = encoding in ("tfrecord", "delimited")
    payloads = _payloads(source, str(encoding)) if stream else iter([source.read()])
    for position, payload in enumerate(payloads):
        fields = raw.decode(payload)
        if settings.json:
            report.as_json(fields, None if stream else 2)
        else:
            heading = f"# record {position}\n" if stream else ""
            text(heading + "".join(line + "\n" for line in raw.lines(fields)))


def _payloads(source: Source, encoding: str) -> Iterator[bytes]:
    for item in split(source, encoding):
        if isinstance(item, Record):
            yield item.payload
        else:
            warn(f"{source.name}: {item}")
