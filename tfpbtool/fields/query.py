"""Reading what a path names, in a message or in a stream of them."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from google.protobuf.message import Message

from tfpbtool.errors import NotFound
from tfpbtool.fields.path import At, Every, Path, Where
from tfpbtool.fields.slots import matches, out_of_range, slots
from tfpbtool.fields.values import as_json as value_as_json
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import is_map, value_field

Records = Iterable[tuple[int, Message]]


class Value(NamedTuple):
    """`field` is None for a whole record. `key` is set for the entries of a whole map."""

    field: Field | None
    value: Any
    exists: bool = True
    key: Any = None


def values(records: Records, path: Path, stream: bool) -> Iterator[Value]:
    """Every value that the path names, with lists and maps taken apart."""
    missing: NotFound | None = NotFound(f"no record has {path.text}") if stream else None
    for _, message in chosen_records(records, path, stream):
        try:
            yield from list(_values_in(message, path))
            missing = None
        except NotFound as error:
            if not stream or isinstance(path.records, At):
                raise
            missing = missing and error
    if missing and (path.hops or path.records):
        raise missing


def _values_in(message: Message, path: Path) -> Iterator[Value]:
    if not path.hops:
        yield Value(None, message)
        return
    for slot in slots(message, path.hops):
        field = value_field(slot.field)
        if not slot.is_whole:
            yield Value(field, slot.value, slot.exists)
        elif is_map(slot.field):
            yield from (Value(field, slot.value[key], key=key) for key in sorted(slot.value))
        else:
            yield from (Value(field, element) for element in slot.value)


def chosen_records(records: Records, path: Path, stream: bool) -> Iterator[tuple[int, Message]]:
    """The records that a path picks with its leading subscript, or else all with its field."""
    pick = path.records
    if isinstance(pick, At):
        yield _record_at(records, pick.key)
    elif isinstance(pick, Where):
        yield from (record for record in records if matches(record[1], pick))
    elif stream and path.hops:
        hop = path.hops[0]
        optional = hop.field is None or (hop.field.has_presence and not hop.is_whole)
        yield from (record for record in records if not optional or record[1].HasField(hop.name))
    else:
        yield from records


def _record_at(records: Records, index: int) -> tuple[int, Message]:
    latest: deque[tuple[int, Message]] = deque(maxlen=min(max(-index, 1), 2**31))
    for record in records:
        if record[0] == index:
            return record
        if 0 <= index < record[0]:
            raise NotFound(f"record {index} is damaged")
        latest.append(record)
    if index < 0 and len(latest) == -index:
        return latest[0]
    raise out_of_range(index, latest[-1][0] + 1 if latest else 0, "the stream")


def as_json(found: list[Value], path: Path, stream: bool) -> Any:
    """One value if the path can name only one, and otherwise a list, or for a map an object."""
    converted = [value_as_json(value.field, value.value) for value in found]
    picks = [path.records, *(hop.pick for hop in path.hops)]
    several = any(isinstance(pick, Every) for pick in picks) or (stream and path.records is None)
    whole = bool(path.hops) and path.hops[-1].is_whole
    keys = [value.key for value in found]
    if whole and is_map(path.hops[-1].field):
        if len(set(keys)) == len(keys) and not several:
            return dict(zip(keys, converted, strict=True))
        return [{"key": key, "value": value} for key, value in zip(keys, converted, strict=True)]
    return converted if several or whole or len(found) != 1 else converted[0]
