"""The text format."""

import io
import re
from typing import Any

from google.protobuf import descriptor_pool, text_format
from google.protobuf.message import Message

from tfpbtool.encoding import charset, text_spans
from tfpbtool.encoding.codec import Codec
from tfpbtool.encoding.nesting import check_depth
from tfpbtool.errors import Unreadable, did_you_mean, plural
from tfpbtool.schema.names import all_types
from tfpbtool.schema.pool import POOL, Descriptor, Field, class_of

# With no types to find, an Any is printed as its bytes. Expanding it would repack them.
_NO_TYPES = descriptor_pool.DescriptorPool()


class Text(Codec):
    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        return from_text(charset.decode(data), descriptor)

    def render(self, message: Message) -> bytes:
        return to_text(message).encode()

    def splice(self, data: bytes, old: Message, new: Message) -> bytes:
        from tfpbtool.encoding.text_splice import splice_text

        spliced = splice_text(charset.decode(data), old, new)
        return charset.encode_like(data, spliced)

    def may_differ(self, rendered: bytes) -> bool:
        return b": nan" in rendered  # text has no way to write a NaN's payload

    def extras(self, data: bytes, descriptor: Descriptor) -> list[str]:
        found = text_spans.comments(charset.decode(data))
        return [plural(len(found), "comment")] if found else []


def from_text(text: str, descriptor: Descriptor) -> Message:
    check_depth(text, "{<", "}>")
    if "type.googleapis.com/" in text:
        all_types()  # an Any may name any of them
    message: Message = class_of(descriptor)()
    try:
        text_format.Parse(text, message, descriptor_pool=POOL)
    except (text_format.ParseError, ValueError, TypeError) as error:
        raise _explained(error, text) from error
    return message


def _explained(error: Exception, text: str) -> Unreadable:
    cause = re.sub(r"^\d+:\d+ : ('.*': )?", "", str(error), flags=re.S).rstrip(".")
    place = re.match(r"(\d+):(\d+) : ", str(error))
    where = f"line {place[1]}, column {place[2]}" if place else charset.position(text, len(text))
    if unknown := re.match(r'Message type "(.*)" has no field named "(.*)"', cause):
        owner = POOL.FindMessageTypeByName(unknown[1])
        cause = f"{where}: {owner.name} has no field '{unknown[2]}'"
        return Unreadable(cause, did_you_mean(unknown[2], owner.fields_by_name))
    return Unreadable(f"{where}: {cause[:1].lower()}{cause[1:200]}")


def to_text(message: Message, one_line: bool = False, unknown_fields: bool = False) -> str:
    return text_format.MessageToString(
        message,
        as_utf8=True,
        as_one_line=one_line,
        descriptor_pool=_NO_TYPES,
        print_unknown_fields=unknown_fields,
    )


def literal(field: Field, value: Any) -> str:
    """One value as the text format writes it, on one line."""
    if isinstance(value, Message):
        return f"{{ {inner} }}" if (inner := to_text(value, one_line=True)) else "{}"
    out: Any = io.StringIO()
    text_format.PrintFieldValue(field, value, out, as_utf8=True)
    return str(out.getvalue())
