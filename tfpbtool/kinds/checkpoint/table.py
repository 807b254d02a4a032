"""The sorted table of LevelDB's format, which a checkpoint's index is.

An index is small, so this is not worth a compiled library.

A footer leads to a block that lists the other blocks. Each block has a checksum, and its keys
are stored as what differs from the key before.
"""

from collections.abc import Iterator

from fastcrc.crc32 import iscsi as crc32c

from tfpbtool.errors import Position, Unreadable
from tfpbtool.files.checksum import mask
from tfpbtool.kinds.checkpoint.names import TABLE_MAGIC
from tfpbtool.schema.varints import WireError, read_varint

_LITERAL, _NEAR_COPY, _COPY, _FAR_COPY = range(4)
_LONGEST_INLINE_LITERAL = 60  # by Snappy's format
_BROKEN = "broken Snappy data"

_FOOTER_BYTES = 48  # by LevelDB's format
_TRAILER_BYTES = 5  # after each block: how it is compressed, and its checksum
_PLAIN, _SNAPPY = 0, 1


def decompress(data: bytes) -> bytes:
    """The original bytes. Their stated size is checked, and never allocated."""
    size, offset = read_varint(data, 0)
    out = bytearray()
    while offset < len(data) and len(out) < size:
        element, length = data[offset] & 3, (data[offset] >> 2) + 1
        offset += 1
        if element == _LITERAL:
            if length > _LONGEST_INLINE_LITERAL:
                stated, offset = _number(data, offset, length - _LONGEST_INLINE_LITERAL)
                length = stated + 1
            out += data[offset : offset + length]
            offset += length
            continue
        distance, offset = _number(data, offset, {_NEAR_COPY: 1, _COPY: 2, _FAR_COPY: 4}[element])
        if element == _NEAR_COPY:  # here the tag holds three more bits of the distance
            high_bits, length = divmod(length - 1, 8)
            distance, length = distance + (high_bits << 8), length + 4
        if not 0 < distance <= len(out):
            raise Unreadable(_BROKEN)
        start = len(out) - distance
        pattern = out[start : start + length]  # a copy that is longer than its distance repeats
        out += (pattern * (length // len(pattern) + 1))[:length]
    if len(out) != size or offset != len(data):
        raise Unreadable(_BROKEN)
    return bytes(out)


def _number(data: bytes, offset: int, width: int) -> tuple[int, int]:
    return int.from_bytes(data[offset : offset + width], "little"), offset + width


def read_entries(table: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each key and its value, in order. Raises Unreadable at the first damage."""
    footer_offset = len(table) - _FOOTER_BYTES
    if footer_offset < 0 or not table.endswith(TABLE_MAGIC):
        raise _describe_damage(
            len(table), "the index lacks its footer, so it is cut off or overwritten"
        )
    footer = table[footer_offset : -len(TABLE_MAGIC)]
    unused, end = _handle(footer, 0, footer_offset)
    directory, end = _handle(footer, end, footer_offset)
    if any(footer[end:]):
        raise _describe_damage(footer_offset + end, "the index has a damaged footer")
    _read_block(table, unused)
    previous_key, previous_end = None, 0
    for _, stored_handle in _read_block_entries(table, directory):
        span, _ = _handle(stored_handle, 0, footer_offset)
        if span.start < previous_end:
            raise _describe_damage(span.start, "blocks of the index overlap")
        previous_end = span.stop
        for key, value in _read_block_entries(table, span):
            if previous_key is not None and key <= previous_key:
                raise _describe_damage(span.start, "the keys of the index are out of order")
            previous_key = key
            yield key, value


def _handle(data: bytes, start: int, limit: int) -> tuple[range, int]:
    """Where a block lies, which must be before `limit`, and where this statement of it ends."""
    try:
        offset, end = read_varint(data, start)
        size, end = read_varint(data, end)
    except WireError as error:
        raise _describe_damage(limit, "the place of a block of the index is unreadable") from error
    if offset + size + _TRAILER_BYTES > limit:
        raise _describe_damage(limit, "a block lies beyond the end of the index")
    return range(offset, offset + size), end


def _read_block(table: bytes, span: range) -> bytes:
    stored = table[span.start : span.stop + 1]
    checksum = int.from_bytes(table[span.stop + 1 : span.stop + _TRAILER_BYTES], "little")
    if mask(crc32c(stored)) != checksum:
        raise _describe_damage(span.start, "a block of the index fails its checksum")
    if stored[-1] == _PLAIN:
        return stored[:-1]
    if stored[-1] != _SNAPPY:
        raise _describe_damage(span.start, "a block of the index has an unknown compression")
    try:
        return decompress(stored[:-1])
    except Unreadable as error:
        raise _describe_damage(span.start, f"a block of the index has {error.fault}") from error


def _read_block_entries(table: bytes, span: range) -> Iterator[tuple[bytes, bytes]]:
    block = _read_block(table, span)
    malformed = _describe_damage(span.start, "a block of the index is malformed")
    # It ends with offsets for a binary search and their count, which a full read can do without.
    end = len(block) - 4 - 4 * int.from_bytes(block[-4:], "little")
    if end < 0:
        raise malformed
    key, offset = b"", 0
    while offset < end:
        try:
            shared, offset = read_varint(block, offset)
            fresh, offset = read_varint(block, offset)
            value_size, offset = read_varint(block, offset)
        except WireError as error:
            raise malformed from error
        value_start = offset + fresh
        if shared > len(key) or value_start + value_size > end:
            raise malformed
        key = key[:shared] + block[offset:value_start]
        offset = value_start + value_size
        yield key, block[value_start:offset]


def _describe_damage(offset: int, fault: str) -> Unreadable:
    return Unreadable(fault, position=Position(offset=offset))
