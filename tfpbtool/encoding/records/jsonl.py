"""One JSON message a line."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar

from tfpbtool.encoding.charset import charset_of
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.records.framing import Framing, Record, describe_break
from tfpbtool.errors import OverLimit
from tfpbtool.files import places
from tfpbtool.files.compression import Break, Chunk

_MAX_LINE_BYTES = 1 << 30  # a line is held whole, and its message takes as much again
# More of a line waits on disk until it ends, so that refusing an endless one takes little memory.
_MAX_LINE_BYTES_IN_MEMORY = 1 << 25

Marker = TypeVar("Marker")


def split(chunks: Iterable[Chunk], size: int | None) -> Iterator[Record | Damage]:
    """A payload is its whole line in UTF-8, line end included. Blank lines are no records."""
    offset = 0
    for line in _split_lines(to_utf8(iter(chunks))):
        if isinstance(line, Break):
            yield describe_break(line, offset)
            continue
        if line.strip():
            yield Record(offset, len(line), line)
        offset += len(line)


def _split_lines(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Yield each line and each break. A break ends a line too."""
    import tempfile

    with tempfile.SpooledTemporaryFile(_MAX_LINE_BYTES_IN_MEMORY) as unfinished:

        def finish(rest: bytes) -> bytes:
            if not unfinished.tell():
                return rest
            unfinished.seek(0)
            line = unfinished.read() + rest
            unfinished.seek(0)
            unfinished.truncate()
            return line

        offset = 0
        for chunk in chunks:
            if isinstance(chunk, Break):
                yield from (finish(b""), chunk)
                continue
            for part in io.BytesIO(chunk):
                if unfinished.tell() + len(part) > _MAX_LINE_BYTES:
                    start = offset - unfinished.tell()
                    raise OverLimit(f"the line at byte {start} is longer than 1 GiB")
                offset += len(part)
                if part.endswith(b"\n"):
                    yield finish(part)
                    continue
                with places.explain_errors("a temporary file"):
                    unfinished.write(part)
        yield finish(b"")


def to_utf8(chunks: Iterator[bytes | Marker]) -> Iterator[bytes | Marker]:
    """Yield the file in UTF-8, in which the offsets of its records count. Markers pass through."""
    first = next(chunks, b"")
    head = first if isinstance(first, bytes) else b""
    charset = charset_of(head)
    # A byte that is not UTF-8 passes through, so that its line is reported as damaged.
    errors = "surrogateescape" if charset.startswith("utf-8") else "replace"
    decoder = codecs.getincrementaldecoder(charset)(errors)
    ends_in_cr = b"\r" in head and b"\n" not in head
    with_end: Iterator[bytes | Marker] = chain([first], chunks, [b""])
    for chunk in with_end:
        if not isinstance(chunk, bytes):
            yield chunk
        elif text := decoder.decode(chunk, final=not chunk):
            data = text.encode(errors="surrogateescape")
            yield data.replace(b"\r", b"\n") if ends_in_cr else data


def encode_like(head: bytes, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The reverse of `to_utf8`, for a file that starts with `head`."""
    bom = head[: len("".encode(charset_of(head)))]
    line_feed = "\r" if b"\r" in head and b"\n" not in head else "\n"
    charset = charset_of(head[len(bom) :])
    yield bom
    for text in codecs.iterdecode(chunks, "utf-8", "surrogateescape"):
        yield text.replace("\n", line_feed).encode(charset, "surrogateescape")


def frame(payload: bytes) -> bytes:
    return payload


FRAMING = Framing(split, frame)
