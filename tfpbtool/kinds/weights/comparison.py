"""How two sets of weights differ: in which weights they have, and in the values of those."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from tfpbtool import progress
from tfpbtool.document.results import Comparison
from tfpbtool.errors import plural
from tfpbtool.kinds.weights.inventory import (
    CHUNK_BYTES,
    Weight,
    WeightReader,
    WeightRole,
    split_strings,
)
from tfpbtool.kinds.weights.pairing import WeightPairing
from tfpbtool.message.differences import Difference
from tfpbtool.message.path import extend_path
from tfpbtool.schema import tensors
from tfpbtool.schema.dtypes import get_item_bytes
from tfpbtool.schema.tensors import Array


@dataclass
class _ValueGaps:
    """How many values of a weight differ and by how much, and the first of them."""

    weight: Weight
    count: int = 0
    largest_gap: float = 0
    first: tuple[str, str] | None = None

    def add(self, old: Array, new: Array, start: int) -> None:
        """Take in the weight's values from its `start`th on. They are compared bit for bit."""
        unequal = np.flatnonzero(_as_bits(old) != _as_bits(new))
        if not unequal.size:
            return
        self.count += unequal.size
        if self.first is None:
            position = unequal[0]
            place = self._format_place(start + int(position))
            self.first = f"{place}{old[position]!s:.80}", f"{place}{new[position]!s:.80}"
        if old.dtype.kind in "iufc":
            wide = complex if old.dtype.kind == "c" else float
            with np.errstate(all="ignore"):
                gaps = np.abs(old[unequal].astype(wide) - new[unequal].astype(wide))
            self.largest_gap = float(np.maximum(self.largest_gap, gaps.max()))

    def describe(self) -> tuple[str, str] | None:
        total = self.weight.count_of_values
        if self.first is None or total == 1:
            return self.first
        extent = f"{self.count:,} of {plural(total, 'value')} changed"
        if 0 < self.largest_gap < np.inf:
            extent += f", by at most {self.largest_gap:.3g}"
        return self.first[0], f"{self.first[1]} ({extent})"

    def _format_place(self, position: int) -> str:
        """What goes before a value to say which it is. A scalar needs nothing."""
        if not self.weight.shape:
            return ""
        return f"[{','.join(map(str, np.unravel_index(position, self.weight.shape)))}] = "


def _as_bits(values: Array) -> Array:
    if values.dtype == object:
        return values
    return values.view(f"u{values.itemsize}" if values.itemsize <= 8 else f"V{values.itemsize}")


def compare_weights(pairing: WeightPairing, a: WeightReader, b: WeightReader) -> Comparison:
    """One difference for each weight. Every value is read, and damage raises Unreadable."""
    found: list[tuple[Weight, str | None, str | None]] = []
    with progress.task("Comparing", sum(old.size for old, _ in pairing.pairs)) as advance:
        for old, new in pairing.pairs:
            if old.type_text != new.type_text:
                found.append((old, old.type_text, new.type_text))
            elif texts := _compare_values(a, old, b, new):
                found.append((old, *texts))
            advance(old.size)
    undecided = pairing.find_undecided_roles()
    # One format's own bookkeeping is nothing that another lacks.
    left_out = (
        {*undecided, WeightRole.OTHER, WeightRole.METRIC}
        if pairing.is_across_formats
        else undecided
    )
    found += ((w, w.type_text, None) for w in pairing.list_removed() if w.role not in left_out)
    found += ((w, None, w.type_text) for w in pairing.list_added() if w.role not in left_out)
    found.sort(key=lambda row: row[0].key)
    names = {
        Difference(extend_path("", "variables", weight.key), None, old, new): weight.name
        for weight, old, new in found
    }
    not_seen = [pairing.describe_undecided(role) for role in WeightRole if role in undecided]
    return Comparison(list(names), "weights", weight_names=names, not_seen=not_seen)


def _compare_values(
    a: WeightReader, old: Weight, b: WeightReader, new: Weight
) -> tuple[str, str] | None:
    gaps, start = _ValueGaps(old), 0
    if old.dtype == "string" and old.shape:  # a single string is mostly a whole message
        sides = (b"".join(a.read_chunks(old)), b"".join(b.read_chunks(new)))
        before, after = (np.array(split_strings(content), object) for content in sides)
        gaps.add(before, after, start)
        return gaps.describe()
    chunks = zip_longest(
        _even_out(a.read_chunks(old)), _even_out(b.read_chunks(new)), fillvalue=b""
    )
    width = get_item_bytes(old.dtype)
    if width is None:
        if sum(first != second for first, second in chunks):
            return f"{old.type_text}, {old.size:,} bytes", f"other content, {new.size:,} bytes"
        return None
    # The values of a dtype that NumPy lacks come as their bits.
    dtype = old.dtype if tensors.has_array(old.dtype) else "uint8"
    for first, second in chunks:
        if first != second:
            gaps.add(tensors.from_content(first, dtype), tensors.from_content(second, dtype), start)
        start += len(first) // width
    return gaps.describe()


def _even_out(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes in chunks of one size, however they are stored."""
    held = b""
    for chunk in chunks:
        held += chunk
        whole = len(held) - len(held) % CHUNK_BYTES
        yield from (held[start : start + CHUNK_BYTES] for start in range(0, whole, CHUNK_BYTES))
        held = held[whole:]
    if held:
        yield held
