"""How two checkpoints differ: in which variables they have, and in the values of those."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from math import prod

import numpy as np

from tfpbtool import progress
from tfpbtool.errors import Unreadable, plural
from tfpbtool.kinds.checkpoint.index import Index, StoredPiece, Variable
from tfpbtool.kinds.checkpoint.shards import CHECKSUM_BYTES, Shards
from tfpbtool.message.differences import Difference
from tfpbtool.message.path import extend_path
from tfpbtool.schema import tensors
from tfpbtool.schema.dtypes import get_item_bytes
from tfpbtool.schema.tensors import Array
from tfpbtool.schema.varints import read_varint


@dataclass
class _ValueGaps:
    """How many values of a variable differ and by how much, and the first of them."""

    count: int = 0
    largest_gap: float = 0
    first: tuple[str, str] | None = None

    def add(self, old: Array, new: Array, piece: StoredPiece, start: int) -> None:
        """Take in values of a piece, from its `start`th on. They are compared bit for bit."""
        unequal = np.flatnonzero(_as_bits(old) != _as_bits(new))
        if not unequal.size:
            return
        self.count += unequal.size
        if self.first is None:
            position = unequal[0]
            place = _place_in_variable(piece, start + int(position))
            self.first = f"{place}{old[position]!s:.80}", f"{place}{new[position]!s:.80}"
        if old.dtype.kind in "iufc":
            wide = complex if old.dtype.kind == "c" else float
            with np.errstate(all="ignore"):
                gaps = np.abs(old[unequal].astype(wide) - new[unequal].astype(wide))
            self.largest_gap = float(np.maximum(self.largest_gap, gaps.max()))

    def describe(self, variable: Variable) -> tuple[str, str] | None:
        if self.first is None or variable.count_of_values == 1:
            return self.first
        extent = f"{self.count:,} of {plural(variable.count_of_values, 'value')} changed"
        if 0 < self.largest_gap < np.inf:
            extent += f", by at most {self.largest_gap:.3g}"
        return self.first[0], f"{self.first[1]} ({extent})"


def _as_bits(values: Array) -> Array:
    if values.dtype == object:
        return values
    return values.view(f"u{values.itemsize}" if values.itemsize <= 8 else f"V{values.itemsize}")


def _place_in_variable(piece: StoredPiece, position: int) -> str:
    """What goes before a value to say which it is. A scalar needs nothing."""
    if not piece.shape:
        return ""
    indices = np.add(np.unravel_index(position, piece.shape), piece.corner)
    return f"[{','.join(map(str, indices))}] = "


def compare_variables(old: Index, new: Index) -> Iterator[Difference]:
    """One difference for each variable. Every value is read, and damage raises Unreadable."""
    before = {variable.name: variable for variable in old.variables}
    after = {variable.name: variable for variable in new.variables}
    total = sum(variable.size for variable in old.variables)
    with Shards(old) as a, Shards(new) as b, progress.task("Comparing", total) as advance:
        for name in sorted(before | after):
            first, second = before.get(name), after.get(name)
            path = extend_path("", "variables", name)
            if first is None or second is None or first.type_text != second.type_text:
                yield Difference(path, None, first and first.type_text, second and second.type_text)
            elif texts := _compare_values(a, first, b, second):
                yield Difference(path, None, *texts)
            advance(first.size if first else 0)


def _compare_values(a: Shards, old: Variable, b: Shards, new: Variable) -> tuple[str, str] | None:
    tally = _ValueGaps()
    is_numeric = get_item_bytes(old.dtype) is not None
    if _get_layout(old) != _get_layout(new):
        whole = StoredPiece(0, 0, 0, 0, (0,) * len(old.shape), old.shape)
        tally.add(_assemble(a, old), _assemble(b, new), whole, 0)
        return tally.describe(old)
    for old_piece, new_piece in zip(old.pieces, new.pieces, strict=True):
        chunks = zip_longest(
            a.read_chunks(old, old_piece), b.read_chunks(new, new_piece), fillvalue=b""
        )
        if not is_numeric:
            if sum(first != second for first, second in chunks):
                return f"{old.type_text}, {old.size:,} bytes", f"other content, {new.size:,} bytes"
            continue
        start = 0
        for first, second in chunks:
            if first != second or a.index.byte_order != b.index.byte_order:
                tally.add(
                    _decode_numbers(first, old, a),
                    _decode_numbers(second, new, b),
                    old_piece,
                    start,
                )
            start += len(first) // (get_item_bytes(old.dtype) or 1)
    return tally.describe(old)


def _get_layout(variable: Variable) -> list[tuple[tuple[int, ...], ...]]:
    return [(piece.corner, piece.shape) for piece in variable.pieces]


def _decode_numbers(content: bytes, variable: Variable, shards: Shards) -> Array:
    """The values in these bytes. Those of a dtype that NumPy lacks come as their bits."""
    dtype = variable.dtype
    if shards.index.byte_order == "big":
        width = (get_item_bytes(dtype) or 1) // (2 if dtype.startswith("complex") else 1)
        content = np.frombuffer(content, f"u{width}").byteswap().tobytes()
    return tensors.from_content(content, dtype if tensors.has_array(dtype) else "uint8")


def _assemble(shards: Shards, variable: Variable) -> Array:
    """All values in memory, for a variable that the two checkpoints partition differently."""
    parts = [_read_values(shards, variable, piece) for piece in variable.pieces]
    if sum(part.size for part in parts) != variable.count_of_values:
        cause = f"the slices of '{variable.name}' do not make up the whole of it"
        raise Unreadable(cause, file=shards.index.file)
    whole = np.zeros(variable.shape, parts[0].dtype)
    for piece, part in zip(variable.pieces, parts, strict=True):
        axes = zip(piece.corner, piece.shape, strict=True)
        whole[tuple(slice(start, start + size) for start, size in axes)] = part.reshape(piece.shape)
    return whole.reshape(-1)


def _read_values(shards: Shards, variable: Variable, piece: StoredPiece) -> Array:
    content = b"".join(shards.read_chunks(variable, piece))
    if variable.dtype != "string":
        return _decode_numbers(content, variable, shards)
    count, end = prod(piece.shape), 0
    for _ in range(count):
        _, end = read_varint(content, end)
    return tensors.read_strings(content[:end] + content[end + CHECKSUM_BYTES :], count)
