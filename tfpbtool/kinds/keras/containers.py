"""Where the parts of a Keras model lie: in a zip archive, or as files in a folder.

Nothing is extracted. A member of an archive is read in place, through a window on its bytes.
"""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import IO, Protocol

from fastcrc.crc32 import iso_hdlc

from tfpbtool.errors import Unreadable
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.keras import names
from tfpbtool.kinds.weights.inventory import CHUNK_BYTES

_LOCAL_HEADER = struct.Struct("<4s22xHH")  # the magic, and the lengths of the name and of extras
_ENCRYPTED_FLAG, _UTF8_FLAG = 1, 1 << 11
# Trained weights hardly compress. Mostly empty HDF5 does, but is small.
_MAX_INFLATION = 100
_ALWAYS_INFLATED_BYTES = 1 << 28
_MAX_BYTES_IN_MEMORY = 1 << 25
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, struct.error)


class MemberWindow:
    """A stretch of a stream. With `is_summed`, what is read or skipped goes into a CRC-32."""

    def __init__(self, stream: IO[bytes], start: int, length: int, is_summed: bool = False) -> None:
        self._stream = stream
        self._start = start
        self._length = length
        self._is_summed = is_summed
        self._summed_bytes = 0
        self._crc = 0

    @classmethod
    def over(cls, stream: IO[bytes]) -> "MemberWindow":
        return cls(stream, 0, stream.seek(0, io.SEEK_END))

    def read_at(self, offset: int, count: int) -> bytes:
        if self._is_summed:
            self._sum_up_to(offset)
        data = self._read(offset, count)
        if self._is_summed and offset == self._summed_bytes:
            self._add_to_sum(data)
        return data

    def measure_length(self) -> int:
        return self._length

    def rest(self) -> None:
        """The stream is its opener's to close."""

    def finish_checksum(self) -> int:
        self._sum_up_to(self._length)
        return self._crc

    def _read(self, offset: int, count: int) -> bytes:
        if not 0 <= offset < self._length:
            return b""
        self._stream.seek(self._start + offset)
        return self._stream.read(min(count, self._length - offset))

    def _sum_up_to(self, end: int) -> None:
        while self._summed_bytes < end:
            data = self._read(self._summed_bytes, min(end - self._summed_bytes, CHUNK_BYTES))
            if not data:
                return
            self._add_to_sum(data)

    def _add_to_sum(self, data: bytes) -> None:
        self._crc = iso_hdlc(data, self._crc)  # zip's CRC-32, several times as fast as zlib's
        self._summed_bytes += len(data)


class PartsContainer(Protocol):
    """Named parts."""

    def has(self, name: str) -> bool: ...

    def list_assets(self) -> list[str]: ...

    def open(self, name: str, is_checked: bool = False) -> AbstractContextManager[MemberWindow]:
        """A part. If `is_checked`, a wrong checksum raises Unreadable at the end."""


class Folder:
    """The files in a folder. `opened` is one of them, which may be read only through it."""

    def __init__(self, place: str, opened: Source | None = None) -> None:
        self._place = place
        self._sources = {places.get_base_name(opened.place): opened} if opened else {}

    def has(self, name: str) -> bool:
        return name in self._sources or places.exists(places.join(self._place, name))

    def list_assets(self) -> list[str]:
        if not self.has(names.ASSETS):
            return []
        below = places.list_files_below(places.join(self._place, names.ASSETS))
        return [f"{names.ASSETS}/{name}" for name in below]

    @contextmanager
    def open(self, name: str, is_checked: bool = False) -> Iterator[MemberWindow]:
        if not self.has(name):
            raise Unreadable("the file is missing")
        source = self._sources.setdefault(name, Source(places.join(self._place, name)))
        with source.open_stored() as stream:
            yield MemberWindow.over(stream)


class Archive:
    """The members of a zip archive."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._checked: set[str] = set()

    @cached_property
    def members(self) -> dict[str, zipfile.ZipInfo]:
        with self._source.open_stored() as stream:
            try:
                with zipfile.ZipFile(stream) as archive:
                    listed = archive.infolist()
            except (*_ZIP_ERRORS, OSError, OverflowError) as error:
                cause = (
                    "the archive lacks a sound directory at its end, so it is cut off or damaged"
                )
                raise Unreadable(cause) from error
        return {member.filename: member for member in listed if not member.filename.endswith("/")}

    def has(self, name: str) -> bool:
        return name in self.members

    def list_assets(self) -> list[str]:
        return [name for name in self.members if name.startswith(f"{names.ASSETS}/")]

    @contextmanager
    def open(self, name: str, is_checked: bool = False) -> Iterator[MemberWindow]:
        if name not in self.members:
            raise Unreadable("the archive lacks this file")
        member = self.members[name]
        is_summed = is_checked and name not in self._checked
        with self._source.open_stored() as stream:
            start = _find_content(MemberWindow.over(stream), member)
            if member.compress_type != zipfile.ZIP_STORED:
                with _inflate(stream, member) as inflated:
                    yield MemberWindow.over(inflated)
                return
            window = MemberWindow(stream, start, member.file_size, is_summed)
            yield window
            if is_summed and window.finish_checksum() != member.CRC:
                raise Unreadable("it fails its checksum")
        if is_summed:
            self._checked.add(name)


def _find_content(archive: MemberWindow, member: zipfile.ZipInfo) -> int:
    """Where a member's bytes start, after its own header, which must agree with the directory."""
    header = archive.read_at(member.header_offset, _LOCAL_HEADER.size)
    magic, name_length, extra_length = _LOCAL_HEADER.unpack(header.ljust(_LOCAL_HEADER.size))
    name_start = member.header_offset + _LOCAL_HEADER.size
    name = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF8_FLAG else "cp437")
    is_named_alike = archive.read_at(name_start, name_length) == name
    start: int = name_start + name_length + extra_length
    fits = start + member.compress_size <= archive.measure_length()
    is_stored = member.compress_type == zipfile.ZIP_STORED
    has_one_size = member.compress_size == member.file_size or not is_stored
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise Unreadable("it is encrypted")
    if not (magic == names.ZIP_MAGIC and is_named_alike and fits and has_one_size):
        raise Unreadable("its entry in the archive is damaged")
    return start


@contextmanager
def _inflate(stream: IO[bytes], member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    """A nameless copy that can seek, of a member that someone has zipped again."""
    if member.compress_type != zipfile.ZIP_DEFLATED:
        raise Unreadable("it is compressed in an unusual way", code=names.UNSUPPORTED)
    if member.file_size > max(_ALWAYS_INFLATED_BYTES, _MAX_INFLATION * member.compress_size):
        cause = f"its {member.compress_size:,} bytes would inflate to {member.file_size:,}"
        raise Unreadable(cause, code=names.UNSUPPORTED)
    with SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY) as copy:
        try:
            with zipfile.ZipFile(stream) as archive, archive.open(member) as content:
                while chunk := content.read(CHUNK_BYTES):
                    copy.write(chunk)
        except _ZIP_ERRORS as error:
            raise Unreadable("it fails its checksum, or does not inflate") from error
        yield copy
