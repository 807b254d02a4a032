"""Messages that each follow their length, as Java's writeDelimitedTo writes them."""

from collections.abc import Iterable, Iterator
from functools import partial

from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.records.framing import Framing, Record, Window
from tfpbtool.errors import MAX_MESSAGE_BYTES
from tfpbtool.files.compression import Chunk
from tfpbtool.schema.varints import WireError, read_varint, varint


def split(chunks: Iterable[Chunk], size: int | None) -> Iterator[Record | Damage]:
    """With no checksums to find the next record by, a bad length ends the stream."""
    window = Window(chunks)
    return window.split_all(partial(_split_from, window, size))


def _split_from(window: Window, size: int | None, offset: int) -> Iterator[Record | Damage]:
    while window.hold(offset, 1):
        window.hold(offset, 10)
        try:
            length, prefix = read_varint(window.at(offset, 10), 0)
        except WireError as error:
            yield Damage(offset, window.drain() - offset, error.fault)
            break
        too_long = length > (MAX_MESSAGE_BYTES if size is None else size - offset)
        if too_long or not window.hold(offset, prefix + length):
            fault = f"cut off: a record of {length:,} bytes runs past the end of the file"
            yield Damage(offset, window.drain() - offset, fault)
            break
        yield Record(offset, prefix + length, window.at(offset + prefix, length))
        offset += prefix + length


def frame(payload: bytes) -> bytes:
    return varint(len(payload)) + payload


FRAMING = Framing(split, frame)
