"""Whether a recorded tensor holds NaN or infinity, in any of the debug modes."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfpbtool.errors import Unreadable
from tfpbtool.schema.dtypes import get_dtype_name
from tfpbtool.schema.generated.debug_event_pb2 import (
    CONCISE_HEALTH,
    CURT_HEALTH,
    FULL_HEALTH,
    FULL_TENSOR,
    SHAPE,
)
from tfpbtool.schema.generated.tensor_pb2 import TensorProto
from tfpbtool.schema.generated.types_pb2 import DT_DOUBLE
from tfpbtool.schema.tensors import FLOATS, Array, to_array

# A tensor's *kind* is NO_VALUE, FINITE, or if it is bad, a sum of the flags below.
NO_VALUE, FINITE = -1, 0
NEG_INF, POS_INF, NAN, SOME_BAD = 1, 2, 4, 8
_NAMES = {NEG_INF: "-inf", POS_INF: "+inf", NAN: "NaN", SOME_BAD: "inf or NaN"}

# The dtypes that can be bad, with the bytes that a value takes.
INEXACT = {
    "float16": 2,
    "bfloat16": 2,
    "float32": 4,
    "float64": 8,
    "complex64": 8,
    "complex128": 16,
}

# mode: (the length of its summary, where in it each flag is counted)
SUMMARIES: dict[int, tuple[int, dict[int, int]]] = {
    CURT_HEALTH: (2, {SOME_BAD: 1}),
    CONCISE_HEALTH: (5, {NEG_INF: 2, POS_INF: 3, NAN: 4}),
    FULL_HEALTH: (11, {NEG_INF: 5, POS_INF: 6, NAN: 7}),
}


def classify_summaries(mode: int, rows: Array) -> NDArray[np.int8]:
    kinds = np.zeros(len(rows), np.int8)
    for flag, column in SUMMARIES[mode][1].items():
        kinds[rows[:, column] != 0] |= flag
    return kinds


def classify_elements(values: Array) -> NDArray[np.int8]:
    if values.dtype.kind == "c":
        return classify_elements(values.real) | classify_elements(values.imag)
    flags = (values == -np.inf) * NEG_INF + (values == np.inf) * POS_INF + np.isnan(values) * NAN
    return np.asarray(flags, np.int8)


def classify(mode: int, tensor: TensorProto) -> int:
    """The kind of one recorded tensor."""
    length, columns = SUMMARIES.get(mode, (0, {}))
    content = tensor.tensor_content if columns and tensor.dtype == DT_DOUBLE else b""
    if content and len(content) == 8 * length:
        summary = struct.unpack(f"<{length}d", content)  # far quicker than NumPy, for just one
        return sum(flag for flag, column in columns.items() if summary[column])
    counts = _count_flags(mode, _decode_array(mode, tensor), tensor)
    return NO_VALUE if counts is None else sum(flag for flag, count in counts.items() if count)


def is_bad(kind: int) -> bool | None:
    """None if that is not known."""
    return None if kind == NO_VALUE else kind > 0


def describe_kind(kind: int) -> str:
    """A kind in words."""
    names = [name for flag, name in _NAMES.items() if kind > 0 and kind & flag]
    return " and ".join(names) or ("finite" if kind == FINITE else "no value")


def _decode_array(mode: int, tensor: TensorProto) -> Array | None:
    if not tensor.dtype or mode not in (*SUMMARIES, SHAPE, FULL_TENSOR):
        return None
    try:
        return to_array(tensor)
    except Unreadable:
        return None


def _count_flags(mode: int, array: Array | None, tensor: TensorProto) -> dict[int, float] | None:
    """How many elements have each flag."""
    if array is None or mode == SHAPE:
        return None
    if mode != FULL_TENSOR:
        length, columns = SUMMARIES[mode]
        fits = array.shape == (length,) and array.dtype.kind == "f"
        return {flag: array[column] for flag, column in columns.items()} if fits else None
    if get_dtype_name(tensor.dtype) not in INEXACT or np.isfinite(array).all():
        return {}
    kinds = classify_elements(array)
    return {flag: int(np.count_nonzero(kinds & flag)) for flag in (NEG_INF, POS_INF, NAN)}


def describe(mode: int, tensor: TensorProto) -> str:
    """All that the mode tells, such as `float32, rank 2, 32 values: 2 -inf, 5 zero`."""
    array = _decode_array(mode, tensor)
    counts = _count_flags(mode, array, tensor)
    if array is not None and mode == SHAPE and array.shape == (10,) and _is_sane(array):
        rank = int(array[2])
        sizes = ["…"] * (rank > 6) + [str(int(size)) for size in array[4 : 4 + rank]]
        return f"{get_dtype_name(int(array[1]))}[{','.join(sizes)}]"
    if array is None or counts is None:
        return "no value recorded"
    if mode == CURT_HEALTH or (mode != FULL_TENSOR and not _is_sane(array)):
        return describe_kind(classify(mode, tensor))
    parts = [f"{int(count):,} {_NAMES[flag]}" for flag, count in counts.items() if count]
    if mode == CONCISE_HEALTH:
        return f"{int(array[1]):,} values: {', '.join(parts) or 'finite'}"
    if mode == FULL_TENSOR:
        what = f"{get_dtype_name(tensor.dtype)}[{','.join(map(str, array.shape))}]"
        if get_dtype_name(tensor.dtype) not in FLOATS:
            return f"{what}: {', '.join(parts)}" if parts else what
        array = compute_full_health(array, tensor.dtype)
    else:
        what = f"{get_dtype_name(int(array[2]))}, size {int(array[4]):,}"
    signs = zip(array[8:], ("negative", "zero", "positive"), strict=True)
    parts += [f"{int(count):,} {name}" for count, name in signs if count]
    return f"{what}: {', '.join(parts) or 'empty'}"


def _is_sane(summary: Array) -> bool:
    return summary.dtype.kind == "f" and bool(np.isfinite(summary).all())


def compute_full_health(values: Array, dtype: int) -> NDArray[np.float64]:
    """The FULL_HEALTH summary of a tensor. It has no tensor id or device id.

    A complex value counts by its magnitude, which is never negative.
    """
    kinds = classify_elements(values)
    finite = values[kinds == FINITE]
    if values.dtype.kind == "c":
        finite = np.abs(finite)
    bad = [kinds & flag for flag in (NEG_INF, POS_INF, NAN)]
    counts = map(np.count_nonzero, [*bad, finite < 0, finite == 0, finite > 0])
    return np.array([-1, -1, dtype, values.ndim, values.size, *counts], np.float64)


class ValueCounts(NamedTuple):
    """How many elements a tensor has, and how many of each sign. None where the mode omits it."""

    dtype: str | None = None
    size: int | None = None
    negative: int | None = None
    zero: int | None = None
    nan: int | None = None


def count_values(mode: int, tensor: TensorProto) -> ValueCounts:
    array = _decode_array(mode, tensor)
    if array is None or _count_flags(mode, array, tensor) is None:
        return ValueCounts()
    if mode == FULL_TENSOR and get_dtype_name(tensor.dtype) in INEXACT:
        mode, array = FULL_HEALTH, compute_full_health(array, tensor.dtype)
    if mode == FULL_HEALTH and _is_sane(array):
        size, _, _, nan, negative, zero = map(int, array[4:10])
        return ValueCounts(get_dtype_name(int(array[2])), size, negative, zero, nan)
    if mode == CONCISE_HEALTH and _is_sane(array):
        return ValueCounts(size=int(array[1]))
    return ValueCounts()


def find_finite_range(mode: int, tensor: TensorProto) -> tuple[float, float] | None:
    """The least and greatest finite element, or of complex ones, magnitude."""
    array = _decode_array(mode, tensor) if mode == FULL_TENSOR else None
    if array is None or array.dtype.kind not in "biufc":
        return None
    finite = array[np.isfinite(array)]
    if array.dtype.kind == "c":
        finite = np.abs(finite)
    return (float(finite.min()), float(finite.max())) if finite.size else None
