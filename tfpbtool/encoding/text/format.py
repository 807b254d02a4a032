"""Between messages and the text format."""

import io

from google.protobuf import text_format
from google.protobuf.message import Message

from tfpbtool.schema.pool import Descriptor, Field
from tfpbtool.schema.reflect import Value


def from_text(text: str, descriptor: Descriptor) -> Message:
    """The message that the text holds."""
    from tfpbtool.encoding.text.assembling import assemble
    from tfpbtool.encoding.text.parsing import parse_by_library

    message = assemble(text, descriptor)
    return parse_by_library(text, descriptor) if message is None else message


def to_text(message: Message, one_line: bool = False, unknown_fields: bool = False) -> str:
    """The message as text. With `unknown_fields`, it does not parse back."""
    from tfpbtool.encoding.text.printing import print_by_library, print_fast

    if one_line:
        return print_by_library(message, unknown_fields, one_line=True)
    return print_fast(message, unknown_fields).text.decode()


def format_literal(field: Field | None, value: Value) -> str:
    """One value as the text format writes it, on one line."""
    if isinstance(value, Message):
        inner = to_text(value, one_line=True)
        return f"{{ {inner} }}" if inner else "{}"
    out = io.StringIO()
    text_format.PrintFieldValue(field, value, out, as_utf8=True)  # type: ignore[arg-type]
    return out.getvalue()
