"""Differences between messages all the way down, each with the path that leads to it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from tfpbtool.encoding import wire
from tfpbtool.encoding.delta import Change, changes
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import copy_of, value_field


class Difference(NamedTuple):
    """`field` is None for a whole record, and for unknown fields, whose values are bytes."""

    path: str
    field: Field | None
    old: Any
    new: Any


def differences(old: Message, new: Message, path: str = "") -> Iterator[Difference]:
    for field, found in changes(old, new):
        for change in found:
            yield from differences_in(change, value_field(field), _step(path, field, change.key))
    if (before := unknown_bytes(old)) != (after := unknown_bytes(new)):
        yield Difference(f"{path}.<unknown>".lstrip("."), None, before or None, after or None)


def differences_in(change: Change, field: Field | None, path: str) -> Iterator[Difference]:
    if change.is_inside_message:
        yield from differences(change.old, change.new, path)
    else:
        yield Difference(path, field, change.old, change.new)


def _step(path: str, field: Field, key: Any) -> str:
    name = f"{path}.{field.name}".lstrip(".")
    return name if key is None else name + subscript(key)


def subscript(key: Any) -> str:
    bare = isinstance(key, str) and re.fullmatch(r"[\w/:.-]+", key)
    return f"[{key if bare else json.dumps(key, ensure_ascii=False)}]"


def unknown_bytes(message: Message) -> bytes:
    """The unknown fields of this message itself, as they are on the wire."""
    if not len(UnknownFieldSet(message)):
        return b""
    rest = copy_of(message)
    for field, _ in message.ListFields():
        rest.ClearField(field.name)
    return rest.SerializeToString()


def unknown_fields(message: Message) -> Iterator[tuple[str, Message, wire.Span]]:
    """Each unknown field at any depth, with the path of the message that holds it."""
    yield from (("", message, span) for span in wire.scan(unknown_bytes(message)))
    known = copy_of(message)
    known.DiscardUnknownFields()
    if known.ByteSize() != message.ByteSize():
        yield from _unknown_below(known, message, "")


def _unknown_below(
    known: Message, message: Message, path: str
) -> Iterator[tuple[str, Message, wire.Span]]:
    for field, found in changes(known, message):
        for change in found:
            if change.is_inside_message:
                inner, step = change.new, _step(path, field, change.key)
                yield from ((step, inner, span) for span in wire.scan(unknown_bytes(inner)))
                yield from _unknown_below(change.old, inner, step)


def describe_unknown(message: Message) -> list[str]:
    return [
        f"unknown field {span.number} in {path or message.DESCRIPTOR.name}"
        for path, _, span in unknown_fields(message)
    ]
