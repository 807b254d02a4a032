"""Filling a message from JSON as programs write it, several times as fast as protobuf's parser.

The library reads each field whose value is not plain. For a mistake the caller gets None, and
leaves all of the JSON to the library, which explains it.
"""

import sys
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.json.literal import Json, Object
from tfpbtool.encoding.json.parsing import ERRORS, merge_by_library
from tfpbtool.encoding.json.well_known import FLOAT_MAX, has_own_form
from tfpbtool.encoding.names import get_slot, list_extensions
from tfpbtool.schema.pool import Descriptor, Field, get_class
from tfpbtool.schema.reflect import get_content, get_key_field, get_value_field, is_map, is_repeated

Read = Callable[[Json], Json]


class NotPlain(ValueError):
    """A value that is for the library to read, or to refuse."""


def make_key_reader(field: Field) -> Read:
    key = get_key_field(field)
    if key.type == key.TYPE_BOOL:
        return partial(_read_named, {"true": True, "false": False})
    return make_reader(key)


def make_reader(field: Field) -> Read:
    if field.enum_type:
        return partial(_read_named, {value.name: value.number for value in field.enum_type.values})
    if field.type == field.TYPE_BYTES:
        return _read_bytes
    by_type: dict[int, Read] = {
        field.CPPTYPE_STRING: partial(require_exactly, str),
        field.CPPTYPE_BOOL: partial(require_exactly, bool),
        field.CPPTYPE_FLOAT: partial(_number, FLOAT_MAX),
        field.CPPTYPE_DOUBLE: partial(_number, sys.float_info.max),
    }
    return by_type.get(field.cpp_type, _read_integer)


def require_exactly(kind: type, item: Json) -> Json:
    if type(item) is not kind:
        raise NotPlain
    return item


def _read_named(values: dict[str, int], item: Json) -> int:
    if type(item) is not str or item not in values:
        raise NotPlain
    return values[item]


def _read_integer(item: Json) -> int:
    if type(item) is int or (type(item) is str and item.removeprefix("-").isdecimal()):
        return int(item)
    raise NotPlain


def _number(largest: float, item: Json) -> float:
    if item in ("NaN", "Infinity", "-Infinity"):
        return float(item)
    if type(item) is not float or not abs(item) <= largest:
        raise NotPlain
    return item


def _read_bytes(item: Json) -> bytes:
    with suppress(TypeError, ValueError):
        data = a2b_base64(item)
        if b2a_base64(data, newline=False).decode() == item:
            return data
    raise NotPlain


class _Filler(NamedTuple):
    """How to set one field from JSON.

    `fill` takes a message, the field's name, and the JSON value.
    """

    name: str
    slot: int
    fill: Callable[[Message, str, Json], None]


def parse_fast(value: Json, descriptor: Descriptor) -> Message | None:
    """The message that a JSON object holds, if it is right."""
    message = get_class(descriptor)()
    with suppress(*ERRORS):
        _fill(descriptor, message, value)
        return message
    return None


def _fill(descriptor: Descriptor, message: Message, value: Json) -> None:
    fillers = _make_fillers(descriptor)
    if fillers is None:
        merge_by_library(value, message)
        return
    taken = 0
    for key, item in _get_members(value).items():
        name, slot, fill = fillers[key]
        if taken & slot:
            raise ValueError("two keys mean one field, or one oneof")
        taken |= slot
        try:
            fill(message, name, item)
        except NotPlain:
            message.ClearField(name)
            merge_by_library({key: item}, message)


@cache
def _make_fillers(descriptor: Descriptor) -> dict[str, _Filler] | None:
    """By each key that a field may have. There are none for a type that the library reads."""
    if has_own_form(descriptor):
        return None
    by_name = {field.name: _make_filler(field) for field in descriptor.fields}
    by_json_name = {field.json_name: by_name[field.name] for field in descriptor.fields}
    extensions = {
        f"[{field.full_name}]": _Filler(field.full_name, 0, partial(_fill_extension, field))
        for field in list_extensions(descriptor)
    }
    return by_name | by_json_name | extensions


def _make_filler(field: Field) -> _Filler:
    one = get_value_field(field)
    fill: Callable[[Message, str, Json], None]
    if is_map(field) and one.message_type:
        fill = partial(_fill_message_map, make_key_reader(field), one.message_type)
    elif is_map(field):
        fill = partial(_fill_scalar_map, make_key_reader(field), make_reader(one))
    elif one.message_type:
        fill = partial(
            _fill_message_list if is_repeated(field) else _fill_message, one.message_type
        )
    else:
        fill = partial(_fill_scalar_list if is_repeated(field) else _fill_scalar, make_reader(one))
    return _Filler(field.name, get_slot(field), fill)


def _fill_scalar(read: Read, message: Message, name: str, item: Json) -> None:
    setattr(message, name, read(item))


def _fill_scalar_list(read: Read, message: Message, name: str, item: Json) -> None:
    getattr(message, name).extend([read(element) for element in require_exactly(list, item)])


def _fill_scalar_map(read_key: Read, read: Read, message: Message, name: str, item: Json) -> None:
    held = getattr(message, name)
    for key, element in _get_members(item).items():
        held[read_key(key)] = read(element)


def _fill_message(inner: Descriptor, message: Message, name: str, item: Json) -> None:
    if item is None:
        raise NotPlain
    held = getattr(message, name)
    held.SetInParent()
    _fill(inner, held, item)


def _fill_message_list(inner: Descriptor, message: Message, name: str, item: Json) -> None:
    add = getattr(message, name).add
    if None in require_exactly(list, item):
        raise NotPlain
    for element in item:
        _fill(inner, add(), element)


def _fill_message_map(
    read_key: Read, inner: Descriptor, message: Message, name: str, item: Json
) -> None:
    held = getattr(message, name)
    for key, element in _get_members(item).items():
        _fill(inner, held[read_key(key)], element)


def _fill_extension(field: Field, message: Message, name: str, item: Json) -> None:
    """Not left to the library, which in version 4 cannot read an extension that is a list."""
    held, inner = get_content(message, field), field.message_type
    if inner and is_repeated(field):
        for element in require_exactly(list, item):
            _fill(inner, held.add(), element)
    elif inner:
        held.SetInParent()
        _fill(inner, held, _get_members(item))
    elif is_repeated(field):
        held.extend(map(make_reader(field), require_exactly(list, item)))
    else:
        merge_by_library({f"[{name}]": item}, message)


def _get_members(item: Json) -> dict[str, Json]:
    if not isinstance(item, dict) or (isinstance(item, Object) and item.repeated):
        raise NotPlain
    return item
