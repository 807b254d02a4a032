"""What the records of a data set do with each feature, counted in one pass and in flat memory.

What is odd is known only at the end. So beside its counts, a tally keeps just enough records to
name the first odd ones, whatever turns out to be usual. Tallies add up in record order.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.kinds.examples.uses import FLOAT, INT64, FeatureKey, Uses, UseTable

MAX_LISTED = 1000  # odd records; the rest are counted
# Values that are 2 to this power times all others are huge. Heavy tails, such as those of prices
# or counts, thin out step by step and leave no gap so wide.
HUGE_GAP = 13

_NONE: Ints = np.zeros(0, np.int64)


@dataclass(frozen=True, slots=True)
class Records:
    """A number of records, and the first of them."""

    count: int = 0
    first: Ints = field(default_factory=lambda: _NONE)

    @classmethod
    def from_array(cls, records: Ints) -> "Records":
        return cls(len(records), records[:MAX_LISTED].copy())

    def extend(self, later: "Records", offset: int) -> "Records":
        """Give these records followed by `later`, whose numbers grow by `offset`."""
        first = self.first
        if not (self.count or offset):
            return later
        if later.count and len(first) < MAX_LISTED:
            first = np.concatenate([first, later.first[: MAX_LISTED - len(first)] + offset])
        return Records(self.count + later.count, first)


class Lengths:
    """How many records have each length, and the first that depart from any one length."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self._lengths = self._records = _NONE

    @classmethod
    def from_columns(cls, lengths: Ints, records: Ints) -> "Lengths":
        tally = cls()
        distinct, counts = np.unique(lengths, return_counts=True)
        tally.counts.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))
        tally._keep(lengths, records)
        return tally

    def merge(self, later: "Lengths", offset: int) -> None:
        self.counts.update(later.counts)
        if len(self._records) < MAX_LISTED * min(len(self.counts), 2):
            lengths = np.concatenate([self._lengths, later._lengths])
            self._keep(lengths, np.concatenate([self._records, later._records + offset]))

    def _keep(self, lengths: Ints, records: Ints) -> None:
        """Keep the first twice MAX_LISTED records of which at most half have the same length."""
        kept = np.arange(min(len(lengths), MAX_LISTED))
        if len(lengths) > MAX_LISTED and len(self.counts) > 1:
            order = np.argsort(lengths, kind="stable")
            rank = np.arange(len(order)) - np.searchsorted(lengths[order], lengths[order])
            kept = np.sort(order[rank < MAX_LISTED])[: 2 * MAX_LISTED]
        self._lengths = lengths[kept].astype(np.int32)
        self._records = records[kept]

    def iter_others(self, usual: int) -> Iterator[tuple[int, int]]:
        """Yield the first records of another length than `usual`, each with its length."""
        differs = self._lengths != usual
        yield from zip(
            self._records[differs].tolist(), self._lengths[differs].tolist(), strict=True
        )


class KindTally:
    """The records that have one feature in one kind.

    `magnitudes` counts those with a value other than zero, by the binary digits of their largest.
    `large` has the records of the magnitudes that could be huge.
    """

    def __init__(self) -> None:
        self.records = Records()
        self.not_finite = Records()
        self.lengths = Lengths()
        self.widths = Lengths()
        self.magnitudes: Counter[int] = Counter()
        self.large: dict[int, Records] = {}
        self.bounds: tuple[float, float] | None = None  # of the finite values

    @classmethod
    def from_uses(cls, uses: Uses, kind: int, is_sequence: bool) -> "KindTally":
        tally = cls()
        records = uses["record"].copy()  # a column of its own is quicker to read again and again
        tally.records = Records.from_array(records)
        tally.not_finite = Records.from_array(records[~uses["is_finite"]])
        tally.lengths = Lengths.from_columns(uses["length"], records)
        if is_sequence:
            tally.widths = Lengths.from_columns(uses["width"], records)
        if kind in (FLOAT, INT64):
            prefix = "float" if kind == FLOAT else "int"
            tally._add_values(uses[f"{prefix}_min"], uses[f"{prefix}_max"], records)
        return tally

    def _add_values(self, least: Ints, greatest: Ints, records: Ints) -> None:
        has_values = least <= greatest
        least, greatest, records = least[has_values], greatest[has_values], records[has_values]
        if not len(records):
            return
        self.bounds = least.min().item(), greatest.max().item()
        peaks = np.maximum(-least.astype(float), greatest)
        # Below 1 all count alike: next to a probability of 1e-9, one of 0.9 is not huge.
        digits = np.maximum(np.frexp(peaks)[1], 1)
        for magnitude, count in enumerate(np.bincount(digits[peaks > 0]).tolist()):
            if count:
                self.magnitudes[magnitude] = count
            if count and magnitude > HUGE_GAP:
                self.large[magnitude] = Records.from_array(records[digits == magnitude])

    def merge(self, later: "KindTally", offset: int) -> None:
        self.records = self.records.extend(later.records, offset)
        self.not_finite = self.not_finite.extend(later.not_finite, offset)
        self.lengths.merge(later.lengths, offset)
        self.widths.merge(later.widths, offset)
        self.magnitudes.update(later.magnitudes)
        for magnitude, records in later.large.items():
            self.large[magnitude] = self.large.get(magnitude, Records()).extend(records, offset)
        if bounds := [*(self.bounds or ()), *(later.bounds or ())]:
            self.bounds = min(bounds), max(bounds)


@dataclass
class FeatureTally:
    """The records that lack a feature, and those that have it, by its kind there."""

    absent: Records
    kinds: dict[int, KindTally] = field(default_factory=dict)


@dataclass
class DatasetTally:
    """Some records, and their features."""

    records: Records = field(default_factory=Records)
    features: dict[FeatureKey, FeatureTally] = field(default_factory=dict)

    def add(self, table: UseTable) -> None:
        """Count the records of a table, which follow those that are counted."""
        records = table.list_records()
        later = DatasetTally(Records.from_array(records))
        for key, uses in table.iter_features():
            feature = FeatureTally(_find_absent(records, uses["record"]))
            for kind in np.flatnonzero(np.bincount(uses["kind"])).tolist():
                is_chosen = uses["kind"] == kind
                of_kind = uses if is_chosen.all() else uses.compress(is_chosen)
                feature.kinds[kind] = KindTally.from_uses(of_kind, kind, key.is_sequence)
            later.features[key] = feature
        self.merge(later)

    def merge(self, later: "DatasetTally", offset: int = 0) -> None:
        """Add a tally of later records, whose numbers grow by `offset`."""
        for key in later.features.keys() - self.features.keys():
            self.features[key] = FeatureTally(absent=self.records)
        unused = FeatureTally(absent=later.records)
        for key, feature in self.features.items():
            addition = later.features.get(key, unused)
            feature.absent = feature.absent.extend(addition.absent, offset)
            for kind, tally in addition.kinds.items():
                if kind not in feature.kinds:
                    feature.kinds[kind] = KindTally()
                feature.kinds[kind].merge(tally, offset)
        self.records = self.records.extend(later.records, offset)


def _find_absent(records: Ints, present: Ints) -> Records:
    if len(present) == len(records):
        return Records()
    head = records[: len(present) + MAX_LISTED]
    taken = np.searchsorted(head, present[present <= head[-1]])
    return Records(len(records) - len(present), np.delete(head, taken)[:MAX_LISTED].copy())
