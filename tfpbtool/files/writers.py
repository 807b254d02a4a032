"""Other writers of a file: taking turns with other edits, and not cutting a running job off."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from glob import iglob
from typing import NamedTuple

from tfpbtool.errors import Inaccessible, Refused, warn
from tfpbtool.files import places

_REMEDY = "What it writes next would be lost. Stop the job first, or name another file with -o."
_WATCHED_SECONDS = 1.0
_RECENT_SECONDS = 24 * 3600


class Version(NamedTuple):
    """What tells one state of a file from the next."""

    device: int
    inode: int
    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: str) -> "Version":
        with places.accessing(path):
            status = os.stat(path)
        return cls(status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)

    @property
    def age_in_seconds(self) -> float:
        return time.time() - self.modified_ns / 1e9


def require_unchanged(path: str, version: Version) -> None:
    """Refuse a file that is no longer as it was."""
    if Version.of(path) != version:
        raise Refused("another program is still writing this file", _REMEDY, path)


def require_no_open_writer(paths: Sequence[str]) -> None:
    """Refuse a file that a process has open for writing, where the system shows that."""
    by_inode = {Version.of(path)[:2]: path for path in paths}
    names = {os.path.basename(os.path.realpath(path)) for path in paths}
    for link in iglob("/proc/[0-9]*/fd/*") if paths else ():
        with suppress(OSError):  # the process has ended
            # By name first, since a look at each open file could hang on a dead mount.
            if os.path.basename(os.readlink(link)) not in names:
                continue
            status = os.stat(link)
            path = by_inode.get((status.st_dev, status.st_ino))
            if path and os.lstat(link).st_mode & stat.S_IWUSR:
                cause = f"process {link.split('/')[2]} is still writing this file"
                raise Refused(cause, _REMEDY, path)


def require_at_rest(paths: Sequence[str]) -> None:
    """Refuse files that are open for writing or that grow, and warn of a writer out of sight."""
    require_no_open_writer(paths)
    versions = {path: Version.of(path) for path in paths}
    age = min((version.age_in_seconds for version in versions.values()), default=_RECENT_SECONDS)
    if abs(age) < _WATCHED_SECONDS:
        time.sleep(_WATCHED_SECONDS - abs(age))
    for path, version in versions.items():
        require_unchanged(path, version)
    if age < _RECENT_SECONDS:
        warn(
            "a writer on another host or under another user cannot be seen from here. If the job "
            "is still running, what it writes to a repaired file from now on is lost"
        )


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
