"""From a message to proto3 JSON, as protobuf's own printer gives it, but with map keys in order.

A graph says the same few things again and again. So equal short messages become one shared dict,
which is converted once and written once. A caller must copy what it wants to change.
"""

import json
import math
import struct
from binascii import b2a_base64
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from json.encoder import encode_basestring

from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from tfpbtool.encoding.json.literal import Json
from tfpbtool.encoding.json.well_known import ANY, FLOAT_MAX, has_own_form, is_wrapper
from tfpbtool.encoding.names import find_any_type
from tfpbtool.errors import Refused, warn
from tfpbtool.schema.pool import Field, get_class
from tfpbtool.schema.reflect import get_value_field, is_map, is_repeated

Convert = Callable[[Json], Json]
_SHORT_BYTES = 1024  # a longer message seldom comes twice
_FLOAT = struct.Struct("<f")


def get_json_name(field: Field, camel_case: bool) -> str:
    """A field's key in its message's object."""
    if field.is_extension:
        return f"[{field.full_name}]"
    return str(field.json_name if camel_case else field.name)


class Converter:
    """Makes plain dicts and lists. With `readable`, protobuf can read all of their numbers."""

    def __init__(self, camel_case: bool = False, readable: bool = False) -> None:
        self._camel_case = camel_case
        self._readable = readable
        self._fields: dict[Field, tuple[str, Convert]] = {}
        self.is_exact = True  # until it meets an unknown field, or what may read back otherwise

    def convert_message(self, message: Message) -> Json:
        if has_own_form(message.DESCRIPTOR):
            return self._convert_well_known(message)
        return self._convert_object(message)

    def _convert_object(self, message: Message) -> Json:
        if len(UnknownFieldSet(message)):
            self.is_exact = False
        converted = {}
        for field, content in message.ListFields():
            name, convert = self._fields.get(field) or self._prepare_field(field)
            converted[name] = convert(content)
        return converted

    def _prepare_field(self, field: Field) -> tuple[str, Convert]:
        convert = self._choose_converter(get_value_field(field))
        if is_map(field):
            convert = partial(_map, convert)
        elif is_repeated(field):
            convert = partial(_list, convert)
        self._fields[field] = get_json_name(field, self._camel_case), convert
        return self._fields[field]

    def _choose_converter(self, field: Field) -> Convert:
        if field.message_type:
            is_special = has_own_form(field.message_type)
            return self._convert_well_known if is_special else partial(self._convert_shared, {})
        if field.enum_type and field.enum_type.full_name == "google.protobuf.NullValue":
            return lambda number: None
        if field.enum_type:
            names = {number: v.name for number, v in field.enum_type.values_by_number.items()}
            return lambda number: names.get(number, number)
        if field.type == field.TYPE_BYTES:
            return lambda data: b2a_base64(data, newline=False).decode()
        by_type: dict[int, Convert] = {
            field.CPPTYPE_FLOAT: self._convert_float,
            field.CPPTYPE_DOUBLE: self._convert_double,
            field.CPPTYPE_STRING: self._convert_string,
            field.CPPTYPE_BOOL: bool,
            field.CPPTYPE_INT32: int,
            field.CPPTYPE_UINT32: int,
        }
        return by_type.get(field.cpp_type, str)

    def _convert_shared(self, seen: dict[bytes, Json], message: Message) -> Json:
        data = message.SerializePartialToString()
        if len(data) > _SHORT_BYTES:
            return self._convert_object(message)
        if data not in seen:
            seen[data] = self._convert_object(message)
        return seen[data]

    def _convert_string(self, text: str | bytes) -> str:
        if isinstance(text, str):
            return text
        self.is_exact = False  # proto2 lets a string hold what is not UTF-8
        return text.decode(errors="replace")

    def _convert_double(self, number: float) -> Json:
        if math.isfinite(number):
            return number
        if math.isnan(number):
            self.is_exact = False  # JSON has no way to write a NaN's payload
        return json.dumps(number)

    def _convert_float(self, number: float) -> Json:
        if not math.isfinite(number) or (self._readable and abs(number) == FLOAT_MAX):
            return self._convert_double(number)
        for digits in (6, 7, 8):
            rounded = float(f"{number:.{digits}g}")
            if _FLOAT.unpack(_FLOAT.pack(rounded))[0] == number:
                return rounded
        return float(f"{number:.9g}")

    def _convert_well_known(self, message: Message) -> Json:
        from google.protobuf import json_format

        descriptor = message.DESCRIPTOR
        if is_wrapper(descriptor):
            self.is_exact &= not len(UnknownFieldSet(message))
            (field,) = descriptor.fields
            return self._choose_converter(field)(getattr(message, field.name))
        self.is_exact = False
        if descriptor.full_name == ANY:
            return self._convert_any(message)
        try:
            value = json_format.MessageToDict(message)
        except (TypeError, ValueError, json_format.Error) as error:
            raise Refused(f"JSON cannot hold this message: {error}") from error
        return json.loads(json.dumps(value, sort_keys=True))  # a Struct is a map too

    def _convert_any(self, message: Message) -> Json:
        url, data = (getattr(message, field.name) for field in message.DESCRIPTOR.fields)
        if not (url or data):
            return {}
        if packed := find_any_type(url, message.DESCRIPTOR):
            with suppress(DecodeError, Refused):
                value = self.convert_message(get_class(packed).FromString(data))
                return {"@type": url, **({"value": value} if has_own_form(packed) else value)}
        warn(f"JSON cannot hold the Any of type '{url}'; it is left empty")
        return {}


def _list(convert: Convert, content: Json) -> Json:
    return list(map(convert, content))


def _map(convert: Convert, content: Json) -> Json:
    return {format_key(key): convert(content[key]) for key in sorted(content)}


def format_key(key: object) -> str:
    """A map's key as JSON has it."""
    return key if isinstance(key, str) else str(key).lower()


def format_indented(value: Json) -> str:
    """Give what `json.dumps` does with `indent=2` and `ensure_ascii=False`, but faster."""
    written: dict[tuple[int, str], str] = {}

    def text_of(part: Json, margin: str) -> str:
        if isinstance(part, str):
            return encode_basestring(part)
        if not part or not isinstance(part, dict | list):
            return repr(part) if type(part) in (int, dict, list) else json.dumps(part)
        if known := written.get((id(part), margin)):
            return known
        inner = margin + "  "
        if isinstance(part, list):
            items = f",{inner}".join([text_of(item, inner) for item in part])
            return f"[{inner}{items}{margin}]"
        members = [
            f"{encode_basestring(key)}: {text_of(item, inner)}" for key, item in part.items()
        ]
        text = f"{{{inner}{(',' + inner).join(members)}{margin}}}"
        if len(text) <= 8 * _SHORT_BYTES:
            written[id(part), margin] = text
        return text

    return text_of(value, "\n")
