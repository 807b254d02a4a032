"""TFRecord framing: length, its checksum, payload, its checksum. Reads on after damage."""

import re
import struct
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from fastcrc.crc32 import iscsi as crc32c

from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.records.framing import Framing, Record, Window
from tfpbtool.errors import MAX_MESSAGE_BYTES
from tfpbtool.files.checksum import compute_checksum, mask, read_length
from tfpbtool.files.compression import Chunk

HEADER, FOOTER = 12, 4
OVERHEAD = HEADER + FOOTER
# A length below 2 GiB has four zero bytes on top. Its checksum may start with up to three more.
_ZEROS = re.compile(rb"\0\0\0\0+")
_WORTH_NUMPY = 400  # records; fewer are checked before numpy would have loaded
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
    return window.split_all(partial(_split_from, window, size), has_checksums=True)


def _split_from(window: Window, size: int | None, offset: int) -> Iterator[RecordBatch | Damage]:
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
            batch, end = _cut_intact_run(window, offset)
            if batch.payloads:
                yield batch
                offset = end
                continue
            damage = _describe_bad_payload(window, offset, length)
        yield damage
        offset += damage.length


def _fits(window: Window, offset: int, length: int, size: int | None) -> bool:
    # If more than `size` has been read, the file is still growing, and its size says nothing.
    is_past_end = size is not None and window.end <= size < offset + length
    too_long = length > MAX_MESSAGE_BYTES or is_past_end
    return not too_long and window.hold(offset, length + OVERHEAD)


def _cut_intact_run(window: Window, offset: int) -> tuple[RecordBatch, int]:
    """The records from `offset` that are whole in the window, up to the first bad one."""
    data, start = window.data, offset - window.base
    payloads: list[bytes] = []
    position, limit, add = start, len(data) - FOOTER, payloads.append
    # After damage start small, or a file with much of it would be framed over and over.
    if start:
        limit = min(limit, start + (read_length(data[start : start + HEADER]) or 0) + 16384)
    lengths = _Lengths()  # this loop is most of the time of a scan, and a dict beats a call
    while (length := lengths[data[position : (position := position + HEADER)]]) is not None:
        if (end := position + length) > limit:
            break
        add(data[position:end])
        position = end + FOOTER
    count, end = _verify_checksums(data, start, payloads)
    del payloads[count:]
    return RecordBatch(offset, payloads), window.base + end


class _Lengths(dict[bytes, int | None]):
    """The payload length of each header seen so far, or None for bytes that are no header."""

    def __missing__(self, header: bytes) -> int | None:
        return self.setdefault(header, read_length(header))


def _verify_checksums(data: bytes, start: int, payloads: list[bytes]) -> tuple[int, int]:
    """How many of the first records have good checksums, and where those end."""
    if len(payloads) < _WORTH_NUMPY:
        for count, payload in enumerate(payloads):
            end = start + len(payload) + OVERHEAD
            if compute_checksum(payload) != data[end - FOOTER : end]:
                return count, start
            start = end
        return len(payloads), start
    import numpy as np

    count = len(payloads)
    ends = start + np.cumsum(np.fromiter(map(len, payloads), np.int64, count) + OVERHEAD)
    word_at_each_byte = np.ndarray((len(data) - 3,), "<u4", data, strides=(1,))
    computed = mask(np.fromiter(map(crc32c, payloads), np.int64, count))
    wrong = np.flatnonzero(computed != word_at_each_byte[ends - FOOTER])
    count = int(wrong[0]) if wrong.size else count
    return count, int(ends[count - 1]) if count else start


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
