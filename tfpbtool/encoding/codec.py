"""What every encoding of a single message can do."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple

from google.protobuf.message import Message

from tfpbtool.schema.pool import Descriptor

if TYPE_CHECKING:
    from tfpbtool.encoding.delta import Pairing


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
        """`data`, which holds `old`, changed as little as possible to hold `new`."""

    def may_differ(self, rendered: bytes) -> bool:
        """Whether what was just rendered could read back otherwise, or lacks an unknown field."""
        return True

    def extras(self, data: bytes, descriptor: Descriptor) -> list[str]:
        """What `data` holds besides its message, such as comments."""
        return []

    def other_values(self, data: bytes) -> dict[str, str]:
        """The named values that `data` holds besides its message, as JSON, for `diff`."""
        return {}

    def plain(self, data: bytes) -> Written:
        """`data` in the encoding's standard form, where it also reads looser ones."""
        return Written(data, [])
