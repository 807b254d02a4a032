"""Local paths and URLs behind one small set of operations."""

import io
import os
from typing import IO, TYPE_CHECKING

from tfpbtool.errors import Inaccessible, warn
from tfpbtool.files import guard
from tfpbtool.files.cursor import Cursor
from tfpbtool.files.listing import Listing, exists_locally, list_files, walk
from tfpbtool.files.urls import (
    DENIED,
    explain_errors,
    get_base_name,
    get_parent,
    is_url,
    is_web,
    join,
    show_location,
)

if TYPE_CHECKING:
    from tfpbtool.files.remote.blocks import RemoteFile, Server

__all__ = [
    "exists",
    "explain_errors",
    "get_base_name",
    "get_parent",
    "is_directory",
    "is_remote",
    "is_url",
    "join",
    "list_files_below",
    "list_folder",
    "open_binary",
    "open_remote_file",
    "show_location",
]


def is_remote(place: str) -> bool:
    """Whether this is a URL of anything but a local file."""
    return is_url(_to_path(place))


def is_directory(place: str) -> bool:
    if not is_remote(place):
        return place != "-" and os.path.isdir(_to_path(place))
    with explain_errors(place):
        return _open_server(place).is_directory()


def exists(place: str) -> bool:
    """Whether there is something here. A failure to find out is never a silent no."""
    try:
        with explain_errors(place):
            return (
                _open_server(place).exists()
                if is_remote(place)
                else exists_locally(_to_path(place))
            )
    except Inaccessible as trouble:
        if trouble.code != DENIED:
            raise
        # This is how a store answers for a missing file, to those who may not list it.
        warn(f"{trouble.file}: cannot tell whether it exists: {trouble.cause}")
        return False


def list_files_below(folder: str, recursive: bool = True, every_name: bool = False) -> list[str]:
    """The checked files of `list_folder`."""
    return list_folder(folder, recursive, every_name).require_checked_files()


def list_folder(folder: str, recursive: bool = True, every_name: bool = False) -> Listing:
    """The sorted files in a folder, and what could not be seen there, for the caller to name.

    Links are followed, and a folder that they give several names is listed once. A copy needs
    it under `every_name`.
    """
    with explain_errors(folder):
        if is_remote(folder):
            found = _open_server(folder).list_folder(recursive)
            found.leave_out_escapes(folder)
        else:
            path = _to_path(folder)
            guard.note_read(path)
            found = walk(path, every_name) if recursive else Listing(list_files(path))
    found.files.sort()
    return found


def open_binary(place: str) -> IO[bytes]:
    """A stream that can seek. Of a URL, it fetches little more than is read."""
    if is_remote(place):
        return io.BufferedReader(Cursor(open_remote_file(place)))
    guard.note_read(_to_path(place))
    return open(_to_path(place), "rb")


def open_remote_file(url: str) -> "RemoteFile":
    from tfpbtool.files.remote.blocks import RemoteFile

    with explain_errors(url):
        return RemoteFile(url, _open_server(url).open())


def _to_path(place: str) -> str:
    return place.removeprefix("file://")


def _open_server(url: str) -> "Server":
    if is_web(url):
        from tfpbtool.files.remote.web import Web

        return Web(url)
    from tfpbtool.files.remote.store import Store

    return Store(url)
