"""A TensorProto as a NumPy array."""

from math import prod
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from tfpbtool.errors import MAX_DEPTH, Unreadable
from tfpbtool.schema.dtypes import get_dtype_name, get_item_bytes
from tfpbtool.schema.generated.tensor_pb2 import TensorProto
from tfpbtool.schema.varints import read_varint

# An array whose dtype only the file knows.
Array = NDArray[Any]

# dtype: (how NumPy stores it, the field that lists its values)
_STORAGE = {
    "float32": ("<f4", "float_val"),
    "float64": ("<f8", "double_val"),
    "float16": ("<u2", "half_val"),
    "bfloat16": ("<u2", "half_val"),
    "complex64": ("<f4", "scomplex_val"),
    "complex128": ("<f8", "dcomplex_val"),
    "bool": ("?", "bool_val"),
    "int64": ("<i8", "int64_val"),
    "uint32": ("<u4", "uint32_val"),
    "uint64": ("<u8", "uint64_val"),
    "string": ("O", "string_val"),
    **{name: (name, "int_val") for name in ("int8", "int16", "int32", "uint8", "uint16")},
    **{f"q{name}": (name, "int_val") for name in ("int8", "int16", "int32", "uint8", "uint16")},
}
FLOATS = ("float16", "bfloat16", "float32", "float64")
# dtype: (the bytes of one number, some of its bits, what those are in a NaN or an infinity)
_NOT_FINITE_BITS = {
    "float16": (2, 0x7C00, 0x7C00),
    "bfloat16": (2, 0x7F80, 0x7F80),
    **dict.fromkeys(("float32", "complex64"), (4, 0xFF << 23, 0xFF << 23)),
    **dict.fromkeys(("float64", "complex128"), (8, 0x7FF << 52, 0x7FF << 52)),
    "float8_e5m2": (1, 0x7C, 0x7C),
    "float8_e4m3fn": (1, 0x7F, 0x7F),
    **{f"float8_{name}fnuz": (1, 0xFF, 0x80) for name in ("e4m3", "e4m3b11", "e5m2")},
}
_MAX_IMPLIED_VALUES = 1 << 28  # a few bytes can state a huge shape


def to_array(tensor: TensorProto) -> Array:
    """The tensor's values. NumPy has no bfloat16, so that comes as float32, which holds it."""
    dtype, shape = get_dtype_name(tensor.dtype), [dim.size for dim in tensor.tensor_shape.dim]
    if dtype not in _STORAGE:
        raise Unreadable(f"a {dtype} tensor cannot be shown as an array")
    storage, field = _STORAGE[dtype]
    try:
        if not tensor.tensor_content:
            flat = _view_as(np.array(getattr(tensor, field)[:], object).astype(storage), dtype)
            flat = _pad(flat, prod(shape))
        elif dtype == "string":
            flat = read_strings(tensor.tensor_content, prod(shape))
        else:
            flat = from_content(tensor.tensor_content, dtype)
        return flat.reshape(shape)
    except (ValueError, OverflowError) as error:
        raise Unreadable(f"a {dtype} tensor's values do not fit its shape {shape}") from error


def from_content(content: bytes, dtype: str) -> Array:
    """The flat array that these little-endian bytes hold."""
    return _view_as(np.frombuffer(content, _STORAGE[dtype][0]), dtype)


def has_array(dtype: str) -> bool:
    """Whether `to_array` and `from_content` know this dtype."""
    return dtype in _STORAGE


def count_not_finite(content: bytes, dtype: str, byte_order: str = "little") -> int:
    """How many of the values in these bytes are NaN or infinite. This goes by their bits."""
    if dtype not in _NOT_FINITE_BITS:
        return 0
    width, mask, pattern = _NOT_FINITE_BITS[dtype]
    order = ">" if byte_order == "big" else "<"
    numbers = np.frombuffer(content, f"{order}u{width}", len(content) // width)
    is_bad = numbers & numbers.dtype.type(mask) == numbers.dtype.type(pattern)
    if dtype.startswith("complex"):
        is_bad = is_bad[:-1:2] | is_bad[1::2]
    return int(np.count_nonzero(is_bad))


def parse_serialized(data: bytes) -> TensorProto | None:
    """Give the tensor that these bytes are, unless they only happen to start like one."""
    try:
        tensor = TensorProto.FromString(data)
    except DecodeError:
        return None
    size = prod(dim.size for dim in tensor.tensor_shape.dim)
    item_bytes = get_item_bytes(get_dtype_name(tensor.dtype)) or 0
    return tensor if len(tensor.tensor_content) in (0, size * item_bytes) else None


def is_finite(tensor: TensorProto, depth: int = 0) -> bool:
    """Whether a tensor holds no NaN or infinity. Values that a short list implies stay implied."""
    dtype = get_dtype_name(tensor.dtype)
    if dtype == "string" and depth < MAX_DEPTH:  # which may hold serialized tensors in turn
        inner = (parse_serialized(each) for each in tensor.string_val if each.startswith(b"\x08"))
        return all(is_finite(each, depth + 1) for each in inner if each)
    if dtype not in _NOT_FINITE_BITS:
        return True
    content = tensor.tensor_content or tensor.float8_val
    if not content and dtype in _STORAGE:
        storage, field = _STORAGE[dtype]
        content = np.array(getattr(tensor, field)[:]).astype(storage).tobytes()
    return not count_not_finite(content, dtype)


def _view_as(stored: Array, dtype: str) -> Array:
    if dtype == "bfloat16":
        return np.asarray(stored.astype("<u4") << 16).view("<f4")
    return stored.view(dtype) if dtype in ("float16", "complex64", "complex128") else stored


def _pad(flat: Array, size: int) -> Array:
    """The values with the last one repeated up to `size`, as a short list implies."""
    if not len(flat) <= size <= _MAX_IMPLIED_VALUES:
        raise ValueError
    last = flat[-1] if len(flat) else b"" if flat.dtype == object else 0
    return np.concatenate([flat, np.full(size - len(flat), last, flat.dtype)])


def read_strings(content: bytes, count: int) -> Array:
    """The strings of a tensor's content, in which all lengths come before all bytes."""
    lengths, offset = [], 0
    for _ in range(count):
        length, offset = read_varint(content, offset)
        lengths.append(length)
    strings = np.empty(count, object)
    for index, length in enumerate(lengths):
        strings[index], offset = content[offset : offset + length], offset + length
    return strings
