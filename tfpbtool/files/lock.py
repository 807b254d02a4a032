"""Makes in-place edits of one file take turns, from the read to the write."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tfpbtool.errors import Inaccessible
from tfpbtool.files import places

PATIENCE_SECONDS = 60


@contextmanager
def locked(path: str) -> Iterator[None]:
    with ExitStack() as stack:
        with places.accessing(path):
            if not _lock_file_itself(path, stack):
                _lock_beside(path, stack)
        yield


def _lock_file_itself(path: str, stack: ExitStack) -> bool:
    """The better way, since it ends with the process. Windows and some mounts lack it."""
    try:
        import fcntl
    except ImportError:
        return False
    while True:
        # NFS grants an exclusive lock only on a file that is open for writing.
        mode = "r+b" if os.access(path, os.W_OK) else "rb"
        stream = stack.enter_context(open(path, mode))  # noqa: SIM115
        try:
            fcntl.flock(stream, fcntl.LOCK_EX)
        except OSError:
            stream.close()
            return False
        if os.path.samestat(os.fstat(stream.fileno()), os.stat(path)):
            return True
        stream.close()  # another edit replaced the file while we waited


def _lock_beside(path: str, stack: ExitStack) -> None:
    from filelock import SoftFileLock, Timeout

    marker = os.path.realpath(path) + ".lock"
    try:
        stack.enter_context(SoftFileLock(marker, timeout=PATIENCE_SECONDS))
    except Timeout as error:
        remedy = f"If no edit is running, delete {marker}."
        raise Inaccessible("another edit holds the lock", remedy, path) from error
