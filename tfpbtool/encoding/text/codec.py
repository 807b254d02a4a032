"""The codec of the text format."""

from google.protobuf.message import Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.delta import Pairing
from tfpbtool.encoding.encodings import Codec
from tfpbtool.encoding.text import spans
from tfpbtool.encoding.text.format import from_text
from tfpbtool.encoding.text.printing import print_fast
from tfpbtool.errors import plural
from tfpbtool.schema.pool import Descriptor


class TextCodec(Codec):
    """The codec of protobuf's text format."""

    _is_exact = False  # whether what was rendered last is sure to read back the same

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        return from_text(charset.decode(data), descriptor)

    def render(self, message: Message) -> bytes:
        text, self._is_exact = print_fast(message)
        return text

    def splice(self, data: bytes, old: Message, new: Message, pairing: Pairing) -> bytes:
        from tfpbtool.encoding.text.splice import splice_text

        spliced = splice_text(charset.decode(data), old, new, pairing)
        return charset.encode_like(data, spliced)

    def may_differ(self, rendered: bytes) -> bool:
        return not self._is_exact

    def list_extras(self, data: bytes, descriptor: Descriptor) -> list[str]:
        from tfpbtool.encoding.text.parsing import find_skipped_names

        text = charset.decode(data)
        found = spans.find_comments(text)
        comments = [plural(len(found), "comment")] if found else []
        return comments + [
            f"the reserved field {name}" for name in find_skipped_names(text, descriptor)
        ]
