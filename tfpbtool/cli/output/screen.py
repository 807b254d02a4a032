"""Output for people: wrapped, styled and laid out."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeVar

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.process import count_columns
from tfpbtool.cli.output.streams import Stream
from tfpbtool.cli.output.tables import Column, Table, format_fact_lines
from tfpbtool.cli.output.text import (
    Line,
    Part,
    Spans,
    escape_controls,
    escape_part,
    join_spans,
    measure_width,
    paint,
    wrap,
)

_MAX_HIGHLIGHTED_LINES = 5000  # highlighting more would be slow to wait for
_HANG = 2

Item = TypeVar("Item")

_DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}
_TREE_MARGIN = " │├└─"
_LONGEST_WRAPPED = 100_000  # a longer line is the bytes of a tensor, which nobody reads


def format_code_lines(
    path: str, lines: Sequence[str], span: slice, marked: int | None, width: int, is_colored: bool
) -> Iterator[Spans]:
    """A span of a source file. `marked` is a line number."""
    start, stop, _ = span.indices(len(lines))
    if stop == len(lines) and stop > start and not lines[-1]:
        stop -= 1  # what follows the final line end
    if stop <= start:
        return
    texts = [escape_controls(line.removesuffix("\r").expandtabs(4)) for line in lines[:stop]]
    texts[0] = texts[0].removeprefix("\ufeff")
    shown: list[Spans] = [[(text, "")] for text in texts[start:]]
    if is_colored and len(shown) <= _MAX_HIGHLIGHTED_LINES:
        shown = _highlight(path, texts, start)
    digits = len(str(stop))
    for number, spans in enumerate(shown, start + 1):
        margin = [("  ", ""), (f"{number:{digits}} ", "dim")]
        if number == marked:
            margin = [("❱ ", "red"), (f"{number:{digits}} ", "bold")]
        text = join_spans(spans)
        hang = len(join_spans(margin)) + len(text) - len(text.lstrip()) + _HANG
        yield from wrap([*margin, *spans], width, hang=hang)


def _highlight(path: str, texts: list[str], start: int) -> list[Spans]:
    """The lines from `start` on. Those before it tell the lexer what it is inside."""
    from rich.console import Console
    from rich.syntax import Syntax

    lexer = "python" if path.lower().endswith((".py", ">")) else Syntax.guess_lexer(path)
    code = "\n".join(texts) + "\n"
    whole = Syntax(code, lexer, theme="ansi_dark").highlight(code, (start + 1, len(texts)))
    console = Console()
    return [
        [(segment.text, str(segment.style or "")) for segment in line.render(console)]
        for line in whole.split("\n", allow_blank=True)[start : len(texts)]
    ]


class Screen(Stream):
    """What these methods print fits the width. What `write` prints is data, and stays whole."""

    def __init__(self, messages: Messages, is_colored: bool, is_pretty: bool = False) -> None:
        super().__init__(messages, is_pretty)
        self._is_colored = is_colored

    @cached_property
    def width(self) -> int:
        return count_columns(sys.stdout)

    def say(self, *parts: Part, indent: int = 0) -> None:
        """One wrapped paragraph, or with no parts, an empty line."""
        self._print(wrap([escape_part(part) for part in parts], self.width, indent, indent))

    def print_lines(self, lines: Iterable[Line]) -> None:
        """Styled lines, as of a tree. A long one goes on further in than it began."""
        self._print(self._fit([escape_part(part) for part in line] for line in lines))

    def separate(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items, with an empty line printed between one and the next."""
        for number, item in enumerate(items):
            if number:
                self.print_lines([[]])
            yield item

    def print_table(
        self, items: Iterable[Item], columns: Sequence[Column[Item]], empty: str = ""
    ) -> None:
        """One row for each item, or the sentence `empty` if there are none."""
        rule = "─" if "utf" in sys.stdout.encoding.lower() else "-"
        lines = Table(columns, self.width, rule).format_lines(items)
        if (first := next(lines, None)) is not None:
            self._print(chain([first], lines))
        elif empty:
            self.say((empty, "dim"))

    def print_facts(self, pairs: Iterable[tuple[str, Part]]) -> None:
        """Names and values, one under another."""
        facts = [(escape_controls(name), escape_part(value)) for name, value in pairs]
        self._print(format_fact_lines(facts, self.width))

    def print_diff(self, lines: Iterable[str]) -> None:
        for line in lines:
            text = line.removesuffix("\r").expandtabs()
            self.print_lines([[(text, _DIFF_COLORS.get(line[:1], ""))]])

    def print_code(
        self, path: str, lines: Sequence[str], span: slice, marked: int | None = None
    ) -> None:
        """A span of a source file, numbered and highlighted. `marked` is a line number."""
        self._print(format_code_lines(path, lines, span, marked, self.width, self._is_colored))

    def _fit(self, lines: Iterable[Spans]) -> Iterator[Spans]:
        for spans in lines:
            text = join_spans(spans)
            if len(text) > _LONGEST_WRAPPED or measure_width(text) <= self.width:
                yield spans
            else:
                margin = len(text) - len(text.lstrip(_TREE_MARGIN))
                yield from wrap(spans, self.width, hang=margin + _HANG)

    def _print(self, lines: Iterable[Spans]) -> None:
        render = paint if self._is_colored else join_spans
        self.messages.dismiss_progress()
        sys.stdout.writelines(render(line) + "\n" for line in lines)
