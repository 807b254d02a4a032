"""A file's text, and its lines."""

import re
from bisect import bisect_right
from functools import cached_property

from tfpbtool.errors import Position


class Lines:
    """Positions in a text, without counting from its start for each."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self._text))]

    def number_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def find_position(self, offset: int) -> Position:
        number = self.number_at(offset)
        return Position(number, offset - self._starts[number - 1] + 1)

    def get_line(self, number: int) -> str:
        start = self._starts[min(number, len(self._starts)) - 1]
        end = self._starts[number] if number < len(self._starts) else len(self._text)
        return self._text[start:end].rstrip("\r\n")
