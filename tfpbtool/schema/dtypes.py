"""TensorFlow's dtypes under the names that Python users know."""

import re
from collections.abc import Sequence

from tfpbtool.schema.generated.tensor_shape_pb2 import TensorShapeProto
from tfpbtool.schema.generated.types_pb2 import DataType

_RENAMED = {"float": "float32", "double": "float64", "half": "float16"}


def _get_python_name(enum_name: str) -> str:
    base, ref, _ = enum_name[3:].lower().partition("_ref")
    return _RENAMED.get(base, base) + ref


# number: (Python name, enum name)
DTYPE_NAMES = {number: (_get_python_name(name), name) for name, number in DataType.items()}


def get_dtype_name(number: int) -> str:
    return DTYPE_NAMES[number][0] if number in DTYPE_NAMES else f"dtype {number}"


def get_item_bytes(dtype: str) -> int | None:
    """The bytes that one value takes in memory, or None if that varies or is not known."""
    if dtype in ("bool", "int2", "uint2", "int4", "uint4"):
        return 1
    match = re.fullmatch(r"(?:q?u?int|b?float|complex)(8|16|32|64|128)(_e\w+)?", dtype)
    return int(match[1]) // 8 if match else None


def format_typed_shape(dtype: str, sizes: Sequence[int] | None) -> str:
    """A tensor's type as people write it, `float32[?,28]`. An unknown rank is None."""
    if sizes is None:
        return f"{dtype}[*]"
    return f"{dtype}[{','.join('?' if size == -1 else str(size) for size in sizes)}]"


def get_sizes(shape: TensorShapeProto) -> list[int] | None:
    """The size of each dimension, or None for an unknown rank."""
    return None if shape.unknown_rank else [dim.size for dim in shape.dim]
