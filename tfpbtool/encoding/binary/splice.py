"""Editing the wire format in place: all other bytes stay where they were."""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tfpbtool.encoding.binary import wire
from tfpbtool.encoding.binary.wire import Span
from tfpbtool.encoding.delta import Change, Pairing, apply_patches, find_changes, locate_in_map
from tfpbtool.schema.pool import Field, get_class
from tfpbtool.schema.reflect import (
    get_content,
    get_entry_type,
    get_key,
    get_unknown_bytes,
    get_value_field,
    is_map,
    is_repeated,
    put,
    to_canonical,
    wrap_any_value,
)
from tfpbtool.schema.varints import encode_varint

Patch = tuple[int, int, bytes]
_NOT_PACKABLE = (FieldDescriptor.CPPTYPE_STRING, FieldDescriptor.CPPTYPE_MESSAGE)
# By a field's type. The other types are varints.
_WIRE_TYPES = {
    FieldDescriptor.TYPE_MESSAGE: wire.LENGTH,
    FieldDescriptor.TYPE_STRING: wire.LENGTH,
    FieldDescriptor.TYPE_BYTES: wire.LENGTH,
    FieldDescriptor.TYPE_GROUP: wire.GROUP,
    FieldDescriptor.TYPE_FLOAT: wire.FIXED32,
    FieldDescriptor.TYPE_FIXED32: wire.FIXED32,
    FieldDescriptor.TYPE_SFIXED32: wire.FIXED32,
    FieldDescriptor.TYPE_DOUBLE: wire.FIXED64,
    FieldDescriptor.TYPE_FIXED64: wire.FIXED64,
    FieldDescriptor.TYPE_SFIXED64: wire.FIXED64,
}


def splice_binary(data: bytes, old: Message, new: Message, pairing: Pairing) -> bytes:
    """Change `data`, which holds `old`, to hold `new`."""
    return apply_patches(data, _Splice(data, old, new, pairing).make_patches())


class _Splice:
    """One level of a message. Changed submessages get a _Splice of their own."""

    def __init__(self, data: bytes, old: Message, new: Message, pairing: Pairing) -> None:
        self.data, self.old, self.new = data, old, new
        self._pairing = pairing
        self.spans = list(wire.scan(data))

    def make_patches(self) -> Iterator[Patch]:
        for field, found in find_changes(self.old, self.new, self._pairing):
            spans = [s for s in self.spans if s.number == field.number and _holds(s, field)]
            if is_map(field):
                yield from self._map(field, spans, found)
            elif not is_repeated(field) and found[0].is_inside_message:
                yield from self._patch_inside(
                    self.data, self._find_live_pieces(field, spans), found[0]
                )
            elif not is_repeated(field):
                yield from self._patch_value(field, spans, found[0], self._place_for(field))
                yield from self._drop_overruled(field)
            elif field.cpp_type in _NOT_PACKABLE:
                yield from self._list(field, spans, found)
            else:
                yield from self._patch_numbers(field, spans)
        yield from self._patch_unknown()

    def _find_live_pieces(self, field: Field, spans: list[Span]) -> list[Span]:
        """Of the pieces of a submessage, give those after any other member of its oneof."""
        members = field.containing_oneof.fields if field.containing_oneof else []
        rivals = {member.number: member for member in members if member.number != field.number}
        ends = (s.end for s in self.spans if s.number in rivals and _holds(s, rivals[s.number]))
        start = max(ends, default=0)
        return [span for span in spans if span.start >= start]

    def _patch_inside(self, data: bytes, pieces: list[Span], change: Change) -> Iterator[Patch]:
        """Change a submessage. Its pieces merge as if joined, and each keeps its own fields."""
        payloads = [data[span.payload : _find_payload_end(span)] for span in pieces]
        starts = [0, *accumulate(map(len, payloads[:-1]))]
        by_piece: dict[int, list[Patch]] = {}
        splice = _Splice(b"".join(payloads), *change.messages, self._pairing)
        for start, end, replacement in splice.make_patches():
            index = bisect(starts, start) - 1
            shifted = start - starts[index], end - starts[index], replacement
            by_piece.setdefault(index, []).append(shifted)
        for index, patches in by_piece.items():
            span, payload = pieces[index], apply_patches(payloads[index], patches)
            if span.wire_type == wire.GROUP:
                yield span.payload, _find_payload_end(span), payload
            else:
                yield span.start, span.end, wire.replace_payload(data, span, payload)

    def _drop_overruled(self, field: Field) -> Iterator[Patch]:
        """Drop members of the field's oneof that a later one hid, or they would come to count."""
        if oneof := field.containing_oneof:
            live = self.old.WhichOneof(oneof.name), self.new.WhichOneof(oneof.name)
            hidden = {member.number for member in oneof.fields if member.name not in live}
            yield from ((span.start, span.end, b"") for span in self.spans if span.number in hidden)

    def _place_for(self, field: Field) -> int:
        """Where a field that is not there yet belongs, going by its number."""
        later = (span.start for span in self.spans if span.number > field.number)
        return next(later, len(self.data))

    def _find_gap(self, field: Field, spans: list[Span], index: int) -> int:
        if index < len(spans):
            return spans[index].start
        return spans[-1].end if spans else self._place_for(field)

    def _patch_value(
        self, field: Field, spans: list[Span], change: Change, gap: int
    ) -> Iterator[Patch]:
        """Change one value. Of several spans for it the last counts, and a removal takes all."""
        if not spans:
            yield gap, gap, self._encode(field, change)
        elif change.new is None:
            yield from ((span.start, span.end, b"") for span in spans)
        elif is_map(field):
            yield spans[-1].start, spans[-1].end, self._rewrite_entry(field, spans[-1], change)
        elif change.is_inside_message:
            yield from self._patch_inside(self.data, spans[-1:], change)
        else:
            yield spans[-1].start, spans[-1].end, self._encode(field, change)

    def _encode(self, field: Field, change: Change) -> bytes:
        return to_canonical(wrap_any_value(self.new, field, change.key, change.new_value))

    def _list(self, field: Field, spans: list[Span], found: list[Change]) -> Iterator[Patch]:
        for change in found:
            own = [] if change.old is None else spans[change.index : change.index + 1]
            yield from self._patch_value(
                field, own, change, self._find_gap(field, spans, change.index)
            )

    def _map(self, field: Field, spans: list[Span], found: list[Change]) -> Iterator[Patch]:
        parse = get_class(get_entry_type(field)).FromString
        keys = [get_key(parse(self.data[span.payload : span.end])) for span in spans]
        for change, own, index in locate_in_map(keys, spans, found):
            gap = 0 if own else self._find_gap(field, spans, index)
            yield from self._patch_value(field, own, change, gap)

    def _rewrite_entry(self, field: Field, span: Span, change: Change) -> bytes:
        """A map entry with another value, and its key written as it was."""
        entry = self.data[span.payload : span.end]
        values = [part for part in wire.scan(entry) if part.number == 2]
        if not values:
            return self._encode(field, change)
        if change.is_inside_message:
            patches = list(self._patch_inside(entry, values, change))
        else:
            holder = get_class(get_entry_type(field))()
            put(holder, get_value_field(field), None, change.new_value)
            value = to_canonical(holder)
            value = b"".join(value[s.start : s.end] for s in wire.scan(value) if s.number == 2)
            patches = [(part.start, part.end, b"") for part in values[:-1]]
            patches.append((values[-1].start, values[-1].end, value))
        return wire.replace_payload(self.data, span, apply_patches(entry, patches))

    def _patch_numbers(self, field: Field, spans: list[Span]) -> Iterator[Patch]:
        """Rewrite a list of numbers, packed or not as it was."""
        values = get_content(self.new, field)
        if spans and spans[0].wire_type != wire.LENGTH:
            tag = self.data[spans[0].start : spans[0].tag_end]
            singles = (
                to_canonical(wrap_any_value(self.new, field, None, value)) for value in values
            )
            encoded = b"".join(tag + one[next(wire.scan(one)).payload :] for one in singles)
        else:
            holder = type(self.new)()
            get_content(holder, field).extend(values)
            encoded = to_canonical(holder)
        gap = self._find_gap(field, spans, 0)
        yield gap, gap, encoded
        yield from ((span.start, span.end, b"") for span in spans)

    def _patch_unknown(self) -> Iterator[Patch]:
        before, after = get_unknown_bytes(self.old), get_unknown_bytes(self.new)
        if not after.startswith(before):
            known = self.old.DESCRIPTOR.fields_by_number
            for span in self.spans:
                if span.number not in known or not _holds(span, known[span.number]):
                    yield span.start, span.end, b""
        if added := after.removeprefix(before):
            yield len(self.data), len(self.data), added


def _holds(span: Span, field: Field) -> bool:
    """Whether a span of a field's number holds the field. With another wire type it is unknown."""
    is_packed = span.wire_type == wire.LENGTH and is_repeated(field)
    return span.wire_type == _WIRE_TYPES.get(field.type, wire.VARINT) or is_packed


def _find_payload_end(span: Span) -> int:
    closing_tag = (
        encode_varint(span.number << 3 | wire.GROUP_END) if span.wire_type == wire.GROUP else b""
    )
    return span.end - len(closing_tag)
