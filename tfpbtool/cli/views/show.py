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
from tfpbtool.message.unknown import unknown_fields
from tfpbtool.schema.reflect import unknown_bytes

# The views of the summaries that kinds make, by the name of the summary's class. They are named
# here and not imported, since `show` would otherwise load every kind, and numpy, for any file.
SUMMARY_VIEWS = {
    "ArgumentList": "tfpbtool.cli.views.arg_attrs:ArgumentsView",
    "Cluster": "tfpbtool.cli.views.cluster:ClusterView",
    "DumpSummary": "tfpbtool.cli.views.debug:DumpSummaryView",
    "EventsSummary": "tfpbtool.cli.views.events:EventsView",
    "ExamplesSummary": "tfpbtool.cli.views.examples:ExamplesView",
    "Excerpt": "tfpbtool.cli.views.sourcefile:ExcerptView",
    "Glance": "tfpbtool.cli.views.profile.work:GlanceView",
    "Index": "tfpbtool.cli.views.checkpoint:IndexView",
    "ModelSummary": "tfpbtool.cli.views.model:ModelSummaryView",
}
_FIELD_LINE = re.compile(r"(\s*)([\w\[\]./]+)(.*)")


class ShownView(View[Shown]):
    def for_people(self, screen: Screen) -> None:
        if self.result.for_people is None:
            self.for_pipe(screen)
        else:
            view_of(self.result.for_people).for_people(screen)

    def for_pipe(self, pipe: Stream) -> None:
        for part in self.result.parts:
            view_of(part).print_to(pipe)

    def for_json(self, out: JsonStream) -> None:
        self.for_pipe(out)


class OverviewView(View[Overview]):
    def for_people(self, screen: Screen) -> None:
        view_of(self.result.summary).print_to(screen)
        for where, text in self._unknown():
            screen.say(("unknown fields", "yellow"), f" in {where}: {text}")

    def for_pipe(self, pipe: Stream) -> None:
        if self.result.only_for_people:
            view_of(AsText(self.result.document)).print_to(pipe)
            return
        view_of(self.result.summary).print_to(pipe)
        pipe.rows(("unknown", where, text) for where, text in self._unknown())

    def _unknown(self) -> Iterator[tuple[str, str]]:
        if self.result.lists_unknown_fields:
            message = self.result.document.message
            owners = {found.path: found.owner for found in unknown_fields(message)}
            for path, owner in owners.items():
                yield path or message.DESCRIPTOR.name, raw.one_line(unknown_bytes(owner))


class OutlineView(View[Outline]):
    def rows(self) -> Iterator[Row]:
        yield self.result._asdict()

    def for_people(self, screen: Screen) -> None:
        screen.facts((name, str(value)) for name, value in self.result._asdict().items())

    def for_json(self, out: JsonStream) -> None:
        out.value(self.result._asdict())


class TextFormatView(View[Result]):
    """Pieces of the text format, with field names coloured for people."""

    def texts(self) -> Iterator[str]:
        raise NotImplementedError

    def for_people(self, screen: Screen) -> None:
        for text in self.texts():
            show_colored(screen, text)

    def for_pipe(self, pipe: Stream) -> None:
        for text in self.texts():
            pipe.write(text)


def show_colored(screen: Screen, text: str) -> None:
    screen.lines(map(_colored, text.split("\n")[:-1]))


def _colored(line: str) -> Line:
    match = _FIELD_LINE.fullmatch(line)
    if not match:
        return [(line, "dim" if line.startswith("#") else "")]
    return [match[1], (match[2], "yellow" if match[2].isdigit() else "cyan"), match[3]]


class AsTextView(TextFormatView[AsText]):
    def texts(self) -> Iterator[str]:
        document = self.result.document
        for position, message in document.messages():
            heading = f"# record {position}\n" if document.is_stream else ""
            yield heading + to_text(message, unknown_fields=True)


class WithoutSchemaView(TextFormatView[WithoutSchema]):
    def texts(self) -> Iterator[str]:
        for position, fields in enumerate(self.result.messages()):
            heading = f"# record {position}\n" if self.result.is_stream else ""
            yield heading + "".join(line + "\n" for line in raw.lines(fields))

    def for_json(self, out: JsonStream) -> None:
        for fields in self.result.messages():
            out.value(fields, None if self.result.is_stream else 2)


class AsJsonView(View[AsJson]):
    def for_pipe(self, pipe: Stream) -> None:
        self.for_json(JsonStream(pipe.messages))

    def for_json(self, out: JsonStream) -> None:
        for value in self.result.values():
            out.value(value, None if self.result.on_one_line else 2)


class ContentsView(SummaryView[Contents]):
    def rows(self) -> Iterator[Row]:
        return (item._asdict() for item in self.result.items)

    def as_object(self) -> Row:
        contents = self.result
        featured = view_of(contents.featured) if contents.featured else None
        return {
            "folder": contents.folder,
            "contents": list(self.rows()),
            "passed_over": contents.passed_over,
            **(featured.as_object() if isinstance(featured, SummaryView) else {}),
        }

    def for_pipe(self, pipe: Stream) -> None:
        super().for_pipe(pipe)
        if self.result.is_all_alike:
            view_of(self.result.featured).print_to(pipe)
        self._name_the_rest(pipe.messages)

    def for_people(self, screen: Screen) -> None:
        items = self.result.items
        screen.say((self.result.folder, "bold"))
        columns: list[Column[Item]] = [
            Column("file", lambda item: self._relative(item.file), folds=True),
            Column("type", _type_name, "cyan"),
            Column("size", lambda item: figures.size(item.size) if item.size else "", right=True),
        ]
        if any(item.note for item in items):
            columns.append(Column("note", lambda item: item.note, "yellow", folds=True))
        screen.table(items, columns)
        if self.result.is_all_alike:
            screen.say()
            view_of(self.result.featured).print_to(screen)
        self._name_the_rest(screen.messages)

    def _name_the_rest(self, messages: Messages) -> None:
        if others := self.result.passed_over:
            names = listing(map(self._relative, others))
            messages.remark(
                f"It also holds {plural(len(others), 'file')} of no known kind: {names}"
            )

    def _relative(self, file: str) -> str:
        return file.removeprefix(self.result.folder).lstrip("/\\")


def _type_name(item: Item) -> str:
    return (item.type or "records").removeprefix("tensorflow.")


def view_of(part: object) -> AnyView:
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
