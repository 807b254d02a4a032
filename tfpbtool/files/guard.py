"""Keeping an output from replacing an input, or from being open to more people than the inputs."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import NamedTuple

from tfpbtool.errors import Inaccessible, Refused

_ACL = "system.posix_acl_access"
_NOT_THERE = (errno.ENOTSUP, getattr(errno, "ENODATA", errno.ENOTSUP))
_OWNER_ONLY, _READ_BITS = 0o600, 0o044


class Permissions(NamedTuple):
    """A file's mode bits and group, and its access control list if it has one.

    With such a list, the group's bits only limit the list's entries, and say nothing of the group.
    """

    mode: int
    group: int | None = None  # None where it does not matter
    acl: bytes | None = None

    @classmethod
    def of(cls, file: str | int) -> "Permissions":
        status = os.stat(file)
        return cls(status.st_mode & 0o777, status.st_gid, _read_attributes(file).get(_ACL))

    @property
    def is_public(self) -> bool:
        """Whether everyone may read it."""
        return self.mode & _READ_BITS == _READ_BITS and self.acl is None

    def for_folder(self) -> "Permissions":
        """Let those who may read a file also enter a folder. A list's entries cannot be reused."""
        if self.acl:
            return Permissions(stat.S_IRWXU)
        return self._replace(mode=self.mode | (self.mode & 0o444) >> 2)


def choose_strictest(inputs: Iterable[Permissions]) -> Permissions | None:
    """Give permissions that let in only those who may read all inputs, or None for everyone."""
    private = [each for each in inputs if not each.is_public]
    if not private:
        return None
    if len({(each.group, each.acl) for each in private}) > 1:
        return Permissions(_OWNER_ONLY)
    mode = 0o666
    for each in private:
        for readable, bits in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
            if not each.mode & readable:
                mode &= ~bits
    return private[0]._replace(mode=mode)


def restrict_new(path: str, permissions: Permissions) -> None:
    """Give a new file or folder these permissions, less what the umask takes away."""
    umask = os.umask(0o077)
    os.umask(umask)
    mode = permissions.mode & ~umask | (stat.S_IRWXU if os.path.isdir(path) else _OWNER_ONLY)
    if permissions.is_public:  # so its group, and what its folder hands down, do no harm
        os.chmod(path, mode)
        return
    os.chmod(path, mode & stat.S_IRWXU)
    with suppress(OSError):  # the target's file system may have no lists, and then it stays closed
        _set_acl(path, permissions.acl)
        if mode & 0o077 and _set_group(path, permissions.group):
            os.chmod(path, mode)
        else:
            os.chmod(path, mode & stat.S_IRWXU)


def copy_from_old(old: str, new: str) -> None:
    """Give a file the owner, group, mode and extended attributes of the one that it replaces."""
    status, attributes = os.stat(old), _read_attributes(old)
    mode = stat.S_IMODE(status.st_mode)
    # Where the group has the same rights as all others, it does not matter which group it is.
    does_group_matter = _ACL in attributes or bool((mode >> 3 ^ mode) & 0o7)
    if not _set_group(new, status.st_gid) and does_group_matter:
        cause = "its group cannot be kept, since you are no member of it"
        raise Inaccessible(cause, "Name a new file with -o.", old)
    for name in attributes.keys() - {_ACL}:
        try:
            os.setxattr(new, name, attributes[name])
        except PermissionError:
            if not name.startswith(("security.", "trusted.")):  # which the system hands out itself
                raise
    _set_acl(new, attributes.get(_ACL))
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # only root may give a file away
            os.chown(new, status.st_uid, -1)
    os.chmod(new, mode)


def _set_group(path: str, group: int | None) -> bool:
    if group is not None and hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, group)
    return group in (None, os.stat(path).st_gid)


def _set_acl(path: str, acl: bytes | None) -> None:
    """Set the list, or remove the one that the file got from its folder."""
    if acl is not None:
        os.setxattr(path, _ACL, acl)
    elif _ACL in _read_attributes(path):
        os.removexattr(path, _ACL)


def _read_attributes(file: str | int) -> dict[str, bytes]:
    """Give the extended attributes. Python has them only on Linux."""
    if not hasattr(os, "listxattr"):
        return {}
    try:
        return {name: os.getxattr(file, name) for name in os.listxattr(file)}
    except OSError as error:
        if error.errno in _NOT_THERE:
            return {}
        raise


class _Input(NamedTuple):
    """What is remembered of a file or folder that the command has read."""

    permissions: Permissions
    holds: str | None = None  # the name of its message type, once that is known


_inputs: ContextVar[dict[tuple[int, int], _Input]] = ContextVar("inputs")


@contextmanager
def guard_inputs() -> Iterator[None]:
    """Remember the files that are read inside."""
    token = _inputs.set({})
    try:
        yield
    finally:
        _inputs.reset(token)


def note_read(file: str | int) -> None:
    """Remember that a file is read or a folder listed, given its path or its descriptor."""
    status, inputs = os.stat(file), _inputs.get(None)
    key = status.st_dev, status.st_ino
    if inputs is None or key in inputs:
        return
    if stat.S_ISREG(status.st_mode):
        inputs[key] = _Input(Permissions.of(file))
    elif stat.S_ISDIR(status.st_mode):
        permissions = Permissions.of(file)
        # Whoever may enter a folder can read the files in it.
        inputs[key] = _Input(permissions._replace(mode=(permissions.mode & 0o111) << 2))


def note_type(path: str, type_name: str) -> None:
    """Remember the message type of a file that was read."""
    inputs, key = _inputs.get({}), _get_key(path)
    if key in inputs:
        inputs[key] = inputs[key]._replace(holds=type_name)


def require_replaceable(path: str, type_name: str | None) -> None:
    """Refuse to put anything in the place of an input but a message of its own type."""
    found = _inputs.get({}).get(_get_key(path))
    if found and not os.path.isdir(path) and (type_name is None or found.holds != type_name):
        raise Refused(
            "this is an input, which the result would replace", "Name another file.", path
        )


def choose_output_permissions() -> Permissions | None:
    """Give permissions that shut out all who may not read an input, or None if all may."""
    return choose_strictest(found.permissions for found in _inputs.get({}).values())


def _get_key(path: str) -> tuple[int, int]:
    """The device and inode, which are the same under each of a file's names."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return -1, -1
