"""What a view is, and presenting one to people, to a pipe or as JSON."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from typing import Any, Generic, TypeVar

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.process import Exit
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.text import has_color
from tfpbtool.errors import Trouble

Result = TypeVar("Result")
Row = Mapping[str, object]


class View(Generic[Result]):
    """One type of result, laid out for people, for a pipe and for --json.

    Most views give only `iter_rows` and `for_people`.
    """

    def __init__(self, result: Result) -> None:
        self.result = result

    def print_to(self, stream: Stream) -> None:
        """Print the result in the form that is meant for the stream's audience."""
        if isinstance(stream, Screen):
            self.for_people(stream)
        elif isinstance(stream, JsonStream):
            self.for_json(stream)
        else:
            self.for_pipe(stream)

    def iter_rows(self) -> Iterable[Row]:
        """The objects of the JSON array. In a pipe, each is a line and each key a column."""
        return ()

    def for_people(self, screen: Screen) -> None:
        self.for_pipe(screen)

    def for_pipe(self, pipe: Stream) -> None:
        pipe.print_rows(row.values() for row in self.iter_rows())

    def for_json(self, out: JsonStream) -> None:
        out.print_array(self.iter_rows())

    def list_troubles(self) -> Sequence[Trouble]:
        """The inputs that failed, though others gave a result. Any makes the exit code 2."""
        return ()

    def print_afterword(self, messages: Messages) -> None:
        """Say on standard error what goes with the result."""

    def is_negative(self) -> bool:
        """Whether what was found makes the answer no, as damage or a difference does."""
        return False

    def has_unseen(self) -> bool:
        """Whether the question covers something that the command could not see or judge."""
        return False

    def decide_exit_code(self) -> Exit:
        """A yes is earned: it needs nothing found against it, and nothing left unseen."""
        if self.is_negative():
            return Exit.NO
        return Exit.UNKNOWN if self.has_unseen() else Exit.YES


AnyView = View[Any]


class TextView(View[str]):
    """Text that is the same for every audience."""

    def for_pipe(self, pipe: Stream) -> None:
        pipe.write(self.result)


def choose_stream(messages: Messages, color: str, as_json: bool, pretty: bool) -> Stream:
    """JSON if that is asked for, a layout for people on a terminal, and otherwise plain rows."""
    if as_json:
        return JsonStream(messages, pretty)
    if sys.stdout.isatty() or pretty or color == "always":
        return Screen(messages, has_color(sys.stdout, color), pretty)
    return Stream(messages)


def present(view: AnyView, stream: Stream) -> Exit:
    """Print the view, and give the command's exit code."""
    view.print_to(stream)
    sys.stdout.flush()  # so that a log of both streams has them in order
    troubles = view.list_troubles()
    for trouble in troubles:
        stream.messages.error(trouble)
    view.print_afterword(stream.messages)
    return Exit.TROUBLE if troubles else view.decide_exit_code()


class SummaryView(View[Result]):
    """A pipe gets the rows, and --json one object that holds them among other facts."""

    def as_object(self) -> Row:
        raise NotImplementedError

    def for_json(self, out: JsonStream) -> None:
        out.print_value(self.as_object())


def to_json_number(value: float) -> float | str:
    """JSON has no NaN or infinity, so these are the strings that proto3 JSON has for them."""
    if isfinite(value):
        return value
    return {"inf": "Infinity", "-inf": "-Infinity"}.get(str(value), "NaN")
