"""The checksums of TensorFlow's files."""

import struct
from typing import TYPE_CHECKING

from fastcrc.crc32 import iscsi as crc32c

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RESIDUE = crc32c(struct.pack("<I", crc32c(b"")))  # the CRC of any bytes followed by their own CRC
_MASK_DELTA = 0xA282EAD8


def mask(crc: int) -> int:
    """A CRC-32C as TensorFlow stores it."""
    return ((crc >> 15 | crc << 17) + _MASK_DELTA) & 0xFFFFFFFF


def unmask(stored: "NDArray[np.uint32]") -> "NDArray[np.uint32]":
    """The plain CRCs of some that TensorFlow stored."""
    rotated = stored - stored.dtype.type(_MASK_DELTA)
    return (rotated >> 17 | rotated << 15).astype(stored.dtype)


def compute_checksum(data: bytes) -> bytes:
    """The four bytes that follow `data` in a TFRecord."""
    return struct.pack("<I", mask(crc32c(data)))


def read_length(header: bytes) -> int | None:
    """The payload length, if these 12 bytes are the header of a TFRecord."""
    return (
        int.from_bytes(header[:8], "little") if compute_checksum(header[:8]) == header[8:] else None
    )
