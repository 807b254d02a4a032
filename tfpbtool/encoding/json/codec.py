"""The codecs of proto3 JSON, and carrying a change over to the JSON value that was read."""

import json
import re

from google.protobuf.message import Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.delta import Change, Pairing, find_changes
from tfpbtool.encoding.encodings import Codec
from tfpbtool.encoding.json.literal import Json, from_json
from tfpbtool.encoding.json.mapping import from_value, to_readable_value
from tfpbtool.encoding.json.printing import Converter, format_indented, format_key, get_json_name
from tfpbtool.encoding.json.well_known import has_own_form
from tfpbtool.schema.pool import Descriptor, Field
from tfpbtool.schema.reflect import is_map, is_repeated, wrap_any_value


class Patcher:
    """Makes new JSON values in which all that did not change keeps its own spelling."""

    def __init__(self, camel_case: bool, pairing: Pairing) -> None:
        self._pairing = pairing
        self.camel_case = camel_case

    def patch_message(self, value: Json, old: Message, new: Message) -> Json:
        if has_own_form(new.DESCRIPTOR) or not isinstance(value, dict):
            return to_readable_value(new, self.camel_case)
        value = dict(value)
        for field, found in find_changes(old, new, self._pairing):
            usual = get_json_name(field, self.camel_case)
            spellings = (
                get_json_name(field, camel_case=False),
                get_json_name(field, camel_case=True),
            )
            name = next((spelling for spelling in spellings if spelling in value), usual)
            if is_map(field):
                value[name] = self._map(dict(value.get(name) or {}), field, found, new)
            elif is_repeated(field):
                value[name] = self._list(value.get(name) or [], field, found, new)
            else:
                value[name] = self._patch_value(value.get(name), field, found[0], new)
            is_gone = not value[name] if is_repeated(field) else found[0].new is None
            if is_gone:
                del value[name]
        return value

    def _map(self, value: dict[str, Json], field: Field, found: list[Change], new: Message) -> Json:
        for change in found:
            key = format_key(change.key)
            value[key] = self._patch_value(value.get(key), field, change, new)
            if change.new is None:
                del value[key]
        return value

    def _list(self, value: list[Json], field: Field, found: list[Change], new: Message) -> Json:
        items: list[Json] = []
        done = 0
        for change in found:
            items += value[done : change.index]
            done = change.index + (change.old is not None)
            old = None if change.old is None else value[change.index]
            if change.new is not None:
                items.append(self._patch_value(old, field, change, new))
        return items + value[done:]

    def _patch_value(self, value: Json, field: Field, change: Change, new: Message) -> Json:
        if change.new is None:
            return None
        if change.is_inside_message:
            return self.patch_message(value, *change.messages)
        holder = wrap_any_value(new, field, change.key, change.new)
        (fresh,) = to_readable_value(holder, self.camel_case).values()
        if is_map(field):
            return next(iter(fresh.values()))
        return fresh[0] if is_repeated(field) else fresh


class JsonCodec(Codec):
    """The codec of proto3 JSON."""

    _is_exact = False  # whether what was rendered last is sure to read back the same

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        return from_value(from_json(charset.decode(data)), descriptor)

    def render(self, message: Message) -> bytes:
        converter = Converter(readable=True)
        value = converter.convert_message(message)
        self._is_exact = converter.is_exact
        return (self._format(value) + "\n").encode()

    def _format(self, value: Json) -> str:
        return format_indented(value)

    def splice(self, data: bytes, old: Message, new: Message, pairing: Pairing) -> bytes:
        from tfpbtool.encoding.json.literal_splice import splice_literal

        text = charset.decode(data)
        value = from_json(text)
        patched = Patcher(_uses_camel_case(text), pairing).patch_message(value, old, new)
        text = splice_literal(text, value, patched)
        return charset.encode_like(data, text)

    def may_differ(self, rendered: bytes) -> bool:
        return not self._is_exact


class JsonLineCodec(JsonCodec):
    """The codec of a JSONL record, which is one message on one line."""

    def _format(self, value: Json) -> str:
        return json.dumps(value, ensure_ascii=False)


def _uses_camel_case(text: str) -> bool:
    has_camel_case = re.search(r'"[a-z]+[A-Z]\w*"\s*:', text)
    has_snake_case = re.search(r'"[a-z]+(_[a-z]+)+"\s*:', text)
    return bool(has_camel_case and not has_snake_case)
