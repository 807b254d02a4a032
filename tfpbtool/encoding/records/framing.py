"""What every record stream has: framing, and each record's position.

The simplest framing is here too: each message follows its length, as Java's writeDelimitedTo
writes them.

Other files can refer to a record by its position, so a lost record must not shift the later ones.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

from tfpbtool.encoding.damage import Damage
from tfpbtool.errors import MAX_MESSAGE_BYTES
from tfpbtool.files.compression import Break, Chunk
from tfpbtool.schema.varints import WireError, encode_varint, read_varint

Item = TypeVar("Item")


class Record(NamedTuple):
    """One record of a stream.

    `payload` lies in the `length` bytes from `offset`, together with its framing.
    """

    offset: int
    length: int
    payload: bytes


class Framing(NamedTuple):
    """How a stream is split into records, and how a payload is framed as one.

    `split` takes chunks and, if it is known, their total size.
    """

    split: Callable[[Iterable[Chunk], int | None], Iterator[Record | Damage]]
    frame: Callable[[bytes], bytes]


class Window:
    """The part of a stream that is being looked at. `data` starts at the stream's `base`."""

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self._chunks = iter(chunks)
        self.data, self.base = b"", 0
        self._break: Break | None = None  # which is the stream's end, until `split_all` passes it

    @property
    def end(self) -> int:
        return self.base + len(self.data)

    def hold(self, offset: int, size: int) -> bool:
        """Have `size` bytes from `offset` in `data`, and let go of those before. False at the end
        of the stream."""
        if offset + size <= self.end:
            return True
        pieces = [self.data[offset - self.base :]]
        have = len(pieces[0])
        while have < size and not self._break and (chunk := next(self._chunks, b"")):
            if isinstance(chunk, Break):
                self._break = chunk
            else:
                pieces.append(chunk)
                have += len(chunk)
        self.data, self.base = b"".join(pieces), offset
        return have >= size

    def get_bytes(self, offset: int, size: int) -> bytes:
        return self.data[offset - self.base : offset - self.base + size]

    def drain(self) -> int:
        """Skip to the end of the stream, and give its length."""
        while self.hold(self.end, 1):
            pass
        return self.end

    def split_all(
        self, split: Callable[[int], Iterator[Item | Damage]], has_checksums: bool = False
    ) -> Iterator[Item | Damage]:
        """Run `split`, which takes an offset, from the start and again after each break."""
        while True:
            is_vouched_for = has_checksums
            for item in split(self.end):
                is_vouched_for &= not isinstance(item, Damage)
                yield item
            if self._break is None:
                return
            yield describe_break(self._break, self.end, is_vouched_for)
            self._break = None


def describe_break(found: Break, offset: int, is_vouched_for: bool = False) -> Damage:
    """Describe a break. With `is_vouched_for`, the content before it has passed checksums."""
    may_hide_data = found.skips_data or (found.is_bad_checksum and not is_vouched_for)
    return Damage(offset, 0, found.cause, records=0, may_hide_data=may_hide_data)


def number_records(items: Iterable[Item | Damage]) -> Iterator[tuple[int, Item]]:
    """Each intact item with its position."""
    position = 0
    for item in items:
        if isinstance(item, Damage):
            position += item.records
        else:
            yield position, item
            position += 1


def fill_gaps(
    items: Iterable[tuple[int, Item]], placeholder: Callable[[Item], Item | None]
) -> Iterator[Item]:
    """The items, with a placeholder for each lost one before them.

    `placeholder` gets the item after a gap, and gives None where positions do not matter.
    """
    expected = 0
    for position, item in items:
        filler = placeholder(item) if position > expected else None
        if filler is not None:
            yield from [filler] * (position - expected)
        yield item
        expected = position + 1


def split_delimited(chunks: Iterable[Chunk], size: int | None) -> Iterator[Record | Damage]:
    """Yield each record and each damaged stretch.

    With no checksums to find the next record by, a bad length ends the stream.
    """
    window = Window(chunks)
    return window.split_all(partial(_split_from, window, size))


def _split_from(window: Window, size: int | None, offset: int) -> Iterator[Record | Damage]:
    while window.hold(offset, 1):
        window.hold(offset, 10)
        try:
            length, prefix = read_varint(window.get_bytes(offset, 10), 0)
        except WireError as error:
            yield Damage(offset, window.drain() - offset, error.fault)
            break
        too_long = length > (MAX_MESSAGE_BYTES if size is None else size - offset)
        if too_long or not window.hold(offset, prefix + length):
            fault = f"cut off: a record of {length:,} bytes runs past the end of the file"
            yield Damage(offset, window.drain() - offset, fault)
            break
        yield Record(offset, prefix + length, window.get_bytes(offset + prefix, length))
        offset += prefix + length


def frame_delimited(payload: bytes) -> bytes:
    return encode_varint(len(payload)) + payload


DELIMITED_FRAMING = Framing(split_delimited, frame_delimited)
