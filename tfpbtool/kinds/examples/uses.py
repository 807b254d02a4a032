"""Many records as one table, with a row for each use of a feature and no Python step for a value.

Concatenated messages merge, so a partial schema collects a field of them all in one column. A
marker between the messages shows where the values of each end.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfpbtool.encoding.binary.columns import Ints, as_array
from tfpbtool.kinds.examples.summary import holds_bad_tensor
from tfpbtool.schema.generated.example_pb2 import SequenceExample
from tfpbtool.schema.generated.example_view_pb2 import FeatureColumns, FeatureValues, MergedRecords

# The kinds are Feature's field numbers. MIXED is that of a sequence whose steps disagree.
UNSET, BYTES, FLOAT, INT64, MIXED = range(5)
RAGGED = -1  # the width of a sequence whose steps differ in length

_KIND_BY_TAG = np.zeros(256, np.int64)
_KIND_BY_TAG[[0x0A, 0x12, 0x1A]] = BYTES, FLOAT, INT64
_END_OF_RECORD = b"\xff"  # as a name, which no feature can have since it is no UTF-8
_END_MAP = FeatureColumns.Map(entries=FeatureColumns.Entries(key=[_END_OF_RECORD], value=[b""]))
_END = FeatureColumns(features=_END_MAP, feature_lists=_END_MAP).SerializeToString()
_FIRST_MARKER = 0x7FD5A5A5  # as the bits of a float, a NaN that no arithmetic makes
# Counting a table takes some steps for each feature, which pay only over many rows of 50 bytes.
_ROWS_PER_FEATURE, _MIN_ROWS, _MAX_ROWS = 1000, 100_000, 300_000

# A use of a feature. The least and greatest value are in the pair of columns for its kind.
_ROW = np.dtype(
    [
        ("name", np.int32),
        ("record", np.int64),
        ("kind", np.int8),
        ("is_finite", np.bool_),
        ("length", np.int64),  # in values, or in steps for a sequence
        ("width", np.int64),  # the values in each step of a sequence
        ("float_min", np.float32),
        ("float_max", np.float32),
        ("int_min", np.int64),
        ("int_max", np.int64),
    ]
)
_NO_INT = np.iinfo(np.int64)
_BLANK = np.array((0, 0, UNSET, True, 0, 0, np.nan, np.nan, _NO_INT.max, _NO_INT.min), _ROW)

Uses = NDArray[np.void]


class FeatureKey(NamedTuple):
    """What tells one feature from another. A context and the lists may use the same name."""

    is_sequence: bool
    name: str


class UseTable:
    """The uses of features in the records that were added."""

    def __init__(self) -> None:
        self._numbers = {each: defaultdict[bytes, int](count().__next__) for each in (False, True)}
        self._uses: dict[bool, list[Uses]] = {False: [], True: []}
        self._records: list[Ints] = []
        self.size = 0  # rows and records

    def add(self, position: int, payloads: Sequence[bytes]) -> None:
        """Add records that follow one another from `position` on. Each must parse."""
        columns = FeatureColumns.FromString(_END.join([*payloads, b""]))
        maps = columns.features.entries, columns.feature_lists.entries
        if any(len(entries.key) != len(entries.value) for entries in maps):
            columns = FeatureColumns.FromString(_END.join([*map(_fill_entries, payloads), b""]))
        self._add_entries(position, columns.features.entries, is_sequence=False)
        if len(columns.feature_lists.entries.key) > len(payloads):
            self._add_entries(position, columns.feature_lists.entries, is_sequence=True)
        self._records.append(np.arange(position, position + len(payloads)))
        self.size += len(payloads)

    def _add_entries(
        self, position: int, entries: FeatureColumns.Entries, is_sequence: bool
    ) -> None:
        numbers = self._numbers[is_sequence]
        names = np.fromiter(map(numbers.__getitem__, entries.key[:]), np.int32, len(entries.key))
        uses = (_measure_lists if is_sequence else _measure_features)(entries.value[:])
        uses["name"] = names
        uses["record"] = position + np.cumsum(names == numbers[_END_OF_RECORD])
        self._uses[is_sequence].append(uses)
        self.size += len(uses)

    def is_full(self) -> bool:
        """Whether the table should be counted now, and another begun."""
        features = sum(map(len, self._numbers.values()))
        return self.size >= min(max(_MIN_ROWS, _ROWS_PER_FEATURE * features), _MAX_ROWS)

    def list_records(self) -> Ints:
        return np.concatenate(self._records)

    def iter_features(self) -> Iterator[tuple[FeatureKey, Uses]]:
        """Yield each feature with its uses, in the order of the records."""
        for is_sequence, parts in self._uses.items():
            if not parts:
                continue
            uses = np.frombuffer(b"".join(part.data for part in parts), _ROW)
            numbers = self._numbers[is_sequence]
            names = uses["name"].astype(np.min_scalar_type(len(numbers)))  # small ones sort faster
            order = np.argsort(names, kind="stable")
            ends = np.cumsum(np.bincount(names))
            for name, rows in zip(numbers, np.split(order, ends), strict=False):
                if name != _END_OF_RECORD:
                    yield FeatureKey(is_sequence, name.decode()), _drop_replaced(uses.take(rows))


def _drop_replaced(uses: Uses) -> Uses:
    """Of a feature that a record has twice, keep the last use, as protobuf does."""
    is_last = np.diff(uses["record"], append=-1) != 0
    return uses if is_last.all() else uses.compress(is_last)


def _fill_entries(payload: bytes) -> bytes:
    """Write a record anew, so that each entry of its maps has both a name and a value."""
    return SequenceExample.FromString(payload).SerializeToString()


def _make_blank_uses(size: int) -> Uses:
    return np.frombuffer(bytearray(_BLANK.tobytes()) * size, _ROW)


def _measure_features(features: list[bytes]) -> Uses:
    """Give a row for each serialized Feature."""
    uses = _make_blank_uses(len(features))
    tags = np.array(features, "S1").view(np.uint8)
    uses["kind"] = kinds = _KIND_BY_TAG[tags]
    for kind, measure in (BYTES, _measure_bytes), (FLOAT, _measure_floats), (INT64, _measure_ints):
        if (is_chosen := kinds == kind).any():
            chosen = list(compress(features, is_chosen.tobytes()))
            measure(chosen, uses, np.flatnonzero(is_chosen))
    return uses


def _measure_bytes(features: list[bytes], uses: Uses, rows: Ints) -> None:
    def read(marker: bytes) -> list[bytes]:
        end = FeatureValues(bytes_list=MergedRecords.Bytes(value=[marker])).SerializeToString()
        return FeatureValues.FromString(end.join([*features, b""])).bytes_list.value[:]

    values, ends = _read_marked_bytes(read, len(features))
    uses["length"][rows] = np.diff(ends, prepend=-1) - 1
    for index in np.flatnonzero(np.array(values, "S1") == b"\x08"):  # how a tensor begins
        if holds_bad_tensor([values[index]]):
            uses["is_finite"][rows[np.searchsorted(ends, index)]] = False


def _read_marked_bytes(read: Callable[[bytes], list[bytes]], size: int) -> tuple[list[bytes], Ints]:
    """Read a column with a marker after each of `size` messages. Give it, and where they are."""
    for number in count(_FIRST_MARKER):
        marker = b"\xff%x" % number
        values = read(marker)
        ends = np.flatnonzero(np.fromiter(map(marker.__eq__, values), np.bool_, len(values)))
        if len(ends) == size:  # or else the data holds the marker itself
            break
    return values, ends


def _read_numbers(features: list[bytes], field: str, dtype: str) -> tuple[Ints, Ints]:
    """Give the numbers of all Features as one column, and how many each has."""
    for marker in count(_FIRST_MARKER):
        end = FeatureValues()
        getattr(end, field).value.append(marker)
        merged = FeatureValues.FromString(end.SerializeToString().join([*features, b""]))
        column = as_array(getattr(merged, field).value, dtype)
        is_marker = column == marker
        ends = np.flatnonzero(is_marker)
        if len(ends) == len(features):  # or else the data holds the marker itself
            break
    return column[~is_marker], np.diff(ends, prepend=-1) - 1


def _find_starts(lengths: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Give the start of each stretch of a column that is not empty, and its row."""
    return (np.cumsum(lengths) - lengths)[lengths > 0], rows[lengths > 0]


def _measure_floats(features: list[bytes], uses: Uses, rows: Ints) -> None:
    bits, lengths = _read_numbers(features, "float_list", "uint32")
    uses["length"][rows] = lengths
    starts, rows = _find_starts(lengths, rows)
    values = bits.view(np.float32)
    if not (is_finite := np.isfinite(values)).all():
        uses["is_finite"][rows] = np.logical_and.reduceat(is_finite, starts)
        values[~is_finite] = np.nan  # which fmin and fmax pass over
    uses["float_min"][rows] = np.fmin.reduceat(values, starts)
    uses["float_max"][rows] = np.fmax.reduceat(values, starts)


def _measure_ints(features: list[bytes], uses: Uses, rows: Ints) -> None:
    values, lengths = _read_numbers(features, "int64_list", "int64")
    uses["length"][rows] = lengths
    starts, rows = _find_starts(lengths, rows)
    uses["int_min"][rows] = np.minimum.reduceat(values, starts)
    uses["int_max"][rows] = np.maximum.reduceat(values, starts)


def _measure_lists(lists: list[bytes]) -> Uses:
    """Give a row for each serialized FeatureList, which sums up the rows of its steps."""

    def read(marker: bytes) -> list[bytes]:
        end = MergedRecords.Bytes(value=[marker]).SerializeToString()
        return MergedRecords.Bytes.FromString(end.join([*lists, b""])).value[:]

    features, ends = _read_marked_bytes(read, len(lists))
    steps = np.delete(_measure_features(features), ends)
    uses = _make_blank_uses(len(lists))
    uses["length"] = lengths = np.diff(ends, prepend=-1) - 1
    starts, rows = _find_starts(lengths, np.arange(len(lists)))
    for column, combine in (
        ("is_finite", np.logical_and),
        ("float_min", np.fmin),
        ("float_max", np.fmax),
        ("int_min", np.minimum),
        ("int_max", np.maximum),
    ):
        uses[column][rows] = combine.reduceat(steps[column], starts)
    highest = np.maximum.reduceat(steps["kind"], starts)
    lowest = np.minimum.reduceat(np.where(steps["kind"] == UNSET, MIXED, steps["kind"]), starts)
    uses["kind"][rows] = np.where(lowest < highest, MIXED, highest)
    widest = np.maximum.reduceat(steps["length"], starts)
    narrowest = np.minimum.reduceat(steps["length"], starts)
    uses["width"][rows] = np.where(narrowest == widest, widest, RAGGED)
    return uses
