"""Decoding without a schema, in the style of `protoc --decode_raw`."""

import json
import re
import struct
from collections.abc import Iterator
from typing import Any

from google.protobuf import text_encoding

from tfpbtool.encoding import wire
from tfpbtool.errors import MAX_DEPTH, too_deep

RawField = dict[str, Any]


def decode(data: bytes, depth: int = 0) -> list[RawField]:
    """Fields as {"field", "kind", "value"}. What is text or a message can only be guessed."""
    if depth > MAX_DEPTH:
        raise too_deep()
    return [_field(data, span, depth) for span in list(wire.scan(data))]


def _field(data: bytes, span: wire.Span, depth: int) -> RawField:
    payload = data[span.payload : span.end]
    kind: str
    value: Any
    if span.wire_type == wire.VARINT:
        kind, value = "varint", wire.read_varint(payload, 0)[0]
    elif span.wire_type in (wire.FIXED32, wire.FIXED64):
        kind, value = f"fixed{8 * len(payload)}", int.from_bytes(payload, "little")
    elif span.wire_type == wire.GROUP:
        kind, value = "message", decode(payload[: span.start - span.tag_end], depth + 1)
    else:
        kind, value = _length_delimited(payload, depth)
    return {"field": span.number, "kind": kind, "value": value}


def _length_delimited(payload: bytes, depth: int) -> tuple[str, Any]:
    text = payload.decode(errors="replace")
    valid = "\ufffd" not in text
    if valid and text.isprintable():
        return "string", text
    try:
        return "message", decode(payload, depth + 1)
    except wire.WireError:
        return ("string", text) if valid else ("bytes", text_encoding.CEscape(payload, False))


def lines(fields: list[RawField], indent: str = "") -> Iterator[str]:
    for field in fields:
        start, kind, value = f"{indent}{field['field']}", field["kind"], field["value"]
        if kind == "message":
            yield f"{start} {{"
            yield from lines(value, indent + "  ")
            yield f"{indent}}}"
        elif kind.startswith("fixed"):
            size = int(kind[5:]) // 8
            (number,) = struct.unpack("<f" if size == 4 else "<d", value.to_bytes(size, "little"))
            yield f"{start}: 0x{value:0{2 * size}x}  # {number:.7g} as a float"
        elif kind == "bytes":
            yield f'{start}: "{value}"'
        else:
            yield f"{start}: {json.dumps(value, ensure_ascii=False)}"


def one_line(data: bytes) -> str:
    """Without the comments, which would hide what follows them."""
    return " ".join(
        re.sub(r"  # \S+ as a float$", "", line).strip() for line in lines(decode(data))
    )
