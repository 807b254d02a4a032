"""Differences between messages all the way down, each with the path that leads to it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.binary import raw
from tfpbtool.encoding.delta import BY_CONTENT, Change, Pairing, align, find_changes, list_changes
from tfpbtool.encoding.text.format import format_literal
from tfpbtool.message.path import extend_path
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import Value, get_unknown_bytes, get_value_field, to_canonical

# Two streams are aligned this many records at a time, by digests. A longer run of added or removed
# records is still reported rightly, but as changes to the records that stand in its place.
_ALIGNED_RECORDS = 50_000
# Records that differ are held, and paired by their likeness, up to these limits.
_MAX_HELD_RECORDS = 1000
_MAX_HELD_BYTES = 1 << 22


class Difference(NamedTuple):
    """One value that differs. A side that lacks it is None.

    `field` is None for a whole record, for unknown fields, whose values are bytes, and for what
    lies outside the message, whose values are text to show as it is.
    """

    path: str
    field: Field | None
    old: Value | None
    new: Value | None

    def format_value(self, value: Value) -> str:
        """The old or new value as one line of text."""
        if self.field is None and isinstance(value, bytes):
            return raw.format_one_line(value)
        if self.field is None and isinstance(value, str):
            return value
        return format_literal(self.field, value)


def find_differences(
    old: Message, new: Message, path: str = "", pairing: Pairing = BY_CONTENT
) -> Iterator[Difference]:
    """How two messages of one type differ. `path` leads to them."""
    for field, found in find_changes(old, new, pairing):
        for change in found:
            inner_path = extend_path(path, field.name, change.key)
            yield from follow_change(change, get_value_field(field), inner_path, pairing)
    old_unknown, new_unknown = get_unknown_bytes(old), get_unknown_bytes(new)
    if old_unknown != new_unknown:
        where = extend_path(path, "<unknown>", None)
        yield Difference(where, None, old_unknown or None, new_unknown or None)


def follow_change(
    change: Change, field: Field | None, path: str, pairing: Pairing = BY_CONTENT
) -> Iterator[Difference]:
    """Follow the change of one value, or without `field` of one record, all the way down."""
    if change.is_inside_message:
        yield from find_differences(*change.messages, path, pairing)
    else:
        yield Difference(path, field, change.old, change.new)


def compare_streams(
    read_old: Callable[[], Iterator[Message]], read_new: Callable[[], Iterator[Message]]
) -> Iterator[Difference]:
    """Compare two streams in flat memory. Each is read once more as far as it differs."""
    old, new = read_old(), read_new()
    old_position = new_position = 0
    for old_range, new_range in _find_differing_ranges(read_old(), read_new()):
        old_run = islice(old, old_range.start - old_position, old_range.stop - old_position)
        new_run = islice(new, new_range.start - new_position, new_range.stop - new_position)
        old_position, new_position = old_range.start, new_range.stop
        for old_records, new_records in _take_together(old_run, new_run):
            for change in list_changes(old_records, new_records):
                yield from follow_change(change, None, f"[{old_position + change.index}]")
            old_position += len(old_records)


def _find_differing_ranges(
    old: Iterator[Message], new: Iterator[Message]
) -> Iterator[tuple[range, range]]:
    """Yield the positions of each run of records that lies between two equal pairs."""
    from hashlib import blake2b  # here, since it is slow to import

    def refill(digests: list[bytes], records: Iterator[Message]) -> None:
        for record in islice(records, _ALIGNED_RECORDS - len(digests)):
            digests.append(blake2b(to_canonical(record), digest_size=16).digest())

    a: list[bytes] = []
    b: list[bytes] = []
    a_base = b_base = 0
    while True:
        refill(a, old)
        refill(b, new)
        if not (a or b):
            return
        a_done = b_done = len(a) if a == b else 0
        for i, j in [] if a_done else align(a, b):
            if i is None or j is None or a[i] != b[j]:
                continue
            if (i, j) != (a_done, b_done):
                yield range(a_base + a_done, a_base + i), range(b_base + b_done, b_base + j)
            a_done, b_done = i + 1, j + 1
        if not a_done:  # no equal pair is in sight
            a_done, b_done = len(a), len(b)
            yield range(a_base, a_base + a_done), range(b_base, b_base + b_done)
        del a[:a_done], b[:b_done]
        a_base, b_base = a_base + a_done, b_base + b_done


def _take_together(
    old: Iterator[Message], new: Iterator[Message]
) -> Iterator[tuple[list[Message], list[Message]]]:
    """Yield the two runs in step, in parts that are small enough to hold."""
    parts: tuple[list[Message], list[Message]] = ([], [])
    size = 0
    for pair in zip_longest(old, new):
        for part, record in zip(parts, pair, strict=True):
            if record is not None:
                part.append(record)
                size += record.ByteSize()
        if size > _MAX_HELD_BYTES or max(map(len, parts)) == _MAX_HELD_RECORDS:
            yield parts
            parts, size = ([], []), 0
    yield parts


def format_diff_lines(found: Iterable[Difference]) -> Iterator[str]:
    """A `-` line for each old value, and a `+` line for each new one."""
    for difference in found:
        for sign, value in (("-", difference.old), ("+", difference.new)):
            if value is not None:
                yield f"{sign} {difference.path}: {difference.format_value(value)}"
