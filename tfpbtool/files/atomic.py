"""Writes that happen whole, in every file, or not at all, and that cut no other writer off."""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from glob import iglob
from typing import IO, NamedTuple

from tfpbtool.errors import Inaccessible, Refused, warn
from tfpbtool.files import guard, places
from tfpbtool.files.compression import Compression, compress
from tfpbtool.files.guard import Permissions, copy_from_old, restrict_new

_REMEDY = "What it writes next would be lost. Stop the job first, or name another file with -o."
_WATCHED_SECONDS = 1.0
_RECENT_SECONDS = 24 * 3600

_OWN_DESCRIPTORS = "/proc/self/fd"


class Version(NamedTuple):
    """What tells one state of a file from the next."""

    device: int
    inode: int
    size: int
    modified_ns: int

    @classmethod
    def of(cls, path: str) -> "Version":
        with places.explain_errors(path):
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
def hold_lock(path: str) -> Iterator[None]:
    """Hold the lock of `path`. It is a file beside it, because an edit replaces the file itself."""
    from filelock import FileLock  # here, since most commands lock nothing

    folder, name = os.path.split(os.path.realpath(path))
    lock = FileLock(os.path.join(folder, f".{name[:200]}.lock"))
    with places.explain_errors(path):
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


class _Staged(NamedTuple):
    """New content in the file `temporary`, which is to become `target`, where `path` leads."""

    path: str
    target: str
    temporary: str
    like: Permissions | None


class WriteBatch:
    """Files that are first written beside their targets, and then take their places together.

    A new file or folder gets the permissions `like`, or is else no more open than the inputs.
    """

    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo
        self._staged: list[_Staged] = []
        self._folders: list[tuple[str, Permissions | None]] = []

    def make_folder(self, path: str, like: Permissions | None = None) -> None:
        """Make a folder and those above it, if they are not there."""
        _require_local(path)
        path = os.path.abspath(path)
        if not os.path.isdir(path):
            self.make_folder(os.path.dirname(path))
            with places.explain_errors(path):
                os.mkdir(path, 0o700 if like or guard.choose_output_permissions() else 0o777)
            self._undo.callback(_remove_quietly, path)
            self._folders.append((path, like))

    def write(
        self,
        path: str,
        chunks: Iterable[bytes],
        compression: Compression | None = None,
        *,
        holds: str | None = None,
        like: Permissions | None = None,
        is_edit: bool = False,
    ) -> None:
        """Write a file. An old one keeps its permissions, its attributes and any symlink to it.

        An input is replaced only by an edit of it, or by what `holds` the same message type.
        """
        _require_local(path)
        if not is_edit:
            guard.require_replaceable(path, holds)
        with places.explain_errors(path), self._open(path, like) as stream:
            stream.writelines(compress(chunks, compression))
        if not is_edit:  # making the chunks may have read more
            guard.require_replaceable(path, holds)

    @contextmanager
    def _open(self, path: str, like: Permissions | None) -> Iterator[IO[bytes]]:
        descriptor = find_descriptor(path)
        if descriptor is not None:  # opening it by name would cut the file behind it
            with open(descriptor, "wb", closefd=False) as stream:
                yield stream
        elif os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
            with open(path, "wb") as stream:
                yield stream
        else:
            with self._open_temporary(path, like) as stream:
                yield stream

    @contextmanager
    def _open_temporary(self, path: str, like: Permissions | None) -> Iterator[IO[bytes]]:
        target = os.path.realpath(path)
        if not os.path.basename(path):
            cause = "this names a directory, but the result is one file"
            raise Refused(cause, "Name the file.", path)
        if not os.path.isdir(os.path.dirname(target)):
            raise Inaccessible("its directory does not exist", file=path)
        is_old = os.path.exists(target)
        if is_old and not os.access(target, os.W_OK):
            raise Inaccessible("the file is read-only", "Make it writable, or use -o.", path)
        temporary = _make_hidden_name(target)
        is_closed = is_old or like or guard.choose_output_permissions()  # until the commit
        self._undo.callback(_remove_quietly, temporary)
        with _create(temporary, 0o600 if is_closed else 0o666) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        self._staged.append(_Staged(path, target, temporary, like))

    def commit(self) -> None:
        """Put every file in its place. Until the last is there, the old ones are kept."""
        require_no_open_writer([s.path for s in self._staged if os.path.exists(s.target)])
        self._set_permissions()
        with ExitStack() as cleanup, ExitStack() as rollback:
            for staged in self._staged:
                with places.explain_errors(staged.path):
                    if staged is not self._staged[-1]:
                        _prepare_rollback(staged.target, rollback, cleanup)
                    os.replace(staged.temporary, staged.target)
            rollback.pop_all()

    def _set_permissions(self) -> None:
        """This comes last, since only now has every input been read."""
        of_inputs = guard.choose_output_permissions()
        for path, target, temporary, like in self._staged:
            with places.explain_errors(path):
                if os.path.exists(target):
                    copy_from_old(target, temporary)
                elif permissions := like or of_inputs:
                    restrict_new(temporary, permissions)
        for folder, like in self._folders:
            if permissions := like or (of_inputs and of_inputs.for_folder()):
                with places.explain_errors(folder):
                    restrict_new(folder, permissions)


@contextmanager
def write_together() -> Iterator[WriteBatch]:
    """Give a batch, which takes effect if the block ends well."""
    with ExitStack() as undo:
        batch = WriteBatch(undo)
        yield batch
        batch.commit()
        undo.pop_all()


@contextmanager
def _create(path: str, mode: int) -> Iterator[IO[bytes]]:
    """Create a file. Where Linux can, it gets its name only once it is whole.

    Even SIGKILL then leaves no half of a data set's shard for a job's `data/*` to match.
    """
    unnamed = None
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_OWN_DESCRIPTORS):
        with suppress(OSError):  # NFS, for one, has no such files
            unnamed = os.open(os.path.dirname(path), os.O_TMPFILE | os.O_WRONLY, mode)
    if unnamed is None:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            yield stream
        return
    with open(unnamed, "wb") as stream:
        yield stream
        # With a descriptor for the source, Python asks the system to follow the link in /proc.
        os.link(f"{_OWN_DESCRIPTORS}/{unnamed}", path, src_dir_fd=unnamed)


def find_descriptor(path: str) -> int | None:
    """The open file descriptor that a path such as /dev/stderr or /dev/fd/3 stands for."""
    if os.path.islink(path) and os.path.exists(path) and _find_own_descriptor(path) is None:
        return find_descriptor(os.path.join(os.path.dirname(path), os.readlink(path)))
    return _find_own_descriptor(path)


def _find_own_descriptor(path: str) -> int | None:
    folder, name = os.path.split(path)
    is_own = name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd")
    return int(name) if is_own else None


def _prepare_rollback(target: str, rollback: ExitStack, cleanup: ExitStack) -> None:
    if not os.path.exists(target):
        rollback.callback(_remove_quietly, target)
        return
    backup = _make_hidden_name(target)
    try:
        os.link(target, backup)
    except OSError:  # a file system without hard links
        os.rename(target, backup)
    rollback.callback(os.replace, backup, target)
    cleanup.callback(_remove_backup, backup, target)


def _remove_backup(backup: str, target: str) -> None:
    if os.path.exists(target):
        _remove_quietly(backup)


def _make_hidden_name(target: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".{name[:60]}.{os.urandom(4).hex()}.tmp")


def _remove_quietly(path: str) -> None:
    remove = os.rmdir if os.path.isdir(path) else os.unlink
    with suppress(OSError):
        remove(path)


def _require_local(path: str) -> None:
    if places.is_url(path):
        raise Refused("a URL can be read but not written", "Name a local path.", path)
