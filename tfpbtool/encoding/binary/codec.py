"""The codec of the wire format, and finding the damage in a message that does not parse."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from google.protobuf.message import DecodeError, Message

from tfpbtool.encoding.binary import wire
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import Codec
from tfpbtool.errors import MAX_DEPTH, Unreadable, explain_too_deep
from tfpbtool.schema.pool import Descriptor, get_class
from tfpbtool.schema.reflect import to_canonical
from tfpbtool.schema.varints import WireError, encode_varint

if TYPE_CHECKING:
    from tfpbtool.encoding.delta import Pairing


_PIECE_BYTES = 1 << 20  # parsed, this can take ten times as much


def parses(data: bytes, descriptor: Descriptor) -> bool:
    """Whether the bytes parse as this type."""
    try:
        get_class(descriptor).FromString(data)
    except (DecodeError, UnicodeDecodeError):
        return False
    return True


def parses_in_pieces(data: bytes, descriptor: Descriptor) -> bool:
    """Whether the bytes parse as this type. No more than a piece of the message is held."""
    try:
        pieces = _cut_into_pieces(memoryview(data), descriptor, depth=0)
        return all(parses(piece, descriptor) for piece in pieces)
    except WireError:
        return False


def _cut_into_pieces(data: memoryview, descriptor: Descriptor, depth: int) -> Iterator[bytes]:
    """Yield short messages that together hold all of the fields, each at its own depth."""
    start = 0
    while start < len(data):
        span = wire.read_field(data, start)
        field = descriptor.fields_by_number.get(span.number)
        is_long = span.wire_type == wire.LENGTH and span.end - start > _PIECE_BYTES
        if is_long and field and field.message_type and depth < MAX_DEPTH:
            end = span.end
            for piece in _cut_into_pieces(data[span.payload : end], field.message_type, depth + 1):
                yield wire.replace_payload(data, span, piece)
        elif is_long and field and field.type == field.TYPE_BYTES:
            end = span.end  # any bytes will do, and a tensor can be most of the file
        else:
            end = wire.end_of_run(data, span, stop=start + _PIECE_BYTES)
            yield bytes(data[start:end])
        start = end


def salvage(data: bytes, descriptor: Descriptor) -> tuple[bytes, list[Damage]]:
    """A message that parses, and what had to go. There are no checksums, so a flipped bit that
    leaves the structure whole is not seen."""
    damage: list[Damage] = []
    return _salvage(data, descriptor, 0, 0, damage), damage


def keep_before_cut(data: bytes, descriptor: Descriptor) -> bytes:
    """The start of a message without the element that its end cuts in two."""
    cut = wire.find_first_fault(data)
    if not isinstance(cut, wire.CutField):
        return data
    span = cut.span
    field = descriptor.fields_by_number.get(span.number)
    before = data[: span.start]
    has_whole_ones = any(each.number == span.number for each in wire.scan(before))
    if field is None or field.message_type is None or has_whole_ones:
        return before
    inner = keep_before_cut(data[span.payload :], field.message_type)
    return before + data[span.start : span.tag_end] + encode_varint(len(inner)) + inner


def _salvage(
    data: bytes, descriptor: Descriptor, base: int, depth: int, damage: list[Damage]
) -> bytes:
    if depth >= MAX_DEPTH:
        raise explain_too_deep()

    def inside(span: wire.Span) -> bytes | None:
        field = descriptor.fields_by_number.get(span.number)
        if field is None or field.message_type is None or span.wire_type != wire.LENGTH:
            return None
        inner = data[span.payload : span.end]
        inner = _salvage(inner, field.message_type, base + span.payload, depth + 1, damage)
        return data[span.start : span.tag_end] + encode_varint(len(inner)) + inner if inner else b""

    kept, end = [], 0
    try:
        for span in wire.scan(data):
            piece, end = data[span.start : span.end], span.end
            if parses(piece, descriptor):
                kept.append(piece)
                continue
            known = len(damage)
            if (rest := inside(span)) is None:
                field = descriptor.fields_by_number.get(span.number)
                fault = f"{descriptor.name}.{field.name if field else span.number} is not valid"
                damage.append(Damage(base + span.start, len(piece), fault))
            elif len(damage) == known:
                raise explain_too_deep()  # every part parses alone, so only the depth can be wrong
            kept.append(rest or b"")
    except WireError as error:
        known = len(damage)
        if isinstance(error, wire.CutField):
            kept.append(inside(error.span) or b"")
        if len(damage) == known:
            damage.append(Damage(base + end, len(data) - end, error.fault, is_cut=error.is_cut))
        elif damage[-1].is_cut:  # the outermost length tells how much is gone
            damage[-1] = damage[-1]._replace(fault=error.fault)
    return b"".join(kept)


class BinaryCodec(Codec):
    """The codec of protobuf's wire format."""

    keeps_unknown_fields = True

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        try:
            return get_class(descriptor).FromString(data)
        except (DecodeError, UnicodeDecodeError) as error:
            raise explain_damage(data, descriptor) from error

    def render(self, message: Message) -> bytes:
        return to_canonical(message)

    def splice(self, data: bytes, old: Message, new: Message, pairing: "Pairing") -> bytes:
        from tfpbtool.encoding.binary.splice import splice_binary

        return splice_binary(data, old, new, pairing)

    def may_differ(self, rendered: bytes) -> bool:
        return False


def explain_damage(data: bytes, descriptor: Descriptor) -> Unreadable:
    """The error for bytes that do not parse."""
    fault = find_wire_fault(data) or next(iter(salvage(data, descriptor)[1]), "an unknown place")
    remedy = "`tfpbtool repair` saves what is intact."
    return Unreadable(f"a damaged {descriptor.name}, at {fault}", remedy)


def find_wire_fault(data: bytes) -> str | None:
    """What is wrong at the top level, if anything. This finds a cut without parsing."""
    error = wire.find_first_fault(data)
    if isinstance(error, wire.CutField):
        return f"byte {len(data)}: {error.fault}"
    return error.cause if error else None
