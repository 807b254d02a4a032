"""Text as people save it: UTF-8, UTF-16 or UTF-32, with or without a BOM, and any line ends."""

import json
import re
from bisect import bisect

from tfpbtool.errors import Position, Unreadable

charset_of = json.detect_encoding

_CONTROL = r"[\0-\x08\x0e-\x19\x1c-\x1f]"
# The text format lets a string hold control characters, such as a column separator.
_VALUE = r"""\w: *("[^"\n\0]{0,200}"|'[^'\n\0]{0,200}')"""

_INDENT = re.compile(r"[ \t]*")


def decode(data: bytes) -> str:
    """The text, with LF for lines that end in CR alone."""
    return _use_line_feeds(decode_exactly(data))


def decode_exactly(data: bytes) -> str:
    """The text, with its line ends as they are."""
    try:
        return data.decode(charset_of(data))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding).removeprefix("\ufeff")
        fault = f"not valid {error.encoding.upper()}"
        where = find_position(before, len(before))
        raise Unreadable(fault, "Save it as UTF-8.", position=where) from error


def _use_line_feeds(text: str) -> str:
    # Otherwise a `#` comment would swallow the rest of the file.
    return text if "\n" in text else text.replace("\r", "\n")


def encode_like(original: bytes, text: str) -> bytes:
    """The reverse of `decode`: a changed text, with the original's BOM, charset and line ends."""
    old_text = decode_exactly(original)
    if "\r" in old_text and "\n" not in old_text:
        text = text.replace("\n", "\r")
    # Python would write the BOM in this machine's byte order, so the file's own is kept.
    bom = original[: len("".encode(charset_of(original)))]
    return bom + text.encode(charset_of(original[len(bom) :]))


def decode_start(head: bytes) -> str | None:
    """The first bytes of a file as text, or None if it is binary."""
    text = _use_line_feeds(head.decode(charset_of(head), "replace"))
    is_binary = re.search(_CONTROL, text) and re.search(_CONTROL, re.sub(_VALUE, "", text))
    return None if is_binary else text


def find_newline(text: str) -> str:
    """The line end that most lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def find_position(text: str, offset: int) -> Position:
    """The line and column of a character."""
    return Position(text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


class LineFinder:
    """Answers questions about the lines of a text, at no more cost when a line is very long."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = [0, *(line_end.end() for line_end in re.finditer("\n", text))]

    def start_of(self, offset: int) -> int:
        """Where the line that holds `offset` starts."""
        return self._starts[bisect(self._starts, offset) - 1]

    def indent_at(self, offset: int) -> str:
        """The indentation of the line that holds `offset`."""
        indent = _INDENT.match(self._text, self.start_of(offset), offset)
        return indent[0] if indent else ""

    def is_first(self, offset: int) -> bool:
        """Whether only indentation comes before `offset` on its line."""
        return self.start_of(offset) + len(self.indent_at(offset)) == offset

    def has_break(self, start: int, end: int) -> bool:
        """Whether a line ends between two offsets."""
        return self.start_of(end) > start
