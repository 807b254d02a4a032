"""The one way to report: rows become a table, tab-separated lines, or JSON."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

import click

from tfpbtool.cli import terminal
from tfpbtool.cli.options import settings
from tfpbtool.cli.terminal import Part

Row = Mapping[str, Any]

# rich lays out some 2,000 rows a second, so longer tables are only padded.
_RICH_ROWS = 200
_PIPE_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


class Column(NamedTuple):
    """A column on a terminal. `cell` is a key of the row, or makes the cell from the row."""

    title: str
    cell: str | Callable[[Any], Part]
    style: str = ""
    right: bool = False
    folds: bool = False  # gives way when the terminal is narrow

    def of(self, row: Any) -> tuple[str, str]:
        value = row[self.cell] if isinstance(self.cell, str) else self.cell(row)
        return value if isinstance(value, tuple) else (plain(value), self.style)


def rows(found: Iterable[Row], columns: Sequence[Column], empty: str = "") -> None:
    """In a pipe, every key of a row is a column."""
    if settings.json:
        terminal.write_lines(_json_array(found))
    elif not terminal.is_fancy():
        piped(row.values() for row in found)
    elif not table(found, columns) and empty:
        terminal.say((empty, "dim"))


def piped(found: Iterable[Iterable[Any]]) -> None:
    terminal.write_lines(map(_piped_line, found))


def _piped_line(values: Iterable[Any]) -> str:
    cells = [value if type(value) is str else plain(value) for value in values]
    line = "\t".join(cells)
    if line.count("\t") < len(cells) and "\\" not in line and "\n" not in line and "\r" not in line:
        return line
    return "\t".join(cell.translate(_PIPE_ESCAPES) for cell in cells)


def plain(value: Any) -> str:
    if value is None:
        return ""
    return (
        json.dumps(value, ensure_ascii=False)
        if isinstance(value, bool | list | dict)
        else str(value)
    )


def moment(seconds: float, pattern: str = "%Y-%m-%d %H:%M:%S UTC") -> str:
    from datetime import datetime, timezone

    try:
        return datetime.fromtimestamp(seconds, timezone.utc).strftime(pattern)
    except (ValueError, OverflowError, OSError):
        return str(seconds)


def as_json(value: Any, indent: int | None = 2) -> None:
    terminal.write(json_text(value, indent) + "\n")


def json_text(value: Any, indent: int | None = None) -> str:
    text = _encoder(indent).encode(value)
    return terminal.CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


@cache
def _encoder(indent: int | None) -> json.JSONEncoder:
    return json.JSONEncoder(indent=indent, ensure_ascii=False)


def _json_array(found: Iterable[Row]) -> Iterator[str]:
    """One row a line, so that a long report is streamed."""
    previous = "["
    for row in found:
        yield previous if previous == "[" else previous + ","
        previous = "  " + json_text(row)
    yield "[]" if previous == "[" else previous + "\n]"


def table(found: Iterable[Any], columns: Sequence[Column]) -> bool:
    """Print a table for people. False if there were no rows."""
    cells = ([column.of(row) for column in columns] for row in found)
    first = list(islice(cells, _RICH_ROWS + 1))
    if len(first) > _RICH_ROWS:
        first += islice(cells, 5000)
        _padded_table(first, cells, columns)
    elif first:
        _rich_table(first, columns)
    return bool(first)


def _rich_table(cells: list[list[tuple[str, str]]], columns: Sequence[Column]) -> None:
    from rich import box
    from rich.table import Table

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        justify: Any = "right" if column.right else "left"
        grid.add_column(column.title, justify=justify, overflow="fold", no_wrap=not column.folds)
    for row in cells:
        grid.add_row(*map(terminal.styled, row))
    terminal.show(grid)


def _padded_table(
    first: list[list[tuple[str, str]]],
    rest: Iterable[list[tuple[str, str]]],
    columns: Sequence[Column],
) -> None:
    header = [(column.title, "") for column in columns]
    widths = [min(max(len(row[n][0]) for row in [header, *first]), 60) for n in range(len(columns))]
    template = "  ".join(
        f"{{:{'>' if column.right else '<'}{width}}}"
        for column, width in zip(columns, widths, strict=True)
    )
    lines = (template.format(*(text for text, _ in row)) for row in chain([header], first, rest))
    terminal.write_lines(terminal.visible(line).rstrip() for line in lines)


def facts(pairs: Iterable[tuple[str, Part]]) -> None:
    """Names and values, one under another, for people."""
    from rich.table import Table

    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in pairs:
        grid.add_row(terminal.styled(name), terminal.styled(value))
    terminal.show(grid)


def diff_lines(lines: Iterable[str]) -> None:
    """Lines that start with +, - or @, coloured where that is wanted."""
    if not terminal.has_color(sys.stdout):
        terminal.write_lines(lines)
        return
    colors = {"+": "green", "-": "red", "@": "cyan"}
    for line in lines:
        text = terminal.visible(line, keep_layout=True)
        sys.stdout.write(
            (click.style(text, colors[line[0]]) if line[:1] in colors else text) + "\n"
        )
