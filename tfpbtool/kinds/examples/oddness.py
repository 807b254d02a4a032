"""The rules for what is odd: a rare departure from what nearly all records do with a feature."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfpbtool.kinds.examples.tally import (
    HUGE_GAP,
    MAX_LISTED,
    FeatureTally,
    KindTally,
    Lengths,
    Records,
)
from tfpbtool.kinds.examples.uses import BYTES, FLOAT, INT64, MIXED, RAGGED, UNSET, FeatureKey

_KIND_NAMES = {BYTES: "bytes", FLOAT: "float", INT64: "int64", MIXED: "mixed"}

# What more records do is a habit of the data, such as an optional column or NaN for "no value".
_RARE_SHARE = 0.02
# In a small set a few accidents are a larger share.
_FEW_RECORDS, _FEW_SHARE = 5, 0.05
# More lengths than these make a list that varies, such as of labels, unless hardly any record does.
_MAX_ODD_LENGTHS, _HARDLY_ANY_SHARE = 3, 0.001


class Departure(NamedTuple):
    """The records that have one problem with a feature: their count, and the first in detail."""

    problem: str
    records: int
    first: list[tuple[int, str]]


class FeatureReport(NamedTuple):
    """One feature, over a whole data set.

    `kind` is that of most records, and `min` and `max` are of their finite values. `shape` is the
    length, or that of a sequence's steps, which all records have that are not odd; else None.
    """

    name: str
    kind: str | None
    records: int
    min_length: int
    max_length: int
    min: float | None
    max: float | None
    is_sequence: bool
    not_finite: int  # records, whether they are odd or not
    shape: int | None
    is_optional: bool


def judge_feature(key: FeatureKey, feature: FeatureTally) -> tuple[FeatureReport, list[Departure]]:
    """Say what is usual for a feature, and which records depart from that."""
    kinds = feature.kinds
    known = sorted(kinds.keys() - {UNSET, MIXED})
    kind = max(known, key=lambda each: kinds[each].records.count, default=UNSET)
    usual = kinds.get(kind, KindTally())
    present = sum(tally.records.count for tally in kinds.values())
    # To TensorFlow a Feature without a kind is missing, while a sequence may well be empty.
    unset = kinds.get(UNSET, KindTally())
    lacking = [feature.absent] if key.is_sequence else [feature.absent, unset.records]
    missing = _gather("missing", [(records, "missing") for records in lacking])
    is_optional = not _is_rare(missing.records, present + feature.absent.count)
    departures = [] if is_optional else [missing]
    # However many they are, since no parser takes two kinds under one name.
    others = sorted(kinds.keys() - {kind, UNSET})
    departures.append(
        _gather("kind", [(kinds[each].records, f"kind {_KIND_NAMES[each]}") for each in others])
    )
    # The number of steps is no part of a sequence's shape.
    lengths = usual.widths if key.is_sequence else usual.lengths
    shape = _find_usual_length(lengths)
    if key.is_sequence and unset.lengths.counts.keys() - {0}:  # steps without values
        shape = None
    if shape:
        departures.append(_find_other_lengths(lengths, shape, key.is_sequence))
    departures += _find_odd_values(usual)
    all_lengths = [length for tally in kinds.values() for length in tally.lengths.counts]
    least, greatest = (_shorten(value, kind) for value in usual.bounds or (None, None))
    report = FeatureReport(
        name=key.name,
        kind=_KIND_NAMES.get(kind or max(kinds)),
        records=present,
        min_length=min(all_lengths),
        max_length=max(all_lengths),
        min=least,
        max=greatest,
        is_sequence=key.is_sequence,
        not_finite=usual.not_finite.count,
        shape=shape,
        is_optional=is_optional,
    )
    return report, [each for each in departures if each.records]


def _is_rare(count: int, total: int) -> bool:
    return count <= max(_RARE_SHARE * total, min(_FEW_RECORDS, _FEW_SHARE * total))


def _gather(problem: str, groups: list[tuple[Records, str]]) -> Departure:
    """Make one departure of groups of records, each of which has its own detail."""
    first = [(record, detail) for records, detail in groups for record in _list_first(records)]
    return Departure(problem, sum(records.count for records, _ in groups), _take_first(first))


def _list_first(records: Records) -> list[int]:
    return records.first.tolist()  # type: ignore[no-any-return]


def _take_first(records: Iterable[tuple[int, str]]) -> list[tuple[int, str]]:
    return sorted(records)[:MAX_LISTED]


def _find_usual_length(lengths: Lengths) -> int | None:
    """Give the length that nearly all records have. A list that is mostly empty has none."""
    if not lengths.counts:
        return None
    ((length, count),) = lengths.counts.most_common(1)
    total = lengths.counts.total()
    varies = len(lengths.counts) - 1 > _MAX_ODD_LENGTHS
    if varies and total - count > max(_HARDLY_ANY_SHARE * total, _FEW_RECORDS):
        return None
    return length if length > 0 and _is_rare(total - count, total) else None


def _find_other_lengths(lengths: Lengths, usual: int, is_sequence: bool) -> Departure:
    def describe(length: int) -> str:
        if not is_sequence:
            return f"length {length:,}"
        return "uneven steps" if length == RAGGED else f"steps of length {length:,}"

    first = [(record, describe(length)) for record, length in lengths.iter_others(usual)]
    return Departure("length", lengths.counts.total() - lengths.counts[usual], _take_first(first))


def _find_odd_values(tally: KindTally) -> Iterator[Departure]:
    bad = tally.not_finite
    if bad.count == 1 or _is_rare(bad.count, tally.records.count):  # once is no habit
        yield _gather("not_finite", [(bad, "not finite")])
    magnitudes = sorted(tally.magnitudes)
    for below, above in pairwise(magnitudes):
        if above - below < HUGE_GAP:
            continue
        huge = [tally.large[each] for each in magnitudes if each >= above]
        if _is_rare(sum(records.count for records in huge), tally.magnitudes.total()):
            yield _gather("huge", [(records, "huge") for records in huge])
            return


def _shorten(value: float | None, kind: int) -> float | None:
    """Give a float32 with the digits that it has: 0.1, and not 0.10000000149."""
    return float(str(np.float32(value))) if kind == FLOAT and value is not None else value
