"""Between messages and the plain values of proto3 JSON."""

from google.protobuf.message import Message

from tfpbtool.encoding.json.literal import Json
from tfpbtool.encoding.json.printing import Converter
from tfpbtool.encoding.json.well_known import has_own_form
from tfpbtool.errors import Unreadable
from tfpbtool.schema.pool import Descriptor


def from_value(value: Json, descriptor: Descriptor) -> Message:
    from tfpbtool.encoding.json.filling import parse_fast
    from tfpbtool.encoding.json.parsing import parse_by_library

    if not isinstance(value, dict) and not has_own_form(descriptor):
        raise Unreadable(f"the JSON is not an object, as a {descriptor.name} is")
    message = parse_fast(value, descriptor)
    return parse_by_library(value, descriptor) if message is None else message


def to_value(message: Message, camel_case: bool = False) -> Json:
    """Plain dicts and lists, with map keys in order. Equal parts may be one object."""
    return Converter(camel_case).convert_message(message)


def to_readable_value(message: Message, camel_case: bool = False) -> Json:
    """Convert a message as `to_value` does, but to a form that protobuf reads back."""
    return Converter(camel_case, readable=True).convert_message(message)
