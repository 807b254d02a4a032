"""Decoding without a schema, in the style of `protoc --decode_raw`."""

import json
import re
import struct
from collections.abc import Iterator
from typing import TypedDict

from google.protobuf import text_encoding

from tfpbtool.encoding.binary import wire
from tfpbtool.errors import MAX_DEPTH, explain_too_deep
from tfpbtool.schema.varints import WireError, read_varint


class RawField(TypedDict):
    """A field by its number. `kind` is varint, fixed32, fixed64, string, bytes or message."""

    field: int
    kind: str
    value: "RawValue"


RawValue = int | str | list[RawField]


def decode(data: bytes, depth: int = 0) -> list[RawField]:
    """The fields of a message. What is text or a message can only be guessed."""
    if depth > MAX_DEPTH:
        raise explain_too_deep()
    return [_decode_field(data, span, depth) for span in list(wire.scan(data))]


def _decode_field(data: bytes, span: wire.Span, depth: int) -> RawField:
    payload = data[span.payload : span.end]
    kind: str
    value: RawValue
    if span.wire_type == wire.VARINT:
        kind, value = "varint", read_varint(payload, 0)[0]
    elif span.wire_type in (wire.FIXED32, wire.FIXED64):
        kind, value = f"fixed{8 * len(payload)}", int.from_bytes(payload, "little")
    elif span.wire_type == wire.GROUP:
        kind, value = "message", decode(payload[: span.start - span.tag_end], depth + 1)
    else:
        kind, value = _decode_length_delimited(payload, depth)
    return {"field": span.number, "kind": kind, "value": value}


def _decode_length_delimited(payload: bytes, depth: int) -> tuple[str, RawValue]:
    text = payload.decode(errors="replace")
    valid = "\ufffd" not in text
    if valid and text.isprintable():
        return "string", text
    try:
        return "message", decode(payload, depth + 1)
    except WireError:
        return ("string", text) if valid else ("bytes", text_encoding.CEscape(payload, False))


def format_lines(fields: list[RawField], indent: str = "") -> Iterator[str]:
    """The fields as text."""
    for field in fields:
        start, kind, value = f"{indent}{field['field']}", field["kind"], field["value"]
        if isinstance(value, list):
            yield f"{start} {{"
            yield from format_lines(value, indent + "  ")
            yield f"{indent}}}"
        elif isinstance(value, int) and kind != "varint":
            size = int(kind[5:]) // 8
            (number,) = struct.unpack("<f" if size == 4 else "<d", value.to_bytes(size, "little"))
            yield f"{start}: 0x{value:0{2 * size}x}  # {number:.7g} as a float"
        elif kind == "bytes":
            yield f'{start}: "{value}"'
        else:
            yield f"{start}: {json.dumps(value, ensure_ascii=False)}"


def format_one_line(data: bytes) -> str:
    """A message's fields as one line of text, without the comments of `format_lines`."""
    return " ".join(
        re.sub(r"  # \S+ as a float$", "", line).strip() for line in format_lines(decode(data))
    )
