"""Makes in-place edits of one file take turns, from the read to the write."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tfpbtool.errors import Inaccessible
from tfpbtool.files import places


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Hold the lock of `path`. It is a file beside it, because an edit replaces the file itself."""
    from filelock import FileLock  # here, since most commands lock nothing

    folder, name = os.path.split(os.path.realpath(path))
    lock = FileLock(os.path.join(folder, f".{name[:200]}.lock"))
    with places.accessing(path):
        os.stat(path)  # filelock would make a missing folder
        try:
            lock.acquire()
        except PermissionError as error:
            if not os.path.lexists(lock.lock_file):
                raise
            cause = f"the lock file {lock.lock_file} belongs to another user"
            remedy = "If no edit of theirs is running, remove it."
            raise Inaccessible(cause, remedy, path) from error
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot remove it yet, and filelock does so there
            os.unlink(lock.lock_file)
        lock.release()
