"""Finding the fields of a message that its type does not know."""

from collections.abc import Iterator
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.binary import wire
from tfpbtool.schema.reflect import copy_of, unknown_bytes


class UnknownField(NamedTuple):
    """A field of `owner`, the message at `path`."""

    path: str
    owner: Message
    number: int


def unknown_fields(message: Message) -> Iterator[UnknownField]:
    """Each unknown field, at any depth."""
    yield from _own(message, "")
    known = copy_of(message)
    known.DiscardUnknownFields()
    if known.ByteSize() != message.ByteSize():
        yield from _below(known, message, "")


def _own(message: Message, path: str) -> Iterator[UnknownField]:
    for span in wire.scan(unknown_bytes(message)):
        yield UnknownField(path, message, span.number)


def _below(known: Message, message: Message, path: str) -> Iterator[UnknownField]:
    """`known` is `message` without unknown fields, so only where they differ is searched."""
    # Here, because detection asks about every file, and few have unknown fields.
    from tfpbtool.encoding.delta import changes
    from tfpbtool.message.path import extended

    for field, found in changes(known, message):
        for change in found:
            if change.is_inside_message:
                inner_known, inner = change.messages
                inner_path = extended(path, field.name, change.key)
                yield from _own(inner, inner_path)
                yield from _below(inner_known, inner, inner_path)


def describe_unknown(message: Message) -> list[str]:
    """Each unknown field in words."""
    return [
        f"unknown field {number} in {path or message.DESCRIPTOR.name}"
        for path, _, number in unknown_fields(message)
    ]
