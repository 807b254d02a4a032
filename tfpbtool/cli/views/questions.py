"""The answers of `identify`, `get`, `diff` and `types`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from google.protobuf.message import Message

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.process import Exit
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Line
from tfpbtool.cli.output.view import Row, View
from tfpbtool.cli.views.show import show_colored
from tfpbtool.document.questions.get import Count, Existence, Values
from tfpbtool.document.questions.identify import Identification, Identified
from tfpbtool.document.results import Comparison
from tfpbtool.encoding.change_words import kind_of_change
from tfpbtool.encoding.text.format import to_text
from tfpbtool.errors import Trouble, plural
from tfpbtool.message import values
from tfpbtool.message.differences import Difference, diff_lines
from tfpbtool.schema.names import FieldList, TypeList
from tfpbtool.schema.pool import Descriptor, Field
from tfpbtool.schema.reflect import Value, type_name

Convert = Callable[["Field | None", Value], object]


class IdentificationView(View[Identification]):
    def rows(self) -> Iterator[Row]:
        return (found._asdict() for found in self.result.files)

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[Identified]] = [
            Column("file", lambda found: found.file, folds=True),
            Column("type", lambda found: (found.type or "?").removeprefix("tensorflow."), "cyan"),
            Column("encoding", lambda found: found.encoding),
        ]
        if any(found.note for found in self.result.files):
            columns.append(Column("note", lambda found: found.note, "yellow", folds=True))
        screen.table(self.result.files, columns)

    def troubles(self) -> Sequence[Trouble]:
        return self.result.troubles

    def exit_code(self) -> Exit:
        return Exit.of(all(found.type for found in self.result.files))


class ValuesView(View[Values]):
    def for_people(self, screen: Screen) -> None:
        self._print(screen, partial(show_colored, screen))

    def for_pipe(self, pipe: Stream) -> None:
        self._print(pipe, pipe.write)

    def for_json(self, out: JsonStream) -> None:
        out.value(self.result.selection.as_json())

    def _print(self, stream: Stream, print_message: Callable[[str], None]) -> None:
        gap = ""
        for field, value, _, key in self.result.selection:
            if isinstance(value, Message) and key is None:
                print_message(gap + to_text(value, unknown_fields=True))
                gap = "\n"
                continue
            text = values.bare(field, value)
            stream.values([text] if key is None else [key, text], self.result.is_verbatim)


class CountView(View[Count]):
    def for_pipe(self, pipe: Stream) -> None:
        pipe.write(f"{self.result.number}\n")

    def for_json(self, out: JsonStream) -> None:
        out.value(self.result.number)


class ExistenceView(View[Existence]):
    def for_json(self, out: JsonStream) -> None:
        """The exit code alone is the answer."""

    def exit_code(self) -> Exit:
        return Exit.of(self.result.exists)


class ComparisonView(View[Comparison]):
    _are_same = True  # known once the differences have been printed

    def _differences(self) -> Iterator[Difference]:
        for found in self.result.differences:
            self._are_same = False
            yield found

    def for_people(self, screen: Screen) -> None:
        if self.result.named_paths is None:
            screen.diff(diff_lines(self._differences()))
        else:
            screen.lines(self._under_their_paths(self.result.named_paths))
        if self._are_same:
            screen.say((f"The {self.result.subject} are the same.", "dim"))

    def _under_their_paths(self, named_paths: Mapping[str, str]) -> Iterator[Line]:
        """Such paths are long, so each is given once."""
        for found in self._differences():
            yield [(named_paths[found.path], "cyan")]
            for sign, color, value in (("-", "red", found.old), ("+", "green", found.new)):
                if value is not None:
                    yield [(f"  {sign} {found.text_of(value)}", color)]
            if echoes := self.result.echoes.get(found.path):
                yield [(f"  and likewise in {plural(len(echoes), 'more place')}", "dim")]

    def for_pipe(self, pipe: Stream) -> None:
        pipe.rows(row.values() for row in self._rows(values.bare))

    def for_json(self, out: JsonStream) -> None:
        out.array(self._rows(values.as_json))

    def _rows(self, convert: Convert) -> Iterator[Row]:
        named_paths, echoes = self.result.named_paths, self.result.echoes
        for found in self._differences():
            row = _row(found, convert)
            if named_paths is not None:
                row["named_path"] = named_paths[found.path]
                row["also_at"] = echoes.get(found.path, [])
            yield row

    def afterword(self, messages: Messages) -> None:
        if self.result.is_only_numbering:
            messages.remark(
                "They differ only in the numbering that each export hands out anew. "
                "--ignore-numbering passes over it."
            )

    def exit_code(self) -> Exit:
        return Exit.of(self._are_same)


def _row(difference: Difference, convert: Convert) -> dict[str, object]:
    path, field, old, new = difference

    def shown(value: Value | None) -> object:
        if value is None:
            return None
        if field is None and isinstance(value, bytes | str):
            return difference.text_of(value)
        return convert(field, value)

    return {"path": path, "change": kind_of_change(old, new), "old": shown(old), "new": shown(new)}


class TypesView(View[TypeList]):
    def rows(self) -> Iterator[Row]:
        for descriptor in self.result.types:
            yield {"name": descriptor.full_name, "fields": len(descriptor.fields)}

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[Descriptor]] = [
            Column("type", lambda descriptor: descriptor.full_name, folds=True),
            Column("fields", lambda descriptor: len(descriptor.fields), right=True),
        ]
        screen.table(self.result.types, columns)


class FieldsView(View[FieldList]):
    def rows(self) -> Iterator[Row]:
        for field in self.result.fields:
            yield {
                "name": field.name,
                "number": field.number,
                "type": type_name(field),
                "oneof": _oneof_name(field),
            }

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[Field]] = [
            Column("field", lambda field: field.name, "cyan", folds=True),
            Column("number", lambda field: field.number, right=True),
            Column("type", type_name, folds=True),
            Column("oneof", _oneof_name, "dim"),
        ]
        screen.table(self.result.fields, columns, empty="It has no fields.")


def _oneof_name(field: Field) -> str | None:
    return field.containing_oneof.name if field.containing_oneof else None
