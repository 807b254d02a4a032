"""What `show` gives: whole messages, the summary that a kind makes, or what a folder holds."""

import re
from collections.abc import Iterator
from pkgutil import resolve_name

from tfpbtool.cli.output import figures
from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Line
from tfpbtool.cli.output.view import AnyView, Result, Row, SummaryView, View
from tfpbtool.document.kind import Overview
from tfpbtool.document.questions.show import (
    AsJson,
    AsText,
    Contents,
    Item,
    Outline,
    Shown,
    WithoutSchema,
)
from tfpbtool.encoding.binary import raw
from tfpbtool.encoding.text.format import to_text
from tfpbtool.errors import listing, plural
from tfpbtool.message.unknown import find_unknown_fields
from tfpbtool.schema.reflect import get_unknown_bytes

# The views of the summaries that kinds make, by the name of the summary's class. They are named
# here and not imported, since `show` would otherwise load every kind, and numpy, for any file.
SUMMARY_VIEWS = {
    "ArgumentList": "tfpbtool.cli.views.arg_attrs:ArgumentsView",
    "Cluster": "tfpbtool.cli.views.cluster:ClusterView",
    "DumpSummary": "tfpbtool.cli.views.debug:DumpSummaryView",
    "EventsSummary": "tfpbtool.cli.views.events:EventFileView",
    "ExamplesSummary": "tfpbtool.cli.views.examples:ExamplesView",
    "Excerpt": "tfpbtool.cli.views.sourcefile:ExcerptView",
    "Glance": "tfpbtool.cli.views.profile.work:GlanceView",
    "Inventory": "tfpbtool.cli.views.weights:InventoryView",
    "ModelSummary": "tfpbtool.cli.views.model:ModelSummaryView",
}
_FIELD_LINE = re.compile(r"(\s*)([\w\[\]./]+)(.*)")


class ShownView(View[Shown]):
    """The output of `show`: each of its parts in its own view."""

    def for_people(self, screen: Screen) -> None:
        if self.result.for_people is None:
            self.for_pipe(screen)
        else:
            choose_view(self.result.for_people).for_people(screen)

    def for_pipe(self, pipe: Stream) -> None:
        for part in self.result.parts:
            choose_view(part).print_to(pipe)

    def for_json(self, out: JsonStream) -> None:
        self.for_pipe(out)


class OverviewView(View[Overview]):
    """The output of `show` on a message that its kind can sum up, with any unknown fields."""

    def for_people(self, screen: Screen) -> None:
        choose_view(self.result.summary).print_to(screen)
        for where, text in self._list_unknown():
            screen.say(("unknown fields", "yellow"), f" in {where}: {text}")

    def for_pipe(self, pipe: Stream) -> None:
        if self.result.only_for_people:
            choose_view(AsText(self.result.document)).print_to(pipe)
            return
        choose_view(self.result.summary).print_to(pipe)
        pipe.print_rows(("unknown", where, text) for where, text in self._list_unknown())

    def _list_unknown(self) -> Iterator[tuple[str, str]]:
        if self.result.lists_unknown_fields:
            message = self.result.document.message
            owners = {found.path: found.owner for found in find_unknown_fields(message)}
            for path, owner in owners.items():
                yield path or message.DESCRIPTOR.name, raw.format_one_line(get_unknown_bytes(owner))


class OutlineView(View[Outline]):
    """The output of `show --summary` on a file whose kind has no summary."""

    def iter_rows(self) -> Iterator[Row]:
        yield self.result._asdict()

    def for_people(self, screen: Screen) -> None:
        screen.print_facts((name, str(value)) for name, value in self.result._asdict().items())

    def for_json(self, out: JsonStream) -> None:
        out.print_value(self.result._asdict())


class TextFormatView(View[Result]):
    """Pieces of the text format, with field names coloured for people."""

    def iter_texts(self) -> Iterator[str]:
        raise NotImplementedError

    def for_people(self, screen: Screen) -> None:
        for text in self.iter_texts():
            show_colored(screen, text)

    def for_pipe(self, pipe: Stream) -> None:
        for text in self.iter_texts():
            pipe.write(text)


def show_colored(screen: Screen, text: str) -> None:
    screen.print_lines(map(_color_line, text.split("\n")[:-1]))


def _color_line(line: str) -> Line:
    match = _FIELD_LINE.fullmatch(line)
    if not match:
        return [(line, "dim" if line.startswith("#") else "")]
    return [match[1], (match[2], "yellow" if match[2].isdigit() else "cyan"), match[3]]


class AsTextView(TextFormatView[AsText]):
    """The output of `show --to text`: every field."""

    def iter_texts(self) -> Iterator[str]:
        document = self.result.document
        for position, message in document.read_messages():
            heading = f"# record {position}\n" if document.is_stream else ""
            yield heading + to_text(message, unknown_fields=True)


class WithoutSchemaView(TextFormatView[WithoutSchema]):
    """The output of `show --raw`: every field by its number."""

    def iter_texts(self) -> Iterator[str]:
        for position, fields in enumerate(self.result.read_messages()):
            heading = f"# record {position}\n" if self.result.is_stream else ""
            yield heading + "".join(line + "\n" for line in raw.format_lines(fields))

    def for_json(self, out: JsonStream) -> None:
        for fields in self.result.read_messages():
            out.print_value(fields, None if self.result.is_stream else 2)


class AsJsonView(View[AsJson]):
    """The output of `show --json`: every field as proto3 JSON."""

    def for_pipe(self, pipe: Stream) -> None:
        self.for_json(JsonStream(pipe.messages))

    def for_json(self, out: JsonStream) -> None:
        for value in self.result.iter_values():
            out.print_value(value, None if self.result.on_one_line else 2)


class ContentsView(SummaryView[Contents]):
    """The output of `show` on a folder: a list of what it holds."""

    def iter_rows(self) -> Iterator[Row]:
        return (item._asdict() for item in self.result.items)

    def as_object(self) -> Row:
        contents = self.result
        featured = choose_view(contents.featured) if contents.featured else None
        return {
            "folder": contents.folder,
            "contents": list(self.iter_rows()),
            "passed_over": contents.passed_over,
            **(featured.as_object() if isinstance(featured, SummaryView) else {}),
        }

    def for_pipe(self, pipe: Stream) -> None:
        super().for_pipe(pipe)
        if self.result.is_all_alike:
            choose_view(self.result.featured).print_to(pipe)
        self._name_the_rest(pipe.messages)

    def for_people(self, screen: Screen) -> None:
        items = self.result.items
        screen.say((self.result.folder, "bold"))
        columns: list[Column[Item]] = [
            Column("file", lambda item: self._shorten_path(item.file), folds=True),
            Column("type", _format_type_name, "cyan"),
            Column(
                "size", lambda item: figures.format_size(item.size) if item.size else "", right=True
            ),
        ]
        if any(item.note for item in items):
            columns.append(Column("note", lambda item: item.note, "yellow", folds=True))
        screen.print_table(items, columns)
        if self.result.is_all_alike:
            screen.say()
            choose_view(self.result.featured).print_to(screen)
        self._name_the_rest(screen.messages)

    def _name_the_rest(self, messages: Messages) -> None:
        if others := self.result.passed_over:
            names = listing(map(self._shorten_path, others))
            messages.remark(
                f"It also holds {plural(len(others), 'file')} of no known kind: {names}"
            )

    def _shorten_path(self, file: str) -> str:
        return file.removeprefix(self.result.folder).lstrip("/\\")


def _format_type_name(item: Item) -> str:
    return (item.type or "records").removeprefix("tensorflow.")


def choose_view(part: object) -> AnyView:
    """Put a part of what `show` found in its view."""
    match part:
        case Overview():
            return OverviewView(part)
        case Outline():
            return OutlineView(part)
        case AsText():
            return AsTextView(part)
        case AsJson():
            return AsJsonView(part)
        case WithoutSchema():
            return WithoutSchemaView(part)
        case Contents():
            return ContentsView(part)
    return resolve_name(SUMMARY_VIEWS[type(part).__name__])(part)  # type: ignore[no-any-return]
