"""Reading a `checkpoint` state file, in which TensorFlow lets a later line overrule an earlier one.

People point a restart at another checkpoint by adding a line. Other text protos refuse that.
"""

from contextlib import suppress

from google.protobuf import text_format
from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.encoding import charset
from tfpbtool.encoding.encodings import TEXT
from tfpbtool.encoding.text.codec import TextCodec
from tfpbtool.errors import Unreadable
from tfpbtool.files.source import Source
from tfpbtool.schema.generated.checkpoint_state_pb2 import CheckpointState
from tfpbtool.schema.pool import Descriptor
from tfpbtool.schema.reflect import as_type


class StateCodec(TextCodec):
    """The text format, where the last value of a field stands."""

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        try:
            return super().parse(data, descriptor)
        except Unreadable:
            with suppress(text_format.ParseError):
                return text_format.Merge(charset.decode(data), CheckpointState())
            raise


def open_state(source: Source) -> Document:
    return Document(source, CheckpointState.DESCRIPTOR, TEXT, codec=StateCodec())


def read_state(source: Source) -> CheckpointState:
    return as_type(open_state(source).message, CheckpointState)
