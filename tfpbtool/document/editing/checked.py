"""Encoding one message, and reading the result back to find what it would lose."""

from contextlib import suppress
from itertools import islice

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.encoding.delta import Pairing
from tfpbtool.encoding.encodings import Codec, Encoding, Written
from tfpbtool.errors import Refused, Unreadable
from tfpbtool.message.differences import find_differences
from tfpbtool.message.unknown import describe_unknown
from tfpbtool.schema.reflect import copy_message, to_canonical


def choose_codec(document: Document, encoding: Encoding) -> Codec:
    """The codec that writes the document's messages in `encoding`."""
    if not document.codec.is_opaque:
        return encoding.make_codec()
    if not encoding.is_binary:
        cause = f"records of an unknown type cannot be written as {encoding}"
        raise Refused(cause, "Name their type with --type, and if need be --schema.", document.name)
    return document.codec


def render(codec: Codec, message: Message) -> Written:
    """The message, written from scratch."""
    data = codec.render(message)
    if not codec.may_differ(data):
        return Written(data, [])
    message, losses = _drop_what_cannot_be_held(codec, message)
    back = codec.parse(data, message.DESCRIPTOR)
    if to_canonical(back) != to_canonical(message):
        paths = [found.path for found in islice(find_differences(message, back), 20)]
        losses += [f"the value of {path}" for path in paths] or ["the exact bits of a value"]
    return Written(data, losses)


def _drop_what_cannot_be_held(codec: Codec, message: Message) -> tuple[Message, list[str]]:
    losses = [] if codec.keeps_unknown_fields else describe_unknown(message)
    if losses:
        message = copy_message(message)
        message.DiscardUnknownFields()
    return message, losses


def splice(
    document: Document, data: bytes, old: Message, new: Message, pairing: Pairing
) -> Written:
    """`data`, which holds `old` in the document's encoding, changed to hold `new`."""
    codec = document.codec
    if not data:
        return render(codec, new)
    if new is old:
        return Written(data, [])
    new, losses = _drop_what_cannot_be_held(codec, new)
    spliced = codec.splice(data, old, new, pairing)
    with suppress(Unreadable):
        back = old if spliced == data else codec.parse(spliced, new.DESCRIPTOR)
        if to_canonical(back) == to_canonical(new):
            return Written(spliced, losses)
    # A splice that does not read back as the draft is never written.
    fresh = render(codec, new)
    return Written(fresh.data, [*losses, *fresh.losses, "the file's own layout"])
