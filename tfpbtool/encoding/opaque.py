"""Records whose content is not known: each is one string of bytes."""

from google.protobuf.message import Message
from google.protobuf.wrappers_pb2 import BytesValue

from tfpbtool.encoding.delta import Pairing
from tfpbtool.encoding.encodings import Codec
from tfpbtool.schema.pool import Descriptor
from tfpbtool.schema.reflect import as_type

RECORD_TYPE: Descriptor = BytesValue.DESCRIPTOR


class OpaqueCodec(Codec):
    """Reads a record as one string of bytes, and writes it back unchanged."""

    keeps_unknown_fields = True
    is_opaque = True

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        return BytesValue(value=data)

    def render(self, message: Message) -> bytes:
        return as_type(message, BytesValue).value

    def splice(self, data: bytes, old: Message, new: Message, pairing: Pairing) -> bytes:
        return self.render(new)

    def may_differ(self, rendered: bytes) -> bool:
        return False
