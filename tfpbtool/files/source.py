"""An input that can be read more than once, whole or in chunks, with compression undone."""

import io
import os
import sys
import weakref
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cached_property
from typing import IO, TYPE_CHECKING

from tfpbtool import progress
from tfpbtool.errors import MAX_MESSAGE_BYTES, Inaccessible, OverLimit, Unreadable
from tfpbtool.files import guard, places
from tfpbtool.files.compression import (
    SNIFFED_BYTES,
    Break,
    Chunk,
    Compression,
    EarlyStop,
    detect_compression,
    inflate,
    split_suffix,
)
from tfpbtool.files.cursor import Cursor, Spool

if TYPE_CHECKING:
    from tfpbtool.files.remote.blocks import RemoteFile

CHUNK_BYTES = 1 << 20  # large enough that the steps in Python do not count, and it fits in a cache
_SURELY_FINE_BYTES = 1 << 27  # content of an unknown size is counted first, beyond this
_NEW = "<new>"


class Source:
    """One input: a file, a URL, standard input, or bytes in memory."""

    def __init__(self, place: str, content: bytes | None = None) -> None:
        """`place` is a path, a URL or `-`. With `content`, it is only a name.

        `place` may hold a password or a signature, so `name` is the one to print.
        """
        self.place = place
        self.name = "<stdin>" if place == "-" else places.show_location(place)
        self._content = content
        self._in_memory = content is not None
        self.early_stop: EarlyStop | None = None  # known once all of it has been inflated

    @classmethod
    def new(cls) -> "Source":
        """Stand for a message that is being made, and has no file yet."""
        return cls(_NEW, b"")

    @property
    def is_new(self) -> bool:
        return self._in_memory and self.place == _NEW

    @property
    def is_local_file(self) -> bool:
        return not self._in_memory and self.place != "-" and os.path.isfile(self.place)

    @property
    def plain_name(self) -> str:
        """The base name in lower case and without `.gz`, for judging by suffix."""
        return split_suffix(places.get_base_name(self.place))[0]

    @cached_property
    def compression(self) -> Compression | None:
        if self._in_memory:
            return None
        with self._open() as stream:
            return detect_compression(stream.read(SNIFFED_BYTES))

    @property
    def size(self) -> int | None:
        """The length of the content, if that is known without reading it."""
        if self._content is not None:
            return len(self._content)
        if self.is_local_file and not self.compression:
            return os.path.getsize(self.place)
        if places.is_remote(self.place) and not self.compression:
            return self._remote.size
        return None

    def read_head(self, size: int) -> bytes:
        """The first bytes of the content."""
        head = b""
        with closing(self.read_chunks(size)) as chunks:
            while len(head) < size and (chunk := next(chunks, b"")):
                head += chunk
        return head[:size]

    def read(self) -> bytes:
        """All of the content, which must fit in one protobuf message."""
        if self._content is None:
            size = self.size
            self._check_size(size or 0)
            self._content = self._read_plain(size) if size else self._read_up_to_limit()
        return self._content

    def _read_plain(self, size: int) -> bytes:
        with self._open() as stream:
            # A local file may have been replaced since its size was taken.
            return stream.read(-1 if self.is_local_file else size)

    def _read_up_to_limit(self) -> bytes:
        """What may be too large is first only counted, so that a refusal takes little memory."""
        kept, size = io.BytesIO(), 0  # unlike joined pieces, it gives its bytes without a copy
        for chunk in self.read_chunks():
            size += len(chunk)
            self._check_size(size)
            if size <= _SURELY_FINE_BYTES:
                kept.write(chunk)
        if kept.tell() < size:
            kept.writelines(self.read_chunks_from(kept.tell(), CHUNK_BYTES))
        return kept.getvalue()

    def forget(self) -> None:
        """Free the content, once a big file has been parsed."""
        if not self._in_memory:
            self._content = None

    def read_chunks(self, size: int = CHUNK_BYTES) -> Generator[bytes, None, None]:
        """Yield the content in pieces. Raises Unreadable at a break in compressed data."""
        with closing(self.read_chunks_and_breaks(size)) as chunks:
            for chunk in chunks:
                if isinstance(chunk, Break):
                    raise Unreadable(chunk.cause, file=self.name)
                yield chunk

    def read_chunks_and_breaks(self, size: int = CHUNK_BYTES) -> Generator[Chunk, None, None]:
        """Yield the content in pieces, and read on after each break in compressed data."""
        if self._content is not None:
            yield from _read_in(io.BytesIO(self._content), size)
            return
        compression = self.compression
        with self._open() as stream:
            if compression:
                self.early_stop = yield from inflate(stream, compression, size)
            else:
                yield from _read_in(stream, size)

    def read_with_progress(self) -> Iterator[Chunk]:
        """Yield what `read_chunks_and_breaks` does, and show progress."""
        with progress.task(f"Reading {self.plain_name[-40:]}", self.size) as advance:
            for chunk in self.read_chunks_and_breaks():
                yield chunk
                advance(len(chunk) if isinstance(chunk, bytes) else 0)

    def read_chunks_from(self, offset: int, size: int) -> Iterator[bytes]:
        """The content from `offset` on, in pieces. Only compressed data is read before it."""
        if self._content is not None:
            content = self._content
            yield from (content[at : at + size] for at in range(offset, len(content), size))
            return
        if not self.compression:
            with self._open() as stream:
                stream.seek(offset)
                yield from _read_in(stream, size)
            return
        for chunk in self.read_chunks(size):
            if offset < len(chunk):
                yield chunk[offset:]
            offset = max(offset - len(chunk), 0)

    def read_stored_chunks(self) -> Iterator[bytes]:
        """The file as it is stored, compressed or not."""
        with self._open() as stream:
            yield from _read_in(stream, CHUNK_BYTES)

    def open_stored(self) -> AbstractContextManager[IO[bytes]]:
        """The file as it is stored, as a stream that can seek."""
        return self._open()

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        with places.explain_errors(self.name), self._open_stream() as stream:
            yield stream

    def _open_stream(self) -> IO[bytes]:
        if places.is_remote(self.place):
            return io.BufferedReader(Cursor(self._remote))
        if places.is_url(self.place) or self.is_local_file:
            return places.open_binary(self.place)
        return io.BufferedReader(Cursor(self._spool))

    @cached_property
    def _remote(self) -> "RemoteFile":
        return places.open_remote_file(self.place)

    @cached_property
    def _spool(self) -> Spool:
        """A copy of standard input or a named pipe, which can each be read only once."""
        import shutil
        import tempfile

        spool = tempfile.SpooledTemporaryFile(16 * CHUNK_BYTES)  # noqa: SIM115
        weakref.finalize(self, spool.close)
        if self.place == "-":
            if sys.stdin is None or sys.stdin.closed:
                remedy = "Name a file, or pipe one in."
                raise Inaccessible("standard input is closed", remedy, self.name)
            with suppress(io.UnsupportedOperation):  # it may be a file that the shell opened
                guard.note_read(sys.stdin.fileno())
            shutil.copyfileobj(sys.stdin.buffer, spool)
        else:
            with open(self.place, "rb") as stream:
                shutil.copyfileobj(stream, spool)
        return Spool(spool)

    def _check_size(self, size: int) -> None:
        if size > MAX_MESSAGE_BYTES:
            after = " after gunzip" if self.compression else ""
            cause = f"larger than 2 GiB{after}, which is protobuf's limit for one message"
            raise OverLimit(cause, file=self.name)


def _read_in(stream: IO[bytes], size: int) -> Iterator[bytes]:
    return iter(lambda: stream.read(size), b"")
