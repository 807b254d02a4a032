"""The differences between two files."""

from collections.abc import Callable, Iterator, Mapping

from tfpbtool.cli.output.exit_codes import Exit
from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.styles import Line
from tfpbtool.cli.output.view import Row, View
from tfpbtool.cli.views import shows
from tfpbtool.document.comparison import Comparison
from tfpbtool.encoding.change_words import kind_of_change
from tfpbtool.errors import plural
from tfpbtool.message import values
from tfpbtool.message.differences import Difference, diff_lines
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import Value

Convert = Callable[["Field | None", Value], object]


@shows(Comparison)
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
