"""Values as users type and read them."""

import math
import os
import re
import struct
from collections.abc import Mapping
from contextlib import suppress

from google.protobuf.message import Message

from tfpbtool.encoding.json.literal import BadSyntax, Json, from_json
from tfpbtool.encoding.json.mapping import from_value, to_value
from tfpbtool.encoding.text.format import format_literal, from_text, to_text
from tfpbtool.encoding.text.spans import iter_tokens
from tfpbtool.errors import Refused, Unreadable, did_you_mean
from tfpbtool.schema.pool import Descriptor, Field, get_class
from tfpbtool.schema.reflect import (
    Value,
    get_element_name,
    get_owner_type,
    is_map,
    is_repeated,
    wrap_value,
)

_BOOLEANS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def parse_value(field: Field, text: str) -> Value:
    """One value of the field's type: an element, if it is a list."""
    if field.message_type:
        return parse_message(field.message_type, text)
    if field.enum_type:
        return _parse_enum(field, text)
    kind = get_element_name(field)
    if kind == "bytes":
        return os.fsencode(text)
    if kind == "string":
        return require_valid_string(text)
    if kind == "bool":
        if text.lower() not in _BOOLEANS:
            raise Refused(f"'{text}' does not fit {field.name}, a bool", "Use true or false.")
        return _BOOLEANS[text.lower()]
    return _parse_float(field, text) if kind in ("float", "double") else _parse_integer(field, text)


def require_valid_string(text: str) -> str:
    if re.search("[\ud800-\udfff]", text):
        raise Refused(f"{text!a} is not valid UTF-8, as a protobuf string must be")
    return text


def _parse_integer(field: Field, text: str) -> int:
    kind = "int32" if field.enum_type else get_element_name(field)
    bits = int(kind[-2:])
    low = 0 if kind.startswith(("uint", "fixed")) else -(2 ** (bits - 1))
    high = low + 2**bits - 1
    if re.fullmatch(r"\s*[-+]?(0[xX][0-9a-fA-F]{1,40}|[0-9]{1,40})\s*", text):
        number = int(text, 16 if "x" in text.lower() else 10)
        if low <= number <= high:
            return number
    raise Refused(
        f"'{text}' does not fit {field.name}, which is {kind}",
        f"Use a whole number from {low} to {high}.",
    )


def _parse_float(field: Field, text: str) -> float:
    kind = get_element_name(field)
    try:
        number = float(text)
        code = "<f" if kind == "float" else "<d"
        (stored,) = struct.unpack(code, struct.pack(code, number))
        if math.isinf(stored) == ("inf" in text.lower()):
            return float(stored)
    except (ValueError, OverflowError):
        pass
    largest = "3.4028235e38" if kind == "float" else "1.79e308"
    raise Refused(
        f"'{text}' does not fit {field.name}, a {kind}",
        f"Use a number up to {largest}, inf or nan.",
    )


def _parse_enum(field: Field, text: str) -> int:
    assert field.enum_type is not None
    by_name = {value.name: value.number for value in field.enum_type.values}
    for name, number in by_name.items():
        if name.lower() == text.lower():
            return int(number)
    if re.fullmatch(r"-?[0-9]+", text):
        number = _parse_integer(field, text)
        if number in by_name.values() or not field.enum_type.is_closed:
            return number
    raise Refused(f"'{text}' is not a {field.enum_type.name}", did_you_mean(text, by_name))


def parse_message(descriptor: Descriptor, text: str) -> Message:
    """A message as text format, with or without braces, or as JSON."""
    text = require_valid_string(text).strip()
    try:
        if re.match(r'\{\s*"', text):
            return from_value(from_json(text), descriptor)
        inner = text[1:-1] if text.startswith("{") and text.endswith("}") else text
        return parse_text(descriptor, inner)
    except Unreadable as error:
        raise Refused(f"the value is no {descriptor.name}: {error.cause}", error.remedy) from error


def parse_text(descriptor: Descriptor, text: str) -> Message:
    """Text format that a user typed. protobuf would turn a float that is too large into inf."""
    message = from_text(text, descriptor)
    has_large_number = re.search(r"\d[eE]\+?\d\d|\d{39}", text)
    if has_large_number and _count_infinities(to_text(message)) > _count_infinities(text):
        raise Unreadable("a number is too large for its float field", "Write inf if you mean it.")
    return message


def _count_infinities(text: str) -> int:
    return sum(bool(re.fullmatch(r"(?i)-?inf(inity)?f?", token[0])) for token in iter_tokens(text))


def parse_all(field: Field, text: str) -> object:
    """A whole list or map: `[a, b]` as text format or JSON, or a JSON object."""
    parent = get_owner_type(field)
    if not text.lstrip().startswith(("[", "{") if is_map(field) else "["):
        pick = "KEY" if is_map(field) else "0"
        raise Refused(
            f"{field.name} holds several values",
            f"Set one with {field.name}[{pick}]=VALUE, all with a list in [ ], or use `append`.",
        )
    # JSON would take bytes for base64, and has no list form of a map.
    if get_element_name(field) != "bytes" and not (is_map(field) and text.lstrip().startswith("[")):
        with suppress(BadSyntax):
            return getattr(from_value({field.name: from_json(text)}, parent), field.name)
    return getattr(parse_message(parent, f"{field.name}: {text}"), field.name)


def format_bare(field: Field | None, value: Value) -> str:
    """A scalar without quotes, or a message as text format on one line."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, Message):
        return to_text(value, one_line=True)
    return value if isinstance(value, str) else format_literal(field, value)


def as_json(field: Field | None, value: Value) -> Json:
    """One value as proto3 JSON has it."""
    if isinstance(value, Message):
        return to_value(value)
    if isinstance(value, bytes):
        from base64 import b64encode

        return b64encode(value).decode()
    if field is None or isinstance(value, str | bool):
        return value
    found = to_value(wrap_value(get_class(get_owner_type(field))(), field, None, value))
    if field.name in found:
        return found[field.name][0] if is_repeated(field) else found[field.name]
    if field.enum_type:  # a default, which JSON leaves out
        return format_literal(field, value)
    return str(value) if get_element_name(field).endswith("64") else value


def set_strings(message: Message, fields: Mapping[str, str | None]) -> None:
    """Set each of these string fields whose value is not None."""
    for name, value in fields.items():
        if value is not None:
            setattr(message, name, require_valid_string(value))
