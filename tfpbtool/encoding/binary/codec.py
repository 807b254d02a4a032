"""The codec of the wire format."""

from typing import TYPE_CHECKING

from google.protobuf.message import DecodeError, Message

from tfpbtool.encoding.binary import wire
from tfpbtool.encoding.binary.salvage import salvage
from tfpbtool.encoding.codec import Codec
from tfpbtool.errors import Unreadable
from tfpbtool.schema.pool import Descriptor, class_of
from tfpbtool.schema.reflect import canonical

if TYPE_CHECKING:
    from tfpbtool.encoding.delta import Pairing


class BinaryCodec(Codec):
    keeps_unknown_fields = True

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        try:
            return class_of(descriptor).FromString(data)
        except (DecodeError, UnicodeDecodeError) as error:
            raise damaged(data, descriptor) from error

    def render(self, message: Message) -> bytes:
        return canonical(message)

    def splice(self, data: bytes, old: Message, new: Message, pairing: "Pairing") -> bytes:
        from tfpbtool.encoding.binary.splice import splice_binary

        return splice_binary(data, old, new, pairing)

    def may_differ(self, rendered: bytes) -> bool:
        return False


def damaged(data: bytes, descriptor: Descriptor) -> Unreadable:
    """The error for bytes that do not parse."""
    fault = wire_fault(data) or next(iter(salvage(data, descriptor)[1]), "an unknown place")
    remedy = "`tfpbtool repair` saves what is intact."
    return Unreadable(f"a damaged {descriptor.name}, at {fault}", remedy)


def wire_fault(data: bytes) -> str | None:
    """What is wrong at the top level, if anything. This finds a cut without parsing."""
    error = wire.first_fault(data)
    if isinstance(error, wire.CutField):
        return f"byte {len(data)}: {error.fault}"
    return error.cause if error else None
