"""Protobuf's wire format without a schema: where each field starts and ends."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tfpbtool.errors import MAX_DEPTH, explain_too_deep
from tfpbtool.schema.pool import Descriptor, Field
from tfpbtool.schema.reflect import is_repeated
from tfpbtool.schema.varints import WireError, encode_varint, read_varint

VARINT, FIXED64, LENGTH, GROUP, GROUP_END, FIXED32 = range(6)
Buffer = bytes | memoryview

_SEARCHED_BYTES = 1 << 13  # detection asks this of every file and type


class Span(NamedTuple):
    """Where one field lies: its tag from `start`, and its value from `payload` to `end`."""

    number: int
    wire_type: int
    start: int
    tag_end: int
    payload: int
    end: int


class CutField(WireError):
    """A field whose `span` runs past the end of the data."""

    def __init__(self, span: Span, missing: int) -> None:
        fault = f"cut off, with at least {missing:,} bytes missing"
        super().__init__(span.start, fault, is_cut=True)
        self.span = span


def scan(data: Buffer) -> Iterator[Span]:
    """The fields at the top level of `data`."""
    offset = 0
    while offset < len(data):
        span = read_field(data, offset)
        yield span
        offset = span.end


def read_field(data: Buffer, offset: int) -> Span:
    span = _read_span(data, offset, depth=0)
    if span.wire_type == GROUP_END:
        raise WireError(offset, "a group ends that never began")
    return span


def end_of_run(data: Buffer, first: Span, stop: int | None = None) -> int:
    """Find where the fields end that follow `first` and have its number.

    With `stop`, the run is cut short before the first field that ends past that offset.
    """
    stop = len(data) if stop is None else min(stop, len(data))
    short_tag = first.number << 3 | LENGTH if first.number < 16 else None
    last_short_start = len(data) - 3
    offset = first.end
    while offset < stop:
        # There can be millions, nearly all with a tag of one byte and a length of one or two.
        is_short = offset <= last_short_start and data[offset] == short_tag
        if is_short and (low := data[offset + 1]) < 0x80:
            end = offset + 2 + low
        elif is_short and (high := data[offset + 2]) < 0x80:
            end = offset + 3 + low - 0x80 + (high << 7)
        elif (span := read_field(data, offset)).number == first.number:
            end = span.end
        else:
            break
        if end > stop:
            break
        offset = end
    return offset


def find_first_fault(data: Buffer) -> WireError | None:
    """What stops a scan of the top level, if anything does."""
    try:
        for _ in scan(data):
            pass
    except WireError as error:
        return error
    return None


def _read_span(data: Buffer, start: int, depth: int) -> Span:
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
        raise CutField(span, missing=end - len(data))
    return span


def _group_end(data: Buffer, offset: int, depth: int) -> int:
    if depth > MAX_DEPTH:
        raise explain_too_deep()
    while (span := _read_span(data, offset, depth)).wire_type != GROUP_END:
        offset = span.end
    return span.end


def make_header(data: Buffer, span: Span, length: int) -> bytes:
    """The tag of the field at `span`, and a new length. A padded length stays padded."""
    width = span.payload - span.tag_end
    padded = width > len(encode_varint(span.end - span.payload))
    return bytes(data[span.start : span.tag_end]) + encode_varint(length, width if padded else 1)


def replace_payload(data: Buffer, span: Span, payload: bytes) -> bytes:
    """The length-delimited field at `span`, with other content."""
    return make_header(data, span, len(payload)) + payload


def find_overruled_field(data: bytes, descriptor: Descriptor, depth: int = 0) -> Field | None:
    """The first such field near the start of a message, if there is one."""
    seen = set()
    with suppress(WireError):  # the start of a message may be all that is given
        for span in scan(data):
            field = descriptor.fields_by_number.get(span.number)
            if span.start > _SEARCHED_BYTES or depth > MAX_DEPTH:
                return None
            if field is None:
                continue
            if span.number in seen and not is_repeated(field):
                return field
            seen.add(span.number)
            if field.message_type and span.wire_type == LENGTH:
                inner = data[span.payload : min(span.end, span.payload + _SEARCHED_BYTES)]
                if found := find_overruled_field(inner, field.message_type, depth + 1):
                    return found
    return None
