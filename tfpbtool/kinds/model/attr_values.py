"""AttrValues as people write them."""

import json
import re
import struct
from collections.abc import Sequence
from typing import Any

from google.protobuf.message import Message

from tfpbtool.encoding.text.format import format_literal
from tfpbtool.errors import Refused, did_you_mean
from tfpbtool.message.values import format_bare, parse_message, parse_value
from tfpbtool.schema.dtypes import DTYPE_NAMES, format_typed_shape, get_dtype_name, get_sizes
from tfpbtool.schema.generated.attr_value_pb2 import AttrValue
from tfpbtool.schema.generated.tensor_pb2 import TensorProto
from tfpbtool.schema.generated.tensor_shape_pb2 import TensorShapeProto
from tfpbtool.schema.reflect import as_type, is_repeated

_SCALAR_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"}
_STRUCT_CODES = {"float32": "<f", "float64": "<d", "int32": "<i", "int64": "<q", "bool": "?"}


def build(kind: str, texts: Sequence[str]) -> AttrValue:
    """The value of one of `arg-attrs set`'s options, which are named after the kinds."""
    value = AttrValue()
    text = texts[0]  # only a list of shapes has more
    if kind in _SCALAR_FIELDS:
        field = AttrValue.DESCRIPTOR.fields_by_name[_SCALAR_FIELDS[kind]]
        setattr(value, field.name, parse_value(field, text))
    elif kind == "dtype":
        value.type = _parse_dtype(text)  # type: ignore[assignment]
    elif kind == "shape":
        value.shape.CopyFrom(_parse_shape(text))
    elif kind == "shapes":
        value.list.shape.extend(map(_parse_shape, texts))
    else:
        value.MergeFrom(as_type(parse_message(AttrValue.DESCRIPTOR, text), AttrValue))
    return value


def _parse_dtype(text: str) -> int:
    wanted = text.lower().removeprefix("tf.")
    for number, names in DTYPE_NAMES.items():
        if wanted in (name.lower() for name in names) or wanted == names[1][3:].lower():
            return number
    choices = (names[0] for names in DTYPE_NAMES.values())
    raise Refused(f"'{text}' is not a dtype", did_you_mean(text, choices))


def _parse_shape(text: str) -> TensorShapeProto:
    inner = text.strip().strip("[]()").strip().rstrip(",")
    if inner.lower() in ("*", "unknown", "<unknown>"):
        return TensorShapeProto(unknown_rank=True)
    shape = TensorShapeProto()
    for size in re.split(r"\s*,\s*", inner) if inner else ():
        if not re.fullmatch(r"-?[0-9]{1,18}|\?|None", size):
            raise Refused(f"'{text}' is not a shape", "Write sizes like -1,28,28.")
        shape.dim.add(size=-1 if size in ("?", "None") else int(size))
    return shape


def format_shape(shape: TensorShapeProto) -> str:
    return format_typed_shape("", get_sizes(shape))


def describe(value: AttrValue, dtype: int = 0, quote: bool = True) -> str:
    """A value in short. With a `dtype`, shapes are written as tensor types: `float32[?,28]`."""
    kind = value.WhichOneof("value")
    if kind != "list":
        return (
            _format_one(value, kind, getattr(value, kind), dtype, quote) if kind else "(no value)"
        )
    items = [
        _format_one(value.list, field.name, item, dtype, quote=True)
        for field, found in value.list.ListFields()
        for item in found
    ]
    return items[0] if dtype and len(items) == len(value.list.shape) == 1 else _format_list(items)


def _format_list(items: Sequence[str]) -> str:
    return f"[{', '.join(items)}]"


def _format_one(owner: Message, kind: str, item: Any, dtype: int, quote: bool) -> str:
    field = owner.DESCRIPTOR.fields_by_name[kind]
    match kind:
        case "s" if quote:
            return json.dumps(format_bare(field, item), ensure_ascii=False).replace("\\\\x", "\\x")
        case "type":
            return get_dtype_name(item)
        case "shape":
            return (get_dtype_name(dtype) if dtype else "") + format_shape(item)
        case "tensor":
            shape = format_shape(item.tensor_shape)
            return f"{get_dtype_name(item.dtype)}{shape} {_format_elements(item)}"
        case "func":
            attrs = (f"{key}={describe(item.attr[key])}" for key in sorted(item.attr))
            return f"{item.name}({', '.join(attrs)})"
        case "placeholder":
            return f"${item}" if quote else str(item)
    return format_bare(field, item)


def _format_elements(tensor: TensorProto) -> str:
    content, code = tensor.tensor_content, _STRUCT_CODES.get(get_dtype_name(tensor.dtype))
    if content and code and len(content) % struct.calcsize(code) == 0:
        numbers = (number for (number,) in struct.iter_unpack(code, content))
        return _format_list([f"{n:.8g}" if code == "<f" else str(n) for n in numbers])
    if content:
        return format_literal(tensor.DESCRIPTOR.fields_by_name["tensor_content"], content)
    lists = ((field, values) for field, values in tensor.ListFields() if is_repeated(field))
    return _format_list(
        [format_literal(field, value) for field, values in lists for value in values]
    )
