"""A remote file that is fetched in blocks as it is read, each block once if memory allows."""

import io
from collections import OrderedDict
from typing import IO, Protocol

from tfpbtool.files.listing import Listing
from tfpbtool.files.urls import explain_errors

BLOCK_BYTES = 1 << 14  # small, since HDF5 scatters its index over the whole file
_FIRST_BLOCKS = 4  # detection reads this much of every file
_MAX_BLOCKS_AT_ONCE = 512
_MAX_BLOCKS_KEPT = 4096  # 64 MiB, so that a second look at a file needs no request

# One store for all files, so that a dump of many files takes no more memory than one does.
_kept: OrderedDict[tuple[object, int], bytes] = OrderedDict()


class Download(Protocol):
    """One file on a server. `size` is None until the server has told it."""

    size: int | None

    def fetch(self, start: int, end: int, reads_on: bool) -> bytes:
        """This range, cut short only by the file's end. With `reads_on`, the rest will follow."""

    def rest(self) -> None:
        """Nothing more is wanted for now."""


class Server(Protocol):
    """The server of one URL. It raises its library's errors, and none of them means "no"."""

    def exists(self) -> bool: ...

    def is_directory(self) -> bool: ...

    def list_folder(self, recursive: bool) -> Listing: ...

    def open(self, listed_size: int | None) -> Download: ...


class SeekableDownload:
    """A download through a file object that can seek."""

    def __init__(self, content: IO[bytes]) -> None:
        self._content = content
        self.size: int | None = content.seek(0, io.SEEK_END)

    def fetch(self, start: int, end: int, reads_on: bool) -> bytes:
        self._content.seek(start)
        return self._content.read(end - start)

    def rest(self) -> None:
        """No request stays open."""


class RemoteFile:
    """A file on a server, fetched in blocks as it is read."""

    def __init__(self, url: str, download: Download) -> None:
        self._url = url
        self._download = download
        self._key = object()
        self._streak = range(0)  # the latest blocks that were fetched one after another

    @property
    def size(self) -> int | None:
        """The length, if the server has told it."""
        return self._download.size

    def measure_length(self) -> int:
        """The length, for which a server that does not tell it must send all of the file."""
        offset = 0
        while self.size is None and (data := self.read_at(offset, BLOCK_BYTES)):
            offset += len(data)
        return offset if self.size is None else self.size

    def read_at(self, offset: int, count: int) -> bytes:
        if self.size is not None and offset >= self.size:
            return b""
        index, skip = divmod(offset, BLOCK_BYTES)
        block = _kept.get((self._key, index))
        if block is None:
            block = self._fetch(index, wanted=(skip + count - 1) // BLOCK_BYTES + 1)
        return block[skip : skip + count]

    def rest(self) -> None:
        self._download.rest()

    def _fetch(self, first: int, wanted: int) -> bytes:
        """Give one block, and keep those after it. The longer a streak, the further we look."""
        if first != self._streak.stop:
            self._streak = range(first, first)
        fewest = 1 if first else _FIRST_BLOCKS
        count = min(max(wanted, len(self._streak), fewest), _MAX_BLOCKS_AT_ONCE)
        stop = first + count
        stop = next(
            (index for index in range(first + 1, stop) if (self._key, index) in _kept), stop
        )
        reads_on = len(self._streak) >= _MAX_BLOCKS_AT_ONCE
        with explain_errors(self._url):
            data = self._download.fetch(first * BLOCK_BYTES, stop * BLOCK_BYTES, reads_on)
        self._streak = range(self._streak.start, stop)
        for index, start in enumerate(range(0, len(data), BLOCK_BYTES), first):
            _kept[self._key, index] = data[start : start + BLOCK_BYTES]
        while len(_kept) > _MAX_BLOCKS_KEPT:
            _kept.popitem(last=False)
        return data[:BLOCK_BYTES]
