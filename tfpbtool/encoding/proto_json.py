"""The proto3 JSON encoding."""

import json
import re
from functools import cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.codec import Codec
from tfpbtool.encoding.delta import Change, changes
from tfpbtool.encoding.literal import from_json
from tfpbtool.errors import Refused, Unreadable, did_you_mean, warn
from tfpbtool.schema.names import all_types
from tfpbtool.schema.pool import POOL, Descriptor, Field, class_of
from tfpbtool.schema.reflect import copy_of, holding, is_map, is_repeated

# protobuf prints the largest float32 as the first number, and reads only the second.
_FLOAT_MAX_PRINTED, _FLOAT_MAX = 3.4028235e38, 3.4028234663852886e38


class Json(Codec):
    def __init__(self, indent: int | None = 2) -> None:
        self.indent = indent

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        return from_value(from_json(charset.decode(data)), descriptor)

    def render(self, message: Message) -> bytes:
        value = _readable(to_value(message))
        return (json.dumps(value, indent=self.indent, ensure_ascii=False) + "\n").encode()

    def splice(self, data: bytes, old: Message, new: Message) -> bytes:
        from tfpbtool.encoding.literal_splice import splice_literal

        text = charset.decode(data)
        value = from_json(text)
        camel_case = re.search(r'"[a-z]+[A-Z]\w*"\s*:', text) is not None and not re.search(
            r'"[a-z]+(_[a-z]+)+"\s*:', text
        )
        text = splice_literal(text, value, _Patcher(camel_case).message(value, old, new))
        return charset.encode_like(data, text)

    def may_differ(self, rendered: bytes) -> bool:
        return re.search(rb'"NaN"|"@type"|\{\}', rendered) is not None  # {} may be an emptied Any


def from_value(value: Any, descriptor: Descriptor) -> Message:
    if not isinstance(value, dict):
        raise Unreadable(f"the JSON is not an object, as a {descriptor.name} is")
    message: Message = class_of(descriptor)()
    try:
        json_format.ParseDict(_readable(value), message, descriptor_pool=POOL)
    except (json_format.ParseError, TypeError, ValueError, AttributeError, OverflowError) as error:
        if unknown := re.search(
            r'type "([\w.]*)" has no field named "(.*?)" at "(.*?)"', str(error)
        ):
            owner = POOL.FindMessageTypeByName(unknown[1])
            cause = f"at {unknown[3]}: {owner.name} has no field '{unknown[2]}'"
            raise Unreadable(cause, did_you_mean(unknown[2], owner.fields_by_name)) from error
        cause = str(error).split("\n")[0].rpartition(" field: ")[2].rstrip(".")
        cause, _, place = cause.partition(f" at {descriptor.name}.")
        place = place or ".".join(re.findall(r"Failed to parse (\w+) field", str(error)))
        raise Unreadable(f"a bad value in {place or 'the JSON'}: {cause[:300]}") from error
    return message


def to_value(message: Message, camel_case: bool = False) -> Any:
    """Plain dicts and lists, with map keys in order."""

    def convert(message: Message) -> Any:
        names = not camel_case
        return json_format.MessageToDict(
            message, preserving_proto_field_name=names, descriptor_pool=POOL
        )

    try:
        value = convert(message)
    except (TypeError, DecodeError, json_format.Error):
        message = _without_foreign_any(message)
        try:
            value = convert(message)
        except (TypeError, ValueError, json_format.Error) as error:
            raise Refused(f"JSON cannot hold this message: {error}") from error
    return _in_order(value, message.DESCRIPTOR)


def _without_foreign_any(message: Message) -> Message:
    """A copy in which each Any that JSON cannot write is empty."""

    def visit(part: Any) -> None:
        if part.DESCRIPTOR.full_name == "google.protobuf.Any":
            try:
                json_format.MessageToDict(part, descriptor_pool=POOL)
            except (TypeError, DecodeError, json_format.Error):
                warn(f"JSON cannot hold the Any of type '{part.type_url}'; it is left empty")
                part.Clear()
            return
        for field, value in part.ListFields():
            inner = value.values() if is_map(field) else value if is_repeated(field) else [value]
            for child in inner if field.message_type else ():
                if isinstance(child, Message):
                    visit(child)

    all_types()  # an Any may name one that is not loaded yet
    visit(message := copy_of(message))
    return message


def _in_order(value: Any, descriptor: Descriptor | None) -> Any:
    """protobuf gives map keys in an order that changes from run to run."""
    if isinstance(value, list):
        return [_in_order(item, descriptor) for item in value] if descriptor else value
    if descriptor is None or not isinstance(value, dict) or _is_well_known(descriptor):
        return value
    if descriptor.GetOptions().map_entry:
        key, item = descriptor.fields
        keys = sorted(value, key=str if key.type in (key.TYPE_STRING, key.TYPE_BOOL) else int)
        return {key: _in_order(value[key], item.message_type) for key in keys}
    types = _field_types(descriptor)
    return {name: _in_order(item, types[name]) for name, item in value.items()}


@cache
def _field_types(descriptor: Descriptor) -> dict[str, Descriptor | None]:
    return {name: f.message_type for f in descriptor.fields for name in (f.name, f.json_name)}


def _is_well_known(descriptor: Descriptor) -> bool:
    """These have JSON forms of their own, which do not follow their fields."""
    return str(descriptor.full_name).startswith("google.protobuf.")


def _readable(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        if repeated := getattr(value, "repeated", None):
            raise ValueError(f"the key '{repeated[0]}' appears twice")
        if "@type" in value:
            all_types()
        return {key: _readable(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_readable(item, name) for item in value]
    if isinstance(value, float) and abs(value) == _FLOAT_MAX_PRINTED and not _is_double(name):
        return _FLOAT_MAX if value > 0 else -_FLOAT_MAX
    return value


def _is_double(field_name: str) -> bool:
    return field_name.startswith(("double", "dcomplex", "float64", "wall"))


class _Patcher:
    """Carries a change of the message over to its JSON value, which keeps its own spellings."""

    def __init__(self, camel_case: bool) -> None:
        self.camel_case = camel_case

    def message(self, value: Any, old: Message, new: Message) -> Any:
        if _is_well_known(new.DESCRIPTOR) or not isinstance(value, dict):
            return _readable(to_value(new, self.camel_case))
        value = dict(value)
        for field, found in changes(old, new):
            usual = field.json_name if self.camel_case else field.name
            name = next((n for n in (field.name, field.json_name) if n in value), usual)
            if is_map(field):
                value[name] = self._map(dict(value.get(name) or {}), field, found, new)
            elif is_repeated(field):
                value[name] = self._list(list(value.get(name) or []), field, found, new)
            else:
                value[name] = self._value(value.get(name), field, found[0], new)
            if value[name] is None or (is_repeated(field) and not value[name]):
                del value[name]
        return value

    def _map(self, value: dict[str, Any], field: Field, found: list[Change], new: Message) -> Any:
        for change in found:
            key = change.key if isinstance(change.key, str) else json.dumps(change.key)
            value[key] = self._value(value.get(key), field, change, new)
        return {key: item for key, item in value.items() if item is not None}

    def _list(self, value: list[Any], field: Field, found: list[Change], new: Message) -> Any:
        for change in reversed(found):
            old = [] if change.old is None else [value[change.key]]
            item = self._value(old[0] if old else None, field, change, new)
            value[change.key : change.key + len(old)] = [] if item is None else [item]
        return value

    def _value(self, value: Any, field: Field, change: Change, new: Message) -> Any:
        if change.new is None:
            return None
        if change.is_inside_message:
            return self.message(value, change.old, change.new)
        holder = to_value(holding(new, field, change.key, change.new), self.camel_case)
        (fresh,) = _readable(holder).values()
        if is_map(field):
            return next(iter(fresh.values()))
        return fresh[0] if is_repeated(field) else fresh
