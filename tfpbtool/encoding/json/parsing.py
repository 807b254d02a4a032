"""Any proto3 JSON, through protobuf's own parser. It is slow, and it explains each mistake."""

import math
import re
from functools import lru_cache

from google.protobuf import json_format
from google.protobuf.message import Message

from tfpbtool.encoding.json.literal import Json, Object
from tfpbtool.encoding.json.well_known import (
    ANY,
    FLOAT_MAX,
    FLOAT_MAX_PRINTED,
    has_own_form,
)
from tfpbtool.encoding.names import find_any_type, find_field, get_pool
from tfpbtool.errors import UNKNOWN_NAME, Unreadable, did_you_mean
from tfpbtool.schema.pool import Descriptor, Field, get_class

_BASE64 = r"[A-Za-z0-9+/_\s-]*[=\s]*"
# What the parser raises for bad input.
ERRORS = (json_format.ParseError, TypeError, ValueError, AttributeError, OverflowError, KeyError)


def merge_by_library(value: Json, message: Message) -> None:
    descriptor = message.DESCRIPTOR
    readable = _make_readable(value, descriptor)
    json_format.ParseDict(readable, message, descriptor_pool=get_pool(descriptor))


def parse_by_library(value: Json, descriptor: Descriptor) -> Message:
    message = get_class(descriptor)()
    try:
        merge_by_library(value, message)
    except ERRORS as error:
        if unknown := re.search(
            r'type "([\w.]*)" has no field named "(.*?)" at "(.*?)"', str(error)
        ):
            owner = get_pool(descriptor).FindMessageTypeByName(unknown[1])
            cause = f"at {unknown[3]}: {owner.name} has no field '{unknown[2]}'"
            remedy = did_you_mean(unknown[2], owner.fields_by_name)
            raise Unreadable(cause, remedy, code=UNKNOWN_NAME) from error
        cause = str(error).split("\n")[0].rpartition(" field: ")[2].rstrip(".")
        cause, _, place = cause.partition(f" at {descriptor.name}.")
        place = place or ".".join(re.findall(r"Failed to parse (\w+) field", str(error)))
        code = UNKNOWN_NAME if cause.startswith("Invalid enum value") else None
        fault = f"a bad value in {place or 'the JSON'}: {cause[:300]}"
        raise Unreadable(fault, code=code) from error
    return message


def _make_readable(value: Json, descriptor: Descriptor | None, field: Field | None = None) -> Json:
    """The value with the largest float32 spelt as protobuf reads it.

    What the library would drop or change in silence raises.
    """
    if isinstance(value, list):
        return [_make_readable(item, descriptor, field) for item in value]
    if isinstance(value, dict):
        return _make_readable_object(value, descriptor)
    if isinstance(value, str):
        if field and field.type == field.TYPE_BYTES and not re.fullmatch(_BASE64, value):
            raise ValueError(f"{field.name} is not base64")
        return _require_whole_characters(value)
    if field and field.enum_type and isinstance(value, float) and not value.is_integer():
        raise ValueError(f"{field.name} cannot be {value}")
    if not isinstance(value, float) or abs(value) != FLOAT_MAX_PRINTED:
        return value
    is_float = field and field.type == field.TYPE_FLOAT
    is_wrapped_float = descriptor and descriptor.full_name == "google.protobuf.FloatValue"
    return math.copysign(FLOAT_MAX, value) if is_float or is_wrapped_float else value


def _make_readable_object(value: dict[str, Json], descriptor: Descriptor | None) -> Json:
    if isinstance(value, Object) and value.repeated:
        raise ValueError(f"the key '{value.repeated[0]}' appears twice")
    if descriptor and descriptor.full_name == ANY:
        descriptor = find_any_type(str(value.get("@type")), descriptor)
        if descriptor and has_own_form(descriptor):  # it is all under the key "value"
            return {key: _make_readable(item, descriptor) for key, item in value.items()}
    readable = {}
    for key, item in value.items():
        field = _find_field(descriptor, _require_whole_characters(key))
        if field and key == field.json_name != field.name and field.name in value:
            raise ValueError(f"'{key}' and '{field.name}' are one field")
        readable[key] = _make_readable(item, field.message_type if field else None, field)
    return readable


def _require_whole_characters(text: str) -> str:
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        raise ValueError("half of a surrogate pair")  # on which protobuf's lookups crash
    return text


@lru_cache(maxsize=4096)
def _find_field(descriptor: Descriptor | None, key: str) -> Field | None:
    """The field under this key of a JSON object."""
    if descriptor is None:
        return None
    if descriptor.GetOptions().map_entry:
        key = "value"
    by_json_name = (field for field in descriptor.fields if field.json_name == key)
    return next(by_json_name, None) or find_field(descriptor, key)
