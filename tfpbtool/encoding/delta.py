"""What differs between two messages. Every splicer, `diff` and `--dry-run` start here."""

import struct
from bisect import bisect
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, AnyStr, TypeVar

from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Value as JsonValue

from tfpbtool.encoding.alignment import Pair, by_key, by_likeness, paired
from tfpbtool.errors import Unreadable
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import Key, Value, canonical, is_map, is_repeated, name_of

# Older protobuf takes 0.0 and -0.0 for equal.
_EQUALITY_IS_EXACT = JsonValue(number_value=0.0) != JsonValue(number_value=-0.0)

Stored = TypeVar("Stored")
Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Change:
    """One value that was added (`old` is None), removed (`new` is None) or changed.

    `key` is None, a map key, or an index in the old list (an addition goes before it).
    """

    key: Key
    old: Value | None
    new: Value | None

    @property
    def is_inside_message(self) -> bool:
        return isinstance(self.old, Message) and isinstance(self.new, Message)

    @property
    def messages(self) -> tuple[Message, Message]:
        """The old and new value, of a change inside a message."""
        assert isinstance(self.old, Message) and isinstance(self.new, Message)
        return self.old, self.new

    @property
    def index(self) -> int:
        """The key, of a change in a list."""
        assert isinstance(self.key, int)
        return self.key

    @property
    def new_value(self) -> Value:
        """The new value, of a change that is no removal."""
        assert self.new is not None
        return self.new


class Pairing:
    """What an edit knows about which old list element became which new one.

    Without that, elements are paired by their content, which cannot tell which of two equal ones
    was removed, or two swapped names from two swapped elements.
    """

    def __init__(self, lists_in_order: Iterable[Field] = ()) -> None:
        """In `lists_in_order`, elements stay where they are, and new ones come last."""
        self.lists_in_order = frozenset(lists_in_order)
        # By the id of the message that has the list. The message is kept, so that its id is too.
        self._removed: dict[tuple[int, int], tuple[Message, set[int]]] = {}

    def note_removal(self, parent: Message, field: Field, index: int) -> None:
        """Note that an element goes from a list. `index` is the one that it had at first."""
        _, indices = self._removed.setdefault((id(parent), field.number), (parent, set()))
        indices.add(index)

    def removed_from(self, parent: Message, field: Field) -> set[int]:
        _, indices = self._removed.get((id(parent), field.number), (parent, set()))
        return indices


BY_CONTENT = Pairing()


def same(old: object, new: object) -> bool:
    """Whether two values are equal to the bit, so that NaN is NaN and 0.0 is not -0.0."""
    if isinstance(old, float) and isinstance(new, float):
        return identity(old) == identity(new)
    if isinstance(old, Message) and not _EQUALITY_IS_EXACT:
        return identity(old) == identity(new)
    return bool(old == new)


def identity(value: object) -> Hashable:
    """A key that is equal exactly for values that are the `same`."""
    if isinstance(value, Message):
        return canonical(value)
    hashable: Hashable = struct.pack("d", value) if isinstance(value, float) else value
    return hashable


def changes(
    old: Message, new: Message, pairing: Pairing = BY_CONTENT
) -> Iterator[tuple[Field, list[Change]]]:
    """The fields that differ, one level deep, by rising number."""
    before, after = dict(old.ListFields()), dict(new.ListFields())
    for field in sorted(before.keys() | after.keys(), key=lambda field: field.number):
        a, b = before.get(field), after.get(field)
        if is_map(field):
            found = _map_changes(a or {}, b or {})
        elif field in pairing.lists_in_order:
            found = _changes_in_order(a or [], b or [], pairing.removed_from(new, field))
        elif is_repeated(field):
            is_same = field.type == field.TYPE_BYTES and a == b  # a profile's events, at one go
            found = [] if is_same else list_changes((a or [])[:], (b or [])[:])
        else:
            found = [] if same(a, b) else [Change(None, a, b)]
        if found:
            yield field, found


def _map_changes(old: Mapping[Any, Value], new: Mapping[Any, Value]) -> list[Change]:
    keys = {*old, *new}
    if any(isinstance(key, bytes) for key in keys):  # proto2 parses it, but cannot look it up
        raise Unreadable("a map has a key that is not UTF-8")
    entries = (Change(key, old.get(key), new.get(key)) for key in sorted(keys))
    return [entry for entry in entries if not same(entry.old, entry.new)]


def _changes_in_order(
    old: Sequence[Value], new: Sequence[Value], removed: set[int]
) -> list[Change]:
    """Pair the elements by position, but for those at the indices `removed`."""
    found = []
    remaining = iter(new)
    for index, before in enumerate(old):
        after = None if index in removed else next(remaining, None)
        if not same(before, after):
            found.append(Change(index, before, after))
    return found + [Change(len(old), None, added) for added in remaining]


def list_changes(old: Sequence[Value], new: Sequence[Value]) -> list[Change]:
    """The elements that were added, removed or changed, in order."""
    if len(old) != len(new):
        return _aligned_changes(old, new)
    pairs = enumerate(zip(old, new, strict=True))
    in_place = [Change(index, a, b) for index, (a, b) in pairs if not same(a, b)]
    names = [(name_of(change.old), name_of(change.new)) for change in in_place]
    are_numbers = bool(old) and isinstance(old[0], int | float)  # whose position is their meaning
    if len(in_place) < 2 or are_numbers or all(a and a == b for a, b in names):
        return in_place
    aligned = _aligned_changes(old, new)
    has_moved_name = {a for a, b in names if a and a != b} & {b for _, b in names}
    return aligned if has_moved_name or len(aligned) < len(in_place) else in_place


def _aligned_changes(old: Sequence[Value], new: Sequence[Value]) -> list[Change]:
    found, position = [], 0
    for i, j in _aligned(old, new, identity):
        change = Change(position, None if i is None else old[i], None if j is None else new[j])
        position += i is not None
        if not same(change.old, change.new):
            found.append(change)
    return found


def align(
    old: Sequence[Item], new: Sequence[Item], key: Callable[[Item], Hashable] = identity
) -> Iterator[Pair]:
    """Pairs of old and new indices, in order, with None for what was added or removed."""
    if len(old) != len(new):
        return _aligned(old, new, key)
    in_place: list[Pair] = list(enumerate(range(len(new))))
    aligned = list(_aligned(old, new, key))

    def count_changes(pairs: Sequence[Pair]) -> int:
        return sum(i is None or j is None or key(old[i]) != key(new[j]) for i, j in pairs)

    return iter(min(in_place, aligned, key=count_changes))


def _aligned(
    old: Sequence[Item], new: Sequence[Item], key: Callable[[Item], Hashable]
) -> Iterator[Pair]:
    matchers = [by_key(lambda i: key(old[i]), lambda j: key(new[j]))]
    if old and isinstance(old[0], Message):
        # An element without a name gets a key that matches nothing.
        names = by_key(lambda i: name_of(old[i]) or object(), lambda j: name_of(new[j]) or object())
        matchers += [names, by_likeness(lambda i, j: _shared_fields(old[i], new[j]))]
    return paired(range(len(old)), range(len(new)), matchers)


def _shared_fields(old: object, new: object) -> int:
    assert isinstance(old, Message) and isinstance(new, Message)
    values = dict(new.ListFields())
    return sum(field in values and values[field] == value for field, value in old.ListFields())


def locate_in_map(
    keys: list[Key], stored: Sequence[Stored], found: Sequence[Change]
) -> Iterator[tuple[Change, list[Stored], int]]:
    """Each change with the stored entries of its key or, for a new key, the index to put it at."""
    by_key: dict[Key, list[Stored]] = {}
    for key, entry in zip(keys, stored, strict=True):
        by_key.setdefault(key, []).append(entry)
    place = _key_placer(keys, found)
    for change in found:
        own = by_key.get(change.key, [])
        yield change, own, 0 if own else place(change.key)


def _key_placer(keys: list[Any], found: Sequence[Change]) -> Callable[[Any], int]:
    """Tells where a new map key goes among the stored ones: in their order, if they have one."""
    removed = [change.key for change in found if change.new is None]
    if len(removed) == 1 == sum(change.old is None for change in found):  # a renamed key stays put
        return lambda key: keys.index(removed[0])
    rising = sorted(keys)
    if keys == rising:
        return lambda key: bisect(rising, key)
    if keys == rising[::-1]:
        return lambda key: len(keys) - bisect(rising, key)
    return lambda key: len(keys)


def patched(original: AnyStr, patches: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """`original` with each (start, end) range replaced. Insertions at one place keep order."""
    pieces: list[AnyStr] = []
    done = 0
    for start, end, replacement in sorted(patches, key=lambda patch: patch[:2]):
        pieces += [original[done:start], replacement]
        done = max(done, end)
    pieces.append(original[done:])
    return original[:0].join(pieces)
