"""Tables for people, which fit the screen without cutting a number or breaking a word."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Generic, TypeVar

from tfpbtool.cli.output.text import (
    Part,
    Span,
    Spans,
    escape_controls,
    fill,
    format_cell,
    join_spans,
    measure_longest_word,
    measure_width,
    wrap,
)

Item = TypeVar("Item")
Cell = tuple[str, str]  # text and style

_GAP = 2
_NARROWEST_FOLD = 12  # characters; a narrower column is hard to read
_MEASURED_ROWS = 5000  # at a time, so that a long table is streamed


@dataclass
class Column(Generic[Item]):
    """A column of a table.

    `cell` makes the cell from a row's item: any plain value, or text and a style.
    """

    title: str
    cell: Callable[[Item], Part | int | None]
    style: str = ""
    right: bool = False
    folds: bool = False  # gives way when the terminal is narrow

    def make_cell(self, item: Item) -> Cell:
        value = self.cell(item)
        text, style = value if isinstance(value, tuple) else (format_cell(value), self.style)
        return escape_controls(text), style


def format_fact_lines(facts: Sequence[tuple[str, Cell]], width: int) -> Iterator[Spans]:
    """Names and values, one under another."""
    name_width = max((measure_width(name) for name, _ in facts), default=0)
    hang = min(name_width + _GAP, width // 2)
    for name, value in facts:
        padding = " " * max(hang - measure_width(name), _GAP)
        yield from wrap([(name, "dim"), (padding, ""), value], width, hang=hang)


@dataclass
class Table(Generic[Item]):
    """Columns on a screen of `width`. `rule` is the character that underlines their titles."""

    columns: Sequence[Column[Item]]
    width: int
    rule: str

    def format_lines(self, items: Iterable[Item]) -> Iterator[Spans]:
        """Rows under their titles, or where the columns cannot fit, a list of facts for each."""
        titles = [(escape_controls(column.title), "bold") for column in self.columns]
        rows = ([column.make_cell(item) for column in self.columns] for item in items)
        headed: list[int] = []
        while batch := list(islice(rows, _MEASURED_ROWS)):
            widths = self._choose_widths([titles, *batch])
            if self._measure_excess(widths) > 0:
                yield from self._as_facts(titles, batch, is_first=not headed)
            else:
                if widths != headed:
                    yield from self._format_row(titles, widths)
                    yield [(self.rule * (self.width + self._measure_excess(widths)), "")]
                for row in batch:
                    yield from self._format_row(row, widths)
            headed = widths

    def _measure_excess(self, widths: list[int]) -> int:
        return sum(widths) + _GAP * (len(widths) - 1) - self.width

    def _choose_widths(self, rows: list[list[Cell]]) -> list[int]:
        """Folding columns narrow to their longest words, and further only if that is not enough."""
        texts = [{text for text, _ in cells} for cells in zip(*rows, strict=True)]
        widths = [max(map(measure_width, column)) for column in texts]
        if self._measure_excess(widths) <= 0:
            return widths
        folding = [index for index, column in enumerate(self.columns) if column.folds]
        words = {
            n: max(measure_longest_word(text, self.width) for text in texts[n]) for n in folding
        }
        self._narrow(widths, words)
        if folding:
            # Only one, since two cells that ran over each other would be hard to tell apart.
            widest = max(folding, key=widths.__getitem__)
            self._narrow(
                widths, {widest: measure_longest_word(self.columns[widest].title, self.width)}
            )
        return widths

    def _narrow(self, widths: list[int], needs: dict[int, int]) -> None:
        """Take the excess from the widest of these columns, and leave each what it needs."""
        for _ in range(self._measure_excess(widths)):
            roomy = [n for n, need in needs.items() if widths[n] > max(need, _NARROWEST_FOLD)]
            if not roomy:
                return
            widths[max(roomy, key=widths.__getitem__)] -= 1

    def _format_row(self, row: list[Cell], widths: list[int]) -> Iterator[Spans]:
        """A cell wraps in its column. One with a longer word runs over the columns beside it."""
        sizes = [measure_width(text) for text, _ in row]
        if all(size <= room for size, room in zip(sizes, widths, strict=True)):
            yield self._align(row, widths)
            return
        waiting: list[list[Cell]] = []  # the lines of each cell so far
        for index, (text, style) in enumerate(row):
            room = widths[index]
            if sizes[index] <= room or measure_longest_word(text, self.width) <= room:
                waiting.append([(text[line], style) for line in fill(text, self.width, room, room)])
                continue
            *above, beside = list(self._put_side_by_side(waiting, widths)) or [[]]
            yield from above
            start = sum(widths[:index]) + _GAP * index
            padding = " " * (start - measure_width(join_spans(beside)))
            yield from wrap([*beside, (padding, ""), (text, style)], self.width, hang=start)
            waiting = [[] for _ in range(index + 1)]
        yield from self._put_side_by_side(waiting, widths)

    def _put_side_by_side(self, cells: list[list[Cell]], widths: list[int]) -> Iterator[Spans]:
        lines = zip_longest(*cells, fillvalue=("", ""))
        return filter(None, (self._align(line, widths) for line in lines))

    def _align(self, cells: Sequence[Cell], widths: list[int]) -> Spans:
        spans: list[Span] = []
        owed = 0  # spaces are written only when text follows them
        for (text, style), column, room in zip(cells, self.columns, widths, strict=False):
            spare = room - measure_width(text)
            before = spare if column.right else 0
            if text:
                spans += [(" " * (owed + before), ""), (text, style)]
                owed = spare - before + _GAP
            else:
                owed += room + _GAP
        return spans

    def _as_facts(
        self, titles: list[Cell], rows: list[list[Cell]], is_first: bool
    ) -> Iterator[Spans]:
        for number, row in enumerate(rows):
            if number or not is_first:
                yield []
            pairs = zip(titles, row, strict=True)
            yield from format_fact_lines(
                [(name, cell) for (name, _), cell in pairs if cell[0]], self.width
            )
