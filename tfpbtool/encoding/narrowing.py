"""Finding the submessage of a big binary message that holds all of a change.

Only that part is then spliced and checked. Each enclosing level just gets a new length.
"""

from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding import wire
from tfpbtool.encoding.compare import unknown_bytes
from tfpbtool.encoding.delta import changes
from tfpbtool.schema.reflect import is_map, is_repeated

SMALL_BYTES = 1 << 16


class Part(NamedTuple):
    """`data` holds `old`. `around` has the levels above it, innermost first."""

    data: bytes
    old: Message
    new: Message
    around: tuple[tuple[bytes, wire.Span], ...] = ()

    def put_back(self, data: bytes) -> bytes:
        pieces: list[bytes | memoryview] = [data]  # joined once, since they can be large
        for outer, span in self.around:
            header, view = wire.header(outer, span, sum(map(len, pieces))), memoryview(outer)
            pieces = [view[: span.start], header, *pieces, view[span.end :]]
        return b"".join(pieces)


def narrowed(part: Part) -> Part:
    while len(part.data) > SMALL_BYTES and (inner := _only_changed_child(part)):
        part = inner
    return part


def _only_changed_child(part: Part) -> Part | None:
    data, old, new, around = part
    spans = list(wire.scan(data))
    # To compare a child that is most of the message would take as long as to go into it.
    bulk = {span.number for span in spans if span.end - span.start > len(data) / 2}
    found = [(field, change) for field, some in changes(old, new, bulk) for change in some]
    if len(found) != 1 or unknown_bytes(old) != unknown_bytes(new):
        return None
    ((field, change),) = found
    own = [span for span in spans if span.number == field.number]
    count = len(getattr(old, field.name)) if is_repeated(field) else 1
    if is_map(field) or not change.is_inside_message or len(own) != count:
        return None
    span = own[change.key or 0]
    return Part(data[span.payload : span.end], change.old, change.new, ((data, span), *around))
