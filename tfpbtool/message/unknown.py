"""Finding the fields of a message that its type does not know."""

from collections.abc import Iterator
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.binary import wire
from tfpbtool.schema.reflect import copy_message, get_unknown_bytes


class UnknownField(NamedTuple):
    """A field of `owner`, the message at `path`."""

    path: str
    owner: Message
    number: int


def find_unknown_fields(message: Message) -> Iterator[UnknownField]:
    """Each unknown field, at any depth."""
    yield from _find_own(message, "")
    known = copy_message(message)
    known.DiscardUnknownFields()
    if known.ByteSize() != message.ByteSize():
        yield from _find_below(known, message, "")


def _find_own(message: Message, path: str) -> Iterator[UnknownField]:
    for span in wire.scan(get_unknown_bytes(message)):
        yield UnknownField(path, message, span.number)


def _find_below(known: Message, message: Message, path: str) -> Iterator[UnknownField]:
    """Find the unknown fields inside a message's fields.

    `known` is `message` without unknown fields, so only where they differ is searched.
    """
    # Here, because detection asks about every file, and few have unknown fields.
    from tfpbtool.encoding.delta import find_changes
    from tfpbtool.message.path import extend_path

    for field, found in find_changes(known, message):
        for change in found:
            if change.is_inside_message:
                inner_known, inner = change.messages
                inner_path = extend_path(path, field.name, change.key)
                yield from _find_own(inner, inner_path)
                yield from _find_below(inner_known, inner, inner_path)


def describe_unknown(message: Message) -> list[str]:
    """Each unknown field in words."""
    return [
        f"unknown field {number} in {path or message.DESCRIPTOR.name}"
        for path, _, number in find_unknown_fields(message)
    ]
