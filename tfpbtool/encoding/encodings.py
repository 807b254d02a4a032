"""What an encoding can do, and those that any message can have. Each loads when it is used."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from google.protobuf.message import Message

from tfpbtool.schema.pool import Descriptor

if TYPE_CHECKING:
    from tfpbtool.encoding.delta import Pairing
    from tfpbtool.encoding.records.framing import Framing


_BINARY_CODEC = "tfpbtool.encoding.binary.codec:BinaryCodec"


class Written(NamedTuple):
    """Encoded bytes, and the names of what they could not hold."""

    data: bytes
    losses: list[str]


class Codec(ABC):
    """Reads and writes one message. Each document has a codec of its own."""

    keeps_unknown_fields = False
    is_opaque = False  # it wraps bytes that it does not understand

    @abstractmethod
    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        """The message in `data`. Raises Unreadable with the position and the cause."""

    @abstractmethod
    def render(self, message: Message) -> bytes:
        """The message, written from scratch."""

    @abstractmethod
    def splice(self, data: bytes, old: Message, new: Message, pairing: "Pairing") -> bytes:
        """Change `data`, which holds `old`, as little as possible to hold `new`."""

    def may_differ(self, rendered: bytes) -> bool:
        """Whether what was just rendered could read back otherwise, or lacks an unknown field."""
        return True

    def list_extras(self, data: bytes, descriptor: Descriptor) -> list[str]:
        """What `data` holds besides its message, such as comments."""
        return []

    def read_other_values(self, data: bytes) -> dict[str, str]:
        """The named values that `data` holds besides its message, as JSON, for `diff`."""
        return {}

    def make_plain(self, data: bytes) -> Written:
        """Put `data` in the encoding's standard form, where it also reads looser ones."""
        return Written(data, [])


class Encoding(NamedTuple):
    """A way to store messages. A stream has a framing, and its codec is that of one record."""

    name: str
    codec_class: str  # as module:name
    suffixes: tuple[str, ...] = ()
    is_binary: bool = False
    framing_name: str | None = None

    def __str__(self) -> str:
        return self.name

    @property
    def is_stream(self) -> bool:
        return self.framing_name is not None

    def make_codec(self) -> Codec:
        codec: Codec = resolve_name(self.codec_class)()
        return codec

    @property
    def framing(self) -> "Framing":
        framing: Framing = resolve_name(str(self.framing_name))
        return framing


BINARY = Encoding("binary", _BINARY_CODEC, (".pb", ".bin"), is_binary=True)
TEXT = Encoding(
    "text", "tfpbtool.encoding.text.codec:TextCodec", (".pbtxt", ".txtpb", ".textproto")
)
JSON = Encoding("json", "tfpbtool.encoding.json.codec:JsonCodec", (".json",))
TFRECORD = Encoding(
    "tfrecord",
    _BINARY_CODEC,
    (".tfrecord", ".tfrecords"),
    is_binary=True,
    framing_name="tfpbtool.encoding.records.tfrecord:FRAMING",
)
DELIMITED = Encoding(
    "delimited",
    _BINARY_CODEC,
    is_binary=True,
    framing_name="tfpbtool.encoding.records.framing:DELIMITED_FRAMING",
)
JSONL = Encoding(
    "jsonl",
    "tfpbtool.encoding.json.codec:JsonLineCodec",
    (".jsonl",),
    framing_name="tfpbtool.encoding.records.jsonl:FRAMING",
)
GENERAL_ENCODINGS = (BINARY, TEXT, JSON, TFRECORD, DELIMITED, JSONL)
