"""Following a path through messages to the slots that it names, and reading what they hold."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.delta import make_key
from tfpbtool.encoding.json.literal import Json
from tfpbtool.errors import NotFound, did_you_mean, plural
from tfpbtool.message.path import (
    At,
    Every,
    Path,
    PathStep,
    Pick,
    Where,
    compile_path,
    format_subscript,
)
from tfpbtool.message.values import as_json as value_as_json
from tfpbtool.message.values import format_bare
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import Key, Value, get_value_field, is_map, is_repeated

Records = Iterable[tuple[int, Message]]

_OVERRULED = "overruled"  # the code of a member of a oneof whose other member is set
_MAX_KEYS = 200


class ListIndex:
    """The elements of a list by their values. Only elements that it has found may be changed."""

    def __init__(
        self, items: Sequence[Message], values_of: Callable[[Message], Iterable[Hashable]]
    ) -> None:
        self._items = items
        self._values_of = values_of
        self._indices: dict[Hashable, set[int]] = defaultdict(set)
        self._stale: Sequence[int] = range(len(items))

    def find(self, value: Hashable) -> list[int]:
        """The indices of the elements that have this value."""
        for index in self._stale:
            for held in self._values_of(self._items[index]):
                self._indices[held].add(index)
        once_held = sorted(self._indices[value])
        self._stale = [index for index in once_held if value in self._values_of(self._items[index])]
        return self._stale


class Slot(NamedTuple):
    """A field of `parent`; with `key`, one of its values. The value need not be there."""

    parent: Message
    field: Field
    key: Key = None

    @property
    def is_whole(self) -> bool:
        return self.key is None and is_repeated(self.field)

    @property
    def exists(self) -> bool:
        if self.key is not None:
            return not is_map(self.field) or self.key in getattr(self.parent, self.field.name)
        return any(field.number == self.field.number for field, _ in self.parent.ListFields())

    @property
    def value(self) -> Any:
        """The value, list or map. Reading a missing key inserts it, so ask `exists` first."""
        held = getattr(self.parent, self.field.name)
        return held if self.key is None else held[self.key]


# The index of each list that was searched, by the list's id.
Indexes = dict[int, ListIndex]


def find_slots(
    message: Message,
    hops: Sequence[PathStep],
    create: bool = False,
    indexes: Indexes | None = None,
    refuses_overruled: bool = False,
) -> Iterator[Slot]:
    """The places that the hops lead to. With `create`, missing map keys are followed too.

    After `[*]`, it is enough that one element has the rest of the path. `indexes` serve the first
    `[field=value]`, for a run of paths that are the same up to that value. With
    `refuses_overruled`, a member of a oneof is not found while another is set.
    """
    hop, rest = hops[0], hops[1:]
    field = hop.field or _find_chosen_member(message, hop.name)
    if refuses_overruled and field.containing_oneof:
        chosen = message.WhichOneof(field.containing_oneof.name)
        if chosen not in (None, field.name):
            cause = f"there is no {field.name}, because {chosen} is set in its place"
            raise NotFound(cause, f"Ask for {chosen}.", code=_OVERRULED)
    held = getattr(message, field.name)
    keys: Sequence[Key] = []
    if indexes is not None and isinstance(hop.pick, Where):
        keys, indexes = _look_up(held, hop.pick, indexes), None
    keys = keys or _list_keys(held, field, hop.pick, create)
    misses = 0
    for key in keys:
        slot = Slot(message, field, key)
        try:
            if rest:
                yield from find_slots(slot.value, rest, create, indexes, refuses_overruled)
            else:
                yield slot
        except NotFound:
            misses += 1
            may_miss = isinstance(hop.pick, Every) or refuses_overruled
            if not may_miss or misses == len(keys):
                raise


def _find_chosen_member(message: Message, oneof: str) -> Field:
    if (name := message.WhichOneof(oneof)) is None:
        raise NotFound(f"no field of the oneof {oneof} is set")
    return message.DESCRIPTOR.fields_by_name[name]


class MissingKey(NotFound):
    """A map has no such key."""


def _look_up(items: Sequence[Message], where: Where, indexes: Indexes) -> list[int]:
    def as_key(value: Value) -> Hashable:
        return make_key(value) if isinstance(value, Message) else value

    if id(items) not in indexes:
        indexes[id(items)] = ListIndex(items, lambda item: map(as_key, _read_compared(item, where)))
    return indexes[id(items)].find(as_key(where.value))


def _list_keys(held: Any, field: Field, pick: Pick | None, create: bool) -> Sequence[Key]:
    if pick is None:
        return [None]
    if not is_map(field):
        return find_indices(held, pick, field.name)
    if not isinstance(pick, At):
        return sorted(held)
    if pick.key not in held and not create:
        remedy = did_you_mean(str(pick.key), map(str, sorted(held)))
        raise MissingKey(f"there is no {field.name}{format_subscript(pick.key)}", remedy)
    return [pick.key]


def find_indices(items: Sequence[Message], pick: Pick, name: str) -> list[int]:
    if isinstance(pick, Every):
        return list(range(len(items)))
    if isinstance(pick, At):
        if not -len(items) <= pick.index < len(items):
            raise explain_out_of_range(pick.index, len(items), name)
        return [pick.index % len(items)]
    if found := [index for index, item in enumerate(items) if matches(item, pick)]:
        return found
    field = pick.field
    present = (format_bare(field, value) for item in items for value in _read_compared(item, pick))
    remedy = did_you_mean(format_bare(field, pick.value), present)
    raise NotFound(f"nothing in {name} has {pick.text}", remedy)


def explain_out_of_range(index: int, count: int, name: str) -> NotFound:
    return NotFound(
        f"index {index} is out of range: {name} has {plural(count, 'item')}",
        f"The last is [{count - 1}]." if count else "",
    )


def matches(item: Message, where: Where) -> bool:
    return where.value in _read_compared(item, where)


def _read_compared(item: Message, where: Where) -> list[Value]:
    try:
        return [slot.value for slot in find_slots(item, where.path.hops)]
    except NotFound:
        return []


class Found(NamedTuple):
    """A value that a path names. A whole record has no `field`; a map's entry has a `key`."""

    field: Field | None
    value: Value
    exists: bool = True
    key: Key = None


def find_values(records: Records, path: Path, stream: bool) -> Iterator[Found]:
    """Every value that the path names, with lists and maps taken apart."""
    missing: NotFound | None = NotFound(f"no record has {path.text}") if stream else None
    for _, message in choose_records(records, path, stream):
        try:
            yield from list(_find_values(message, path))
            missing = None
        except NotFound as error:
            if not stream or isinstance(path.records, At):
                raise
            if missing and missing.code != _OVERRULED:  # which explains more than any other
                missing = error
    if missing and (path.hops or path.records):
        raise missing


def _find_values(message: Message, path: Path) -> Iterator[Found]:
    if not path.hops:
        yield Found(None, message)
        return
    for slot in find_slots(message, path.hops, refuses_overruled=True):
        field = get_value_field(slot.field)
        if not slot.is_whole:
            yield Found(field, slot.value, slot.exists)
        elif is_map(slot.field):
            yield from (Found(field, slot.value[key], key=key) for key in sorted(slot.value))
        else:
            yield from (Found(field, element) for element in slot.value)


def choose_records(records: Records, path: Path, stream: bool) -> Iterator[tuple[int, Message]]:
    """The records that a path picks with its leading subscript, or else all with its field."""
    pick = path.records
    if isinstance(pick, At):
        yield _record_at(records, pick.index)
    else:
        yield from (record for record in records if is_chosen(record[1], path, stream))


def is_chosen(message: Message, path: Path, stream: bool) -> bool:
    """Whether a path that starts with no index is about this record."""
    if isinstance(path.records, Where):
        return matches(message, path.records)
    if not (stream and path.hops):
        return True
    hop = path.hops[0]
    is_optional = hop.field is None or (hop.field.has_presence and not hop.is_whole)
    return not is_optional or message.HasField(hop.name)


def _record_at(records: Records, index: int) -> tuple[int, Message]:
    latest: deque[tuple[int, Message]] = deque(maxlen=min(max(-index, 1), 2**31))
    for record in records:
        if record[0] == index:
            return record
        if 0 <= index < record[0]:
            raise NotFound(f"record {index} is damaged, or of another type")
        latest.append(record)
    if index < 0 and len(latest) == -index:
        return latest[0]
    raise explain_out_of_range(index, latest[-1][0] + 1 if latest else 0, "the stream")


def as_json(found: list[Found], path: Path, stream: bool) -> Json:
    """One value if the path can name only one, and otherwise a list, or for a map an object."""
    converted = [value_as_json(value.field, value.value) for value in found]
    picks = [path.records, *(hop.pick for hop in path.hops)]
    several = any(isinstance(pick, Every) for pick in picks) or (stream and path.records is None)
    whole = bool(path.hops) and path.hops[-1].is_whole
    keys = [value.key for value in found]
    if whole and path.hops[-1].is_map:
        if len(set(keys)) == len(keys) and not several:
            return dict(zip(keys, converted, strict=True))
        return [{"key": key, "value": value} for key, value in zip(keys, converted, strict=True)]
    return converted if several or whole or len(found) != 1 else converted[0]


def list_continuations(message: Message, typed: str) -> Iterator[str]:
    """Paths one step longer than what is complete of `typed`. A final `.` means there is more."""
    record = re.match(r"(\[[^\]]*\]\.)?", typed)
    lead = record[0] if record else ""
    path = typed[len(lead) :]
    stem = re.sub(r"\[[^\]]*\]?$", "", path)
    parent, _, name = stem.rpartition(".")
    if parent:
        hops = compile_path(parent, message.DESCRIPTOR).hops
        message = next(find_slots(message, hops, create=True)).value
    prefix = f"{lead}{parent}." if parent else lead
    for field in message.DESCRIPTOR.fields:
        alone = sum(other.name.startswith(name) for other in message.DESCRIPTOR.fields) == 1
        if is_repeated(field) and (field.name == name or (alone and field.name.startswith(name))):
            yield prefix + field.name
            yield from (prefix + field.name + step for step in _list_picks(message, field))
        else:
            yield prefix + field.name + ("" if is_repeated(field) else _choose_ending(field))


def _list_picks(message: Message, field: Field) -> Iterator[str]:
    held = getattr(message, field.name)
    keys = sorted(held) if is_map(field) else range(len(held))
    return (format_subscript(key) + _choose_ending(field) for key in islice(keys, _MAX_KEYS))


def _choose_ending(field: Field) -> str:
    return "." if get_value_field(field).message_type else ""
