"""One JSON message a line."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from tfpbtool.encoding.charset import charset_of
from tfpbtool.encoding.records import Framing, Record, Window
from tfpbtool.encoding.salvage import Damage
from tfpbtool.errors import MAX_MESSAGE_BYTES, OverLimit


def split(chunks: Iterable[bytes], size: int | None) -> Iterator[Record | Damage]:
    """A payload is its whole line in UTF-8, line end included. Blank lines are no records."""
    window, offset = Window(_in_utf8(iter(chunks))), 0
    while window.hold(offset, 1):
        while (end := window.data.find(b"\n", offset - window.base)) < 0:
            if window.end - offset > MAX_MESSAGE_BYTES // 2:
                raise OverLimit(f"the line at byte {offset} is longer than 1 GiB")
            if not window.hold(offset, 2 * (window.end - offset)) and b"\n" not in window.data:
                end = len(window.data) - 1
                break
        line = window.data[offset - window.base : end + 1]
        if line.strip():
            yield Record(offset, len(line), line)
        offset += len(line)
    yield from window.closing_damage()


def _in_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    bom, name = charset_of(first)
    chunks = chain([first[len(bom) :]], chunks)
    if name != "utf-8":
        chunks = (text.encode() for text in codecs.iterdecode(chunks, name, "replace"))
    ends_in_cr = b"\r" in first and b"\n" not in first
    yield from (chunk.replace(b"\r", b"\n") if ends_in_cr else chunk for chunk in chunks if chunk)


def frame(payload: bytes) -> bytes:
    return payload


FRAMING = Framing(split, frame)
