"""A binary message without the fields that an edit does not touch, and their way back.

Skipped bytes give way to a *stub*: a group with their field number, which parses as an unknown
field. Only the small rest is parsed, spliced and read back.

That read-back vouches for the whole message because of one rule: within a message, either all
values of a field (and of its oneof) are skipped, or none is. Unknown fields keep their order, so
the skipped fields mean what they did, wherever a splice puts them.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

from tfpbtool.encoding.binary import wire
from tfpbtool.message.path import At, PathStep, Where
from tfpbtool.message.query import matches
from tfpbtool.schema.pool import Descriptor, Field, get_class
from tfpbtool.schema.reflect import get_entry_type, get_key, get_value_field, is_map, is_repeated
from tfpbtool.schema.varints import encode_varint

# The steps from a message to a value that is needed whole. With no steps, that is the message.
FieldPath = Sequence[PathStep]

# A shorter message is parsed faster than Python can find its fields.
_MIN_SKIPPED_BYTES = 1 << 10
_HIGHEST_FIELD_NUMBER = 2**29 - 1
_MAP_KEY, _MAP_VALUE = 1, 2


class PartialMessage:
    """A message that parses, reduced in `data` to what the `paths` lead to."""

    def __init__(self, whole: bytes, descriptor: Descriptor, paths: Sequence[FieldPath]) -> None:
        self._token = os.urandom(8)  # which no content of a file can foresee
        self._originals: dict[bytes, memoryview] = {}  # by the stub, or by the reduced field
        # With several paths, one may change the value by which another picks an element.
        self._can_pick_by_value = len(paths) == 1
        self.data = self._reduce_message(memoryview(whole), descriptor, paths)

    def restore_skipped_fields(self, data: bytes) -> bytes:
        """Give an edited form of `data` with the skipped bytes in the places of their stubs."""
        return b"".join(self._restore(data))

    def _restore(self, data: bytes) -> Iterator[wire.Buffer]:
        for span in wire.scan(data):
            stored = data[span.start : span.end]
            if self._token not in stored:
                yield stored
            elif stored in self._originals:
                yield self._originals[stored]
            else:
                pieces = list(self._restore(data[span.payload : span.end]))
                yield wire.make_header(data, span, sum(map(len, pieces)))
                yield from pieces

    def _make_stub(self, number: int, skipped: memoryview) -> bytes:
        content = self._token + encode_varint(len(self._originals))
        start = encode_varint(number << 3 | wire.GROUP)
        end = encode_varint(number << 3 | wire.GROUP_END)
        stub = b"%b\n%c%b%b" % (start, len(content), content, end)
        self._originals[stub] = skipped
        return stub

    def _reduce_message(
        self, data: memoryview, descriptor: Descriptor, paths: Sequence[FieldPath]
    ) -> bytes:
        if len(data) < _MIN_SKIPPED_BYTES or not all(paths) or _has_groups(descriptor):
            return bytes(data)
        if not paths:
            return self._make_stub(_HIGHEST_FIELD_NUMBER, data)
        runs = list(_split_into_runs(data))
        indices: dict[int, Iterator[int]] = defaultdict(count)
        pieces: list[wire.Buffer] = []
        for first, run in runs:
            field = descriptor.fields_by_number.get(first.number)
            entering = _select_paths_into(field, paths) if field else []
            if field and not entering:
                pieces.append(self._make_stub(first.number, run))
            elif field and field.message_type and not _is_stored_in_pieces(field, runs):
                pieces += self._reduce_run(run, field, indices[first.number], entering)
            else:
                pieces.append(run)
        return b"".join(pieces)

    def _reduce_run(
        self, run: memoryview, field: Field, indices: Iterator[int], paths: Sequence[FieldPath]
    ) -> Iterator[wire.Buffer]:
        """Reduce each message in a run of one field. The paths start with the step into it."""
        for span in wire.scan(run):
            stored = run[span.start : span.end]
            if span.wire_type != wire.LENGTH:  # an unknown field, in spite of its number
                yield stored
                continue
            index = next(indices)
            payload = run[span.payload : span.end]
            if len(payload) < _MIN_SKIPPED_BYTES:
                yield stored
                continue
            if is_map(field):
                reduced = self._reduce_entry(payload, field, paths)
            else:
                inner = [rest for path in paths for rest in self._follow(path, payload, index)]
                reduced = self._reduce_message(payload, get_entry_type(field), inner)
            if self._token in reduced:
                reduced = wire.replace_payload(run, span, reduced)
                self._originals[reduced] = stored
                yield reduced
            else:
                yield stored

    def _follow(self, path: FieldPath, payload: memoryview, index: int) -> list[FieldPath]:
        """Give the paths that go on inside one value of the path's first field."""
        step, rest = path[0], path[1:]
        pick = step.pick
        if isinstance(pick, At) and 0 <= pick.index != index:
            return []
        if not isinstance(pick, Where):
            return [rest]
        if self._can_pick_by_value and step.field:
            element_type = get_entry_type(step.field)
            compared = self._reduce_message(payload, element_type, [pick.path.hops])
            if not matches(get_class(element_type).FromString(compared), pick):
                return [pick.path.hops]
        return [pick.path.hops, rest]

    def _reduce_entry(self, entry: memoryview, field: Field, paths: Sequence[FieldPath]) -> bytes:
        """Reduce the value of a map's entry. A stub beside it would make all the entry unknown."""
        spans = list(wire.scan(entry))
        value_type = get_value_field(field).message_type
        is_plain = [span.number for span in spans] == [_MAP_KEY, _MAP_VALUE]
        if value_type is None or not is_plain or spans[1].wire_type != wire.LENGTH:
            return bytes(entry)
        key_bytes, value = bytes(entry[: spans[0].end]), spans[1]
        key = get_key(get_class(get_entry_type(field)).FromString(key_bytes))
        inner = [
            rest for step, *rest in paths if not isinstance(step.pick, At) or step.pick.key == key
        ]
        payload = self._reduce_message(entry[value.payload : value.end], value_type, inner)
        return key_bytes + wire.replace_payload(entry, value, payload)


def _split_into_runs(data: memoryview) -> Iterator[tuple[wire.Span, memoryview]]:
    """Yield each stretch of values of one field: its first value, and the bytes of all."""
    end = 0
    while end < len(data):
        first = wire.read_field(data, end)
        end = wire.end_of_run(data, first)
        yield first, data[first.start : end]


@cache
def _has_groups(descriptor: Descriptor) -> bool:
    """Whether a stub could be taken for one of the type's own fields."""
    return any(field.type == field.TYPE_GROUP for field in descriptor.fields)


def _is_stored_in_pieces(field: Field, runs: Sequence[tuple[wire.Span, memoryview]]) -> bool:
    """Whether a single message, or its oneof, comes several times, as after `cat a.pb b.pb`.

    The pieces merge, so an index or a skipped field in one would reach into the others.
    """
    if is_repeated(field):
        return False
    members = field.containing_oneof.fields if field.containing_oneof else [field]
    numbers = {member.number for member in members}
    (first, run), *others = (each for each in runs if each[0].number in numbers)
    return bool(others) or len(run) > first.end - first.start


def _select_paths_into(field: Field, paths: Sequence[FieldPath]) -> list[FieldPath]:
    """Give the paths that enter a field. A path into another of its oneof needs all of it."""
    if oneof := field.containing_oneof:
        rivals = {oneof.name, *(member.name for member in oneof.fields)} - {field.name}
        if any(path[0].name in rivals for path in paths):
            return [[PathStep(field.name, field)]]
    return [path for path in paths if path[0].name == field.name]
