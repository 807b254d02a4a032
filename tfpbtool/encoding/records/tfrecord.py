"""TFRecord framing: length, its checksum, payload, its checksum. Reads on after damage."""

import re
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

from fastcrc.crc32 import iscsi as crc32c

from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.records.framing import Framing, Record, Window
from tfpbtool.errors import MAX_MESSAGE_BYTES
from tfpbtool.files.checksum import RESIDUE, compute_checksum, mask, read_length, unmask
from tfpbtool.files.compression import Chunk
from tfpbtool.schema.varints import encode_varint

HEADER, FOOTER = 12, 4
OVERHEAD = HEADER + FOOTER
# A length below 2 GiB has four zero bytes on top. Its checksum may start with up to three more.
_ZEROS = re.compile(rb"\0\0\0\0+")
_WORTH_NUMPY = 400  # records; fewer are checked before numpy would have loaded
_MAX_KNOWN_LENGTHS = 1 << 16  # whose checksums are remembered, in about 10 MB
_UNPACK_CRC = struct.Struct("<I").unpack_from
_UNPACK_LENGTH = struct.Struct("<Q").unpack_from
_Intact = TypeVar("_Intact")
_MAX_RESCUED_BYTES = 1 << 26  # of a record whose header is damaged; it is held in memory


class RecordBatch(NamedTuple):
    """Intact records that follow one another from `offset` on."""

    offset: int
    payloads: list[bytes]

    def iter_records(self) -> Iterator[Record]:
        offset = self.offset
        for payload in self.payloads:
            yield Record(offset, len(payload) + OVERHEAD, payload)
            offset += len(payload) + OVERHEAD


class RecordRun:
    """Intact records that follow one another, as they lie in `data`, of which nothing is copied.

    Record n lies from `bounds[n]` to `bounds[n + 1]`, and the first is at `offset` in the stream.
    """

    def __init__(self, offset: int, data: bytes, bounds: list[int]) -> None:
        self.offset = offset
        self.data = data
        self.bounds = bounds

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def cut_payloads(self) -> list[bytes]:
        data = self.data
        return [data[start + HEADER : end - FOOTER] for start, end in pairwise(self.bounds)]

    def take(self, start: int, count: int) -> "RecordRun":
        """Give up to `count` of the records, from number `start` on."""
        offset = self.offset + self.bounds[start] - self.bounds[0]
        return RecordRun(offset, self.data, self.bounds[start : start + count + 1])

    def join_as_field_1(self) -> bytes:
        """Make a protobuf message that has each payload as its field 1, and padding as field 2."""
        if len(self) < _WORTH_NUMPY:
            return b"".join(b"\n" + encode_varint(len(each)) + each for each in self.cut_payloads())
        import numpy as np

        # The framing is overwritten with just as many bytes of tags, lengths and padding.
        first, last = self.bounds[0], self.bounds[-1]
        data = bytearray(memoryview(self.data)[first:last])
        bounds = np.array(self.bounds) - first
        lengths = np.diff(bounds) - OVERHEAD
        low_digits = sum((lengths >> 7 * n & 0x7F | 0x80) << 8 * n for n in range(4))
        word_at = np.ndarray((len(data) - 3,), "<u4", data, strides=(1,))
        word_at[bounds[:-1]] = 0x80808010  # field 2, and a zero in five bytes,
        word_at[bounds[:-1] + 4] = 0x0A0080  # then field 1, and its length in five bytes
        word_at[bounds[:-1] + 7] = low_digits
        np.frombuffer(data, np.uint8)[bounds[:-1] + 11] = lengths >> 28
        word_at[bounds[1:] - FOOTER] = 0x00808010  # field 2 again
        return bytes(data)


def frame(payload: bytes) -> bytes:
    """The record that holds this payload."""
    length = struct.pack("<Q", len(payload))
    return length + compute_checksum(length) + payload + compute_checksum(payload)


def split(chunks: Iterable[Chunk], size: int | None) -> Iterator[Record | Damage]:
    """Each intact record and each damaged stretch, in file order."""
    for item in split_batches(chunks, size):
        yield from item.iter_records() if isinstance(item, RecordBatch) else [item]


def split_batches(chunks: Iterable[Chunk], size: int | None) -> Iterator[RecordBatch | Damage]:
    """Yield intact records in batches, and each damaged stretch. `size` is that of all chunks."""
    window = Window(chunks)
    return window.split_all(partial(_split_from, window, size, _cut_batch), has_checksums=True)


def split_runs(chunks: Iterable[Chunk], size: int | None) -> Iterator[RecordRun | Damage]:
    """As `split_batches`, for a reader that may never need the payloads one by one."""
    window = Window(chunks)
    return window.split_all(partial(_split_from, window, size, _keep_run), has_checksums=True)


def _split_from(
    window: Window, size: int | None, check: Callable[[RecordRun], _Intact], offset: int
) -> Iterator[_Intact | Damage]:
    """`check` shortens a run to its intact records, and gives what is to be yielded of them."""
    while window.hold(offset, 1):
        whole_header = window.hold(offset, HEADER)
        length = read_length(window.get_bytes(offset, HEADER))
        if whole_header and length is None:
            damage = _describe_bad_header(window, offset)
        elif length is None or not _fits(window, offset, length, size):
            end = _find_next_header(window, offset + 1)
            fault = "the last record is cut off"
            if window.hold(end, 1):
                fault = f"a record's length of {length:,} bytes runs past the end of the file"
            damage = Damage(offset, end - offset, fault)
        else:
            run = _follow_lengths(window, offset, length)
            intact = check(run)
            if run:
                yield intact
                offset += run.bounds[-1] - run.bounds[0]
                continue
            damage = _describe_bad_payload(window, offset, length)
        yield damage
        offset += damage.length


def _fits(window: Window, offset: int, length: int, size: int | None) -> bool:
    # If more than `size` has been read, the file is still growing, and its size says nothing.
    is_past_end = size is not None and window.end <= size < offset + length
    too_long = length > MAX_MESSAGE_BYTES or is_past_end
    return not too_long and window.hold(offset, length + OVERHEAD)


def _follow_lengths(window: Window, offset: int, first_length: int) -> RecordRun:
    """Find the records from `offset` that are whole in the window, if their lengths are right."""
    data, position = window.data, offset - window.base
    # After damage start small, or a file with much of it would be framed over and over.
    limit = min(len(data), position + first_length + 16384) if position else len(data)
    bounds = [position]
    # This loop runs for every record, so it only follows the lengths, and trusts them for now.
    add, unpack = bounds.append, _UNPACK_LENGTH
    with suppress(struct.error):  # the window ends within a length
        while (position := position + unpack(data, position)[0] + OVERHEAD) <= limit:
            add(position)
    return RecordRun(offset, data, bounds)


def _keep_run(run: RecordRun) -> RecordRun:
    if not _passes_as_one(run):
        del run.bounds[_count_intact(run, run.cut_payloads()) + 1 :]
    return run


def _cut_batch(run: RecordRun) -> RecordBatch:
    payloads = run.cut_payloads()
    if not _passes_as_one(run):
        count = _count_intact(run, payloads)
        del run.bounds[count + 1 :], payloads[count:]
    return RecordBatch(run.offset, payloads)


def _passes_as_one(run: RecordRun) -> bool:
    """Whether the records are many, and one checksum over all of them shows that they are intact.

    A CRC that has read some bytes and then their own CRC is always in the same state. So with each
    footer unmasked, and the bytes after it changed to undo that state, an intact run leaves the
    CRC in that state too.
    """
    if len(run) < _WORTH_NUMPY:
        return False
    import numpy as np

    first, last = run.bounds[0], run.bounds[-1]
    data = bytearray(memoryview(run.data)[first:last])
    bounds = np.array(run.bounds) - first
    word_at = np.ndarray((len(data) - 3,), "<u4", data, strides=(1,))
    # A header is a length and its checksum, and so is a small record itself.
    checksums = np.concatenate([bounds[:-1] + 8, bounds[1:] - FOOTER])
    word_at[checksums] = unmask(word_at[checksums])
    word_at[checksums[:-1] + FOOTER] ^= RESIDUE
    return crc32c(data) == RESIDUE


def _count_intact(run: RecordRun, payloads: list[bytes]) -> int:
    """Count the records up to the first that fails a checksum."""
    data = run.data
    for number, (start, payload) in enumerate(zip(run.bounds, payloads, strict=False)):
        stored = _UNPACK_CRC(data, start + 8) + _UNPACK_CRC(data, start + HEADER + len(payload))
        if stored != (_compute_checksum_of_length(len(payload)), mask(crc32c(payload))):
            return number
    return len(run)


@lru_cache(maxsize=_MAX_KNOWN_LENGTHS)
def _compute_checksum_of_length(length: int) -> int:
    return mask(crc32c(struct.pack("<Q", length)))


def _describe_bad_payload(window: Window, offset: int, length: int) -> Damage:
    end = offset + length + OVERHEAD
    window.hold(offset, length + OVERHEAD + HEADER)
    ends_well = end == window.end or read_length(window.get_bytes(end, HEADER)) is not None
    # If this record has lost bytes, the next starts inside it. But a payload can hold records too.
    inner = _find_header_in_window(window, offset + 1) or end
    if inner < end and (not ends_well or _leads_to(window, inner, end)):
        end = inner
    return Damage(offset, end - offset, "a record fails its checksum")


def _leads_to(window: Window, offset: int, end: int) -> bool:
    while offset < end and (length := read_length(window.get_bytes(offset, HEADER))) is not None:
        offset += length + OVERHEAD
    return offset == end


def _describe_bad_header(window: Window, offset: int) -> Damage:
    header = window.get_bytes(offset, HEADER)
    end = _find_next_header(window, offset + 1, keep_from=offset)
    if window.base <= offset and end - offset >= OVERHEAD:
        payload = window.get_bytes(offset + HEADER, end - offset - OVERHEAD)
        if compute_checksum(payload) == window.get_bytes(end - FOOTER, FOOTER):
            fault = f"a bad record header; its {len(payload):,} bytes of content are intact"
            return Damage(offset, end - offset, fault, rescued=payload)
    lost = f"{end - offset:,} bytes are lost"
    if end - offset >= OVERHEAD and not _is_one_record(header, end - offset - OVERHEAD):
        lost += ", which may have been several records"
    return Damage(offset, end - offset, f"a bad record header; {lost}")


def _is_one_record(header: bytes, length: int) -> bool:
    """Whether either half of a bad header fits a record of this length."""
    packed = struct.pack("<Q", length)
    return header[:8] == packed or header[8:] == compute_checksum(packed)


def _find_next_header(window: Window, offset: int, keep_from: int | None = None) -> int:
    """Give the offset of the next header, or of the end of the stream.

    The window keeps the bytes from `keep_from` on, unless they become too many.
    """
    while True:
        start, size = offset, HEADER
        if keep_from is not None and offset - keep_from < _MAX_RESCUED_BYTES:
            start, size = keep_from, 2 * (offset - keep_from) + HEADER
        has_more = window.hold(start, size)
        if (found := _find_header_in_window(window, offset)) is not None:
            return found
        if not has_more:
            return window.end
        offset = window.end - HEADER + 1


def _find_header_in_window(window: Window, offset: int) -> int | None:
    data, first = window.data, offset - window.base
    for zeros in _ZEROS.finditer(data, first):
        for start in range(max(zeros.end() - 11, zeros.start() - 4, first), zeros.end() - 7):
            if read_length(data[start : start + HEADER]) is not None:
                return window.base + start
    return None


FRAMING = Framing(split, frame)
