"""Writes that either happen whole, in every file, or leave all as it was."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, NamedTuple

from tfpbtool.errors import Inaccessible, Refused
from tfpbtool.files import guard, places, writers
from tfpbtool.files.compression import Compression, compressed
from tfpbtool.files.guard import Permissions, copy_from_old, restrict_new

_OWN_DESCRIPTORS = "/proc/self/fd"


class _Staged(NamedTuple):
    """New content in the file `temporary`, which is to become `target`, where `path` leads."""

    path: str
    target: str
    temporary: str
    like: Permissions | None


class Batch:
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
            with places.accessing(path):
                os.mkdir(path, 0o700 if like or guard.permissions_for_output() else 0o777)
            self._undo.callback(_quietly_remove, path)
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
        with places.accessing(path), self._open(path, like) as stream:
            stream.writelines(compressed(chunks, compression))
        if not is_edit:  # making the chunks may have read more
            guard.require_replaceable(path, holds)

    @contextmanager
    def _open(self, path: str, like: Permissions | None) -> Iterator[IO[bytes]]:
        descriptor = descriptor_named_by(path)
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
        is_closed = is_old or like or guard.permissions_for_output()  # until the commit
        self._undo.callback(_quietly_remove, temporary)
        with _create(temporary, 0o600 if is_closed else 0o666) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        self._staged.append(_Staged(path, target, temporary, like))

    def commit(self) -> None:
        """Put every file in its place. Until the last is there, the old ones are kept."""
        writers.require_no_open_writer([s.path for s in self._staged if os.path.exists(s.target)])
        self._set_permissions()
        with ExitStack() as cleanup, ExitStack() as rollback:
            for staged in self._staged:
                with places.accessing(staged.path):
                    if staged is not self._staged[-1]:
                        _prepare_rollback(staged.target, rollback, cleanup)
                    os.replace(staged.temporary, staged.target)
            rollback.pop_all()

    def _set_permissions(self) -> None:
        """This comes last, since only now has every input been read."""
        of_inputs = guard.permissions_for_output()
        for path, target, temporary, like in self._staged:
            with places.accessing(path):
                if os.path.exists(target):
                    copy_from_old(target, temporary)
                elif permissions := like or of_inputs:
                    restrict_new(temporary, permissions)
        for folder, like in self._folders:
            if permissions := like or (of_inputs and of_inputs.for_folder()):
                with places.accessing(folder):
                    restrict_new(folder, permissions)


@contextmanager
def together() -> Iterator[Batch]:
    """Give a batch, which takes effect if the block ends well."""
    with ExitStack() as undo:
        batch = Batch(undo)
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


def descriptor_named_by(path: str) -> int | None:
    """The open file descriptor that a path such as /dev/stderr or /dev/fd/3 stands for."""
    if os.path.islink(path) and os.path.exists(path) and _own_descriptor(path) is None:
        return descriptor_named_by(os.path.join(os.path.dirname(path), os.readlink(path)))
    return _own_descriptor(path)


def _own_descriptor(path: str) -> int | None:
    folder, name = os.path.split(path)
    is_own = name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd")
    return int(name) if is_own else None


def _prepare_rollback(target: str, rollback: ExitStack, cleanup: ExitStack) -> None:
    if not os.path.exists(target):
        rollback.callback(_quietly_remove, target)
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
        _quietly_remove(backup)


def _make_hidden_name(target: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".{name[:60]}.{os.urandom(4).hex()}.tmp")


def _quietly_remove(path: str) -> None:
    remove = os.rmdir if os.path.isdir(path) else os.unlink
    with suppress(OSError):
        remove(path)


def _require_local(path: str) -> None:
    if places.is_url(path):
        raise Refused("a URL can be read but not written", "Name a local path.", path)
