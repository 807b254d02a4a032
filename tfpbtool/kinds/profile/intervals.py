"""Busy time and self time of many intervals at once."""

import numpy as np
from numpy.typing import NDArray

from tfpbtool.encoding.binary.columns import Ints

Mask = NDArray[np.bool_]


def measure_covered(starts: Ints, durations: Ints) -> int:
    """The length of the union of the intervals."""
    order = np.argsort(starts, kind="stable")
    return _measure_covered_in_order(starts[order], ends_of(starts, durations)[order])


def ends_of(starts: Ints, durations: Ints) -> Ints:
    """No end lies before its start, even where a damaged duration would overflow 64 bits."""
    ends: Ints = starts + np.maximum(durations, 0)
    ends[ends < starts] = np.iinfo(np.int64).max
    return ends


def _measure_covered_in_order(starts: Ints, ends: Ints) -> int:
    if not len(starts):
        return 0
    reached = np.maximum.accumulate(ends)
    gaps = np.maximum(starts[1:] - reached[:-1], 0)
    return int(reached[-1]) - int(starts[0]) - int(gaps.sum())


def sort_outer_first(starts: Ints, ends: Ints) -> Ints:
    """The positions of the intervals that have a length, each before all that lie inside it.

    Of two equal intervals, the later stored one lies inside the earlier.
    """
    real = np.flatnonzero(ends > starts)
    starts, ends = starts[real], ends[real]
    is_tied = starts[1:] == starts[:-1]
    is_in_order = (starts[1:] > starts[:-1]) | (is_tied & (ends[1:] <= ends[:-1]))
    if is_in_order.all():  # as profilers mostly write them
        return real
    return real[np.lexsort((~ends, starts))]


def measure_self_times(starts: Ints, durations: Ints) -> Ints:
    """Each duration less what is covered by the intervals that lie wholly inside it."""
    result = durations.copy()
    ends = ends_of(starts, durations)
    real = sort_outer_first(starts, ends)
    result[real] -= _measure_covered_inside(starts[real], ends[real])
    return result


class Nesting:
    """Which intervals begin inside which. They come in the order of `sort_outer_first`."""

    def __init__(self, starts: Ints, ends: Ints) -> None:
        # The intervals after `outer[n]` and before `stops[n]` begin inside it.
        self.outer = np.flatnonzero(starts[1:] < ends[:-1])
        self.stops = np.searchsorted(starts, ends[self.outer])
        self._ends = ends
        # Those inside which another begins that ends later. The rest nest properly.
        self.straddled = np.zeros(len(starts), bool)
        self.straddled[self.outer] = self._reduce_inner_ends(np.maximum) > ends[self.outer]

    def irregular(self) -> Mask:
        """Which of `outer` hold another whole, and also have a straddled one begin in them."""
        before = np.concatenate([[0], np.cumsum(self.straddled)])
        holds_some = self._reduce_inner_ends(np.minimum) <= self._ends[self.outer]
        found: Mask = holds_some & (before[self.stops] > before[self.outer])
        return found

    def _reduce_inner_ends(self, extreme: np.ufunc) -> Ints:
        bounds = np.column_stack([self.outer + 1, self.stops]).ravel()
        found: Ints = extreme.reduceat(np.append(self._ends, 0), bounds)[::2]
        return found


def _measure_covered_inside(starts: Ints, ends: Ints) -> Ints:
    nesting = Nesting(starts, ends)
    if not nesting.straddled.any():
        return _measure_children_lengths(starts, ends, nesting.stops, nesting.outer)
    inside = np.zeros(len(starts), np.int64)
    nested = ~nesting.straddled
    inside[nested] = _measure_covered_inside(starts[nested], ends[nested])
    irregular = nesting.irregular()
    for n, stop in zip(nesting.outer[irregular], nesting.stops[irregular], strict=True):
        within = n + 1 + np.flatnonzero(ends[n + 1 : stop] <= ends[n])
        inside[n] = _measure_covered_in_order(starts[within], ends[within])
    return inside


def _measure_children_lengths(starts: Ints, ends: Ints, stops: Ints, parents: Ints) -> Ints:
    """Sum, for each of properly nested intervals, the lengths of those one level inside it."""
    count = len(starts)
    changes = -np.bincount(stops, minlength=count + 1)[:count]
    changes[parents + 1] += 1
    depths = np.cumsum(changes)
    # Narrow numbers sort in linear time. In this order, a parent's children lie side by side.
    order = np.argsort(depths.astype(np.min_scalar_type(depths.max(initial=0))), kind="stable")
    is_first_child = np.zeros(count, bool)
    is_first_child[parents + 1] = True
    firsts = np.flatnonzero(is_first_child[order])
    lengths = np.zeros(count, np.int64)
    lengths[order[firsts] - 1] = np.add.reduceat((ends - starts)[order], firsts)
    return lengths
