"""Protobuf's wire format without a schema: where each field starts and ends."""

from collections.abc import Iterator
from typing import NamedTuple

from tfpbtool.errors import MAX_DEPTH, Unreadable, too_deep

VARINT, FIXED64, LENGTH, GROUP, GROUP_END, FIXED32 = range(6)


class Span(NamedTuple):
    number: int
    wire_type: int
    start: int
    tag_end: int
    payload: int
    end: int


class WireError(Unreadable):
    def __init__(self, offset: int, fault: str, cut_off: Span | None = None) -> None:
        super().__init__(f"byte {offset}: {fault}")
        self.offset, self.fault, self.cut_off = offset, fault, cut_off


def read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """The value and the offset after it."""
    value = 0
    for index, byte in enumerate(data[offset : offset + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, offset + index + 1
    cut = len(data) < offset + 10
    raise WireError(offset, "cut off in a number" if cut else "a number is longer than 10 bytes")


def varint(value: int, width: int = 1) -> bytes:
    """`value` in at least `width` bytes."""
    encoded = bytearray()
    while value > 0x7F or len(encoded) + 1 < width:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])


def scan(data: bytes) -> Iterator[Span]:
    """The fields at the top level of `data`."""
    offset = 0
    while offset < len(data):
        span = _span_at(data, offset, depth=0)
        if span.wire_type == GROUP_END:
            raise WireError(offset, "a group ends that never began")
        yield span
        offset = span.end


def _span_at(data: bytes, start: int, depth: int) -> Span:
    tag, tag_end = read_varint(data, start)
    number, wire_type, payload = tag >> 3, tag & 7, tag_end
    if not 0 < number < 2**29 or wire_type > FIXED32:
        raise WireError(start, "not a protobuf field")
    if wire_type == VARINT:
        end = read_varint(data, tag_end)[1]
    elif wire_type == LENGTH:
        length, payload = read_varint(data, tag_end)
        end = payload + length
    elif wire_type == GROUP:
        end = _group_end(data, tag_end, depth + 1)
    else:
        end = tag_end + {FIXED64: 8, FIXED32: 4, GROUP_END: 0}[wire_type]
    span = Span(number, wire_type, start, tag_end, payload, end)
    if end > len(data):
        fault = f"cut off, with at least {end - len(data):,} bytes missing"
        raise WireError(start, fault, span)
    return span


def _group_end(data: bytes, offset: int, depth: int) -> int:
    if depth > MAX_DEPTH:
        raise too_deep()
    while (span := _span_at(data, offset, depth)).wire_type != GROUP_END:
        offset = span.end
    return span.end


def header(data: bytes, span: Span, length: int) -> bytes:
    """The tag of the field at `span`, and a new length. A padded length stays padded."""
    width = span.payload - span.tag_end
    padded = width > len(varint(span.end - span.payload))
    return data[span.start : span.tag_end] + varint(length, width if padded else 1)


def with_payload(data: bytes, span: Span, payload: bytes) -> bytes:
    return header(data, span, len(payload)) + payload
