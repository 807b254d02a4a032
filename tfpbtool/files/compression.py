"""The two ways in which a whole file can be compressed, and reading on after damage in them.

A file may be several compressed files that were joined. Each of those is called a member.
"""

import os
import re
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from typing import IO, NamedTuple, TypeVar

GZIP_MAGIC = b"\x1f\x8b\x08"
# How much of a file `detect_compression` needs.
SNIFFED_BYTES = 1 << 12

_BLOCK_BYTES = 1 << 16  # of stored data; after an error, this much is inflated byte by byte
# Random bytes do not inflate for this long, so that what does is no accident.
_MIN_PROBED_BYTES = 64
_ENOUGH_AFTER_HEADER = 256  # which is more than a block's Huffman tables take
# A cut member takes the next one's bytes for its own, and fails within a deflate block or two.
_MAX_BYTES_TO_FAILURE = 1 << 20
_HEADER_BYTES = 10  # GZIP's, without a name; ZLIB's is shorter
_TRAILER_BYTES = 8  # GZIP's checksum and length; ZLIB's is shorter

_Returned = TypeVar("_Returned")


class Compression(Enum):
    """A way to compress a whole file.

    Each value is zlib's `wbits` for that container.
    """

    GZIP = 31
    ZLIB = 15

    def __str__(self) -> str:
        return self.name.lower()


class Break(NamedTuple):
    """A point at which compressed data fails. Content that follows it is of a later member."""

    cause: str
    skips_data: bool = False  # stored bytes could not be inflated, and may hold more
    is_bad_checksum: bool = False  # all was inflated, but a byte of it may be wrong


class EarlyStop(NamedTuple):
    """Where in sound compressed data TensorFlow's reader stops or fails, though others read on."""

    offset: int  # in the content
    cause: str


Chunk = bytes | Break

_SUFFIXES = {
    ".gz": Compression.GZIP,
    ".gzip": Compression.GZIP,
    ".zlib": Compression.ZLIB,
    ".zz": Compression.ZLIB,
}
# How a member starts. The end of a block may cut that short.
_HEADERS = {
    Compression.GZIP: re.compile(rb"\x1f(?:\x8b(?:\x08|\Z)|\Z)"),
    Compression.ZLIB: re.compile(rb"\x78(?:[\x01\x5e\x9c\xda]|\Z)"),
}


def split_suffix(name: str) -> tuple[str, Compression | None]:
    """A file's name in lower case, and apart from it, the compression that its ending names."""
    stem, suffix = os.path.splitext(name.lower())
    return (stem, _SUFFIXES[suffix]) if suffix in _SUFFIXES else (name.lower(), None)


def detect_compression(head: bytes) -> Compression | None:
    """How a file that starts with these bytes is compressed, if it is."""
    if _is_record_header(head[:12]):
        return None
    if head.startswith(GZIP_MAGIC):
        return Compression.GZIP
    # ZLIB's two bytes of header could be chance, so the data after them must inflate too.
    # After the usual header less of it is enough, so that early damage does not hide it.
    has_usual_header = _HEADERS[Compression.ZLIB].match(head) is not None
    probed = head[:_ENOUGH_AFTER_HEADER] if has_usual_header else head
    return Compression.ZLIB if _inflates(probed, Compression.ZLIB) else None


def holds_member(data: bytes) -> bool:
    """Whether compressed data starts anywhere in these bytes."""
    return any(
        _inflates(data[header.start() : header.start() + SNIFFED_BYTES], compression)
        for compression, pattern in _HEADERS.items()
        for header in pattern.finditer(data)
    )


def _inflates(head: bytes, compression: Compression) -> bool:
    inflater = zlib.decompressobj(compression.value)
    try:
        start = inflater.decompress(head, SNIFFED_BYTES)
    except zlib.error:
        return False
    return inflater.eof or (len(start) > 0 and len(head) >= _MIN_PROBED_BYTES)


def _is_record_header(head: bytes) -> bool:
    """A TFRecord starts with a length, which can look like any magic number, and its checksum."""
    if head[4:8] != bytes(4):
        return False
    from tfpbtool.files.checksum import read_length

    return read_length(head) is not None


def compress(chunks: Iterable[bytes], compression: Compression | None) -> Iterator[bytes]:
    """The chunks as a file of this compression. A gzip header gets no name or time."""
    if compression is None:
        yield from chunks
        return
    compressor = zlib.compressobj(wbits=compression.value)
    yield from map(compressor.compress, chunks)
    yield compressor.flush()


def inflate(
    stream: IO[bytes], compression: Compression, size: int
) -> Generator[Chunk, None, EarlyStop | None]:
    """Yield all content that can be inflated, in pieces of about `size`, and each break in it."""
    members = _Members(stream, compression, size)
    pending = bytearray()
    length = 0
    stop = early_stop = None
    for piece in members.inflate_all():
        if isinstance(piece, _Joint):
            stop = stop or EarlyStop(length, piece.cause)
            early_stop = stop if piece.fails else early_stop
            continue
        if isinstance(piece, bytes) and piece:
            early_stop = stop  # a stop matters only if content follows it
            pending += piece
            length += len(piece)
        if pending and (isinstance(piece, Break) or len(pending) >= size):
            yield bytes(pending)
            pending.clear()
        if isinstance(piece, Break):
            yield piece
    if pending:
        yield bytes(pending)
    return early_stop


class _Joint(NamedTuple):
    """The end of a member after which TensorFlow reads no more, or if it `fails`, raises."""

    cause: str
    fails: bool = False


class _MemberEnd(NamedTuple):
    """Where in the stored file a member ends. Without `is_whole` or an `error`, it is cut off."""

    offset: int
    is_whole: bool = False
    error: str = ""


class _Members:
    """Reads the members of a stored file, one after another."""

    def __init__(self, stream: IO[bytes], compression: Compression, size: int) -> None:
        self._stream = stream
        self._compression = compression
        self._size = size
        self._has_content = False  # whether the current member has given any

    def inflate_all(self) -> Iterator[Chunk | _Joint]:
        start: int | None = 0
        while start is not None:
            self._has_content = False
            end = yield from self._inflate_member(start)
            if end.is_whole:
                start = self._skip_zeros(end.offset)
                yield from self._describe_joint(end)
            else:
                next_member = self._find_member(max(end.offset, start + 1))
                yield self._describe_break(start, end, next_member)
                start = next_member

    def _inflate_member(self, offset: int) -> Generator[bytes, None, _MemberEnd]:
        """Yield a member's content. If it is cut off, take nothing of the next member for it."""
        inflater = zlib.decompressobj(self._compression.value)
        start = offset
        while block := self._read(offset, _BLOCK_BYTES):
            inner = (found for found in self._find_members_in(block, offset) if found > start)
            for stop in inner:
                end = yield from self._take(inflater, block[: stop - offset], offset)
                if end:
                    return end
                block, offset = block[stop - offset :], stop
                # A record can hold a compressed file too, but then this member goes on after it.
                if self._fails_soon(inflater.copy(), offset):
                    return _MemberEnd(offset)
            if end := (yield from self._take(inflater, block, offset)):
                return end
            offset += len(block)
        return _MemberEnd(offset)

    def _take(
        self, inflater: "zlib._Decompress", data: bytes, offset: int
    ) -> Generator[bytes, None, _MemberEnd | None]:
        """Feed the current member, and note whether it gives any content."""
        with suppress(zlib.error):
            self._has_content = self._has_content or bool(inflater.copy().decompress(data, 1))
        return self._feed(inflater, data, offset)

    def _feed(
        self, inflater: "zlib._Decompress", data: bytes, offset: int
    ) -> Generator[bytes, None, _MemberEnd | None]:
        """Inflate `data`, which lies at `offset`. Give the member's end, if that is in it."""
        end = offset + len(data)
        while True:
            before = inflater.copy()
            try:
                piece = inflater.decompress(data, self._size)
            except zlib.error:
                return (yield from _feed_bytewise(before, data, end - len(data)))
            yield piece
            if inflater.eof:
                return _MemberEnd(end - len(inflater.unused_data), is_whole=True)
            data = inflater.unconsumed_tail
            if not data and len(piece) < self._size:
                return None

    def _fails_soon(self, inflater: "zlib._Decompress", offset: int) -> bool:
        data = self._read(offset, _MAX_BYTES_TO_FAILURE)
        end = _discard_content(self._feed(inflater, data, offset))
        return not end.is_whole if end else len(data) < _MAX_BYTES_TO_FAILURE

    def _find_members_in(self, block: bytes, offset: int) -> Iterator[int]:
        """Yield each offset in the block at which a joined member may start."""
        for header in _HEADERS[self._compression].finditer(block):
            head = block[header.start() : header.start() + SNIFFED_BYTES]
            is_worth_reading = len(head) < SNIFFED_BYTES or _inflates(head, self._compression)
            if is_worth_reading and self._starts_member(offset + header.start()):
                yield offset + header.start()

    def _starts_member(self, offset: int) -> bool:
        """Whether data inflates from here, and if it ends soon, only another member follows."""
        data = self._read(offset, _BLOCK_BYTES)
        if not _inflates(data, self._compression):
            return False
        inflater = zlib.decompressobj(self._compression.value)
        end = _discard_content(self._feed(inflater, data, offset))
        following = self._skip_zeros(end.offset) if end and end.is_whole else None
        if following is None:
            return True
        return _HEADERS[self._compression].match(self._read(following, len(GZIP_MAGIC))) is not None

    def _find_member(self, offset: int) -> int | None:
        while block := self._read(offset, _BLOCK_BYTES):
            if (found := next(self._find_members_in(block, offset), None)) is not None:
                return found
            offset += len(block)
        return None

    def _skip_zeros(self, offset: int) -> int | None:
        """Give the offset of the next byte that is no padding, or None at the end of the file."""
        # TensorFlow ignores what follows ZLIB data, such as an editor's final newline.
        padding = b"\0\r\n" if self._compression is Compression.ZLIB else b"\0"
        while block := self._read(offset, SNIFFED_BYTES):
            offset += len(block)
            if rest := block.lstrip(padding):
                return offset - len(rest)
        return None

    def _describe_joint(self, end: _MemberEnd) -> Iterator[_Joint]:
        if self._compression is Compression.ZLIB:
            yield _Joint("TensorFlow reads only the first of joined ZLIB files, which ends here")
        elif not self._has_content:
            yield _Joint("TensorFlow stops at the empty one of joined GZIP files, which is here")
        elif self._read(end.offset, 1) == b"\0":
            yield _Joint("TensorFlow fails at the zeros that follow the GZIP data", fails=True)

    def _describe_break(self, start: int, end: _MemberEnd, next_member: int | None) -> Break:
        subject = f"the {self._compression} data"
        if not end.error:
            # A damaged header can state a name or an extra field that swallows all of the member.
            is_swallowed = not self._has_content and end.offset - start > _HEADER_BYTES
            return Break(f"{subject} is cut off", skips_data=is_swallowed)
        unread = self._skip_zeros(end.offset + _TRAILER_BYTES)
        skips_data = unread is not None and (next_member is None or unread < next_member)
        if end.error.endswith(("incorrect data check", "incorrect length check")):
            return Break(f"{subject} is damaged (it fails its closing checksum)", skips_data, True)
        return Break(f"{subject} is damaged ({end.error})", skips_data)

    def _read(self, offset: int, size: int) -> bytes:
        self._stream.seek(offset)
        return self._stream.read(size)


def _feed_bytewise(
    inflater: "zlib._Decompress", data: bytes, offset: int
) -> Generator[bytes, None, _MemberEnd]:
    """Inflate data that is known to fail. An error loses all that its call had inflated."""
    try:
        yield inflater.decompress(b"")
        for index in range(len(data)):
            yield inflater.decompress(data[index : index + 1])
            offset += 1
    except zlib.error as error:
        return _MemberEnd(offset, error=str(error))
    return _MemberEnd(offset)


def _discard_content(pieces: Generator[bytes, None, _Returned]) -> _Returned:
    """Run a generator to its end, and give what it returns."""
    while True:
        try:
            next(pieces)
        except StopIteration as stop:
            returned: _Returned = stop.value
            return returned
