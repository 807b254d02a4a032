"""Reading variables from a checkpoint's shards, in little memory and against their checksums.

Numbers are raw bytes. Strings are all their lengths, a checksum of those, and all their bytes.
Variants are each a length, bytes and a checksum. A length is stored as a varint, but goes into
the checksum as a whole number of four or eight bytes.
"""

import os
from collections.abc import Iterator
from enum import Enum, auto
from itertools import accumulate, pairwise
from math import prod
from typing import IO

from fastcrc.crc32 import iscsi as crc32c
from google.protobuf.message import DecodeError

from tfpbtool.errors import Unreadable
from tfpbtool.files import places
from tfpbtool.files.checksum import mask
from tfpbtool.kinds.checkpoint import names
from tfpbtool.kinds.checkpoint.index import ByteOrder, Index, StoredPiece, Variable
from tfpbtool.kinds.weights.inventory import CHUNK_BYTES
from tfpbtool.schema.dtypes import get_item_bytes
from tfpbtool.schema.generated.feature_pb2 import Int64List
from tfpbtool.schema.varints import encode_varint, read_varint

CHECKSUM_BYTES = 4
_LENGTHS_AT_ONCE = 1 << 16  # of strings, so that a huge tensor of them takes little memory
_LONGEST_VARINT = 10  # bytes, for 64 bits


class Malformed(Exception):
    """The lengths among the bytes do not fit the bytes."""


class TensorReader:
    """The next `size` bytes of a stream. Once they are read, `checksum` is theirs."""

    def __init__(self, stream: IO[bytes], size: int, byte_order: ByteOrder) -> None:
        self._stream = stream
        self._left = size
        self._byte_order = byte_order
        self._crc = 0

    @property
    def checksum(self) -> int:
        return mask(self._crc)

    def read_chunks(self, dtype: str, count: int) -> Iterator[bytes]:
        """All the bytes of `count` values. Equal values give equal chunks."""
        if dtype == "string":
            yield from self._read_string_lengths(count)
        elif dtype == "variant":
            yield from self._read_variants(count)
        yield from self._read_raw(self._left)

    def _read_string_lengths(self, count: int) -> Iterator[bytes]:
        while count:
            stored, lengths = self._read_lengths(min(count, _LENGTHS_AT_ONCE))
            count -= len(lengths)
            whole = (n.to_bytes(8 if n >> 32 else 4, self._byte_order) for n in lengths)
            self._crc = crc32c(b"".join(whole), self._crc)
            yield stored

    def _read_variants(self, count: int) -> Iterator[bytes]:
        for _ in range(count):
            stored, (length,) = self._read_lengths(1)
            self._crc = crc32c(length.to_bytes(8, self._byte_order), self._crc)
            yield stored
            yield from self._read_raw(length + CHECKSUM_BYTES)

    def _read_lengths(self, at_most: int) -> tuple[bytes, list[int]]:
        """At least one varint, as stored and as numbers. Each takes a byte, so none is overread."""
        stored = self._read(at_most)
        for _ in range(_LONGEST_VARINT):
            if stored[-1] < 0x80:
                break
            stored += self._read(1)
        try:
            lengths = Int64List.FromString(b"\n" + encode_varint(len(stored)) + stored).value[:]
        except DecodeError as error:
            raise Malformed from error
        if min(lengths) < 0:
            raise Malformed
        return stored, lengths

    def _read_raw(self, size: int) -> Iterator[bytes]:
        if size > self._left:
            raise Malformed
        for start in range(0, size, CHUNK_BYTES):
            chunk = self._read(min(size - start, CHUNK_BYTES))
            self._crc = crc32c(chunk, self._crc)
            yield chunk

    def _read(self, size: int) -> bytes:
        data = self._stream.read(min(size, self._left))
        if len(data) < size:
            raise Malformed
        self._left -= size
        return data


class Flaw(Enum):
    """What can be wrong with a stored piece."""

    MISSING_SHARD = auto()
    BEYOND_END = auto()
    WRONG_ENTRY = auto()
    WRONG_CHECKSUM = auto()


class BadPiece(Unreadable):
    """Bytes of a variable that cannot be read. The file of this trouble is their shard."""

    def __init__(self, flaw: Flaw, cause: str, shard: str) -> None:
        super().__init__(cause, file=places.show_location(shard))
        self.flaw = flaw


class Shards:
    """The shards of one checkpoint. As a context, it closes the one that it keeps open."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._stream: IO[bytes] | None = None
        self._open_shard: int | None = None
        self.open_size = 0

    def __enter__(self) -> "Shards":
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def place_of(self, shard: int) -> str:
        file = self.index.place
        prefix = places.get_base_name(file).removesuffix(names.INDEX_SUFFIX)
        return names.locate_beside(
            file, prefix + names.format_shard_suffix(shard, self.index.shard_count)
        )

    def read_chunks(self, variable: Variable, piece: StoredPiece) -> Iterator[bytes]:
        """The piece as it is stored. A wrong checksum raises BadPiece after the last chunk."""
        shard, name = self.place_of(piece.shard), f"'{variable.name}'"
        with places.explain_errors(shard):
            stream = self._seek(variable, piece)
            stretch = TensorReader(stream, piece.size, self.index.byte_order)
            try:
                yield from stretch.read_chunks(variable.dtype, prod(piece.shape))
                is_intact = stretch.checksum == piece.checksum
            except Malformed:
                is_intact = False
        if not is_intact:
            raise BadPiece(Flaw.WRONG_CHECKSUM, f"{name} fails its checksum", shard)

    def read_strings(self, variable: Variable, piece: StoredPiece) -> list[bytes]:
        content = b"".join(self.read_chunks(variable, piece))
        lengths, offset = [], 0
        for _ in range(prod(piece.shape)):
            length, offset = read_varint(content, offset)
            lengths.append(length)
        ends = accumulate(lengths, initial=offset + CHECKSUM_BYTES)
        return [content[start:end] for start, end in pairwise(ends)]

    def _seek(self, variable: Variable, piece: StoredPiece) -> IO[bytes]:
        shard, name = self.place_of(piece.shard), f"'{variable.name}'"
        if fault := self._check_entry(variable, piece):
            raise BadPiece(Flaw.WRONG_ENTRY, f"the index gives {name} {fault}", shard)
        stream = self._open(piece.shard)
        if stream is None:
            raise BadPiece(Flaw.MISSING_SHARD, f"the shard that holds {name} is missing", shard)
        end = piece.offset + piece.size
        if end > self.open_size:
            cause = f"{name} ends at byte {end:,}, but the shard has only {self.open_size:,}"
            raise BadPiece(Flaw.BEYOND_END, cause, shard)
        stream.seek(piece.offset)
        return stream

    def _check_entry(self, variable: Variable, piece: StoredPiece) -> str | None:
        width = get_item_bytes(variable.dtype)
        if not 0 <= piece.shard < self.index.shard_count:
            return f"shard {piece.shard}, of {self.index.shard_count}"
        if min(piece.offset, piece.size) < 0:
            return "a negative offset or size"
        if width and piece.size != width * prod(piece.shape):
            return f"{piece.size:,} bytes, which do not fit {variable.type_text}"
        return None

    def _open(self, shard: int) -> IO[bytes] | None:
        if shard != self._open_shard:
            self._close()
            self._open_shard = shard
            if places.exists(self.place_of(shard)):
                # Not as a Source, since weights may by chance start as compressed data does.
                self._stream = places.open_binary(self.place_of(shard))
                self.open_size = self._stream.seek(0, os.SEEK_END)
        return self._stream

    def _close(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = self._open_shard = None
