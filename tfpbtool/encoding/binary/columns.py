"""Many small messages parsed as one, to get a field of all of them as an array.

Concatenated messages merge, so a view that declares a field `repeated` collects it from each. But
proto3 leaves a zero off the wire, which would shift the column. So a marker value goes before
each message: what follows a marker is that message's value, or the next marker if it has none.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Ints = NDArray[np.int64]


def as_array(column: Sequence[float], dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """A repeated field of numbers as an array."""
    if hasattr(column, "__array__"):  # newer protobuf hands over its memory at once
        return np.array(column, dtype)
    return np.array(column[:], dtype)


def take_after_markers(column: Ints, marker: int, count: int) -> Ints | None:
    """One value a message, 0 where it has none, from a column with a marker around each.

    None if some message holds the marker's value itself.
    """
    markers = np.flatnonzero(column == marker)
    if len(markers) != count + 1:
        return None
    last = column[markers[1:] - 1]  # of a field that is written twice, the last value counts
    return np.where(last == marker, 0, last)


def is_dense(column: Ints) -> bool:
    """Whether a table with a place for each value is not much longer than the column."""
    return bool(len(column) and column.min() >= 0 and column.max() < 8 * len(column) + 1024)


def find_distinct(column: Ints) -> Ints:
    """The values that occur, rising. Ids are mostly small, and then counting beats sorting."""
    if is_dense(column):
        return np.flatnonzero(np.bincount(column))
    return np.unique(column)
