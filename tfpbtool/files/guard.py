"""Knows every file that a command has read, so that no output replaces or exposes one."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import NamedTuple

from tfpbtool.errors import Refused
from tfpbtool.files.permissions import Permissions, strictest


class _Input(NamedTuple):
    permissions: Permissions
    holds: str | None = None  # the name of its message type, once that is known


_inputs: ContextVar[dict[tuple[int, int], _Input]] = ContextVar("inputs")


@contextmanager
def guarding_inputs() -> Iterator[None]:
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
    inputs, key = _inputs.get({}), _key_of(path)
    if key in inputs:
        inputs[key] = inputs[key]._replace(holds=type_name)


def require_replaceable(path: str, type_name: str | None) -> None:
    """Refuse to put anything in the place of an input but a message of its own type."""
    found = _inputs.get({}).get(_key_of(path))
    if found and not os.path.isdir(path) and (type_name is None or found.holds != type_name):
        raise Refused(
            "this is an input, which the result would replace", "Name another file.", path
        )


def permissions_for_output() -> Permissions | None:
    """Give permissions that shut out all who may not read an input, or None if all may."""
    return strictest(found.permissions for found in _inputs.get({}).values())


def _key_of(path: str) -> tuple[int, int]:
    """The device and inode, which are the same under each of a file's names."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return -1, -1
