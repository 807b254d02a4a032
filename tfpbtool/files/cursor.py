"""A reading position of its own in a file that several readers share."""

import io
from typing import IO, TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class Shared(Protocol):
    """Bytes that several readers can read, each at its own position."""

    def read_at(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes, and none only at the end."""

    def measure_length(self) -> int: ...

    def rest(self) -> None:
        """A reader is done, though another may come."""


class Spool:
    """A temporary file, shared."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read_at(self, offset: int, count: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(count)

    def measure_length(self) -> int:
        return self._file.seek(0, io.SEEK_END)

    def rest(self) -> None:
        """There is nothing to let go of."""


class Cursor(io.RawIOBase):
    """A file object over shared bytes, with a position of its own."""

    def __init__(self, file: Shared) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_CUR:
            offset += self._position
        elif whence == io.SEEK_END:
            offset += self._file.measure_length()
        if offset < 0:
            raise OSError("a position before the start of the file")
        self._position = offset
        return offset

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        data = self._file.read_at(self._position, len(target))
        target[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        self._file.rest()
        super().close()
