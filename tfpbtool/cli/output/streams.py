"""Standard output, as each of its three audiences gets it."""

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.text import escape_controls, format_cell, format_json, format_piped_line
from tfpbtool.encoding import charset
from tfpbtool.errors import Refused

_LINES_PER_WRITE = 2000  # a write for each line would be slow


class Stream:
    """What can be written for any audience. By itself, it is output for a program in a pipe."""

    def __init__(self, messages: Messages, is_pretty: bool = False) -> None:
        self.messages = messages
        self.is_live = False  # each line is sent at once, since the next may be long in coming
        self._is_terminal = sys.stdout.isatty()
        self._is_for_people = self._is_terminal or is_pretty

    def write(self, text: str) -> None:
        """Data, exactly as it is, except that no control character reaches a person."""
        if self._is_for_people:
            self.messages.dismiss_progress()
            text = escape_controls(text.replace("\r\n", "\n"), keep_layout=True)
        sys.stdout.write(text)

    def write_lines(self, lines: Iterable[str]) -> None:
        lines = iter(lines)
        while batch := list(islice(lines, 1 if self.is_live else _LINES_PER_WRITE)):
            self.write("\n".join(batch) + "\n")
            if self.is_live:
                sys.stdout.flush()

    def print_rows(self, rows: Iterable[Iterable[object]]) -> None:
        """One row a line, tab-separated and escaped."""
        self.write_lines(map(format_piped_line, rows))

    def print_values(self, cells: Iterable[object], verbatim: bool) -> None:
        """One row that is escaped only for a program, and not if it asks for it `verbatim`."""
        if verbatim or self._is_for_people:
            self.write("\t".join(map(format_cell, cells)) + "\n")
        else:
            self.print_rows([cells])

    def print_diff(self, lines: Iterable[str]) -> None:
        """Lines that start with +, - or @."""
        self.write_lines(lines)

    def say(self, text: str, /) -> None:
        """A sentence."""
        sys.stdout.write(escape_controls(text) + "\n")

    def print_content(
        self, chunks: Iterable[bytes], is_binary: bool, instead: Callable[[], None]
    ) -> None:
        """A file's bytes. A terminal gets no binary: there, `instead` is called before refusing."""
        if self._is_for_people and not is_binary:
            self.write(charset.decode(b"".join(chunks)))
        elif not self._is_terminal:
            sys.stdout.flush()
            for chunk in chunks:
                _write_all(chunk)
        else:
            instead()
            raise Refused(
                "nothing was written, because binary does not go to a terminal",
                "Use -o FILE or a pipe. An edit also takes -i, or --to text to read it.",
            )

    def require_pipe(self, remedy: str) -> None:
        """Refuse a terminal, for content that no person would read."""
        if self._is_terminal:
            raise Refused("nothing was written, because this is not for a terminal", remedy)


class JsonStream(Stream):
    """Output for --json."""

    def print_value(self, value: object, indent: int | None = 2) -> None:
        self.write(format_json(value, indent) + "\n")

    def print_long_value(self, value: object) -> None:
        """A value that is indented only for people, since that is slow."""
        self.print_value(value, 2 if self._is_for_people else None)

    def print_array(self, items: Iterable[object]) -> None:
        """One item a line, so that a long report is streamed."""
        self.write_lines(_format_array_lines(items))


def _format_array_lines(items: Iterable[object]) -> Iterator[str]:
    previous = "["
    for item in items:
        yield previous if previous == "[" else previous + ","
        previous = "  " + format_json(item)
    yield "[]" if previous == "[" else previous + "\n]"


def _write_all(data: bytes) -> None:
    # A write to a pipe that closes half way comes back short, without an error.
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]
