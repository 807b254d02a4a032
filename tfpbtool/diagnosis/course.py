"""The rules for whether a loss left its course. Each has to hold "for good", so noise passes.

A loss may be negative or of any size, so it is measured by where it began and by its best level.
"""

from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfpbtool.kinds.events.log_file import Floats

# No loss that is being minimised stays at this many times its start. One batch can be 30 times.
_EXPLODED = 1000
# A loss that has given back this share of its progress, or is this many times its best, fell back.
_LOST_PROGRESS, _FAR_FROM_BEST = 0.5, 100
_JUMP = 2  # a fall back comes at once, by this factor. A GAN's or an agent's loss drifts
_MIN_LASTING, _MIN_SUSPICIOUS = 5, 3  # values, which tell a fall back from a spike
_SURELY_LASTING = 200  # values; a long run has long spikes, so up to here it takes a whole block
_RECOVERING = 0.9  # of the level before
_ABOVE_START = 3  # a drift to this many times the start is no longer called healthy
_CREPT_UP = 3  # times its low levels, which is worth a note
_BLOCKS = 20  # a level is the median of this part of the run,
_MAX_BLOCK, _MAX_START = 50, 5  # but of no more values than these
_MIN_WINDOW = 20  # values before a rise, which show what was usual
_NEW_HIGH = 1.5  # times all of them, which noise seldom gives
_GROWTH = 1.25  # from the level of one block to the next, in a steady rise
_USUAL_SPREADS = 8  # times the distance from their median to their upper quartile


class Shape(Enum):
    """What a loss did in the end."""

    ON_COURSE = "on course"
    CREPT_UP = "crept up"  # which is still on course
    DIVERGED = "diverged"
    # These decide nothing.
    MAY_RECOVER = "may recover"
    DRIFTED = "drifted"


class Course(NamedTuple):
    """The shape of a loss, and for one that is off its course, the index at which it left."""

    shape: Shape
    left: int | None = None
    earlier: float = 0.0  # the level from which it crept or drifted, and its last
    end: float = 0.0
    drifted_from: int | None = None  # the index from which it stayed away from `earlier`


def judge_course(values: Floats) -> Course:
    finite = np.isfinite(values)
    if not finite.any():
        return Course(Shape.DIVERGED, 0)
    heights = np.where(finite, values, np.inf)
    levels = _find_levels(values[finite])
    start, best, end = _find_start(values[finite]), float(levels.min()), float(levels[-1])
    scale = abs(start) or np.inf
    is_wild = ~finite | (heights > start + _EXPLODED * scale)
    wild_from = _find_last_stretch(is_wild)
    if wild_from < len(values):
        if _count_longest_stretch(is_wild[:wild_from]) >= len(values) - wild_from:  # as it did
            return Course(Shape.MAY_RECOVER, wild_from)
        left = _find_foot(heights, wild_from)
        earlier = _find_fall_back(heights[:left], start, best)  # of which this is the end
        if earlier and earlier.shape is Shape.DIVERGED:
            return earlier
        return Course(Shape.DIVERGED, left)
    if fall_back := _find_fall_back(heights, start, best):
        return fall_back
    if end > start + _ABOVE_START * scale or end < -_EXPLODED * scale:
        return _describe_drift(len(values), levels, start)
    # Two levels in a row, since one alone may be luck.
    low = float(np.maximum(levels[:-1], levels[1:]).min(initial=np.inf))
    has_crept = len(levels) >= _BLOCKS and 0 < _CREPT_UP * low < levels[-2:].min()
    if has_crept and levels[-2:].min() > low + _LOST_PROGRESS * (levels[0] - low):
        return _describe_drift(len(values), levels, low)
    return Course(Shape.CREPT_UP if has_crept else Shape.ON_COURSE, None, low, end)


def _describe_drift(count: int, levels: Floats, earlier: float) -> Course:
    end = float(levels[-1])
    if end > earlier:
        is_away = levels > earlier + (_JUMP - 1) * abs(earlier)
    else:
        is_away = levels < -_FAR_FROM_BEST * abs(earlier)
    drifted_from = _find_last_stretch(is_away) * count // len(levels)
    return Course(Shape.DRIFTED, None, earlier, end, min(drifted_from, count - 1))


def _find_levels(values: Floats) -> Floats:
    """The medians of equal blocks, the last of which ends with the last value."""
    size = min(max(len(values) // _BLOCKS, 1), _MAX_BLOCK)
    blocks = np.sort(values[len(values) % size :].reshape(-1, size))
    return blocks[:, (size - 1) // 2]


def _find_median(values: Floats) -> float:
    """The lower one, so that no sum can overflow."""
    return float(np.sort(values)[(len(values) - 1) // 2])


def _find_start(values: Floats) -> float:
    """The first level. Some programs log zeros until they begin to train."""
    begun = values[values != 0]
    size = min(max(len(begun) // _BLOCKS, 1), _MAX_START)
    return _find_median(begun[:size]) if len(begun) else 0.0


def _find_last_stretch(is_high: NDArray[np.bool_]) -> int:
    """The index from which all are high, which is the length if the last is not."""
    low = np.flatnonzero(~is_high)
    return int(low[-1]) + 1 if len(low) else 0


def _count_longest_stretch(is_high: NDArray[np.bool_]) -> int:
    bounds = np.flatnonzero(np.concatenate([[True], ~is_high, [True]]))
    return int(np.diff(bounds).max()) - 1


def _find_foot(heights: Floats, index: int) -> int:
    """Follow a rise back to its first value that is above what was usual before it."""
    while index:
        calm = _find_start_of_growth(heights, index)
        window = np.sort(heights[max(calm - max(_MIN_WINDOW, calm // 5), 0) : calm])
        usual, upper = (float(window[(len(window) - 1) * part // 4]) for part in (2, 3))
        fence = usual + max(_JUMP * abs(usual), _USUAL_SPREADS * (upper - usual))
        foot = _find_last_stretch(heights[:index] > fence)
        # One high batch before a NaN is chance, unless no other came near it.
        is_chance = foot == index - 1 > 0 and heights[foot] / _JUMP <= window[-2]
        if foot == index or (is_chance and np.isinf(heights[index])):
            break
        index = foot
    # A loss that grows from its very start has no usual level, but each value is a new high.
    while index > 1 and np.isfinite(heights[index]):
        highest = heights[max(index - 1 - _MIN_WINDOW, 0) : index - 1].max()
        if not heights[index - 1] / _NEW_HIGH > highest > 0:
            break
        index -= 1
    return index


def _find_start_of_growth(heights: Floats, index: int) -> int:
    """Go back over the blocks that each stand well above the one before. None of them is usual."""
    size = max(index // _BLOCKS, _MIN_LASTING)
    while index >= 2 * size:
        earlier, later = np.split(heights[index - 2 * size : index], 2)
        if not _find_median(later) / _GROWTH > _find_median(earlier) > 0:
            break
        index -= size
    return index


def _find_fall_back(heights: Floats, start: float, best: float) -> Course | None:
    """Find a loss that had learnt, and then jumped back to stay, as when all units die."""
    if best <= 0 or start < _JUMP * best:
        return None
    limit = min(best + _LOST_PROGRESS * (start - best), _FAR_FROM_BEST * best)
    is_high = heights > limit
    onset = _find_last_stretch(is_high)
    tail = heights[onset:]
    if not onset or len(tail) < _MIN_SUSPICIOUS:
        return None
    learnt = int(np.argmin(is_high))
    if _JUMP * _count_longest_stretch(is_high[learnt:onset]) >= len(tail):
        return None  # it has been there before, and came back
    before = _find_median(heights[max(onset - 2 * _MIN_LASTING, learnt) : onset])
    if _find_median(tail[:_MIN_LASTING]) < _JUMP * before:
        return None
    quarter = max(len(tail) // 4, 1)
    third, fourth = _find_median(tail[-2 * quarter : -quarter]), _find_median(tail[-quarter:])
    lasting = min(max(len(heights) // _BLOCKS, _MIN_LASTING), _SURELY_LASTING)
    is_lasting = len(tail) >= lasting and fourth >= _RECOVERING * third
    # Far from its best and yet far below its start, it may just have been given harder data.
    is_sure = is_lasting and fourth > best + _LOST_PROGRESS * (start - best)
    return Course(Shape.DIVERGED if is_sure else Shape.MAY_RECOVER, _find_foot(heights, onset))
