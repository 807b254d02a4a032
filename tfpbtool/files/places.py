"""Local paths and URLs behind one small set of operations."""

import io
import os
from typing import IO, TYPE_CHECKING

from tfpbtool.errors import Inaccessible, warn
from tfpbtool.files import guard
from tfpbtool.files.access import DENIED, accessing
from tfpbtool.files.cursor import Cursor
from tfpbtool.files.listing import Listing, exists_locally, files_in, walk
from tfpbtool.files.urls import base_name, is_url, is_web, join, parent, shown

if TYPE_CHECKING:
    from tfpbtool.files.remote.blocks import RemoteFile, Server

__all__ = [
    "accessing",
    "base_name",
    "exists",
    "files_below",
    "is_directory",
    "is_remote",
    "is_url",
    "join",
    "listing",
    "open_binary",
    "parent",
    "remote_file",
    "shown",
]


def is_remote(place: str) -> bool:
    """Whether this is a URL of anything but a local file."""
    return is_url(_path(place))


def is_directory(place: str) -> bool:
    if not is_remote(place):
        return place != "-" and os.path.isdir(_path(place))
    with accessing(place):
        return _server(place).is_directory()


def exists(place: str) -> bool:
    """Whether there is something here. A failure to find out is never a silent no."""
    try:
        with accessing(place):
            return _server(place).exists() if is_remote(place) else exists_locally(_path(place))
    except Inaccessible as trouble:
        if trouble.code != DENIED:
            raise
        # This is how a store answers for a missing file, to those who may not list it.
        warn(f"{trouble.file}: cannot tell whether it exists: {trouble.cause}")
        return False


def files_below(folder: str, recursive: bool = True, every_name: bool = False) -> list[str]:
    """The checked files of `listing`."""
    return listing(folder, recursive, every_name).checked_files()


def listing(folder: str, recursive: bool = True, every_name: bool = False) -> Listing:
    """The sorted files in a folder, and what could not be seen there, for the caller to name.

    Links are followed, and a folder that they give several names is listed once. A copy needs
    it under `every_name`.
    """
    with accessing(folder):
        if is_remote(folder):
            found = _server(folder).listing(recursive)
            found.leave_out_escapes(folder)
        else:
            path = _path(folder)
            guard.note_read(path)
            found = walk(path, every_name) if recursive else Listing(files_in(path))
    found.files.sort()
    return found


def open_binary(place: str) -> IO[bytes]:
    """A stream that can seek. Of a URL, it fetches little more than is read."""
    if is_remote(place):
        return io.BufferedReader(Cursor(remote_file(place)))
    guard.note_read(_path(place))
    return open(_path(place), "rb")


def remote_file(url: str) -> "RemoteFile":
    from tfpbtool.files.remote.blocks import RemoteFile

    with accessing(url):
        return RemoteFile(url, _server(url).open())


def _path(place: str) -> str:
    return place.removeprefix("file://")


def _server(url: str) -> "Server":
    if is_web(url):
        from tfpbtool.files.remote.web import Web

        return Web(url)
    from tfpbtool.files.remote.store import Store

    return Store(url)
