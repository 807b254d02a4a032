"""What differs between two messages. Every splicer, `diff` and `--dry-run` start here.

Equal elements are paired first. Between those, elements are paired by their names, then by how much
they share, and only then by position.
"""

import struct
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product, zip_longest
from typing import Any, AnyStr, TypeVar

from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Value as JsonValue

from tfpbtool.errors import Unreadable
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import Key, Value, get_name, is_map, is_repeated, to_canonical

# An old and a new index, with None for what was added or removed.
Pair = tuple[int | None, int | None]
Match = tuple[int, int]
# Finds, in rising order, the elements of two stretches that belong together.
Matcher = Callable[[range, range], list[Match]]

# The most comparisons that a quadratic search may take.
_DIFFLIB_BUDGET = 4_000_000
_LIKENESS_BUDGET = 400

# Older protobuf takes 0.0 and -0.0 for equal.
_EQUALITY_IS_EXACT = JsonValue(number_value=0.0) != JsonValue(number_value=-0.0)

Stored = TypeVar("Stored")
Item = TypeVar("Item")


def pair_up(old: range, new: range, matchers: Sequence[Matcher]) -> Iterator[Pair]:
    """Every index of both stretches, in order. Each matcher works on what the last one left."""
    if not (old and new and matchers):
        yield from zip_longest(old, new)
        return
    old_start, new_start = old.start, new.start
    for i, j in matchers[0](old, new):
        if (i, j) != (old_start, new_start):
            yield from pair_up(range(old_start, i), range(new_start, j), matchers[1:])
        yield i, j
        old_start, new_start = i + 1, j + 1
    yield from pair_up(range(old_start, old.stop), range(new_start, new.stop), matchers[1:])


def match_by_key(old_key: Callable[[int], Hashable], new_key: Callable[[int], Hashable]) -> Matcher:
    """Matches the elements that have equal keys."""

    def match(old: range, new: range) -> list[Match]:
        found = _match_common(list(map(old_key, old)), list(map(new_key, new)))
        return [(old[i], new[j]) for i, j in found]

    return match


def match_by_likeness(likeness: Callable[[int, int], int]) -> Matcher:
    """Matches the elements that are most alike, where one stretch is longer than the other."""

    def match(old: range, new: range) -> list[Match]:
        if len(old) == len(new) or not 0 < len(old) * len(new) <= _LIKENESS_BUDGET:
            return []
        i, j = max(product(old, new), key=lambda pair: likeness(*pair))
        before = match(range(old.start, i), range(new.start, j))
        after = match(range(i + 1, old.stop), range(j + 1, new.stop))
        return [*before, (i, j), *after]

    return match


def _match_common(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[Match]:
    """A long run of keys that both have in the same order."""
    shorter = min(len(a), len(b))
    head = next((n for n in range(shorter) if a[n] != b[n]), shorter)
    tail = next((n for n in range(shorter - head) if a[~n] != b[~n]), shorter - head)
    inner = _match_common_inside(a[head : len(a) - tail], b[head : len(b) - tail])
    return [
        *enumerate(range(head)),
        *((head + i, head + j) for i, j in inner),
        *enumerate(range(len(b) - tail, len(b)), len(a) - tail),
    ]


def _match_common_inside(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[Match]:
    if not a or not b:
        return []
    if kept := _match_after_removals(a, b):
        return kept
    anchors = _match_unique_in_order(a, b)
    if not anchors:
        return _match_by_difflib(a, b)
    found: list[Match] = []
    a_start = b_start = 0
    for i, j in [*anchors, (len(a), len(b))]:
        between = _match_by_difflib(a[a_start:i], b[b_start:j])
        found += [(a_start + x, b_start + y) for x, y in between]
        found.append((i, j))
        a_start, b_start = i + 1, j + 1
    return found[:-1]


def _match_after_removals(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[Match]:
    """The matches if `b` is `a` less some elements, and otherwise none."""
    found: list[Match] = []
    for i, key in enumerate(a):
        if len(found) < len(b) and b[len(found)] == key:
            found.append((i, len(found)))
    return found if len(found) == len(b) else []


def _match_unique_in_order(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[Match]:
    """The longest run of keys that each side has once."""
    in_a, in_b = Counter(a), Counter(b)
    index_in_b = {key: j for j, key in enumerate(b) if in_a[key] == in_b[key] == 1}
    return find_longest_rise([(i, index_in_b[key]) for i, key in enumerate(a) if key in index_in_b])


def find_longest_rise(pairs: list[Match]) -> list[Match]:
    """The most pairs whose second halves rise, found by patience sorting."""
    tops: list[int] = []
    piles = []
    for _, j in pairs:
        pile = bisect(tops, j)
        tops[pile : pile + 1] = [j]
        piles.append(pile)
    rise: list[Match] = []
    for pair, pile in zip(reversed(pairs), reversed(piles), strict=True):
        if pile == len(tops) - 1 - len(rise):
            rise.append(pair)
    return rise[::-1]


def _match_by_difflib(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[Match]:
    if not 0 < len(a) * len(b) <= _DIFFLIB_BUDGET:
        return []
    from difflib import SequenceMatcher

    blocks = SequenceMatcher(None, a, b).get_matching_blocks()
    return [(i + n, j + n) for i, j, size in blocks for n in range(size)]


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

    def get_removed(self, parent: Message, field: Field) -> set[int]:
        _, indices = self._removed.get((id(parent), field.number), (parent, set()))
        return indices


BY_CONTENT = Pairing()


def are_same(old: object, new: object) -> bool:
    """Whether two values are equal to the bit, so that NaN is NaN and 0.0 is not -0.0."""
    if isinstance(old, float) and isinstance(new, float):
        return make_key(old) == make_key(new)
    if isinstance(old, Message) and not _EQUALITY_IS_EXACT:
        return make_key(old) == make_key(new)
    return bool(old == new)


def make_key(value: object) -> Hashable:
    """A key that is equal exactly for values that are the `are_same`."""
    if isinstance(value, Message):
        return to_canonical(value)
    hashable: Hashable = struct.pack("d", value) if isinstance(value, float) else value
    return hashable


def find_changes(
    old: Message, new: Message, pairing: Pairing = BY_CONTENT
) -> Iterator[tuple[Field, list[Change]]]:
    """The fields that differ, one level deep, by rising number."""
    before, after = dict(old.ListFields()), dict(new.ListFields())
    for field in sorted(before.keys() | after.keys(), key=lambda field: field.number):
        a, b = before.get(field), after.get(field)
        if is_map(field):
            found = _find_map_changes(a or {}, b or {})
        elif field in pairing.lists_in_order:
            found = _find_changes_in_order(a or [], b or [], pairing.get_removed(new, field))
        elif is_repeated(field):
            is_same = field.type == field.TYPE_BYTES and a == b  # a profile's events, at one go
            found = [] if is_same else list_changes((a or [])[:], (b or [])[:])
        else:
            found = [] if are_same(a, b) else [Change(None, a, b)]
        if found:
            yield field, found


def _find_map_changes(old: Mapping[Any, Value], new: Mapping[Any, Value]) -> list[Change]:
    keys = {*old, *new}
    if any(isinstance(key, bytes) for key in keys):  # proto2 parses it, but cannot look it up
        raise Unreadable("a map has a key that is not UTF-8")
    entries = (Change(key, old.get(key), new.get(key)) for key in sorted(keys))
    return [entry for entry in entries if not are_same(entry.old, entry.new)]


def _find_changes_in_order(
    old: Sequence[Value], new: Sequence[Value], removed: set[int]
) -> list[Change]:
    """Pair the elements by position, but for those at the indices `removed`."""
    found = []
    remaining = iter(new)
    for index, before in enumerate(old):
        after = None if index in removed else next(remaining, None)
        if not are_same(before, after):
            found.append(Change(index, before, after))
    return found + [Change(len(old), None, added) for added in remaining]


def list_changes(old: Sequence[Value], new: Sequence[Value]) -> list[Change]:
    """The elements that were added, removed or changed, in order."""
    if len(old) != len(new):
        return _find_aligned_changes(old, new)
    pairs = enumerate(zip(old, new, strict=True))
    in_place = [Change(index, a, b) for index, (a, b) in pairs if not are_same(a, b)]
    names = [(get_name(change.old), get_name(change.new)) for change in in_place]
    are_numbers = bool(old) and isinstance(old[0], int | float)  # whose position is their meaning
    if len(in_place) < 2 or are_numbers or all(a and a == b for a, b in names):
        return in_place
    aligned = _find_aligned_changes(old, new)
    has_moved_name = {a for a, b in names if a and a != b} & {b for _, b in names}
    return aligned if has_moved_name or len(aligned) < len(in_place) else in_place


def _find_aligned_changes(old: Sequence[Value], new: Sequence[Value]) -> list[Change]:
    found, position = [], 0
    for i, j in _align_by_content(old, new, make_key):
        change = Change(position, None if i is None else old[i], None if j is None else new[j])
        position += i is not None
        if not are_same(change.old, change.new):
            found.append(change)
    return found


def align(
    old: Sequence[Item], new: Sequence[Item], key: Callable[[Item], Hashable] = make_key
) -> Iterator[Pair]:
    """Pairs of old and new indices, in order, with None for what was added or removed."""
    if len(old) != len(new):
        return _align_by_content(old, new, key)
    in_place: list[Pair] = list(enumerate(range(len(new))))
    aligned = list(_align_by_content(old, new, key))

    def count_changes(pairs: Sequence[Pair]) -> int:
        return sum(i is None or j is None or key(old[i]) != key(new[j]) for i, j in pairs)

    return iter(min(in_place, aligned, key=count_changes))


def _align_by_content(
    old: Sequence[Item], new: Sequence[Item], key: Callable[[Item], Hashable]
) -> Iterator[Pair]:
    matchers = [match_by_key(lambda i: key(old[i]), lambda j: key(new[j]))]
    if old and isinstance(old[0], Message):
        # An element without a name gets a key that matches nothing.
        names = match_by_key(
            lambda i: get_name(old[i]) or object(), lambda j: get_name(new[j]) or object()
        )
        matchers += [names, match_by_likeness(lambda i, j: _count_shared_fields(old[i], new[j]))]
    return pair_up(range(len(old)), range(len(new)), matchers)


def _count_shared_fields(old: object, new: object) -> int:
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
    place = _make_key_placer(keys, found)
    for change in found:
        own = by_key.get(change.key, [])
        yield change, own, 0 if own else place(change.key)


def _make_key_placer(keys: list[Any], found: Sequence[Change]) -> Callable[[Any], int]:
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


def apply_patches(original: AnyStr, patches: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Replace each (start, end) range of `original`. Insertions at one place keep their order."""
    pieces: list[AnyStr] = []
    done = 0
    for start, end, replacement in sorted(patches, key=lambda patch: patch[:2]):
        pieces += [original[done:start], replacement]
        done = max(done, end)
    pieces.append(original[done:])
    return original[:0].join(pieces)
