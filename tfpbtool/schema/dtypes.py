"""TensorFlow's dtypes under the names that Python users know."""

from tfpbtool.schema.generated.types_pb2 import DataType

_RENAMED = {"float": "float32", "double": "float64", "half": "float16"}


def _python_name(enum_name: str) -> str:
    base, ref, _ = enum_name[3:].lower().partition("_ref")
    return _RENAMED.get(base, base) + ref


# number: (Python name, enum name)
DTYPE_NAMES = {number: (_python_name(name), name) for name, number in DataType.items()}


def dtype_name(number: int) -> str:
    return DTYPE_NAMES[number][0] if number in DTYPE_NAMES else f"dtype {number}"
