"""The codecs of proto3 JSON."""

import json
import re

from google.protobuf.message import Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.codec import Codec
from tfpbtool.encoding.delta import Pairing
from tfpbtool.encoding.json.literal import Json, from_json
from tfpbtool.encoding.json.mapping import from_value
from tfpbtool.encoding.json.printing import Converter, indented
from tfpbtool.schema.pool import Descriptor


class JsonCodec(Codec):
    _is_exact = False  # whether what was rendered last is sure to read back the same

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        return from_value(from_json(charset.decode(data)), descriptor)

    def render(self, message: Message) -> bytes:
        converter = Converter(readable=True)
        value = converter.message(message)
        self._is_exact = converter.is_exact
        return (self._text_of(value) + "\n").encode()

    def _text_of(self, value: Json) -> str:
        return indented(value)

    def splice(self, data: bytes, old: Message, new: Message, pairing: Pairing) -> bytes:
        from tfpbtool.encoding.json.literal_splice import splice_literal
        from tfpbtool.encoding.json.patch import Patcher

        text = charset.decode(data)
        value = from_json(text)
        patched = Patcher(_uses_camel_case(text), pairing).message(value, old, new)
        text = splice_literal(text, value, patched)
        return charset.encode_like(data, text)

    def may_differ(self, rendered: bytes) -> bool:
        return not self._is_exact


class JsonLineCodec(JsonCodec):
    """One message on one line."""

    def _text_of(self, value: Json) -> str:
        return json.dumps(value, ensure_ascii=False)


def _uses_camel_case(text: str) -> bool:
    has_camel_case = re.search(r'"[a-z]+[A-Z]\w*"\s*:', text)
    has_snake_case = re.search(r'"[a-z]+(_[a-z]+)+"\s*:', text)
    return bool(has_camel_case and not has_snake_case)
