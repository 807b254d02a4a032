"""A checkpoint's index: its variables, and where the bytes of each lie."""

from collections.abc import Mapping
from math import prod
from typing import Literal, NamedTuple, TypeVar

from google.protobuf.message import DecodeError, Message

from tfpbtool.errors import Unreadable, about
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint import table
from tfpbtool.kinds.checkpoint.names import TABLE_MAGIC
from tfpbtool.kinds.weights.foreign import refuse_lookalike
from tfpbtool.schema.dtypes import format_typed_shape, get_dtype_name
from tfpbtool.schema.generated.tensor_bundle_pb2 import BundleEntryProto, BundleHeaderProto
from tfpbtool.schema.generated.tensor_slice_pb2 import TensorSliceProto

M = TypeVar("M", bound=Message)
ByteOrder = Literal["little", "big"]

_SLICE_KEY_START = b"\0"
_WHOLE_AXIS = -1


class StoredPiece(NamedTuple):
    """Stored bytes: all of a variable, or the part of that `shape` which begins at `corner`."""

    shard: int
    offset: int
    size: int
    checksum: int
    corner: tuple[int, ...]
    shape: tuple[int, ...]


class Variable(NamedTuple):
    """A tensor in a checkpoint, and the pieces in which it is stored."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    pieces: list[StoredPiece]

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)

    @property
    def count_of_values(self) -> int:
        return prod(self.shape)

    @property
    def has_gap(self) -> bool:
        """Whether its slices hold fewer values than it has, or more, since some overlap."""
        return sum(prod(piece.shape) for piece in self.pieces) != self.count_of_values

    @property
    def type_text(self) -> str:
        return format_typed_shape(self.dtype, self.shape)


class Index(NamedTuple):
    """A checkpoint's index: its variables, and how many shards hold them."""

    place: str
    shard_count: int
    byte_order: ByteOrder
    variables: list[Variable]

    @property
    def file(self) -> str:
        """Its place, as it may be printed."""
        return places.show_location(self.place)


def read_index(source: Source) -> Index:
    """Raises Unreadable for one that is damaged. No shard is opened."""
    with about(source.name):
        content = source.read()
        if not content.endswith(TABLE_MAGIC):
            refuse_lookalike(content)
        stored = dict(table.read_entries(content))
        if b"" not in stored:
            raise Unreadable("the index has no header")
        header = _parse(BundleHeaderProto, stored.pop(b""), "the header")
        keys = (key for key in stored if not key.startswith(_SLICE_KEY_START))
        variables = [_read_variable(key, stored) for key in keys]
    byte_order: ByteOrder = "big" if header.endianness == BundleHeaderProto.BIG else "little"
    return Index(source.place, header.num_shards, byte_order, variables)


def _read_variable(key: bytes, stored: Mapping[bytes, bytes]) -> Variable:
    name = key.decode(errors="backslashreplace")
    entry = _parse(BundleEntryProto, stored[key], f"the entry of '{name}'")
    shape = _read_shape(entry, name)
    pieces = [] if entry.slices else [_read_piece(entry, (0,) * len(shape), shape)]
    for part in entry.slices:
        value = stored.get(_make_slice_key(key, part))
        if value is None:
            raise Unreadable(f"the index lacks a slice of '{name}'")
        of_part = _parse(BundleEntryProto, value, f"a slice of '{name}'")
        corner = tuple(extent.start for extent in part.extent)
        piece = _read_piece(of_part, corner, _read_shape(of_part, name))
        if not _lies_within(piece, shape):
            raise Unreadable(f"a slice of '{name}' lies outside its shape")
        pieces.append(piece)
    pieces.sort(key=lambda piece: piece.corner)
    return Variable(name, get_dtype_name(entry.dtype), shape, pieces)


def _read_shape(entry: BundleEntryProto, name: str) -> tuple[int, ...]:
    shape = tuple(dim.size for dim in entry.shape.dim)
    if min(shape, default=0) < 0 or prod(shape).bit_length() > 63:
        raise Unreadable(f"'{name}' has an impossible shape")
    return shape


def _read_piece(
    entry: BundleEntryProto, corner: tuple[int, ...], shape: tuple[int, ...]
) -> StoredPiece:
    return StoredPiece(entry.shard_id, entry.offset, entry.size, entry.crc32c, corner, shape)


def _lies_within(piece: StoredPiece, shape: tuple[int, ...]) -> bool:
    if not len(piece.corner) == len(piece.shape) == len(shape):
        return False
    axes = zip(piece.corner, piece.shape, shape, strict=True)
    return all(0 <= start <= whole - length for start, length, whole in axes)


def _parse(message_class: type[M], data: bytes, what: str) -> M:
    try:
        return message_class.FromString(data)
    except (DecodeError, UnicodeDecodeError) as error:
        raise Unreadable(f"{what} does not parse") from error


def _make_slice_key(name: bytes, part: TensorSliceProto) -> bytes:
    """The key of a slice: its variable's name, the rank, and each start and length."""
    escapes = {0x00: b"\0\xff", 0xFF: b"\xff\0"}
    escaped = b"".join(escapes.get(byte, bytes([byte])) for byte in name)
    rank = len(part.extent)
    rank_bytes = rank.to_bytes((rank.bit_length() + 7) // 8, "big")
    key = _SLICE_KEY_START + escaped + b"\0\x01" + bytes([len(rank_bytes)]) + rank_bytes
    for extent in part.extent:
        length = extent.length if extent.HasField("length") else _WHOLE_AXIS
        key += _encode_sortable(extent.start) + _encode_sortable(length)
    return key


def _encode_sortable(number: int) -> bytes:
    """A number in bytes that sort as numbers do. One leading bit is flipped for each byte."""
    width = max(number, ~number).bit_length() // 7 + 1
    twos_complement = number % (1 << 8 * width)
    leading_bits = ((1 << width) - 1) << 7 * width
    return (twos_complement ^ leading_bits).to_bytes(width, "big")
