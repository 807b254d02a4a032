"""A SavedModel's fingerprint, whose hash of `variables.index` ties the variables to one export.

The hash is FarmHash's Fingerprint64. An index is small, so this is not worth a compiled library.
"""

from google.protobuf.message import DecodeError

from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint.names import locate_beside
from tfpbtool.kinds.model.types import FINGERPRINT_NAME, VARIABLES_INDEX
from tfpbtool.schema.generated.fingerprint_pb2 import FingerprintDef

# These, and the numbers in the functions, are FarmHash's own.
_K0, _K1, _K2 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F
_SEED = 81
_BLOCK_BYTES = 64
_MASK = (1 << 64) - 1


def has_other_variables(model_file: str) -> bool:
    """Whether the index beside a model is not the one that its fingerprint was made of."""
    fingerprint = locate_beside(model_file, FINGERPRINT_NAME)
    if not places.exists(fingerprint):
        return False
    try:
        stated = FingerprintDef.FromString(Source(fingerprint).read()).checkpoint_hash
    except DecodeError:  # which is that file's own damage
        return False
    index = Source(locate_beside(model_file, VARIABLES_INDEX)).read()
    return stated != 0 and len(index) > _BLOCK_BYTES and stated != compute_fingerprint(index)


def compute_fingerprint(data: bytes) -> int:
    """The hash of more than 64 bytes. Any index has as many, in its footer and first blocks."""
    y = (_SEED * _K1 + 113) & _MASK
    z = _shift_mix(y * _K2 + 113) * _K2
    state = (_SEED * _K2 + int.from_bytes(data[:8], "little"), y, z, 0, 0, 0, 0)
    for start in range(0, len(data) - _BLOCK_BYTES, _BLOCK_BYTES):
        state = _mix_block(state, data[start : start + _BLOCK_BYTES], _K1, 1)
    x, y, z, v0, v1, w0, w1 = state
    factor = _K1 + ((z & 0xFF) << 1)
    w0 += (len(data) - 1) % _BLOCK_BYTES
    v0 += w0
    w0 += v0
    x, y, z, v0, v1, w0, w1 = _mix_block((x, y, z, v0, v1, w0, w1), data[-_BLOCK_BYTES:], factor, 9)
    first = _mix_pair(v0, w0, factor) + _shift_mix(y) * _K0 + z
    return _mix_pair(first, _mix_pair(v1, w1, factor) + x, factor)


_State = tuple[int, int, int, int, int, int, int]


def _mix_block(state: _State, block: bytes, factor: int, weight: int) -> _State:
    x, y, z, v0, v1, w0, w1 = state
    words = [int.from_bytes(block[at : at + 8], "little") for at in range(0, _BLOCK_BYTES, 8)]
    x = (_rotate(x + y + v0 + words[1], 37) * factor) ^ (w1 * weight)
    y = _rotate(y + v1 + words[6], 42) * factor + v0 * weight + words[5]
    z = _rotate(z + w0, 33) * factor
    v = _mix_words(words[:4], v1 * factor, x + w0)
    w = _mix_words(words[4:], z + w1, y + words[2])
    return z & _MASK, y & _MASK, x & _MASK, *v, *w


def _mix_words(words: list[int], a: int, b: int) -> tuple[int, int]:
    start = a + words[0]
    total = start + words[1] + words[2]
    second = _rotate(b + start + words[3], 21) + _rotate(total, 44) + start
    return (total + words[3]) & _MASK, second & _MASK


def _mix_pair(u: int, v: int, factor: int) -> int:
    return _shift_mix((v ^ _shift_mix((u ^ v) * factor)) * factor) * factor & _MASK


def _shift_mix(number: int) -> int:
    number &= _MASK
    return number ^ (number >> 47)


def _rotate(number: int, bits: int) -> int:
    number &= _MASK
    return (number >> bits | number << (64 - bits)) & _MASK
