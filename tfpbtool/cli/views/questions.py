"""The answers of `identify`, `get`, `diff` and `types`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

from google.protobuf.message import Message

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Line
from tfpbtool.cli.output.view import Row, View
from tfpbtool.cli.views.show import show_colored
from tfpbtool.document.questions.get import Count, Existence, Values
from tfpbtool.document.questions.identify import Identification, Identified
from tfpbtool.document.results import Comparison
from tfpbtool.encoding.change_words import name_change
from tfpbtool.encoding.text.format import to_text
from tfpbtool.errors import Trouble, plural
from tfpbtool.message import values
from tfpbtool.message.differences import Difference, format_diff_lines
from tfpbtool.schema.pool import Descriptor, Field, FieldList, TypeList
from tfpbtool.schema.reflect import Value, get_type_name

Convert = Callable[["Field | None", Value], object]


class IdentificationView(View[Identification]):
    """The output of `identify`: each file's type and encoding."""

    def iter_rows(self) -> Iterator[Row]:
        return (found._asdict() for found in self.result.files)

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[Identified]] = [
            Column("file", lambda found: found.file, folds=True),
            Column("type", lambda found: (found.type or "?").removeprefix("tensorflow."), "cyan"),
            Column("encoding", lambda found: found.encoding),
        ]
        if any(found.note for found in self.result.files):
            columns.append(Column("note", lambda found: found.note, "yellow", folds=True))
        screen.print_table(self.result.files, columns)

    def list_troubles(self) -> Sequence[Trouble]:
        return self.result.troubles

    def is_negative(self) -> bool:
        return not all(found.type for found in self.result.files)


class ValuesView(View[Values]):
    """The output of `get`: the values at a path."""

    def for_people(self, screen: Screen) -> None:
        self._print(screen, partial(show_colored, screen))

    def for_pipe(self, pipe: Stream) -> None:
        self._print(pipe, pipe.write)

    def for_json(self, out: JsonStream) -> None:
        out.print_value(self.result.selection.as_json())

    def _print(self, stream: Stream, print_message: Callable[[str], None]) -> None:
        gap = ""
        for field, value, _, key in self.result.selection:
            if isinstance(value, Message) and key is None:
                print_message(gap + to_text(value, unknown_fields=True))
                gap = "\n"
                continue
            text = values.format_bare(field, value)
            stream.print_values([text] if key is None else [key, text], self.result.is_verbatim)


class CountView(View[Count]):
    """The output of `get --count`."""

    def for_pipe(self, pipe: Stream) -> None:
        pipe.write(f"{self.result.number}\n")

    def for_json(self, out: JsonStream) -> None:
        out.print_value(self.result.number)


class ExistenceView(View[Existence]):
    """The output of `get --exists`, which answers by its exit code."""

    def for_json(self, out: JsonStream) -> None:
        """The exit code alone is the answer."""

    def is_negative(self) -> bool:
        return not self.result.exists


class ComparisonView(View[Comparison]):
    """The output of `diff`: each value that differs."""

    _are_same = True  # known once the differences have been printed

    def _track_differences(self) -> Iterator[Difference]:
        for found in self.result.differences:
            self._are_same = False
            yield found

    def for_people(self, screen: Screen) -> None:
        if self.result.named_paths is None and self.result.weight_names is None:
            screen.print_diff(format_diff_lines(self._track_differences()))
        else:
            screen.print_lines(self._list_under_paths())
        if self._are_same and not self.has_unseen():
            screen.say((f"The {self.result.subject} are the same.", "dim"))

    def _list_under_paths(self) -> Iterator[Line]:
        """Such paths are long, so each is given once."""
        named_paths, names = self.result.named_paths or {}, self.result.weight_names or {}
        for found in self._track_differences():
            yield [
                (_get_weight_name(names, found) or named_paths.get(found.path, found.path), "cyan")
            ]
            for sign, color, value in (("-", "red", found.old), ("+", "green", found.new)):
                if value is not None:
                    yield [(f"  {sign} {found.format_value(value)}", color)]
            if echoes := self.result.echoes.get(found.path):
                yield [(f"  and likewise in {plural(len(echoes), 'more place')}", "dim")]

    def for_pipe(self, pipe: Stream) -> None:
        pipe.print_rows(row.values() for row in self._convert_rows(values.format_bare))

    def for_json(self, out: JsonStream) -> None:
        unseen = map(make_unseen_row, self.result.not_seen)
        out.print_array(chain(self._convert_rows(values.as_json), unseen))

    def _convert_rows(self, convert: Convert) -> Iterator[Row]:
        named_paths, echoes = self.result.named_paths, self.result.echoes
        for found in self._track_differences():
            row = _convert_row(found, convert)
            if named_paths is not None:
                row["named_path"] = named_paths[found.path]
                row["also_at"] = echoes.get(found.path, [])
            if self.result.weight_names is not None:
                row["weight"] = _get_weight_name(self.result.weight_names, found)
            yield row

    def print_afterword(self, messages: Messages) -> None:
        for sentence in self.result.not_seen:
            messages.warning(sentence)
        if self.result.is_only_numbering:
            messages.remark(
                "They differ only in the numbering that each export hands out anew. "
                "--ignore-numbering passes over it."
            )

    def is_negative(self) -> bool:
        return not self._are_same

    def has_unseen(self) -> bool:
        return bool(self.result.not_seen)


def make_unseen_row(sentence: str) -> Row:
    """The row of `diff --json` for something that was not compared."""
    nothing = dict.fromkeys(("old", "new", "effect"))
    return {"path": "", "change": "not-seen", **nothing, "not_seen": sentence}


def _get_weight_name(names: Mapping[Difference, str | None], found: Difference) -> str | None:
    """A difference in a weight is all text. One in a message may not be hashable."""
    return names.get(found) if isinstance(found.old or found.new, str) else None


def _convert_row(difference: Difference, convert: Convert) -> dict[str, object]:
    path, field, old, new = difference

    def shown(value: Value | None) -> object:
        if value is None:
            return None
        if field is None and isinstance(value, bytes | str):
            return difference.format_value(value)
        return convert(field, value)

    return {"path": path, "change": name_change(old, new), "old": shown(old), "new": shown(new)}


class TypesView(View[TypeList]):
    """The output of `types`: the known message types."""

    def iter_rows(self) -> Iterator[Row]:
        for descriptor in self.result.types:
            yield {"name": descriptor.full_name, "fields": len(descriptor.fields)}

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[Descriptor]] = [
            Column("type", lambda descriptor: descriptor.full_name, folds=True),
            Column("fields", lambda descriptor: len(descriptor.fields), right=True),
        ]
        screen.print_table(self.result.types, columns)


class FieldsView(View[FieldList]):
    """The output of `types NAME`: the fields of one type."""

    def iter_rows(self) -> Iterator[Row]:
        for field in self.result.fields:
            yield {
                "name": field.name,
                "number": field.number,
                "type": get_type_name(field),
                "oneof": _get_oneof_name(field),
            }

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[Field]] = [
            Column("field", lambda field: field.name, "cyan", folds=True),
            Column("number", lambda field: field.number, right=True),
            Column("type", get_type_name, folds=True),
            Column("oneof", _get_oneof_name, "dim"),
        ]
        screen.print_table(self.result.fields, columns, empty="It has no fields.")


def _get_oneof_name(field: Field) -> str | None:
    return field.containing_oneof.name if field.containing_oneof else None
