"""Protobuf's variable-length integers."""

from tfpbtool.errors import Position, Unreadable


class WireError(Unreadable):
    """Bytes that are not protobuf's wire format. With `is_cut`, they end too early."""

    def __init__(self, offset: int, fault: str, is_cut: bool = False) -> None:
        super().__init__(fault, position=Position(offset=offset))
        self.is_cut = is_cut


def read_varint(data: bytes | memoryview, offset: int) -> tuple[int, int]:
    """The value and the offset after it."""
    if offset < len(data) and (first := data[offset]) < 0x80:
        return first, offset + 1
    value = 0
    for index, byte in enumerate(data[offset : offset + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, offset + index + 1
    if len(data) < offset + 10:
        raise WireError(offset, "cut off in a number", is_cut=True)
    raise WireError(offset, "a number is longer than 10 bytes")


def encode_varint(value: int, width: int = 1) -> bytes:
    """Encode `value` in at least `width` bytes."""
    encoded = bytearray()
    while value > 0x7F or len(encoded) + 1 < width:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])
